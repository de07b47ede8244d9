/* The PCIe tile: the host's windows on the chip's tiles, and the chip's way to the host's memory. */
#pragma once

#include "noc/noc.h"

enum { TW_SMALL_WINDOWS = 202, TW_WINDOWS = 210, TW_STRIDED_WINDOWS = 32, TW_ATU_REGIONS = 16, TW_ATU_WORDS = 9 };

typedef struct {
    uint32_t windows[3 * TW_WINDOWS + TW_STRIDED_WINDOWS];
    uint32_t regions[TW_ATU_REGIONS][TW_ATU_WORDS]; /* of the outbound address translation unit */
    bool go_was_read;
} tw_pcie;

/* tw_noc_devices', whose context is the tw_hw. */
bool tw_check_device_access(void *context, const tw_noc_command *command, tw_endpoint place);
void tw_access_device(void *context, const tw_noc_command *command, tw_endpoint place, uint64_t address, void *data,
                      uint32_t bytes, bool writes);
