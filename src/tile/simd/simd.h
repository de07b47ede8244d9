/* Vectors of 32-bit lanes, for routines that are written once and compiled for each tw_simd.
 *
 * TW_WIDTH, which the build sets (see backend.h), is 16 for AVX-512, 8 for AVX2, 4 for any CPU. C's operators work on
 * these types, and a comparison gives a lane of all ones or all zeros. Only what has no operator is here. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifndef TW_WIDTH
#define TW_WIDTH 4
#endif

#define TW_INLINE static inline __attribute__((always_inline))
#define TW_UNROLL _Pragma("GCC unroll 16")

typedef int32_t vint __attribute__((vector_size(4 * TW_WIDTH)));
typedef uint32_t vbits __attribute__((vector_size(4 * TW_WIDTH)));
typedef float vfloat __attribute__((vector_size(4 * TW_WIDTH)));
typedef uint8_t vbytes __attribute__((vector_size(4 * TW_WIDTH))); /* four to a lane */

/* `chosen` where the comparison holds, else `other`. */
TW_INLINE vbits v_where(vint comparison, vbits chosen, vbits other) {
    return (chosen & (vbits)comparison) | (other & ~(vbits)comparison);
}

TW_INLINE vbits v_splat(uint32_t x) { return x + (vbits){0}; }
TW_INLINE vint v_splat_int(int32_t x) { return x + (vint){0}; }
TW_INLINE vfloat v_splat_float(float x) { return x - (vfloat){0}; }
TW_INLINE vfloat v_to_float(vint x) { return __builtin_convertvector(x, vfloat); }
TW_INLINE vint v_truncate(vfloat x) { return __builtin_convertvector(x, vint); }

TW_INLINE vbits v_load(const void *from) {
    vbits x;
    memcpy(&x, from, sizeof x);
    return x;
}

TW_INLINE void v_store(void *to, vbits x) { memcpy(to, &x, sizeof x); }

/* Has a vector made here. GCC would read it from memory for each use, or put off computing it until its only one. */
TW_INLINE vfloat v_in_register(vfloat x) {
#ifdef __x86_64__
    __asm__("" : "+v"(x));
#endif
    return x;
}

#if TW_WIDTH == 16
#include "tile/simd/avx512.h"
#elif TW_WIDTH == 8
#include "tile/simd/avx2.h"
#else
#include "tile/simd/portable.h"
#endif

#if TW_WIDTH != 16
TW_INLINE vint v_floor(vfloat x) { return v_truncate(v_round_down(x)); }

/* n times a power of two, rounded with ties away from zero: a sticky bit goes under the numbers that need rounding. |n|
 * must be below 2^30, and half the power must be a normal float unless n is 0. */
TW_INLINE vfloat v_scale_away(vint n, vfloat power) {
    return v_to_float(n + n - (n > 0xFFFFFF) + (n < -0xFFFFFF)) * (vfloat)((vbits)power - (1U << 23));
}
#endif

/* The inverse of v_lane_bits. Bits beyond the last lane are ignored. */
TW_INLINE vint v_lanes_of(uint32_t bits) {
    static const uint32_t lane_bit[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    return (v_load(lane_bit) & bits) != 0;
}

TW_INLINE bool v_any(vint comparison) { return v_lane_bits(comparison) != 0; }

/* The largest lane, in every lane. */
TW_INLINE vint v_max_across(vint x) {
    TW_UNROLL
    for (uint32_t lanes = TW_WIDTH; lanes > 1; lanes /= 2) {
        x = v_max((vint)v_zip_low((vbits)x, (vbits)x), (vint)v_zip_high((vbits)x, (vbits)x));
    }
    return x;
}
