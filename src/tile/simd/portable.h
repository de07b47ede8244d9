/* The part of simd.h that differs between CPUs, in plain C. Its comments hold for the other forms too. */
#pragma once

TW_INLINE vint v_max(vint a, vint b) { return (vint)v_where(a > b, (vbits)a, (vbits)b); }
TW_INLINE vint v_min(vint a, vint b) { return (vint)v_where(a < b, (vbits)a, (vbits)b); }
TW_INLINE vint v_abs(vint x) { return (x ^ x >> 31) - (x >> 31); }

/* A bit for each lane where the comparison holds. */
TW_INLINE uint32_t v_lane_bits(vint comparison) {
    const vint bits = comparison & (vint){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

/* An arithmetic shift by any count that is not negative. */
TW_INLINE vint v_shift_right(vint x, vint count) { return x >> v_min(count, v_splat_int(31)); }

/* The lower or upper lanes of a and b in turn. */
TW_INLINE vbits v_zip_low(vbits a, vbits b) { return (vbits){a[0], b[0], a[1], b[1]}; }
TW_INLINE vbits v_zip_high(vbits a, vbits b) { return (vbits){a[2], b[2], a[3], b[3]}; }

/* The inverse: the even lanes of a and then of b, or the odd ones. */
TW_INLINE vbits v_unzip(vbits a, vbits b, uint32_t odd) {
    return odd ? (vbits){a[1], a[3], b[1], b[3]} : (vbits){a[0], a[2], b[0], b[2]};
}

/* Fused or not: callers must get the same from both. */
TW_INLINE vfloat v_multiply_add(vfloat a, vfloat b, vfloat c) { return a * b + c; }

/* Narrow unsigned numbers in memory. What is stored must fit. */
TW_INLINE vbits v_load_16(const void *from) {
    uint16_t x[4];
    memcpy(x, from, sizeof x);
    return (vbits){x[0], x[1], x[2], x[3]};
}

TW_INLINE vbits v_load_8(const uint8_t *from) { return (vbits){from[0], from[1], from[2], from[3]}; }

TW_INLINE void v_store_16(void *to, vbits x) {
    const uint16_t narrow[4] = {(uint16_t)x[0], (uint16_t)x[1], (uint16_t)x[2], (uint16_t)x[3]};
    memcpy(to, narrow, sizeof narrow);
}

TW_INLINE void v_store_8(uint8_t *to, vbits x) {
    const uint8_t narrow[4] = {(uint8_t)x[0], (uint8_t)x[1], (uint8_t)x[2], (uint8_t)x[3]};
    memcpy(to, narrow, sizeof narrow);
}

TW_INLINE vbytes v_min_bytes(vbytes a, vbytes b) { return (vbytes)v_where((vint)(a < b), (vbits)a, (vbits)b); }
TW_INLINE vbytes v_add_bytes_saturating(vbytes a, vbytes b) { return a + v_min_bytes(b, ~a); }

/* Of a number that fits an integer. */
TW_INLINE vfloat v_round_down(vfloat x) { return v_to_float(v_truncate(x) + (v_to_float(v_truncate(x)) > x)); }
