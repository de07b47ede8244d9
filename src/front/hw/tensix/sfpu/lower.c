/* Instructions that cannot go to the datapath as they were decoded, or that the control side has to follow. */
#include "front/hw/tensix/sfpu/control.h"

static bool all_lanes_enabled(const tw_sfpu *sfpu) {
    return sfpu->known_enabled & 1 && !sfpu->lane_modes[TW_LANE_MASKED];
}

static tw_status load_immediate(tw_sfpu *sfpu, const tw_sfpu_op *op, tw_error *error) {
    enum { BF16 = 0, FP16 = 1, UNSIGNED = 2, SIGNED = 4, UPPER = 8, LOWER = 10 };
    uint32_t value = op->immediate;
    if (tw_sfpu_is_constant(op->d)) {
        return TW_OK;
    }
    if (op->mode == BF16 || op->mode == UPPER) {
        value <<= 16;
    } else if (op->mode == SIGNED) {
        value = (value ^ 0x8000) - 0x8000;
    } else if (op->mode == FP16) { /* every exponent is an ordinary one, so there is no zero */
        value = (value & 0x8000) << 16 | (((value & 0x7FFF) << 13) + (112U << 23));
    } else if (op->mode != UNSIGNED && op->mode != LOWER) {
        return tw_fail(error, TW_ERROR_NOT_MODELLED, "SFPLOADI with the undefined mode %u", op->mode);
    }
    const uint8_t half = op->mode == UPPER   ? TW_SFPU_HIGH_HALF
                         : op->mode == LOWER ? TW_SFPU_LOW_HALF
                                             : TW_SFPU_BOTH_HALVES;
    const uint32_t kept = tw_sfpu_kept_bits(half);
    if (op->d == 0) {
        sfpu->lreg0 = (sfpu->lreg0 & kept) | value;
        sfpu->lreg0_known_bits = all_lanes_enabled(sfpu) ? sfpu->lreg0_known_bits | ~kept : 0;
    }
    /* A 32-bit constant takes two instructions, but one op. */
    tw_sfpu_op *last = &sfpu->ops[sfpu->op_count ? sfpu->op_count - 1 : 0];
    if (sfpu->op_count && last->kind == TW_SFPLOADI && last->d == op->d) {
        last->value = (last->value & kept) | value;
        last->mode = last->mode == half ? half : TW_SFPU_BOTH_HALVES;
    } else {
        *tw_sfpu_append(sfpu) = (tw_sfpu_op){.kind = TW_SFPLOADI, .mode = half, .d = op->d, .value = value};
    }
    return TW_OK;
}

/* Only a macro can send the result to LReg 16, and it leaves its own VD in the immediate. */
void tw_sfpu_lower_swap(tw_sfpu *sfpu, const tw_sfpu_op *op, tw_sfpu_kind kind) {
    tw_sfpu_op *emitted = tw_sfpu_emit_write(sfpu, op);
    emitted->kind = kind;
    emitted->a = tw_sfpu_is_constant(op->c) ? TW_LREG_DISCARDED : op->c;
    emitted->immediate = op->d == TW_LREG_MACRO ? op->immediate : op->d;
    sfpu->lreg0_known_bits = 0;
}

void tw_sfpu_start_product(tw_sfpu *sfpu, const tw_sfpu_op *op, uint32_t slot) {
    const bool gathers = op->mode & TW_SFPU_INDIRECT_VA && tw_sfpu_has_va(op);
    if (tw_sfpu_scatters(op)) {
        tw_sfpu_set_op(tw_sfpu_append(sfpu), TW_SFPMOV, 0, TW_LREG_HELD_INDEX + slot, 0, 0, TW_LREG_INDEX, 0);
    }
    if (gathers) {
        *tw_sfpu_append(sfpu) = (tw_sfpu_op){.kind = TW_SFPU_GATHER, .d = TW_LREG_GATHERED};
    }
    tw_sfpu_op *emitted = tw_sfpu_emit(sfpu, op);
    emitted->d = (uint8_t)(TW_LREG_HELD_PRODUCT + slot);
    emitted->a = gathers ? TW_LREG_GATHERED : op->a;
}

void tw_sfpu_commit(tw_sfpu *sfpu, uint32_t held, uint32_t lreg) {
    if (!tw_sfpu_is_constant(lreg)) {
        tw_sfpu_set_op(tw_sfpu_append(sfpu), TW_SFPU_COMMIT, 0, lreg, 0, 0, held, 0);
        sfpu->lreg0_known_bits = lreg ? sfpu->lreg0_known_bits : 0;
    }
}

void tw_sfpu_deliver_product(tw_sfpu *sfpu, const tw_sfpu_op *op, uint32_t slot) {
    if (tw_sfpu_scatters(op)) {
        tw_sfpu_set_op(tw_sfpu_append(sfpu), TW_SFPU_SCATTER, 0, 0, 0, TW_LREG_HELD_INDEX + slot,
                       TW_LREG_HELD_PRODUCT + slot, 0);
        sfpu->lreg0_known_bits = 0;
    } else {
        tw_sfpu_commit(sfpu, TW_LREG_HELD_PRODUCT + slot, op->d);
    }
}

static tw_status push_or_pop(tw_sfpu *sfpu, const tw_sfpu_op *op, tw_error *error) {
    const bool pushes = op->kind == TW_SFPPUSHC && op->mode == 0;
    const bool pops = op->kind == TW_SFPPOPC && op->mode == 0;
    if (pushes && sfpu->stack_depth == TW_SFPU_FLAG_STACK) {
        return tw_fail(error, TW_ERROR_KERNEL, "SFPPUSHC with the flag stack full: conditions nest more than %d deep",
                       TW_SFPU_FLAG_STACK);
    }
    if (!pushes && (pops || op->kind == TW_SFPPUSHC) && sfpu->stack_depth == 0) {
        return tw_fail(error, TW_ERROR_KERNEL, "%s with mode %u needs an entry on the flag stack, which is empty",
                       tw_sfpu_instructions[op->kind].name, op->mode);
    }
    tw_sfpu_emit(sfpu, op)->a = (uint8_t)sfpu->stack_depth;
    const uint32_t known = sfpu->known_enabled;
    sfpu->known_enabled = pushes ? known << 1 | (known & 1) : pops ? known >> 1 : known & ~3U;
    sfpu->stack_depth = sfpu->stack_depth + pushes - pops;
    return TW_OK;
}

static void set_flags(tw_sfpu *sfpu, const tw_sfpu_op *op) {
    const bool changes_stack = (op->kind == TW_SFPLE || op->kind == TW_SFPGT) && op->mode & 2;
    sfpu->known_enabled &= changes_stack ? ~3U : ~1U;
    tw_sfpu_emit_write(sfpu, op)->a = (uint8_t)sfpu->stack_depth;
}

static void enable_lanes(tw_sfpu *sfpu, const tw_sfpu_op *op) {
    const bool clears_flags = op->mode & 8 && !(op->immediate & 2);
    const bool ends_predication = op->mode & 2 && !(op->immediate & 1);
    sfpu->known_enabled = (sfpu->known_enabled & ~1U) | (!clears_flags || ends_predication);
    tw_sfpu_emit(sfpu, op);
}

tw_status tw_sfpu_lower_special(tw_sfpu *sfpu, const tw_sfpu_op *op, tw_error *error) {
    enum { RANDOM_WORD = 9, LAST_ROUNDING = 2 };
    switch (op->kind) {
    case TW_SFPNOP:
        break;
    case TW_SFPLOADI:
        return load_immediate(sfpu, op, error);
    case TW_SFPSTOCHRND:
        if (op->immediate >> 9 > LAST_ROUNDING) {
            return tw_fail(error, TW_ERROR_NOT_MODELLED, "SFPSTOCHRND with the undefined rounding mode %d",
                           op->immediate >> 9);
        }
        tw_sfpu_emit_write(sfpu, op);
        break;
    case TW_SFPSWAP:
        tw_sfpu_lower_swap(sfpu, op, TW_SFPSWAP);
        break;
    case TW_SFPSHFT2:
    case TW_SFPTRANSP:
        sfpu->lreg0_known_bits = 0;
        tw_sfpu_emit(sfpu, op);
        break;
    case TW_SFPCONFIG:
        tw_sfpu_configure(sfpu, op);
        break;
    case TW_SFPMOV:
        if (op->c == RANDOM_WORD) {
            tw_sfpu_emit_write(sfpu, op);
        } else {
            tw_sfpu_read_configuration(sfpu, op);
        }
        break;
    case TW_SFPPUSHC:
    case TW_SFPPOPC:
        return push_or_pop(sfpu, op, error);
    case TW_SFPENCC:
        enable_lanes(sfpu, op);
        break;
    case TW_SFPEXEXP:
    case TW_SFPIADD:
    case TW_SFPLZ:
        if (!tw_sfpu_is_constant(op->d)) { /* these set no flags without a result */
            set_flags(sfpu, op);
        }
        break;
    case TW_SFPLE:
    case TW_SFPGT:
    case TW_SFPSETCC:
    case TW_SFPCOMPC:
        set_flags(sfpu, op);
        break;
    default: /* the multiplier, with an indirect operand */
        tw_sfpu_start_product(sfpu, op, 0);
        tw_sfpu_deliver_product(sfpu, op, 0);
    }
    return TW_OK;
}
