/* Carries taint from the bytes that an access reads to those that it writes. In between it is in the check's list of
 * tainted ranges. */
#pragma once

#include "check/memory/shadow.h"
#include "check/memory/taint.h"

static inline void tw_clear_ranges(tw_check *check) { check->taints->ranges.count = 0; }

/* The ranges become the tainted parts of these bytes. */
void tw_find_tainted_ranges(tw_check *check, const tw_access_point *point, uint32_t bytes);

/* How far loads from `address`, which lies in `span` of a core's L1, give no taint. The span may end sooner. */
uint32_t tw_end_of_defined(const tw_check *check, uint32_t core, uint32_t address, const tw_span *span);

/* The ranges become one with a register's taint. */
void tw_set_range(tw_check *check, uint32_t bytes, uint32_t taint);

/* Records a write whose bytes have the ranges' taint. */
void tw_write_with_ranges(tw_check *check, const tw_access_point *point, uint32_t bytes);

/* Adds the ranges' taint to that of a tile that starts `tile_start` bytes into their access. */
void tw_taint_tile_from_ranges(const tw_check *check, int32_t tile_start, tw_tile_storage storage,
                               tw_tile_taint *elements);

/* The taint of a value that is loaded from the ranges: none unless all its bytes are undefined. */
uint32_t tw_taint_of_ranges(tw_check *check, uint32_t bytes);
