/* The SFPU's conversions, and the pseudo-random numbers that they may round by. */
#pragma once

#include "front/hw/tensix/sfpu/lanes.h"

/* Each lane has a linear-feedback shift register. This is a macro to serve single numbers too. */
#define NEXT_RANDOM(x) ((~((x) ^ (x) << 10 ^ (x) << 30 ^ (x) << 31) & TW_SIGN) | (x) >> 1)

/* Only enabled lanes advance. */
TW_INLINE vbits take_random(tw_sfpu_registers *r, uint32_t lane) {
    const vbits state = v_load(r->random + lane);
    put(r->random, r->enabled, lane, NEXT_RANDOM(state));
    return state;
}

/* The lanes start two steps apart on one sequence: the last 34 steps after the seed, and the first 96. The ISA
 * documents do not say so; the vendor's simulator does. */
OUT_OF_LINE void seed_random(tw_sfpu_registers *r, uint32_t state) {
    for (uint32_t steps_left = 96; steps_left-- > 0;) {
        state = NEXT_RANDOM(state);
        if (steps_left % 2 == 0 && steps_left / 2 < TW_SFPU_LANES) {
            r->random[steps_left / 2] = state;
        }
    }
}

/* The generator advances whether it is used or not. */
TW_INLINE vbits rounding_threshold(tw_sfpu_registers *r, tw_sfpu_op op, uint32_t lane) {
    enum { NEAREST, STOCHASTIC };
    const vbits random = take_random(r, lane) & TW_FRACTION;
    const uint32_t rounding = op.immediate >> 9;
    return rounding == STOCHASTIC ? random : v_splat(rounding == NEAREST ? ROUND_TO_NEAREST : ROUND_TO_ZERO);
}

/* SFPSTOCHRND. Among the modes that give integers, the odd ones keep the sign. */
TW_INLINE void round_lanes(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { TO_FP16, TO_BF16, INT_TO_UINT8 = 4, INT_TO_INT8, DISTANCE_IS_IMMEDIATE = 8 };
    static const uint16_t limits[8] = {0, 0, 255, 127, 255, 127, 65535, 32767};
    const uint32_t mode = op.mode % 8;
    const vbits limit = v_splat(limits[mode]);
    const uint32_t sign = mode % 2 ? TW_SIGN : 0;
    if (mode <= TO_BF16) {
        WRITE(rounded_float(VC, mode == TO_BF16 ? 7 : 10, rounding_threshold(r, op, lane)));
    } else if (mode == INT_TO_UINT8 || mode == INT_TO_INT8) {
        const vbits immediate = v_splat(op.immediate >> 4);
        WRITE(signed_unless_zero(rounded_shift(magnitude(VC), (op.mode & DISTANCE_IS_IMMEDIATE ? immediate : VB) & 31,
                                               rounding_threshold(r, op, lane), limit),
                                 VC & sign));
    } else {
        WRITE(signed_unless_zero(rounded_magnitude(VC, rounding_threshold(r, op, lane), limit), VC & sign));
    }
}

TW_INLINE void cast(tw_sfpu_registers *r, tw_sfpu_op op) {
    enum { TO_FLOAT, TO_FLOAT_RANDOMLY, ABSOLUTE };
    switch (op.mode % 4) {
    case TO_FLOAT:
        WRITE(magnitude_to_float(VC));
        break;
    case TO_FLOAT_RANDOMLY:
        WRITE(magnitude_to_float_randomly(VC, take_random(r, lane)));
        break;
    case ABSOLUTE:
        WRITE(absolute_int(VC));
        break;
    default:
        WRITE(swap_int_form(VC));
    }
}
