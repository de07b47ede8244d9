/* A routine is a run of vector instructions, with the counter steps among them, that follow each other with no gap.
 *
 * Its ops and its cycles depend only on its words and on a little state, and every tile on every core repeats both. So
 * a routine is issued by the usual handlers once, and what they did is kept. */
#include <string.h>

#include "base/map.h"
#include "front/hw/tensix/units/counters.h"

enum { MOST_BYTES = 64 << 20, LONGEST_CHAIN = 8, MODIFIERS = 8 };

typedef struct {
    tw_rows rows;
    tw_sfpu_snapshot sfpu;
} changing_state;

/* All that a routine's instructions read. */
typedef struct {
    uint32_t word_count, first_row, counted_rows, implied_format;
    uint32_t src_modifiers[MODIFIERS], dest_modifiers[MODIFIERS];
    changing_state state;
} routine_key;

struct tw_routine {
    tw_routine *next;
    const uint32_t *words;
    const uint16_t *starts; /* the cycle of each instruction, from the routine's first */
    const tw_sfpu_op *ops;
    uint32_t count, op_count; /* of the words that it covers, which may be none */
    uint32_t cycles, done_after;
    routine_key before;
    changing_state after;
};

void tw_routines_clear(tw_routines *routines) {
    tw_arena_free(&routines->arena);
    memset(routines, 0, sizeof *routines);
}

void tw_routines_trim(tw_routines *routines) {
    if (routines->arena.held_bytes >= MOST_BYTES || routines->arena.failed) {
        tw_routines_clear(routines);
    }
}

/* The last instruction was this thread's for the vector unit, and nothing could hold up the next. */
static bool may_begin(const tw_coprocessor *c, const tw_thread *thread) {
    const tw_gate *gate = &thread->gate;
    const bool is_held = gate->holds & (TW_HELD_MATRIX | TW_HELD_VECTOR | TW_HELD_NOP) &&
                         (gate->instruction || gate->opens_at > thread->cycle);
    return !is_held && c->vector_user == thread && thread->arithmetic.kind == TW_NOTE_VECTOR &&
           tw_sfpu_can_repeat(&c->sfpu, thread->cycle) && !c->datapath.plain;
}

/* Returns how many of its bytes count. */
static size_t make_key(const tw_coprocessor *c, const tw_thread *thread, uint32_t word_count, routine_key *key) {
    key->word_count = word_count;
    key->first_row = dest_row_of(thread, 0);
    key->counted_rows = counted_rows(thread);
    key->implied_format = tw_vector_implied_format(thread);
    memcpy(key->src_modifiers, thread->own + word_of(ADDR_MOD_AB), sizeof key->src_modifiers);
    memcpy(key->dest_modifiers, thread->own + word_of(ADDR_MOD_DST), sizeof key->dest_modifiers);
    key->state.rows = thread->rows;
    return offsetof(routine_key, state.sfpu) + tw_sfpu_save(&c->sfpu, &key->state.sfpu);
}

/* It ends with a vector instruction, so that the unit's clock is then the thread's. */
static uint32_t routine_length(const uint32_t *words, uint32_t count) {
    uint32_t length = 0;
    for (uint32_t i = 0; i < count && tw_may_join_routine(words[i]); i++) {
        if (tw_sfpu_has_opcode(opcode_of(words[i]))) {
            if (tw_sfpu_configures(words[i])) {
                break;
            }
            length = i + 1;
        }
    }
    return length;
}

static void keep(tw_routines *routines, tw_routine **chain, tw_routine made) {
    tw_arena *arena = &routines->arena;
    made.words = tw_arena_copy(arena, made.words, made.before.word_count * sizeof *made.words);
    made.starts = tw_arena_copy(arena, made.starts, made.before.word_count * sizeof *made.starts);
    made.ops = tw_arena_copy(arena, made.ops, made.op_count * sizeof *made.ops);
    made.next = *chain;
    tw_routine *kept = tw_arena_copy(arena, &made, sizeof made);
    if (arena->failed) {
        return;
    }
    *chain = kept;
    for (uint32_t depth = 1; depth < LONGEST_CHAIN && kept->next; depth++) {
        kept = kept->next;
    }
    kept->next = NULL;
}

static __attribute__((noinline)) uint32_t issue_and_keep(tw_coprocessor *c, tw_thread *thread, tw_routine **chain,
                                                         const routine_key *key, size_t key_bytes,
                                                         const uint32_t *words, uint16_t *starts) {
    uint16_t own_starts[TW_ROUTINE_WORDS] = {0};
    tw_captured_ops captured;
    captured.count = 0;
    tw_routine made = {.words = words, .starts = own_starts, .ops = captured.ops};
    memcpy(&made.before, key, key_bytes);
    made.count = routine_length(words, key->word_count);
    const uint64_t first_cycle = thread->cycle;
    tw_sfpu_flush(&c->sfpu);
    c->captured = &captured;
    for (uint32_t i = 0; i < made.count && !c->refused; i++) {
        c->origin.pc += starts ? sizeof *words : 0;
        tw_issue_instruction(c, thread, words[i]);
        own_starts[i] = (uint16_t)(thread->cycle++ - first_cycle);
    }
    tw_sfpu_flush(&c->sfpu);
    c->captured = NULL;
    if (starts) {
        memcpy(starts, own_starts, sizeof own_starts);
    }
    made.op_count = captured.count;
    made.cycles = (uint32_t)(thread->cycle - first_cycle);
    made.done_after = (uint32_t)(thread->done_at[TW_UNIT_VECTOR] - first_cycle);
    made.after.rows = thread->rows;
    tw_sfpu_save(&c->sfpu, &made.after.sfpu);
    if (!c->refused && captured.count <= TW_COUNT_OF(captured.ops) && c->routines->arena.held_bytes < MOST_BYTES) {
        keep(c->routines, chain, made);
    }
    return made.count;
}

static uint32_t repeat(tw_coprocessor *c, tw_thread *thread, const tw_routine *routine, uint16_t *starts) {
    if (!routine->count) {
        return 0;
    }
    tw_vector_defer_shared(c, routine->ops, routine->op_count);
    thread->rows = routine->after.rows;
    thread->done_at[TW_UNIT_VECTOR] = thread->cycle + routine->done_after;
    thread->cycle += routine->cycles;
    tw_sfpu_restore(&c->sfpu, &routine->after.sfpu, thread->cycle);
    if (starts) {
        memcpy(starts, routine->starts, routine->count * sizeof *starts);
    }
    return routine->count;
}

uint32_t tw_issue_routine(tw_coprocessor *c, tw_thread *thread, const uint32_t *words, uint32_t count,
                          uint16_t *starts) {
    if (count < 2 || !may_begin(c, thread)) {
        return 0;
    }
    count = tw_min(count, TW_ROUTINE_WORDS);
    routine_key key;
    const size_t key_bytes = make_key(c, thread, count, &key);
    const uint64_t hash = tw_mix((uint64_t)words[0] << 32 | words[count / 2],
                                 ((uint64_t)key.first_row << 8 | count) << 12 ^ (uint64_t)words[count - 1] << 30);
    tw_routine **chain = &c->routines->chains[tw_mix(hash, 0) >> 32 & (TW_ROUTINE_CHAINS - 1)];
    for (const tw_routine *routine = *chain; routine; routine = routine->next) {
        if (memcmp(&routine->before, &key, key_bytes) == 0 &&
            memcmp(routine->words, words, count * sizeof *words) == 0) {
            return repeat(c, thread, routine, starts);
        }
    }
    return issue_and_keep(c, thread, chain, &key, key_bytes, words, starts);
}
