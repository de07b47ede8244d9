/* Vectors of 32-bit lanes, for routines that are written once and compiled for each tw_simd.
 *
 * The including file sets TW_WIDTH: 16 for AVX-512, 8 for AVX2, 4 for any CPU. C's operators work on these types, and a
 * comparison gives a lane of all ones or all zeros. Only what has no operator is here. */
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
typedef int16_t vshort __attribute__((vector_size(4 * TW_WIDTH))); /* twice as many lanes */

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

#if TW_WIDTH == 16
#include "tensix/simd_avx512.h"
#elif TW_WIDTH == 8
#include "tensix/simd_avx2.h"
#else
#include "tensix/simd_portable.h"
#endif

/* The largest lane, in every lane. */
TW_INLINE vint v_max_across(vint x) {
    TW_UNROLL
    for (uint32_t lanes = TW_WIDTH; lanes > 1; lanes /= 2) {
        x = v_max((vint)v_zip_low((vbits)x, (vbits)x), (vint)v_zip_high((vbits)x, (vbits)x));
    }
    return x;
}
