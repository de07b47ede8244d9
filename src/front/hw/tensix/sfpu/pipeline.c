/* The SFPU cycle by cycle, for as long as SFPLOADMACRO keeps several sub-units at work.
 *
 * All that run in one cycle read the registers, the flags and Dest as they were at its start. Results arrive at its
 * end, and those of the multiplier and of SFPSWAP at the end of the next. Ops run in turn, so a result that a later op
 * must not see yet waits in a held register. Only the simple sub-unit changes flags, and it comes last. */
#include "front/hw/tensix/sfpu/control.h"
#include "spec/costs.h"

enum { EACH_UNIT = 0x01010101 };

static const tw_sfpu_op nothing = {.kind = TW_SFPNOP};

static bool is_something(tw_sfpu_op op) { return op.kind != TW_SFPNOP; }
static const char *name_of(tw_sfpu_op op) { return tw_sfpu_instructions[op.kind].name; }

static tw_status clash(const char *first, const char *second, const char *how, tw_error *error) {
    return tw_fail(error, TW_ERROR_NOT_MODELLED, "an SFPLOADMACRO schedule in which %s and %s %s", first, second, how);
}

/* Misc has a bit for each sub-unit to count delays in instructions, not cycles. One such delay holds back all. */
static bool waits_for_instructions(const tw_sfpu *sfpu) {
    const uint32_t kinds = sfpu->words[TW_SFPU_MISC][0] >> 8;
    const uint32_t units = (kinds * 0x204081 & EACH_UNIT) * 0xFE; /* bit n moves to byte n, and fills all but bit 0 */
    return sfpu->pipeline.pending & units;
}

static tw_status take_due(tw_sfpu *sfpu, const tw_sfpu_op *issued, tw_sfpu_op due[TW_SFPU_UNITS], tw_error *error) {
    tw_sfpu_pipeline *pipeline = &sfpu->pipeline;
    const uint32_t pending = pipeline->pending;
    for (uint32_t unit = 0; unit < TW_SFPU_LOAD; unit++) {
        due[unit] = pending >> 8 * unit & 1 ? pipeline->scheduled[unit][pipeline->head] : nothing;
    }
    due[TW_SFPU_LOAD] = nothing;
    pipeline->pending &= ~(uint32_t)EACH_UNIT;
    if (issued || !waits_for_instructions(sfpu)) {
        pipeline->pending >>= 1;
        pipeline->head = (pipeline->head + 1) % TW_SFPU_DELAYS;
    }
    if (issued) {
        const uint32_t unit = tw_sfpu_instructions[issued->kind].unit;
        if (unit != TW_SFPU_LOAD && pending >> 8 * unit & 1) {
            return tw_fail(error, TW_ERROR_KERNEL,
                           "%s is issued in the cycle for which SFPLOADMACRO has scheduled %s on the same sub-unit, "
                           "so the card would drop it",
                           name_of(*issued), name_of(due[unit]));
        }
        due[unit] = *issued;
    }
    return TW_OK;
}

/* Refuses the combinations whose results the ISA documents leave open. */
static tw_status check_cycle(const tw_sfpu_pipeline *pipeline, const tw_sfpu_op due[TW_SFPU_UNITS], tw_error *error) {
    const tw_sfpu_op round = due[TW_SFPU_ROUND];
    tw_sfpu_op simple = due[TW_SFPU_SIMPLE];
    if (simple.kind == TW_SFPSWAP && is_something(due[TW_SFPU_MAD])) {
        return clash("SFPSWAP", name_of(due[TW_SFPU_MAD]), "start in one cycle", error);
    }
    if (is_something(pipeline->swap) && (is_something(simple) || is_something(round))) {
        return clash(name_of(is_something(simple) ? simple : round), "the second half of SFPSWAP", "meet", error);
    }
    simple = simple.kind == TW_SFPSWAP ? nothing : is_something(simple) ? simple : pipeline->swap;
    if (tw_sfpu_writes(simple) & TW_SFPU_ALL_LREGS && tw_sfpu_writes(round) & TW_SFPU_ALL_LREGS) {
        return clash(name_of(simple), name_of(round), "need the same write port in one cycle", error);
    }
    const tw_sfpu_op writers[] = {simple, round, due[TW_SFPU_LOAD]};
    uint32_t written = pipeline->product.kind == TW_SFPU_COMMIT ? 1U << pipeline->product.d : 0;
    for (uint32_t i = 0; i < sizeof writers / sizeof *writers; i++) {
        if (tw_sfpu_writes(writers[i]) & written) {
            return clash(name_of(writers[i]), "another instruction", "write one LReg in one cycle", error);
        }
        written |= tw_sfpu_writes(writers[i]);
    }
    return TW_OK;
}

/* Emits an instruction whose result must stay hidden from the readers of `read_later`. */
static tw_status run_hidden(tw_sfpu *sfpu, tw_sfpu_op op, uint32_t read_later, uint8_t held, tw_sfpu_op *delivery,
                            tw_error *error) {
    *delivery = nothing;
    if (tw_sfpu_writes(op) & read_later) {
        if (tw_sfpu_shifts_registers(op)) {
            return clash("SFPSHFT2 on LReg 0 to 3", "a reader of them", "run in one cycle", error);
        }
        if (op.kind == TW_SFPLOADI) { /* it may keep half of the old value */
            tw_sfpu_emit(sfpu, (tw_sfpu_op){.kind = TW_SFPMOV, .d = held, .c = op.d});
        }
        *delivery = (tw_sfpu_op){.kind = TW_SFPU_COMMIT, .d = op.d, .c = held};
        op.d = held;
    }
    return tw_sfpu_lower(sfpu, op, error);
}

static tw_status run_simple(tw_sfpu *sfpu, tw_sfpu_op op, tw_error *error) {
    tw_sfpu_op *swap = &sfpu->pipeline.swap;
    if (is_something(*swap)) {
        swap->kind = TW_SFPU_FINISH_SWAP;
        tw_sfpu_lower_swap(sfpu, *swap);
        *swap = nothing;
    } else if (op.kind == TW_SFPSWAP) {
        *swap = op;
        op.kind = TW_SFPU_COMPARE_TO_SWAP;
        tw_sfpu_emit(sfpu, op);
    } else if (is_something(op)) {
        return tw_sfpu_lower(sfpu, op, error);
    }
    return TW_OK;
}

tw_status tw_sfpu_run_cycle(tw_sfpu *sfpu, const tw_sfpu_op *issued, tw_error *error) {
    tw_sfpu_pipeline *pipeline = &sfpu->pipeline;
    tw_sfpu_op due[TW_SFPU_UNITS];
    TW_TRY(take_due(sfpu, issued, due, error));
    TW_TRY(check_cycle(pipeline, due, error));

    /* In SFPSWAP's second cycle the indices in LReg 4 to 7 may move too. */
    const uint32_t simple_reads =
        is_something(pipeline->swap) ? tw_sfpu_reads(pipeline->swap) | 0xF0 : tw_sfpu_reads(due[TW_SFPU_SIMPLE]);
    const uint32_t reads = simple_reads | tw_sfpu_reads(due[TW_SFPU_ROUND]) | tw_sfpu_reads(due[TW_SFPU_STORE]);
    tw_sfpu_op deliveries[] = {nothing, nothing, pipeline->product};
    pipeline->product =
        is_something(due[TW_SFPU_MAD]) ? tw_sfpu_start_product(sfpu, due[TW_SFPU_MAD], sfpu->now % 2) : nothing;
    TW_TRY(run_hidden(sfpu, due[TW_SFPU_LOAD], reads, TW_LREG_HELD_LOAD, &deliveries[0], error));
    if (is_something(due[TW_SFPU_STORE])) {
        tw_sfpu_emit(sfpu, due[TW_SFPU_STORE]);
    }
    TW_TRY(run_hidden(sfpu, due[TW_SFPU_ROUND], simple_reads, TW_LREG_HELD_ROUND, &deliveries[1], error));
    TW_TRY(run_simple(sfpu, due[TW_SFPU_SIMPLE], error));
    for (uint32_t i = 0; i < sizeof deliveries / sizeof *deliveries; i++) {
        if (is_something(deliveries[i])) {
            tw_sfpu_deliver(sfpu, deliveries[i]);
        }
    }
    pipeline->busy = pipeline->pending || is_something(pipeline->product) || is_something(pipeline->swap);
    sfpu->now++;
    return TW_OK;
}

/* Whether a cycle with no new instruction would change anything. */
static bool moves_by_itself(const tw_sfpu *sfpu) {
    const tw_sfpu_pipeline *pipeline = &sfpu->pipeline;
    return pipeline->busy && (pipeline->pending & EACH_UNIT || is_something(pipeline->product) ||
                              is_something(pipeline->swap) || !waits_for_instructions(sfpu));
}

tw_status tw_sfpu_advance(tw_sfpu *sfpu, uint64_t cycle, tw_error *error) {
    while (sfpu->now < cycle && moves_by_itself(sfpu)) {
        TW_TRY(tw_sfpu_run_cycle(sfpu, NULL, error));
    }
    sfpu->now = sfpu->now < cycle ? cycle : sfpu->now;
    return TW_OK;
}

tw_status tw_sfpu_finish(tw_sfpu *sfpu, uint64_t *cycle, tw_error *error) {
    while (moves_by_itself(sfpu)) {
        TW_TRY(tw_sfpu_run_cycle(sfpu, NULL, error));
    }
    if (sfpu->pipeline.busy) {
        return tw_fail(error, TW_ERROR_KERNEL,
                       "a wait for the SFPU never ends: what SFPLOADMACRO has scheduled counts its delay in "
                       "instructions, and too few follow it. Add SFPNOPs");
    }
    const uint64_t idle_at = sfpu->now + TW_COST_SFPU_DRAIN - 1;
    *cycle = *cycle < idle_at ? idle_at : *cycle;
    return TW_OK;
}
