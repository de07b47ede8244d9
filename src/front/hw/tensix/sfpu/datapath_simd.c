/* The SFPU's datapath in one SIMD back end. */
#include <math.h>

#include "front/hw/tensix/sfpu/load_store.h"
#include "front/hw/tensix/sfpu/multiplier.h"
#include "front/hw/tensix/sfpu/predication.h"
#include "front/hw/tensix/sfpu/rounding.h"
#include "front/hw/tensix/sfpu/sfpu.h"
#include "front/hw/tensix/sfpu/shuffles.h"

enum { FROM_IMMEDIATE = 1 };

TW_INLINE void load_immediate(tw_sfpu_registers *r, tw_sfpu_op op) {
    if (op.mode == TW_SFPU_BOTH_HALVES) {
        WRITE(v_splat(op.value));
    } else {
        WRITE((get(r, op.d, lane) & tw_sfpu_kept_bits(op.mode)) | op.value);
    }
}

TW_INLINE void move(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { NEGATE = 1, ALL_LANES = 2, RANDOM = 8 };
    if (op.mode & RANDOM) {
        WRITE(take_random(r, lane));
    } else {
        WRITE_LANES(op.mode == ALL_LANES ? TW_SFPU_ALL_LANES : r->enabled, VC ^ sign_if(op.mode & NEGATE));
    }
}

TW_INLINE void test_sign_of_result(tw_sfpu_registers *r, tw_sfpu_op op, bool tests) {
    if (tests || op.mode & 8) {
        uint32_t negative;
        FIND(negative, has_sign(get(r, op.d, lane)));
        set_flags_by_mode(r, op, tests, negative);
    }
}

TW_INLINE void add_integers(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { SUBTRACT = 2, NO_TEST = 4 };
    WRITE(VC + (op.mode & FROM_IMMEDIATE ? signed_immediate(op) : op.mode & SUBTRACT ? -VB : VB));
    test_sign_of_result(r, op, !(op.mode & NO_TEST));
}

TW_INLINE void extract_exponent(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { BIASED = 1, TEST = 2 };
    WRITE((vbits)v_exponent(VC) - (op.mode & BIASED ? 0 : 127));
    test_sign_of_result(r, op, op.mode & TEST);
}

TW_INLINE void count_leading_zeros(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { TEST = 2, WITHOUT_SIGN = 4 };
    const uint32_t counted = ~sign_if(op.mode & WITHOUT_SIGN);
    uint32_t not_zero;
    FIND(not_zero, (VC & counted) != 0);
    WRITE(32 - bit_length(VC & counted));
    set_flags_by_mode(r, op, op.mode & TEST, not_zero);
}

TW_INLINE void shift(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { ARITHMETIC = 2, OF_VC = 4 };
    const bool logical = !(op.mode & ARITHMETIC);
    if (op.mode & FROM_IMMEDIATE) {
        WRITE(shift_either_way(op.mode & OF_VC ? VC : VB, signed_immediate(op), logical));
    } else {
        WRITE(shift_either_way(VB, VC, logical));
    }
}

TW_INLINE void shift_in_round_unit(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { BY_IMMEDIATE = 6 };
    if (op.mode <= SHIFT_LANES) {
        shift_lanes(r, op);
    } else {
        WRITE(shift_either_way(VB, op.mode == BY_IMMEDIATE ? signed_immediate(op) : VC, true));
    }
}

/* The card's table holds the exponential of a bf16 below 2, cut to a bf16. The input's low half passes through. */
OUT_OF_LINE vbits rough_exponential(vbits x) {
    vfloat power = (vfloat)v_zero_unless(v_exponent(x) < 128, magnitude(x) & TW_BF16_BITS);
    for (int i = 0; i < TW_WIDTH; i++) {
        power[i] = expf(power[i]); /* no entry is so near a cut that C libraries could differ */
    }
    vbits y = (vbits)power & TW_BF16_BITS;
    y = v_where(v_exponent(x) < 121, v_splat(0x3F810000), v_where(v_exponent(x) < 128, y, (vbits)v_splat_float(4)));
    return v_where(is_tiny(x), v_splat(TW_ONE), y | (x & ~TW_BF16_BITS)) | (x & TW_SIGN);
}

TW_INLINE void approximate(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { RECIPROCAL, RECIPROCAL_IF_NEGATIVE };
    if (op.mode == RECIPROCAL) {
        WRITE(rough_reciprocal(VC));
    } else if (op.mode == RECIPROCAL_IF_NEGATIVE) {
        WRITE(v_where(has_sign(VB), rough_reciprocal(magnitude(VC)), VC));
    } else {
        WRITE(rough_exponential(VC));
    }
}

/* Either the op's immediate, moved into place, or another value. */
TW_INLINE vbits immediate_or(tw_sfpu_op op, uint32_t place, vbits other) {
    return op.mode & FROM_IMMEDIATE ? v_splat((uint32_t)op.immediate << place) : other;
}

/* NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): one case for each kind */
TW_INLINE void run(tw_sfpu_registers *r, tw_dest *dest, tw_sfpu_op op) {
    switch ((tw_sfpu_kind)op.kind) {
    case TW_SFPLOAD:
        load(r, dest, op);
        break;
    case TW_SFPSTORE:
        store(r, dest, op);
        break;
    case TW_SFPLOADI:
        load_immediate(r, op);
        break;
    case TW_SFPMOV:
        move(r, op);
        break;
    case TW_SFPMAD:
    case TW_SFPADD:
    case TW_SFPMUL:
        multiply_and_add(r, op);
        break;
    case TW_SFPADDI:
        WRITE(add(v_splat((uint32_t)op.immediate << 16), VC ^ sign_if(op.mode & NEGATE_VC)));
        break;
    case TW_SFPMULI:
        WRITE(multiply(v_splat((uint32_t)op.immediate << 16), VC ^ sign_if(op.mode & NEGATE_VC)));
        break;
    case TW_SFPMUL24:
        multiply_integers(r, op);
        break;
    case TW_SFPLUT:
    case TW_SFPLUTFP32:
        WRITE(look_up(r, op, lane));
        break;
    case TW_SFPARECIP:
        approximate(r, op);
        break;
    case TW_SFPABS:
        WRITE(op.mode & 1 ? absolute(VC) : absolute_int(VC));
        break;
    case TW_SFPDIVP2:
        WRITE(op.mode & 1 ? add_exponent(VC, v_splat(op.immediate)) : with_exponent(VC, v_splat(op.immediate)));
        break;
    case TW_SFPEXEXP:
        extract_exponent(r, op);
        break;
    case TW_SFPEXMAN:
        WRITE((VC & TW_FRACTION) | (op.mode & 1 ? 0 : TW_HIDDEN_BIT));
        break;
    case TW_SFPSETEXP:
        WRITE(with_exponent(VC, immediate_or(op, 0, op.mode & 2 ? VB >> 23 : VB)));
        break;
    case TW_SFPSETMAN:
        WRITE(with_field(VC, immediate_or(op, 11, VB), v_splat(TW_FRACTION)));
        break;
    case TW_SFPSETSGN:
        WRITE(with_sign_bit(VC, immediate_or(op, 31, VB)));
        break;
    case TW_SFPIADD:
        add_integers(r, op);
        break;
    case TW_SFPAND:
        WRITE(VB & VC);
        break;
    case TW_SFPOR:
        WRITE(VB | VC);
        break;
    case TW_SFPXOR:
        WRITE(VB ^ VC);
        break;
    case TW_SFPNOT:
        WRITE(~VC);
        break;
    case TW_SFPLZ:
        count_leading_zeros(r, op);
        break;
    case TW_SFPSHFT:
        shift(r, op);
        break;
    case TW_SFPSHFT2:
        shift_in_round_unit(r, op);
        break;
    case TW_SFPSTOCHRND:
        round_lanes(r, op);
        break;
    case TW_SFPCAST:
        cast(r, op);
        break;
    case TW_SFPSETCC:
        set_condition(r, op);
        break;
    case TW_SFPENCC:
        enable_conditions(r, op);
        break;
    case TW_SFPCOMPC:
        complement_condition(r, op);
        break;
    case TW_SFPPUSHC:
        push_condition(r, op);
        break;
    case TW_SFPPOPC:
        pop_condition(r, op);
        break;
    case TW_SFPLE:
    case TW_SFPGT:
        compare(r, op);
        break;
    case TW_SFPSWAP:
        compare_to_swap(r, op);
        finish_swap(r, op);
        break;
    case TW_SFPU_COMPARE_TO_SWAP:
        compare_to_swap(r, op);
        break;
    case TW_SFPU_FINISH_SWAP:
        finish_swap(r, op);
        break;
    case TW_SFPTRANSP:
        transpose(r);
        break;
    case TW_SFPCONFIG:
        set_constant(r, op);
        break;
    case TW_SFPU_COMMIT:
        WRITE_LANES(r->written[op.c], VC);
        break;
    case TW_SFPU_SCATTER:
        scatter(r, op);
        break;
    case TW_SFPU_GATHER:
        gather(r, op);
        break;
    case TW_SFPU_SET_COLUMNS:
        WRITE_LANES(r->enabled & tw_sfpu_lanes_of_columns(op.a), v_splat(op.value));
        break;
    case TW_SFPU_SET_LANE_MODE:
        set_lane_mode(r, op);
        set_predicate(r, r->predicate.flags, r->predicate.predicated);
        break;
    case TW_SFPU_SEED:
        seed_random(r, op.value);
        break;
    case TW_SFPNOP:
    case TW_SFPLOADMACRO:
        break;
    }
}

void TW_BACKEND(tw_sfpu_run)(tw_sfpu_registers *registers, tw_dest *dest, const tw_sfpu_op *ops, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        run(registers, dest, ops[i]);
    }
}
