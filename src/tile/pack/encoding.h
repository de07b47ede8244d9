/* The rules of the packer and the unpacker for one vector or one face row. */
#pragma once

#include "tile/pack/layout.h"

/* Compares bare patterns, so a NaN counts as large; the upper limit sees only 10 mantissa bits. */
TW_INLINE vbits relu_between(vbits x, int32_t floor, uint32_t ceiling) {
    const vbits above = v_zero_unless((vint)x > floor, x);
    return v_where((above & TW_TF32_BITS) > ceiling, v_splat(ceiling), above);
}

TW_INLINE vbits add_in_l1(vbits old, vbits packed) {
    const vbits sum = v_flush((vbits)((vfloat)v_flush(old) + (vfloat)v_flush(packed)));
    return v_where(v_is_nan(sum), v_splat(TW_NAN), sum);
}

/* A NaN in L1 acts as a finite number too large for the format. */
TW_INLINE vbits add_bf16_in_l1(vbits old, vbits packed) {
    const vbits overflow = v_where(v_exponent(packed) == 255, packed, old & (TW_SIGN | TW_EXPONENT));
    return v_round_even_to_bf16(v_where(v_is_nan(old), overflow, add_in_l1(old, packed)));
}

/* One face row: returns its shared exponent. */
TW_INLINE uint8_t encode_block(uint8_t *codes, const uint32_t *values, int32_t magnitude_bits) {
    vint shared = {0};
    TW_UNROLL
    for (size_t i = 0; i < FACE; i += TW_WIDTH) {
        shared = v_max(shared, v_exponent(v_load(values + i)));
    }
    shared = v_max_across(shared);
    TW_UNROLL
    for (size_t i = 0; i < FACE; i += TW_WIDTH) {
        const vbits x = v_load(values + i) & TW_BF16_BITS;
        const vint rounded = v_shift_half_up(v_mantissa(x), 17 + shared - v_exponent(x));
        const vint magnitude = v_min(rounded, v_splat_int(127)) & magnitude_bits;
        v_store_8(codes + i, v_zero_unless(magnitude != 0, (x >> 24 & 128) | (vbits)magnitude));
    }
    return (uint8_t)shared[0];
}

/* The conversion to float normalises the magnitude. The exponent wraps, and a sign alone is -infinity. */
TW_INLINE vbits decode_block_float(vbits code, vbits shared_exponent) {
    const vint magnitude = (vint)(code & 127);
    const vbits sign = code << 24 & TW_SIGN;
    const vbits value = ((vbits)v_to_float(magnitude) + ((shared_exponent - 133) << 23)) & ~TW_SIGN;
    return v_where(magnitude != 0, sign | value, (vbits)((vint)sign >> 8));
}
