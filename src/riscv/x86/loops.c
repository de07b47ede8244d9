/* Steady loops: straight code and a branch back, where each round finds every earlier result delivered, and so takes
 * the same cycles as the last.
 *
 * Such a loop has a second translation, which keeps its values in this computer's registers and times nothing but whole
 * rounds. It leaves for the usual code before any instruction that it cannot finish, the last branch included, and only
 * then brings the hart up to date. */
#include <stdalign.h>

#include "riscv/x86/translator.h"

enum { MOST_LENGTH = 48, L1_LOADS_UNDER_WAY = TW_COUNT_OF(((tw_l1_port *)0)->load_ends) };

/* Fewer rounds do not pay for the way in and out, and the hart then keeps to the usual code for a while. */
enum { LEAST_ROUNDS = 8, SHUNNED_CYCLES = 2000 };

_Static_assert(TW_COST_FOUR_L1_LOADS <= TW_COST_L1_LOAD, "a load that has delivered has left its queue");

/* It lies among the cold code, with as much of `late` as is used. Cycles count from the start of a round. */
typedef struct {
    uint16_t length, cycles, l1_loads, late_count;
    struct late_result {
        uint16_t start;
        uint8_t place, rd, latency;
        bool is_l1_load;
    } late[MOST_LENGTH];
} round_timing;

typedef struct {
    const tw_instruction *first;
    uint32_t first_index;
    uint64_t written; /* a bit for each register */
    round_timing timing;
    uint16_t reached[MOST_LENGTH]; /* the cycle before each instruction waits for its operands */
} steady_loop;

/* The loop has left before the instruction at `place`, in the round that was to end in cycle `end`. Only the last few
 * rounds leave a trace. */
static void settle(tw_turn *turn, const round_timing *timing, uint64_t end, uint32_t place) {
    tw_hart *hart = turn->hart;
    const uint64_t whole_rounds = (end - turn->steady_since) / timing->cycles - 1;
    const uint64_t traced = tw_min64(whole_rounds, L1_LOADS_UNDER_WAY);
    if (whole_rounds < LEAST_ROUNDS && end < turn->until) {
        hart->steady_from = end + SHUNNED_CYCLES;
    }
    turn->skipped += whole_rounds * timing->length * sizeof(tw_instruction);
    uint32_t loads = hart->l1.load_count + (uint32_t)(whole_rounds - traced) * timing->l1_loads;
    uint64_t all_ready = hart->all_ready;
    for (uint64_t left = traced + 1; left; --left) {
        const struct late_result *late = timing->late;
        for (; late < timing->late + timing->late_count && (left > 1 || late->place < place); ++late) {
            const uint64_t start = end - left * timing->cycles + late->start;
            if (late->is_l1_load) { /* `start` has its wait for the queue in it */
                hart->l1.load_ends[loads++ % L1_LOADS_UNDER_WAY] = start + TW_COST_FOUR_L1_LOADS;
            }
            hart->ready[late->rd] = start + late->latency;
            all_ready = tw_max64(all_ready, start + late->latency);
        }
    }
    hart->l1.load_count = loads;
    hart->all_ready = all_ready;
}

/* It needs no step, and its time does not depend on an address. */
static bool is_steady(const tw_instruction *at) {
    const bool accesses = tw_is_load(at->opcode) || tw_is_store(at->opcode);
    return accesses ? tw_translates_access(at) && !is_l1_store(at) : tw_translates_arithmetic(at->opcode);
}

/* Times a round on a hart that waits for nothing. False unless it then waits for nothing again. */
static bool time_round(steady_loop *loop) {
    round_timing *timing = &loop->timing;
    tw_hart hart = {0};
    uint64_t cycle = 0;
    for (uint32_t place = 0; place < timing->length; ++place, ++cycle) {
        const tw_instruction *at = &loop->first[place];
        loop->reached[place] = (uint16_t)cycle;
        cycle = tw_await_registers(&hart, cycle, at->rs1, at->rs2);
        cycle = is_l1_load(at) ? tw_time_l1_load(&hart, cycle) : cycle;
        if (latency_of(at)) {
            timing->late[timing->late_count++] =
                (struct late_result){(uint16_t)cycle, (uint8_t)place, at->rd, (uint8_t)latency_of(at), is_l1_load(at)};
            hart.ready[at->rd] = cycle + latency_of(at);
            hart.all_ready = tw_max64(hart.all_ready, hart.ready[at->rd]);
        }
    }
    timing->cycles = (uint16_t)cycle;
    timing->l1_loads = (uint16_t)hart.l1.load_count;
    return hart.all_ready <= cycle;
}

static bool find_loop(const tw_code *code, uint32_t last, steady_loop *loop) {
    const tw_instruction *branch = &code->instructions[last];
    if (!tw_is_branch(branch->opcode) || last - branch->imm >= MOST_LENGTH) {
        return false;
    }
    *loop = (steady_loop){.first = &code->instructions[branch->imm],
                          .first_index = branch->imm,
                          .timing.length = (uint16_t)(last - branch->imm + 1)};
    for (const tw_instruction *at = loop->first; at < branch; ++at) {
        if (!is_steady(at)) {
            return false;
        }
        loop->written |= (uint64_t)!tw_is_store(at->opcode) << at->rd;
    }
    return time_round(loop);
}

/* False if there are too few for the registers that the loop writes. It reads the others from memory. */
static bool assign_copies(translator *t, uint64_t written) {
    static const x86_register free_without_checks[] = {R8, R9, R10, R11, RSI, RDI, READY, TAGS, SPARE};
    const uint32_t count = TW_COUNT_OF(free_without_checks) - (t->checked ? 2 : 0);
    memset(t->copies, NO_COPY, sizeof t->copies);
    for (uint32_t taken = 0; written && taken < count; written &= written - 1) {
        t->copies[__builtin_ctzll(written)] = free_without_checks[taken++];
    }
    return !written;
}

static const void *keep_timing(x86_code *code, const round_timing *timing) {
    const size_t bytes = offsetof(round_timing, late) + timing->late_count * sizeof *timing->late;
    code->next += -(uintptr_t)code->next % alignof(round_timing);
    const void *kept = memcpy(code->next, timing, bytes);
    code->next += bytes;
    return kept;
}

/* Gives the routine that settles the loop for the place in RCX. */
static const uint8_t *add_settler(translator *t, const translator *usual, const steady_loop *loop) {
    x86_code *code = &t->cold;
    const void *timing = keep_timing(code, &loop->timing);
    const uint8_t *routine = code->next;
    for (uint64_t left = loop->written; left; left &= left - 1) {
        emit(code, MOV_TO, t->copies[__builtin_ctzll(left)], home_of(__builtin_ctzll(left)));
    }
    emit_push(code, RAX); /* aligns the stack */
    emit(code, MOV | WIDE, RDI, in(TURN));
    emit_address(code, RSI, (uintptr_t)timing);
    emit(code, MOV | WIDE, RDX, in(CLOCK));
    emit_call(code, (uintptr_t)settle);
    emit_pop(code, RCX);
    emit(code, LEA | WIDE, READY, at_offset(VALUES, READY_OFFSET - VALUES_OFFSET));
    emit(code, LEA | WIDE, TAGS, at_offset(VALUES, TAGS_OFFSET - VALUES_OFFSET));
    load_copies(usual, code);
    emit_return(code);
    return routine;
}

/* Gives the way out before the present instruction. CLOCK holds the end of the round. */
static const uint8_t *add_exit(translator *t, const steady_loop *loop, const uint8_t *settler, tw_entry entry,
                               const uint8_t *start) {
    const uint8_t *way_out = t->cold.next;
    const uint32_t place = t->index - loop->first_index;
    emit_constant(&t->cold, RCX, place);
    emit_near_call(&t->cold, settler);
    emit_with_constant(&t->cold, SUB | WIDE, in(CLOCK), loop->timing.cycles - loop->reached[place] + (int)entry.lag);
    emit_jump(&t->cold, start + entry.offset);
    return way_out;
}

static void translate_round(translator *t, const steady_loop *loop, const uint8_t *settler, const tw_entry *entries,
                            const uint8_t *start) {
    const uint8_t *round = t->hot.next;
    emit_with_constant(&t->hot, ADD | WIDE, in(CLOCK), loop->timing.cycles);
    for (t->at = loop->first, t->index = loop->first_index; !tw_is_branch(t->at->opcode); ++t->at, ++t->index) {
        if (tw_is_arithmetic(t->at->opcode)) {
            tw_translate_result(t);
        } else {
            const uint8_t *way_out = add_exit(t, loop, settler, entries[t->index], start);
            (tw_is_load(t->at->opcode) ? tw_translate_read : tw_translate_private_write)(t, way_out);
            t->l1_loads += is_l1_load(t->at);
        }
    }
    const uint8_t *way_out = add_exit(t, loop, settler, entries[t->index], start);
    emit_jump_if(&t->hot, opposite(compare_for_branch(t)), way_out);
    emit(&t->hot, CMP | WIDE, CLOCK, OF_TURN(until));
    emit_jump_if(&t->hot, BELOW, round);
    emit_jump(&t->hot, way_out);
}

/* Only the memory watcher changes them, and the loop never calls it. */
static void find_streaks(translator *t, const steady_loop *loop, const uint8_t *otherwise) {
    for (t->at = loop->first, t->index = loop->first_index; !tw_is_branch(t->at->opcode); ++t->at, ++t->index) {
        if (is_l1_load(t->at)) {
            tw_translate_steady_streak(t, otherwise);
            ++t->l1_loads;
        }
    }
    t->l1_loads = 0;
}

const uint8_t *tw_translate_steady_loop(translator *usual, const tw_code *code, uint32_t last, const tw_entry *entries,
                                        const uint8_t *start) {
    steady_loop loop;
    if (!find_loop(code, last, &loop)) {
        return NULL;
    }
    translator t = {.hot = usual->hot, .cold = usual->cold, .checked = usual->checked, .is_steady = true};
    if (!assign_copies(&t, loop.written) || (t.checked && loop.timing.l1_loads > TW_STREAKS)) {
        return NULL;
    }
    const uint8_t *way_in = t.hot.next;
    emit(&t.hot, CMP | WIDE, CLOCK, OF_HART(steady_from));
    emit_jump_if(&t.hot, BELOW, start + entries[loop.first_index].offset);
    emit(&t.hot, CMP | WIDE, CLOCK, OF_HART(all_ready));
    emit_jump_if(&t.hot, BELOW, start + entries[loop.first_index].offset);
    if (t.checked) {
        find_streaks(&t, &loop, start + entries[loop.first_index].offset);
    }
    emit(&t.hot, MOV_TO | WIDE, CLOCK, OF_TURN(steady_since));
    load_copies(&t, &t.hot);
    translate_round(&t, &loop, add_settler(&t, usual, &loop), entries, start);
    usual->hot = t.hot;
    usual->cold = t.cold;
    return way_in;
}
