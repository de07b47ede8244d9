/* The host's SIMD register as the compiler's vector types, at the width that the including file is built for.
 * A comparison gives a mask: all ones in the lanes where it holds. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#if TW_HOST_LANES > 4
#include <immintrin.h>
#endif

typedef uint32_t bits __attribute__((vector_size(4 * TW_HOST_LANES)));
typedef int32_t ints __attribute__((vector_size(4 * TW_HOST_LANES)));
typedef float floats __attribute__((vector_size(4 * TW_HOST_LANES)));
typedef uint32_t bits_in_memory __attribute__((vector_size(4 * TW_HOST_LANES), aligned(4), may_alias));

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))

#define SIGN 0x80000000U
#define EXPONENT 0x7F800000U
#define FRACTION 0x007FFFFFU
#define HIDDEN_ONE 0x00800000U
#define QUIET_NAN 0x7FC00000U
#define ONE 0x3F800000U

INLINE bits every(uint32_t value) { return (bits){0} + value; }
INLINE floats every_float(float value) { return (floats){0} + value; }
INLINE bits pick(ints mask, bits yes, bits no) { return ((bits)mask & yes) | (~(bits)mask & no); }
INLINE floats pick_float(ints mask, floats yes, floats no) { return (floats)pick(mask, (bits)yes, (bits)no); }
INLINE ints smaller(ints a, ints b) { return (ints)pick(a < b, (bits)a, (bits)b); }
INLINE ints larger(ints a, ints b) { return (ints)pick(a > b, (bits)a, (bits)b); }
INLINE floats to_floats(ints n) { return __builtin_convertvector(n, floats); }

INLINE bool any(ints mask) {
#if TW_HOST_LANES == 16
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
#elif TW_HOST_LANES == 8
    return !_mm256_testz_si256((__m256i)mask, (__m256i)mask);
#else
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

INLINE floats square_root(floats x) {
#if TW_HOST_LANES == 16
    return _mm512_sqrt_ps(x);
#elif TW_HOST_LANES == 8
    return _mm256_sqrt_ps(x);
#else
    return (floats){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
#endif
}
