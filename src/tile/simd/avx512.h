/* portable.h in AVX-512. */
#pragma once

#include <immintrin.h>

TW_INLINE vint v_max(vint a, vint b) { return (vint)_mm512_max_epi32((__m512i)a, (__m512i)b); }
TW_INLINE vint v_min(vint a, vint b) { return (vint)_mm512_min_epi32((__m512i)a, (__m512i)b); }
TW_INLINE vint v_abs(vint x) { return (vint)_mm512_abs_epi32((__m512i)x); }
TW_INLINE uint32_t v_lane_bits(vint comparison) { return _mm512_movepi32_mask((__m512i)comparison); }
TW_INLINE vint v_shift_right(vint x, vint count) { return (vint)_mm512_srav_epi32((__m512i)x, (__m512i)count); }

TW_INLINE vbits v_zip_from(vbits a, vbits b, uint32_t first) {
    const vbits order = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    return (vbits)_mm512_permutex2var_epi32((__m512i)a, (__m512i)(order + first), (__m512i)b);
}

TW_INLINE vbits v_zip_low(vbits a, vbits b) { return v_zip_from(a, b, 0); }
TW_INLINE vbits v_zip_high(vbits a, vbits b) { return v_zip_from(a, b, 8); }

TW_INLINE vbits v_unzip(vbits a, vbits b, uint32_t odd) {
    const vbits evens = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return (vbits)_mm512_permutex2var_epi32((__m512i)a, (__m512i)(evens + odd), (__m512i)b);
}

TW_INLINE vfloat v_multiply_add(vfloat a, vfloat b, vfloat c) { return _mm512_fmadd_ps(a, b, c); }

TW_INLINE vbits v_load_16(const void *from) { return (vbits)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from)); }
TW_INLINE vbits v_load_8(const uint8_t *from) {
    return (vbits)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
}
TW_INLINE void v_store_16(void *to, vbits x) { _mm256_storeu_si256(to, _mm512_cvtepi32_epi16((__m512i)x)); }
TW_INLINE void v_store_8(uint8_t *to, vbits x) { _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8((__m512i)x)); }

TW_INLINE vbytes v_min_bytes(vbytes a, vbytes b) { return (vbytes)_mm512_min_epu8((__m512i)a, (__m512i)b); }
TW_INLINE vbytes v_add_bytes_saturating(vbytes a, vbytes b) { return (vbytes)_mm512_adds_epu8((__m512i)a, (__m512i)b); }

#define TW_TOWARDS_ZERO (_MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)
#define TW_DOWNWARDS (_MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)

TW_INLINE vfloat v_round_down(vfloat x) { return _mm512_floor_ps(x); }
TW_INLINE vint v_floor(vfloat x) { return (vint)_mm512_cvt_roundps_epi32(x, TW_DOWNWARDS); }

/* What a cut loses, added again, carries just if it is half a unit or more. */
TW_INLINE vfloat v_scale_away(vint n, vfloat power) {
    const vint cut = v_truncate(_mm512_cvt_roundepi32_ps((__m512i)n, TW_TOWARDS_ZERO));
    return _mm512_cvt_roundepi32_ps((__m512i)(n + n - cut), TW_TOWARDS_ZERO) * power;
}
