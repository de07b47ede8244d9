/* When the SFPU accepts an instruction, and what becomes of it. */
#include "front/hw/tensix/sfpu/control.h"
#include "spec/costs.h"

void tw_sfpu_init(tw_sfpu *sfpu, tw_sfpu_queue queue) { *sfpu = (tw_sfpu){.queue = queue, .known_enabled = 1}; }

void tw_sfpu_seed(tw_sfpu *sfpu, uint32_t seed) {
    *tw_sfpu_append(sfpu) = (tw_sfpu_op){.kind = TW_SFPU_SEED, .value = seed};
}

/* A destination from 12 on stores the instruction as a template for SFPLOADMACRO, unless LaneConfig forbids it. */
static tw_status take_as_template(tw_sfpu *sfpu, uint32_t word, tw_sfpu_op *op, tw_error *error) {
    const uint32_t forbidden = sfpu->lane_modes[TW_LANE_NO_BACKDOOR];
    if (op->kind == TW_SFPCONFIG || op->kind == TW_SFPLOADMACRO || forbidden == TW_SFPU_ALL_LANES) {
        return TW_OK;
    }
    if (forbidden) {
        return tw_fail(error, TW_ERROR_NOT_MODELLED, "%s with VD %u while DISABLE_BACKDOOR_LOAD differs among lanes",
                       tw_sfpu_instructions[op->kind].name, op->d);
    }
    tw_sfpu_set_template(sfpu, op->d - TW_LREG_FIRST_TEMPLATE, word);
    *op = (tw_sfpu_op){.kind = TW_SFPNOP};
    return TW_OK;
}

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* The card's own stalls. They know nothing of what SFPLOADMACRO has scheduled. */
static uint64_t issue_cycle(tw_sfpu *sfpu, const tw_sfpu_op *op, uint64_t earliest) {
    const tw_sfpu_instruction *instruction = &tw_sfpu_instructions[op->kind];
    uint64_t cycle = later(later(earliest, sfpu->now), op->kind == TW_SFPNOP ? 0 : sfpu->accepts_at);
    if (cycle < sfpu->result_at && tw_sfpu_noticed_reads(op) & sfpu->late_writes) {
        cycle = sfpu->result_at;
    }
    if (instruction->unit == TW_SFPU_MAD) {
        sfpu->result_at = cycle + TW_COST_SFPU_SLOW_RESULT;
        sfpu->late_writes = (op->mode & TW_SFPU_INDIRECT_VD ? ~0U : 1U << op->d) & TW_SFPU_ALL_LREGS;
    }
    if (tw_sfpu_in_modes(instruction->blocks, op)) {
        sfpu->accepts_at = cycle + TW_COST_SFPU_SLOW_RESULT;
    }
    return cycle;
}

static __attribute__((noinline)) tw_status run_in_pipeline(tw_sfpu *sfpu, const tw_sfpu_op *op,
                                                           const tw_sfpu_place *place, uint64_t cycle,
                                                           tw_error *error) {
    if (sfpu->now < cycle) {
        TW_TRY(tw_sfpu_advance(sfpu, cycle, error));
    }
    tw_sfpu_step step = {*op, 0, 0};
    if (op->kind != TW_SFPLOADMACRO) {
        tw_sfpu_find_registers(&step);
        return tw_sfpu_run_cycle(sfpu, &step, error);
    }
    /* The macro's number and the low bits of its VD share a field. The high bit is the address's lowest. */
    const uint32_t vd = (op->immediate & 1U) << 2 | (op->d & 3U);
    tw_sfpu_set_op(&step.op, TW_SFPLOAD, op->mode, vd, 0, vd, vd, op->immediate);
    step.writes = 1U << vd;
    TW_TRY(tw_sfpu_run_cycle(sfpu, &step, error));
    return tw_sfpu_schedule(sfpu, op->d >> 2, &step.op, place->implied_format, error);
}

tw_status tw_sfpu_issue(tw_sfpu *sfpu, uint32_t instruction, const tw_sfpu_place *place, uint64_t *cycle,
                        tw_error *error) {
    tw_sfpu_op op;
    tw_sfpu_decode(instruction, place, &op);
    __asm__("" : "+m"(op)); /* GCC would take it apart into registers, and spend more on putting it together */
    if (op.d >= TW_LREG_FIRST_TEMPLATE) {
        TW_TRY(take_as_template(sfpu, instruction, &op, error));
    }
    TW_TRY(tw_sfpu_check_write(sfpu, &op, error));
    *cycle = issue_cycle(sfpu, &op, *cycle);
    if (sfpu->pipeline.busy || op.kind == TW_SFPLOADMACRO) {
        return run_in_pipeline(sfpu, &op, place, *cycle, error);
    }
    sfpu->now = *cycle + 1;
    return tw_sfpu_lower(sfpu, &op, error);
}
