#include "host/allocator.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"

/* Gap i lies just below block i, and the last one above all blocks. */
static tw_block gap_at(const tw_allocator *allocator, size_t i) {
    return (tw_block){i > 0 ? allocator->taken.items[i - 1].end : allocator->start,
                      i < allocator->taken.count ? allocator->taken.items[i].start : allocator->end};
}

void tw_allocator_free_space(const tw_allocator *allocator, uint32_t *free_bytes, uint32_t *largest_bytes) {
    *free_bytes = *largest_bytes = 0;
    for (size_t i = 0; i <= allocator->taken.count; i++) {
        const tw_block gap = gap_at(allocator, i);
        *free_bytes += gap.end - gap.start;
        *largest_bytes = tw_max(*largest_bytes, gap.end - gap.start);
    }
}

static tw_status refuse(const tw_allocator *allocator, uint32_t bytes, tw_error *error) {
    uint32_t free_bytes = 0;
    uint32_t largest_bytes = 0;
    tw_allocator_free_space(allocator, &free_bytes, &largest_bytes);
    return tw_fail(error, TW_ERROR_DEVICE_FULL,
                   "Out of Memory: the tensor needs %u B in each bank of %s, where %u B of %u B are free and the "
                   "largest free block has %u B",
                   bytes, allocator->name, free_bytes, allocator->end - allocator->start, largest_bytes);
}

tw_status tw_allocator_take(tw_allocator *allocator, uint32_t bytes, uint32_t *address, tw_error *error) {
    const size_t count = allocator->taken.count;
    if (!TW_LIST_RESERVE(&allocator->taken, count + 1)) {
        return tw_out_of_memory(error);
    }
    const uint32_t rounded = tw_round_up(bytes, TW_BLOCK_ALIGNMENT);
    for (size_t tries = 0; tries <= count; tries++) {
        const size_t i = allocator->from_top ? count - tries : tries;
        const tw_block gap = gap_at(allocator, i);
        const uint32_t free_choice = allocator->from_top ? gap.end - rounded : gap.start;
        const uint32_t start = *address ? *address : free_choice;
        if (start >= gap.start && (uint64_t)start + rounded <= gap.end && start % TW_BLOCK_ALIGNMENT == 0) {
            tw_block *place = &allocator->taken.items[i];
            memmove(place + 1, place, (count - i) * sizeof *place);
            *place = (tw_block){start, start + rounded};
            allocator->taken.count++;
            *address = start;
            return TW_OK;
        }
    }
    if (*address) {
        return tw_fail(error, TW_ERROR_DEVICE_FULL, "0x%X is not the aligned start of %u free bytes of %s", *address,
                       bytes, allocator->name);
    }
    return refuse(allocator, bytes, error);
}

const tw_block *tw_allocator_find(const tw_allocator *allocator, uint32_t address) {
    for (size_t i = 0; i < allocator->taken.count; i++) {
        const tw_block *block = &allocator->taken.items[i];
        if (address >= block->start && address < block->end) {
            return block;
        }
    }
    return NULL;
}

void tw_allocator_give_back(tw_allocator *allocator, uint32_t address) {
    const size_t i = (size_t)(tw_allocator_find(allocator, address) - allocator->taken.items);
    tw_block *place = &allocator->taken.items[i];
    memmove(place, place + 1, (--allocator->taken.count - i) * sizeof *place);
}

uint32_t tw_allocator_lowest(const tw_allocator *allocator) { return gap_at(allocator, 0).end; }
