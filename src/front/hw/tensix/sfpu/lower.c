/* Instructions that cannot go to the datapath as they were decoded, or that the control side has to follow. */
#include "front/hw/tensix/sfpu/control.h"

static bool is_constant(uint32_t lreg) { return lreg / TW_LREG_WRITABLE == 1; }

static bool all_lanes_enabled(const tw_sfpu *sfpu) {
    return sfpu->known_enabled & 1 && !sfpu->lane_modes[TW_LANE_MASKED];
}

static bool resolve_immediate(tw_sfpu_op *op) {
    enum { BF16 = 0, FP16 = 1, UNSIGNED = 2, SIGNED = 4, UPPER = 8, LOWER = 10 };
    const uint32_t bits = op->immediate;
    const uint32_t mode = op->mode;
    op->mode = mode == UPPER ? TW_SFPU_HIGH_HALF : mode == LOWER ? TW_SFPU_LOW_HALF : TW_SFPU_BOTH_HALVES;
    switch (mode) {
    case BF16:
    case UPPER:
        op->value = bits << 16;
        return true;
    case UNSIGNED:
    case LOWER:
        op->value = bits;
        return true;
    case SIGNED:
        op->value = (bits ^ 0x8000) - 0x8000;
        return true;
    case FP16: /* every exponent is an ordinary one, so there is no zero */
        op->value = (bits & 0x8000) << 16 | (((bits & 0x7FFF) << 13) + (112U << 23));
        return true;
    default:
        return false;
    }
}

static tw_status load_immediate(tw_sfpu *sfpu, tw_sfpu_op op, tw_error *error) {
    const uint32_t mode = op.mode;
    if (is_constant(op.d)) {
        return TW_OK;
    }
    if (!resolve_immediate(&op)) {
        return tw_fail(error, TW_ERROR_NOT_MODELLED, "SFPLOADI with the undefined mode %u", mode);
    }
    const uint32_t kept = tw_sfpu_kept_bits(op.mode);
    if (op.d == 0) {
        sfpu->lreg0 = (sfpu->lreg0 & kept) | op.value;
        sfpu->lreg0_known_bits = all_lanes_enabled(sfpu) ? sfpu->lreg0_known_bits | ~kept : 0;
    }
    /* A 32-bit constant takes two instructions, but one op. */
    tw_sfpu_op *last = &sfpu->ops[sfpu->op_count ? sfpu->op_count - 1 : 0];
    if (sfpu->op_count && last->kind == TW_SFPLOADI && last->d == op.d) {
        last->value = (last->value & kept) | op.value;
        last->mode = last->mode == op.mode ? op.mode : TW_SFPU_BOTH_HALVES;
    } else {
        tw_sfpu_emit(sfpu, op);
    }
    return TW_OK;
}

/* LReg 4 to 7 can take the indices of what is loaded into 0 to 3. */
static void load(tw_sfpu *sfpu, tw_sfpu_op op) {
    op.a = op.b < 4 ? op.b + 4 : TW_LREG_DISCARDED;
    tw_sfpu_emit_write(sfpu, op);
}

void tw_sfpu_lower_swap(tw_sfpu *sfpu, tw_sfpu_op op) {
    op.a = is_constant(op.c) ? TW_LREG_DISCARDED : op.c;
    sfpu->lreg0_known_bits = 0;
    tw_sfpu_emit_write(sfpu, op);
}

static tw_sfpu_op with_direct_va(tw_sfpu *sfpu, tw_sfpu_op op) {
    if (tw_sfpu_has_va(op) && op.mode & TW_SFPU_INDIRECT_VA) {
        tw_sfpu_emit(sfpu, (tw_sfpu_op){.kind = TW_SFPU_GATHER, .d = TW_LREG_GATHERED});
        op.a = TW_LREG_GATHERED;
    }
    return op;
}

tw_sfpu_op tw_sfpu_start_product(tw_sfpu *sfpu, tw_sfpu_op op, uint32_t slot) {
    tw_sfpu_op delivery = {.kind = TW_SFPU_COMMIT, .d = op.d, .c = (uint8_t)(TW_LREG_HELD_PRODUCT + slot)};
    if (op.mode & TW_SFPU_INDIRECT_VD && op.d != TW_LREG_MACRO) {
        delivery.kind = TW_SFPU_SCATTER;
        delivery.d = TW_LREG_DISCARDED;
        delivery.b = (uint8_t)(TW_LREG_HELD_INDEX + slot);
        tw_sfpu_emit(sfpu, (tw_sfpu_op){.kind = TW_SFPMOV, .d = delivery.b, .c = TW_LREG_INDEX});
    }
    op.d = delivery.c;
    tw_sfpu_emit(sfpu, with_direct_va(sfpu, op));
    return delivery;
}

void tw_sfpu_deliver(tw_sfpu *sfpu, tw_sfpu_op delivery) {
    if (delivery.kind == TW_SFPU_SCATTER) {
        sfpu->lreg0_known_bits = 0;
    }
    tw_sfpu_emit_write(sfpu, delivery);
}

static tw_status push_or_pop(tw_sfpu *sfpu, tw_sfpu_op op, tw_error *error) {
    const bool pushes = op.kind == TW_SFPPUSHC && op.mode == 0;
    const bool pops = op.kind == TW_SFPPOPC && op.mode == 0;
    if (pushes && sfpu->stack_depth == TW_SFPU_FLAG_STACK) {
        return tw_fail(error, TW_ERROR_KERNEL, "SFPPUSHC with the flag stack full: conditions nest more than %d deep",
                       TW_SFPU_FLAG_STACK);
    }
    if (!pushes && (pops || op.kind == TW_SFPPUSHC) && sfpu->stack_depth == 0) {
        return tw_fail(error, TW_ERROR_KERNEL, "%s with mode %u needs an entry on the flag stack, which is empty",
                       tw_sfpu_instructions[op.kind].name, op.mode);
    }
    op.a = (uint8_t)sfpu->stack_depth;
    tw_sfpu_emit(sfpu, op);
    const uint32_t known = sfpu->known_enabled;
    sfpu->known_enabled = pushes ? known << 1 | (known & 1) : pops ? known >> 1 : known & ~3U;
    sfpu->stack_depth = sfpu->stack_depth + pushes - pops;
    return TW_OK;
}

static void set_flags(tw_sfpu *sfpu, tw_sfpu_op op) {
    const bool changes_stack = (op.kind == TW_SFPLE || op.kind == TW_SFPGT) && op.mode & 2;
    sfpu->known_enabled &= changes_stack ? ~3U : ~1U;
    op.a = (uint8_t)sfpu->stack_depth;
    op.d = tw_sfpu_in_modes(tw_sfpu_instructions[op.kind].writes_vd, op) ? op.d : TW_LREG_DISCARDED;
    tw_sfpu_emit_write(sfpu, op);
}

static void enable_lanes(tw_sfpu *sfpu, tw_sfpu_op op) {
    const bool clears_flags = op.mode & 8 && !(op.immediate & 2);
    const bool ends_predication = op.mode & 2 && !(op.immediate & 1);
    sfpu->known_enabled = (sfpu->known_enabled & ~1U) | (!clears_flags || ends_predication);
    tw_sfpu_emit(sfpu, op);
}

tw_status tw_sfpu_lower_special(tw_sfpu *sfpu, tw_sfpu_op op, tw_error *error) {
    enum { RANDOM_WORD = 9, LAST_ROUNDING = 2 };
    switch (op.kind) {
    case TW_SFPNOP:
        break;
    case TW_SFPLOADI:
        return load_immediate(sfpu, op, error);
    case TW_SFPLOAD:
        load(sfpu, op);
        break;
    case TW_SFPSTOCHRND:
        if (op.immediate >> 9 > LAST_ROUNDING) {
            return tw_fail(error, TW_ERROR_NOT_MODELLED, "SFPSTOCHRND with the undefined rounding mode %d",
                           op.immediate >> 9);
        }
        tw_sfpu_emit_write(sfpu, op);
        break;
    case TW_SFPSWAP:
        tw_sfpu_lower_swap(sfpu, op);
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
        if (op.c == RANDOM_WORD) {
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
        if (!is_constant(op.d)) { /* these set no flags without a result */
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
        tw_sfpu_deliver(sfpu, tw_sfpu_start_product(sfpu, op, 0));
    }
    return TW_OK;
}
