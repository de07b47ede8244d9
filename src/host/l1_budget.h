/* Filling in a launch's map of L1. */
#pragma once

#include "host/device.h"
#include "report/l1_map.h"

/* With the device's tensors, and no CB yet. */
tw_status tw_l1_map_begin(tw_l1_map *map, const tw_device *device, tw_error *error);
tw_status tw_l1_map_add_cb(tw_l1_map *map, const tw_circular_buffer *cb, uint64_t address, const uint8_t *cores,
                           uint32_t cores_count, tw_error *error);
