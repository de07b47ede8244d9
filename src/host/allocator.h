/* Addresses in one kind of memory. As on the card, a block takes the same addresses in every bank, used or not. */
#pragma once

#include <stdint.h>

#include "base/list.h"
#include "tilewright/device.h"

enum { TW_BLOCK_ALIGNMENT = 64 };

typedef struct {
    const char *name;
    uint32_t start, end; /* multiples of TW_BLOCK_ALIGNMENT */
    bool from_top;
    TW_LIST(tw_block) taken; /* by address */
} tw_allocator;

/* At `*address`, or if that is 0 in the first gap that fits. */
tw_status tw_allocator_take(tw_allocator *allocator, uint32_t bytes, uint32_t *address, tw_error *error);
void tw_allocator_give_back(tw_allocator *allocator, uint32_t address);

/* The block that holds an address, or NULL. */
const tw_block *tw_allocator_find(const tw_allocator *allocator, uint32_t address);
/* The lowest address that is taken, or the end. */
uint32_t tw_allocator_lowest(const tw_allocator *allocator);
void tw_allocator_free_space(const tw_allocator *allocator, uint32_t *free_bytes, uint32_t *largest_bytes);
