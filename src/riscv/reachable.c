#include "riscv/reachable.h"

#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "base/map.h"
#include "riscv/spin.h"

enum { HASHED_WORDS = 32 };

typedef struct {
    uint64_t *reached; /* a bit for each word of the memory */
    uint32_t first, last;
    TW_LIST(uint32_t) open;
} search;

static uint32_t word_at(const uint8_t *memory, uint32_t index) {
    uint32_t word = 0;
    memcpy(&word, memory + 4 * (size_t)index, sizeof word);
    return word;
}

static bool is_reached(const search *s, uint32_t index) { return s->reached[index / 64] >> index % 64 & 1; }

uint64_t tw_hash_first_words(const uint8_t *memory, uint32_t bytes, uint32_t entry) {
    uint64_t key = 0;
    bool goes_on = true;
    for (uint32_t i = entry / 4; goes_on && i < tw_min(entry / 4 + HASHED_WORDS, bytes / 4); ++i) {
        key = tw_mix(key, word_at(memory, i));
        goes_on = tw_successors_of(word_at(memory, i)).has_next;
    }
    return key;
}

static bool explore(search *s, const uint8_t *memory, uint32_t words) {
    for (uint32_t index = s->first;; index = s->open.items[--s->open.count]) {
        for (bool goes_on = true; goes_on && index < words && !is_reached(s, index); ++index) {
            const tw_successors successors = tw_successors_of(word_at(memory, index));
            s->reached[index / 64] |= 1ULL << index % 64;
            s->first = tw_min(s->first, index);
            s->last = tw_max(s->last, index);
            goes_on = successors.has_next;
            uint32_t *target = successors.distance ? TW_LIST_ADD(&s->open) : NULL;
            if (target) {
                *target = index + (uint32_t)successors.distance;
            } else if (successors.distance) {
                return false;
            }
        }
        if (!s->open.count) {
            return true;
        }
    }
}

static bool decode_spans(const search *s, const uint8_t *memory, const tw_dialect *dialect, tw_arena *arena,
                         tw_reachable_code *decoded) {
    const uint32_t count = s->last + 1 - s->first;
    TW_LIST(tw_code_span) spans = {0};
    decoded->code =
        (tw_code){4 * s->first, count, TW_ARENA_NEW(arena, tw_instruction, count + 1), &decoded->translations};
    decoded->words = tw_arena_copy(arena, memory + 4 * (size_t)s->first, 4 * (size_t)count);
    if (arena->failed) {
        return false;
    }
    tw_decode((const uint8_t *)decoded->words, dialect, &decoded->code);
    for (uint32_t i = 0; i < count && !arena->failed; ++i) {
        if (!is_reached(s, s->first + i)) {
            decoded->code.instructions[i] = (tw_instruction){.opcode = TW_OP_UNDECODED, .rd = TW_NO_REGISTER};
        } else if (spans.count && is_reached(s, s->first + i - 1)) {
            ++spans.items[spans.count - 1].count;
        } else {
            TW_LIST_APPEND_IN(arena, &spans, (tw_code_span){i, 1});
        }
    }
    decoded->spans = spans.items;
    decoded->span_count = (uint32_t)spans.count;
    return !arena->failed && tw_find_polling_loads(&decoded->code);
}

bool tw_decode_reachable(const uint8_t *memory, uint32_t bytes, uint32_t entry, const tw_dialect *dialect,
                         tw_arena *arena, tw_reachable_code *decoded) {
    search s = {.reached = calloc(bytes / 4 / 64 + 1, sizeof *s.reached), .first = entry / 4, .last = entry / 4};
    const bool is_decoded =
        s.reached && explore(&s, memory, bytes / 4) && decode_spans(&s, memory, dialect, arena, decoded);
    if (is_decoded) {
        decoded->entry = entry / 4 - s.first;
        tw_find_spins(&decoded->code);
    }
    free(s.reached);
    free(s.open.items);
    return is_decoded;
}

bool tw_reachable_code_matches(const tw_reachable_code *decoded, const uint8_t *memory, uint32_t bytes,
                               uint32_t entry) {
    const uint32_t first = entry / 4 - decoded->entry;
    if (entry / 4 < decoded->entry || decoded->code.count > bytes / 4 - first) {
        return false;
    }
    for (const tw_code_span *span = decoded->spans; span < decoded->spans + decoded->span_count; ++span) {
        if (memcmp(memory + 4 * (size_t)(first + span->first), decoded->words + span->first, 4 * (size_t)span->count) !=
            0) {
            return false;
        }
    }
    return true;
}
