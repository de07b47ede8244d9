/* Code in L1. All that can be reached from an entry is decoded at once, and kept by its content: every core of a launch
 * shares it, at whatever address it has been loaded. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "riscv/reachable.h"

typedef struct tw_hw tw_hw;
typedef struct tw_hw_core tw_hw_core;
typedef struct tw_hw_processor tw_hw_processor;

/* A bit for each of L1's first granules. The last bit stands for all the rest. */
typedef uint64_t tw_granules;
enum { TW_CODE_GRANULE_BYTES = 2048, TW_LAST_GRANULE = 63 };

static inline tw_granules tw_granules_of(uint32_t address, uint32_t bytes) {
    const uint32_t first = tw_min(address / TW_CODE_GRANULE_BYTES, TW_LAST_GRANULE);
    const uint32_t last = tw_min((address + tw_max(bytes, 1) - 1) / TW_CODE_GRANULE_BYTES, TW_LAST_GRANULE);
    return ((2ULL << (last - first)) - 1) << first;
}

typedef struct tw_cached_code {
    struct tw_cached_code *next; /* with the same first words */
    tw_reachable_code decoded;
    /* By instruction: the Tensix instruction that it pushes, and how many from there on may join a routine. */
    uint32_t *pushed;
    uint8_t *routine_words;
} tw_cached_code;

static inline const tw_cached_code *tw_cached_code_of(const tw_code *code) {
    return (const tw_cached_code *)((const char *)code->translations - offsetof(tw_cached_code, decoded.translations));
}

/* In the code it is rotated, so that its low bits are not those of a RISC-V instruction. */
static inline uint32_t tw_pushed_by(const tw_instruction *at) { return at->imm >> 2 | at->imm << 30; }

/* A zeroed one is empty. */
typedef struct {
    tw_arena arena;
    tw_map by_first_words; /* 1 + an index into `chains` */
    TW_LIST(tw_cached_code *) chains;
} tw_code_cache;

typedef struct {
    tw_code code;
    tw_granules granules;
    uint32_t entry;
} tw_placed_code;

/* The code that a processor has lately jumped to, which it need not compare with L1 again. */
typedef struct {
    uint64_t valid; /* a bit for each of its tw_recent_code */
    uint32_t latest;
    tw_placed_code running[2]; /* the latest, and the one that the hart is just leaving */
} tw_instruction_cache;

typedef tw_placed_code tw_recent_code[64];

void tw_code_cache_clear(tw_code_cache *cache);
/* Between runs: empties a cache that has grown large. */
void tw_trim_code_cache(tw_hw *hw);

/* NULL after a fault. */
const tw_code *tw_fetch_code(tw_hw_processor *own, uint32_t pc);

/* As on the card, running code sees what has been written over it only after this. */
void tw_invalidate_instruction_caches(tw_hw_core *core);
