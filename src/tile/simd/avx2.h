/* portable.h in AVX2. */
#pragma once

#include <immintrin.h>

TW_INLINE vint v_max(vint a, vint b) { return (vint)_mm256_max_epi32((__m256i)a, (__m256i)b); }
TW_INLINE vint v_min(vint a, vint b) { return (vint)_mm256_min_epi32((__m256i)a, (__m256i)b); }
TW_INLINE vint v_abs(vint x) { return (vint)_mm256_abs_epi32((__m256i)x); }
TW_INLINE uint32_t v_lane_bits(vint comparison) { return (uint32_t)_mm256_movemask_ps((__m256)comparison); }
TW_INLINE vint v_shift_right(vint x, vint count) { return (vint)_mm256_srav_epi32((__m256i)x, (__m256i)count); }

TW_INLINE vbits v_zip_low(vbits a, vbits b) {
    return (vbits)_mm256_permute2x128_si256(_mm256_unpacklo_epi32((__m256i)a, (__m256i)b),
                                            _mm256_unpackhi_epi32((__m256i)a, (__m256i)b), 0x20);
}

TW_INLINE vbits v_zip_high(vbits a, vbits b) {
    return (vbits)_mm256_permute2x128_si256(_mm256_unpacklo_epi32((__m256i)a, (__m256i)b),
                                            _mm256_unpackhi_epi32((__m256i)a, (__m256i)b), 0x31);
}

TW_INLINE vbits v_unzip(vbits a, vbits b, uint32_t odd) {
    const __m256i order = (__m256i)((vbits){0, 2, 4, 6, 0, 2, 4, 6} + odd);
    return (vbits)_mm256_blend_epi32(_mm256_permutevar8x32_epi32((__m256i)a, order),
                                     _mm256_permutevar8x32_epi32((__m256i)b, order), 0xF0);
}

TW_INLINE vfloat v_multiply_add(vfloat a, vfloat b, vfloat c) { return _mm256_fmadd_ps(a, b, c); }

TW_INLINE vbits v_load_16(const void *from) { return (vbits)_mm256_cvtepu16_epi32(_mm_loadu_si128(from)); }
TW_INLINE vbits v_load_8(const uint8_t *from) { return (vbits)_mm256_cvtepu8_epi32(_mm_loadu_si64(from)); }

TW_INLINE __m128i v_narrow(vbits x) {
    return _mm_packus_epi32(_mm256_castsi256_si128((__m256i)x), _mm256_extracti128_si256((__m256i)x, 1));
}

TW_INLINE void v_store_16(void *to, vbits x) { _mm_storeu_si128(to, v_narrow(x)); }
TW_INLINE void v_store_8(uint8_t *to, vbits x) { _mm_storeu_si64(to, _mm_packus_epi16(v_narrow(x), v_narrow(x))); }

TW_INLINE vbytes v_min_bytes(vbytes a, vbytes b) { return (vbytes)_mm256_min_epu8((__m256i)a, (__m256i)b); }
TW_INLINE vbytes v_add_bytes_saturating(vbytes a, vbytes b) { return (vbytes)_mm256_adds_epu8((__m256i)a, (__m256i)b); }

TW_INLINE vfloat v_round_down(vfloat x) { return _mm256_floor_ps(x); }
