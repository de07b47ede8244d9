/* What the parts of the SFPU's control side share. */
#pragma once

#include "front/hw/tensix/sfpu/decode.h"

/* Room for one more op. */
static inline tw_sfpu_op *tw_sfpu_append(tw_sfpu *sfpu) {
    if (sfpu->op_count == TW_SFPU_BATCH) {
        tw_sfpu_flush(sfpu);
    }
    return &sfpu->ops[sfpu->op_count++];
}

/* Appends an op as it stands, and returns the copy. */
static inline tw_sfpu_op *tw_sfpu_emit(tw_sfpu *sfpu, const tw_sfpu_op *op) {
    return memcpy(tw_sfpu_append(sfpu), op, sizeof *op);
}

static inline bool tw_sfpu_is_constant(uint32_t lreg) { return lreg / TW_LREG_WRITABLE == 1; }

/* The same for an op that may write d, unless that is a constant. */
static inline tw_sfpu_op *tw_sfpu_emit_write(tw_sfpu *sfpu, const tw_sfpu_op *op) {
    tw_sfpu_op *emitted = tw_sfpu_emit(sfpu, op);
    sfpu->lreg0_known_bits = op->d ? sfpu->lreg0_known_bits : 0;
    if (tw_sfpu_is_constant(op->d)) {
        emitted->d = TW_LREG_DISCARDED;
    }
    return emitted;
}

/* lower.c: turns a decoded instruction into ops, which take effect at once. */
tw_status tw_sfpu_lower_special(tw_sfpu *sfpu, const tw_sfpu_op *op, tw_error *error);

static inline tw_status tw_sfpu_lower(tw_sfpu *sfpu, const tw_sfpu_op *op, tw_error *error) {
    if (tw_sfpu_in_modes(tw_sfpu_instructions[op->kind].special, op)) {
        return tw_sfpu_lower_special(sfpu, op, error);
    }
    tw_sfpu_emit_write(sfpu, op);
    return TW_OK;
}

/* An instruction of the multiplier in two steps, between which its result waits in held register `slot`, 0 or 1. */
void tw_sfpu_start_product(tw_sfpu *sfpu, const tw_sfpu_op *op, uint32_t slot);
void tw_sfpu_deliver_product(tw_sfpu *sfpu, const tw_sfpu_op *op, uint32_t slot);

static inline bool tw_sfpu_scatters(const tw_sfpu_op *product) {
    return product->mode & TW_SFPU_INDIRECT_VD && product->d != TW_LREG_MACRO;
}

/* Moves a result from a held register to its own. */
void tw_sfpu_commit(tw_sfpu *sfpu, uint32_t held, uint32_t lreg);

/* `kind` is SFPSWAP, or one of its two cycles. */
void tw_sfpu_lower_swap(tw_sfpu *sfpu, const tw_sfpu_op *op, tw_sfpu_kind kind);

/* configuration.c */
void tw_sfpu_configure(tw_sfpu *sfpu, const tw_sfpu_op *op);
void tw_sfpu_read_configuration(tw_sfpu *sfpu, const tw_sfpu_op *op);
void tw_sfpu_set_template(tw_sfpu *sfpu, uint32_t template, uint32_t word);
tw_status tw_sfpu_check_indexed_write(const tw_sfpu_op *op, tw_error *error);

static inline tw_status tw_sfpu_check_write(const tw_sfpu *sfpu, const tw_sfpu_op *op, tw_error *error) {
    return sfpu->lane_modes[TW_LANE_DEST_INDEX] && op->d / 4 == 1 ? tw_sfpu_check_indexed_write(op, error) : TW_OK;
}

/* pipeline.c: runs cycle `now`, in which `issued` is the instruction from the thread, or NULL. */
tw_status tw_sfpu_run_cycle(tw_sfpu *sfpu, const tw_sfpu_step *issued, tw_error *error);

/* macro.c: schedules what a macro has for the other sub-units, after the cycle of its load. */
tw_status tw_sfpu_schedule(tw_sfpu *sfpu, uint32_t macro, const tw_sfpu_op *load, uint32_t implied_format,
                           tw_error *error);
