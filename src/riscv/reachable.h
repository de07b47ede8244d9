/* Code in a memory that also holds data, where nothing says how far it goes. What branches and direct jumps reach from
 * an entry is decoded. The words between are TW_OP_UNDECODED, so that a computed jump to one asks for a fetch. */
#pragma once

#include "base/arena.h"
#include "base/numbers.h"
#include "riscv/decode.h"

typedef struct {
    uint32_t first, count; /* instructions */
} tw_code_span;

typedef struct {
    tw_code code;   /* it may be given any base */
    uint32_t entry; /* its index */
    uint32_t span_count;
    const tw_code_span *spans; /* those that are decoded */
    const uint32_t *words;     /* from which they were */
    tw_translations translations;
} tw_reachable_code;

/* `entry` is the address of a word of `memory` in each. */

/* Of a few words that any decoding from there includes. */
uint64_t tw_hash_first_words(const uint8_t *memory, uint32_t bytes, uint32_t entry);
/* Also finds polling loads and spins. `decoded` is zeroed, and stays where it is. False if there is no memory. */
bool tw_decode_reachable(const uint8_t *memory, uint32_t bytes, uint32_t entry, const tw_dialect *dialect,
                         tw_arena *arena, tw_reachable_code *decoded);
/* Whether decoding from there would give the same. */
bool tw_reachable_code_matches(const tw_reachable_code *decoded, const uint8_t *memory, uint32_t bytes, uint32_t entry);
