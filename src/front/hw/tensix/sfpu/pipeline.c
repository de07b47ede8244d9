/* The SFPU cycle by cycle, for as long as SFPLOADMACRO keeps several sub-units at work.
 *
 * All that run in one cycle read the registers, the flags and Dest as they were at its start. Results arrive at its
 * end, and those of the multiplier and of SFPSWAP at the end of the next. Ops run in turn, so a result that a later op
 * must not see yet waits in a held register. Only the simple sub-unit changes flags, and it comes last. */
#include "front/hw/tensix/sfpu/control.h"
#include "spec/costs.h"

enum { EACH_UNIT = 0x01010101 };

static const tw_sfpu_step idle = {.op = {.kind = TW_SFPNOP}};

static bool works(const tw_sfpu_step *step) { return step->op.kind != TW_SFPNOP; }

static tw_status clash(const tw_sfpu_step *step, const char *how, tw_error *error) {
    return tw_fail(error, TW_ERROR_NOT_MODELLED, "an SFPLOADMACRO schedule in which %s %s",
                   tw_sfpu_instructions[step->op.kind].name, how);
}

/* One delay that counts instructions holds back all the others too. */
static bool waits_for_instructions(const tw_sfpu_pipeline *pipeline) { return pipeline->pending & pipeline->counted; }

static tw_status take_due(tw_sfpu_pipeline *pipeline, const tw_sfpu_step *issued,
                          const tw_sfpu_step *due[TW_SFPU_UNITS], tw_error *error) {
#pragma GCC unroll 4
    for (uint32_t unit = 0; unit < TW_SFPU_LOAD; unit++) {
        due[unit] = pipeline->pending >> 8 * unit & 1 ? &pipeline->scheduled[pipeline->head][unit] : &idle;
    }
    due[TW_SFPU_LOAD] = &idle;
    pipeline->pending &= ~(uint32_t)EACH_UNIT;
    if (issued || !waits_for_instructions(pipeline)) {
        pipeline->pending >>= 1;
        pipeline->head = (pipeline->head + 1) % TW_SFPU_DELAYS;
    }
    if (issued) {
        const tw_sfpu_instruction *instruction = &tw_sfpu_instructions[issued->op.kind];
        if (due[instruction->unit] != &idle) {
            return tw_fail(error, TW_ERROR_KERNEL,
                           "%s is issued in the cycle for which SFPLOADMACRO has scheduled %s on the same sub-unit, "
                           "so the card would drop it",
                           instruction->name, tw_sfpu_instructions[due[instruction->unit]->op.kind].name);
        }
        due[instruction->unit] = issued;
    }
    return TW_OK;
}

/* Refuses the combinations whose results the ISA documents leave open. */
static tw_status check_cycle(const tw_sfpu_pipeline *pipeline, const tw_sfpu_step *due[TW_SFPU_UNITS],
                             tw_error *error) {
    const tw_sfpu_step *simple = due[TW_SFPU_SIMPLE];
    const tw_sfpu_step *round = due[TW_SFPU_ROUND];
    if (pipeline->has_swap) {
        if (works(simple) || works(round)) {
            return clash(works(simple) ? simple : round, "meets the second half of an SFPSWAP", error);
        }
        simple = &pipeline->swap;
    } else if (simple->op.kind == TW_SFPSWAP) {
        if (works(due[TW_SFPU_MAD])) {
            return clash(due[TW_SFPU_MAD], "starts in the same cycle as an SFPSWAP", error);
        }
        simple = &idle;
    }
    if (simple->writes & TW_SFPU_ALL_LREGS && round->writes & TW_SFPU_ALL_LREGS) {
        return clash(round, "and the simple sub-unit need the same write port", error);
    }
    const uint32_t product = pipeline->has_product ? pipeline->product.writes : 0;
    if (round->writes & (product | simple->writes)) {
        return clash(round, "and another instruction write one LReg in one cycle", error);
    }
    if (product & (simple->writes | due[TW_SFPU_LOAD]->writes)) {
        return clash(&pipeline->product, "and another instruction write one LReg in one cycle", error);
    }
    return TW_OK;
}

/* Emits an instruction with its result in a held register. */
static tw_status run_hidden(tw_sfpu *sfpu, const tw_sfpu_step *step, uint32_t held, tw_error *error) {
    const tw_sfpu_op *op = &step->op;
    if (tw_sfpu_moved_registers(op)) {
        return clash(step, "moves LReg 0 to 3 in the cycle in which the simple sub-unit reads one", error);
    }
    if (op->kind == TW_SFPLOADI) { /* it may keep half of the old value */
        tw_sfpu_set_op(tw_sfpu_append(sfpu), TW_SFPMOV, 0, held, 0, 0, op->d, 0);
    }
    tw_sfpu_op hidden;
    tw_sfpu_set_op(&hidden, op->kind, op->mode, held, op->a, op->b, op->c, op->immediate);
    return tw_sfpu_lower(sfpu, &hidden, error);
}

static tw_status run_step(tw_sfpu *sfpu, const tw_sfpu_step *step, tw_error *error) {
    return works(step) ? tw_sfpu_lower(sfpu, &step->op, error) : TW_OK;
}

static tw_status run_simple(tw_sfpu *sfpu, const tw_sfpu_step *step, tw_error *error) {
    tw_sfpu_pipeline *pipeline = &sfpu->pipeline;
    if (pipeline->has_swap) {
        tw_sfpu_lower_swap(sfpu, &pipeline->swap.op, TW_SFPU_FINISH_SWAP);
        pipeline->has_swap = false;
    } else if (step->op.kind == TW_SFPSWAP) {
        tw_sfpu_lower_swap(sfpu, &step->op, TW_SFPU_COMPARE_TO_SWAP);
        pipeline->swap = *step;
        pipeline->swap.reads |= sfpu->lane_modes[TW_LANE_DEST_INDEX] ? 0xF0 : 0;
        pipeline->has_swap = true;
    } else {
        return run_step(sfpu, step, error);
    }
    return TW_OK;
}

tw_status tw_sfpu_run_cycle(tw_sfpu *sfpu, const tw_sfpu_step *issued, tw_error *error) {
    tw_sfpu_pipeline *pipeline = &sfpu->pipeline;
    const tw_sfpu_step *due[TW_SFPU_UNITS];
    TW_TRY(take_due(pipeline, issued, due, error));
    TW_TRY(check_cycle(pipeline, due, error));
    const tw_sfpu_step *product = due[TW_SFPU_MAD];
    const tw_sfpu_step *load = due[TW_SFPU_LOAD];
    const tw_sfpu_step *round = due[TW_SFPU_ROUND];
    const tw_sfpu_step *simple = pipeline->has_swap ? &pipeline->swap : due[TW_SFPU_SIMPLE];
    /* A load wins over the simple and round sub-units; the vendor's column maximum depends on that. */
    const bool hides_load =
        load->writes & (due[TW_SFPU_STORE]->reads | round->reads | round->writes | simple->reads | simple->writes);
    const bool hides_round = round->writes & simple->reads;
    const uint32_t slot = pipeline->slot;
    pipeline->slot ^= 1;
    sfpu->now++;

    if (works(product)) {
        tw_sfpu_start_product(sfpu, &product->op, slot);
    }
    TW_TRY(hides_load ? run_hidden(sfpu, load, TW_LREG_HELD_LOAD, error) : run_step(sfpu, load, error));
    TW_TRY(run_step(sfpu, due[TW_SFPU_STORE], error));
    TW_TRY(hides_round ? run_hidden(sfpu, round, TW_LREG_HELD_ROUND, error) : run_step(sfpu, round, error));
    TW_TRY(run_simple(sfpu, due[TW_SFPU_SIMPLE], error));

    if (hides_round) {
        tw_sfpu_commit(sfpu, TW_LREG_HELD_ROUND, round->op.d);
    }
    if (hides_load) {
        tw_sfpu_commit(sfpu, TW_LREG_HELD_LOAD, load->op.d);
    }
    if (pipeline->has_product) {
        tw_sfpu_deliver_product(sfpu, &pipeline->product.op, 1 - slot);
    }
    pipeline->has_product = works(product);
    pipeline->product.op = product->op;
    pipeline->product.writes = tw_sfpu_scatters(&product->op) ? 0 : product->writes; /* 0: data decides */
    pipeline->busy = pipeline->pending || pipeline->has_product || pipeline->has_swap;
    return TW_OK;
}

/* Whether a cycle with no new instruction would change anything. */
static bool moves_by_itself(const tw_sfpu *sfpu) {
    const tw_sfpu_pipeline *pipeline = &sfpu->pipeline;
    return pipeline->busy && (pipeline->pending & EACH_UNIT || pipeline->has_product || pipeline->has_swap ||
                              !waits_for_instructions(pipeline));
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
