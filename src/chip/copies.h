/* A large unicast copies its bytes in the work queue of the core that issued it, in turn with that core's arithmetic. A
 * tile can then go from tensor to tensor on another host thread, and never pass through the run loop's cache.
 *
 * The queue orders the copy's own end. Its remote end is noted in a table, where everyone else looks before they touch
 * those bytes. With one host thread nothing is put off, and the bytes are the same.
 *
 * Many cores read the same weights, and the table has room for one. So reads of DRAM are only noted as a hull, until a
 * launch writes inside it. */
#pragma once

#include "chip/processor.h"
#include "noc/noc.h"

enum { TW_REMOTE_GRANULE_BYTES = 2048, TW_REMOTE_GRANULES = 1024 };

/* The last queued copy that uses a part of a granule, or of any in that memory that shares its place in the table. */
typedef struct {
    uint64_t number : 48;
    uint8_t core;
    bool writes : 1;
    uint8_t cut : 7; /* of the first part: where it ends, in units of TW_L1_ALIGNMENT */
} tw_remote_user;

/* Pages seldom begin where granules do. With two parts, neighbours that meet in one need not wait for each other. */
typedef struct {
    tw_remote_user parts[2];
} tw_remote_granule;

/* Interleaved pages lie side by side in it. */
typedef struct {
    struct {
        tw_hull in_table[TW_MAX_DRAM_BANKS]; /* a core has its own */
        tw_hull of_reads[TW_MAX_DRAM_BANKS]; /* that are not in it */
        bool lists_reads;
    } banks;
    tw_remote_granule of_banks[TW_REMOTE_GRANULES][TW_MAX_DRAM_BANKS];
    tw_remote_granule of_cores[TW_REMOTE_GRANULES][TW_MAX_TENSIX_CORES];
} tw_remote_users;

/* Their context is the chip. */
extern const tw_noc_deferrals tw_deferred_copies;

/* Waits for the queued copies that an access must follow. */
void tw_await_remote_users(tw_chip *chip, tw_remote_span span, bool writes);
