/* The cost of a cold instruction cache. The firmware empties it before each launch.
 *
 * The hart never looks. A processor pays for a block of its code when it first makes a call, a push or a
 * store to a register from there, which most blocks do. Transfers pay nothing, as their times were fitted to cold code.
 * Loops that outgrow the cache are charged at decode. */
#pragma once

#include <stdint.h>

#include "sim/processor_state.h"
#include "spec/costs.h"

/* Blocks that lie 64 KiB apart share a bit. */
enum { TW_FETCH_BLOCK_BYTES = 64, TW_FETCH_BLOCKS = 1024 };

/* A zeroed one is cold. */
typedef struct {
    uint32_t bits[TW_FETCH_BLOCKS / 32];
} tw_fetched_code;

static inline bool tw_is_fetched(const tw_fetched_code *fetched, uint32_t block) {
    return fetched->bits[block % TW_FETCH_BLOCKS / 32] >> block % 32 & 1;
}

/* The prefetcher has a head start on a block that follows another, and none on the target of a jump. */
static inline void tw_time_fetch(tw_fetched_code *fetched, tw_processor_state *state, uint32_t block_cycles) {
    const uint32_t block = state->pc / TW_FETCH_BLOCK_BYTES;
    if (__builtin_expect(!tw_is_fetched(fetched, block), 0)) {
        fetched->bits[block % TW_FETCH_BLOCKS / 32] |= 1U << block % 32;
        state->cycle += block_cycles + (tw_is_fetched(fetched, block - 1) ? 0 : TW_COST_COLD_JUMP);
    }
}
