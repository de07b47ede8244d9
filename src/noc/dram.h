/* The contents of the DRAM banks. Their timing is in network.c. */
#pragma once

#include <stddef.h>

#include "spec/chips.h"

/* A zeroed one is ready. A bank is mapped only as far as it has been asked for. */
typedef struct {
    struct {
        uint8_t *bytes;
        size_t mapped;
    } banks[TW_MAX_DRAM_BANKS];
} tw_dram;

/* A bank's first `bytes`, contiguous, or NULL if this computer has no room. A longer request may move them. */
uint8_t *tw_dram_bytes(tw_dram *dram, uint32_t bank, uint32_t bytes);
void tw_dram_free(tw_dram *dram);
