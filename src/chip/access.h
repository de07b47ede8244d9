/* A processor's loads and stores. The interpreter does the plain ones itself, within windows that this hands it. */
#pragma once

#include "chip/machine.h"

/* An address is inside if `address - first < bytes`. */
typedef struct {
    uint32_t first, bytes;
} tw_window;

typedef struct {
    uint8_t *l1;
    tw_window l1_loads, l1_stores, private_stores;
} tw_windows;

typedef enum {
    TW_ACCESS_DONE,
    TW_ACCESS_EARLY, /* to be tried again when the chip's clock has caught up */
    TW_ACCESS_HALTS  /* the processor is parked, or the launch is over */
} tw_access_result;

/* They hold until the processor's next slow access or call. Most turns never touch L1, and so start without. */
tw_windows tw_windows_of(const tw_chip *chip, const tw_processor *p);

/* Both start at p->seen.cycle and move it on. A load sets its register, its tag and its ready time, and zero-extends.
 */
tw_access_result tw_slow_load(tw_chip *chip, tw_processor *p, const tw_instruction *at, uint32_t bytes);
tw_access_result tw_slow_store(tw_chip *chip, tw_processor *p, const tw_instruction *at, uint32_t bytes);

/* Four loads from L1 may be under way. Returns the cycle in which this one starts. */
static inline uint64_t tw_time_l1_load(tw_processor *p, uint64_t cycle) {
    uint64_t *fourth_last = &p->l1_loads[p->l1_load_count++ % 4];
    cycle = tw_max64(cycle, *fourth_last);
    *fourth_last = cycle + TW_COST_FOUR_L1_LOADS;
    return cycle;
}

/* Stores drain through a queue, a 16-byte block at a time. Returns the cycle in which this one enters it. */
static inline uint64_t tw_time_l1_store(tw_processor *p, uint64_t cycle, uint32_t address) {
    if (address / 16 != p->store_block) {
        p->store_block = address / 16;
        p->stores_done_quarters = tw_max64(p->stores_done_quarters, 4 * cycle) + TW_COST_L1_STORE_QUARTERS;
        return tw_max64(cycle + TW_COST_STORE_QUEUE, p->stores_done_quarters / 4) - TW_COST_STORE_QUEUE;
    }
    if (address % 16 == 12) {
        p->stores_done_quarters -= TW_COST_L1_STORE_QUARTERS - TW_COST_L1_WHOLE_BLOCK_QUARTERS;
        p->store_block = UINT32_MAX;
    }
    return cycle;
}

static inline void tw_tag_private(tw_processor *p, uint32_t offset, tw_tag tag) {
    p->private_tags[offset / 4] = tag;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): private RAM has at most 64 chunks
    p->tagged_chunks |= (uint64_t)((tag.origin | tag.taint) != 0) << offset / TW_TAG_CHUNK_BYTES;
}

/* What the checked interpreter does besides a store to private RAM. */
static inline void tw_tag_private_store(tw_chip *chip, tw_processor *p, uint32_t offset, uint32_t bytes, tw_tag tag) {
    if (tag.taint && TW_PRIVATE_BASE + offset < p->stack_floor) {
        chip->watcher->memory->use(chip->watcher, &p->seen, tag.taint, TW_USE_IN_PRIVATE_STORE);
    }
    tw_tag_private(p, offset, bytes == 4 ? tag : (tw_tag){.taint = tag.taint});
}
