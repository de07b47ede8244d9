/* What the parts of the SFPU's control side share. */
#pragma once

#include <stddef.h>

#include "front/hw/tensix/sfpu/decode.h"

/* Appends an op as it stands. */
static inline void tw_sfpu_emit(tw_sfpu *sfpu, tw_sfpu_op op) {
    if (sfpu->op_count == TW_SFPU_BATCH) {
        tw_sfpu_flush(sfpu);
    }
    sfpu->ops[sfpu->op_count++] = op;
}

/* The same for an op that may write d, if that is a register that can be written. */
static inline void tw_sfpu_emit_write(tw_sfpu *sfpu, tw_sfpu_op op) {
    op.d = op.d / TW_LREG_WRITABLE == 1 ? TW_LREG_DISCARDED : op.d;
    sfpu->lreg0_known_bits = op.d ? sfpu->lreg0_known_bits : 0;
    tw_sfpu_emit(sfpu, op);
}

/* lower.c: turns a decoded instruction into ops, which take effect at once. */
tw_status tw_sfpu_lower_special(tw_sfpu *sfpu, tw_sfpu_op op, tw_error *error);

static inline tw_status tw_sfpu_lower(tw_sfpu *sfpu, tw_sfpu_op op, tw_error *error) {
    if (tw_sfpu_in_modes(tw_sfpu_instructions[op.kind].special, op)) {
        return tw_sfpu_lower_special(sfpu, op, error);
    }
    tw_sfpu_emit_write(sfpu, op);
    return TW_OK;
}

/* Emits an instruction of the multiplier with its result in held register `slot`, 0 or 1. The op that it returns
 * delivers the result. */
tw_sfpu_op tw_sfpu_start_product(tw_sfpu *sfpu, tw_sfpu_op op, uint32_t slot);
void tw_sfpu_deliver(tw_sfpu *sfpu, tw_sfpu_op delivery);

/* For SFPSWAP, or one of its two cycles. Its VD is in the immediate. */
void tw_sfpu_lower_swap(tw_sfpu *sfpu, tw_sfpu_op op);

/* configuration.c */
tw_status tw_sfpu_check_index_erratum(const tw_sfpu *sfpu, tw_sfpu_op op, tw_error *error);
void tw_sfpu_configure(tw_sfpu *sfpu, tw_sfpu_op op);
void tw_sfpu_read_configuration(tw_sfpu *sfpu, tw_sfpu_op op);
void tw_sfpu_set_template(tw_sfpu *sfpu, uint32_t template, uint32_t word);

/* pipeline.c: runs cycle `now`, in which `issued` is the instruction from the thread, or NULL. */
tw_status tw_sfpu_run_cycle(tw_sfpu *sfpu, const tw_sfpu_op *issued, tw_error *error);

/* Schedules what a macro has for the other sub-units, after the cycle of its load. */
tw_status tw_sfpu_schedule(tw_sfpu *sfpu, uint32_t macro, tw_sfpu_op load, uint32_t implied_format, tw_error *error);
