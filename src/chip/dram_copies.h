/* Transfers between DRAM and L1 copy their bytes in their core's work queue, in turn with its arithmetic. A tile can
 * then go from DRAM to DRAM on another host thread, and never pass through the run loop's cache.
 *
 * These are the NoC's tw_noc_deferrals. With one host thread nothing is put off, and the bytes are the same. */
#pragma once

#include "noc/noc.h"

enum { TW_DRAM_GRANULE_BYTES = 2048, TW_DRAM_GRANULES = 1024 };

/* The last queued copy that uses a granule of a bank, or any granule that shares its place in the table. */
typedef struct {
    uint64_t number : 55, writes : 1, core : 8;
} tw_dram_user;

typedef struct {
    struct tw_dram_hull {
        uint32_t first, end;
    } hulls[TW_MAX_DRAM_BANKS]; /* around all that may be queued, so that most other accesses need no look at the table
                                 */
    tw_dram_user table[TW_MAX_DRAM_BANKS][TW_DRAM_GRANULES];
} tw_dram_users;

/* Their context is the chip. */
extern const tw_noc_deferrals tw_dram_copies;
