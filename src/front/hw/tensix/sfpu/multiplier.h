/* The instructions of the SFPU's MAD sub-unit. */
#pragma once

#include "front/hw/tensix/sfpu/lanes.h"

enum { NEGATE_PRODUCT = 1, NEGATE_VC = 2, KEEP_SIGN = 4 };

TW_INLINE uint32_t sign_if(uint32_t bit) { return bit ? TW_SIGN : 0; }

/* SFPMAD, SFPADD and SFPMUL are one instruction. The constants 1 and 0 allow shorter ways to the same bits. */
TW_INLINE void multiply_and_add(tw_sfpu_registers *r, tw_sfpu_op op) {
    const uint32_t product_sign = sign_if(op.mode & NEGATE_PRODUCT);
    const uint32_t addend_sign = sign_if(op.mode & NEGATE_VC);
    if (op.a == TW_LREG_ONE || op.b == TW_LREG_ONE) {
        const uint32_t term = op.a == TW_LREG_ONE ? op.b : op.a;
        WRITE(add(get(r, term, lane) ^ product_sign, VC ^ addend_sign));
    } else if (op.c == TW_LREG_ZERO && !addend_sign) {
        WRITE(multiply(VA ^ product_sign, VB));
    } else {
        WRITE(multiply_add(VA ^ product_sign, VB, VC ^ addend_sign));
    }
}

TW_INLINE void multiply_integers(tw_sfpu_registers *r, tw_sfpu_op op) {
    WRITE(add_to_product(op.mode & 1 ? high_product(VA, VB) : low_product(VA, VB), VC));
}

/* SFPLUT and SFPLUTFP32: a line through |LReg 3|, with slopes from LReg 0 to 2. The offsets share those registers in
 * the tables of three narrow pieces, and are otherwise in LReg 4 to 6. */
TW_INLINE vbits look_up(const tw_sfpu_registers *r, tw_sfpu_op op, uint32_t lane) {
    enum { LAST_FROM_4 = 1, NARROW = 2, THREE_NARROW = 10 };
    const vbits x = get(r, 3, lane);
    vbits slope = piece_of_3(x, get(r, 0, lane), get(r, 1, lane), get(r, 2, lane));
    vbits offset = piece_of_3(x, get(r, 4, lane), get(r, 5, lane), get(r, 6, lane));
    if (op.kind == TW_SFPLUT) {
        offset = coefficient_of_8_bits(slope);
        slope = coefficient_of_8_bits(slope >> 8);
    } else if ((op.mode & THREE_NARROW) == THREE_NARROW) {
        offset = coefficient_of_16_bits(slope);
        slope = coefficient_of_16_bits(slope >> 16);
    } else if (op.mode & NARROW) {
        const float last_start = op.mode & LAST_FROM_4 ? 4 : 3;
        offset = half_of_piece(x, offset, last_start);
        slope = half_of_piece(x, slope, last_start);
    }
    const vbits y = multiply_add(slope, magnitude(x), offset);
    return op.mode & KEEP_SIGN ? with_sign_bit(y, x) : y;
}
