#include "tensix/form.h"

#ifdef __x86_64__

tw_simd tw_simd_best(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        return TW_SIMD_PORTABLE;
    }
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512cd");
    return avx512 ? TW_SIMD_AVX512 : TW_SIMD_AVX2;
}

const tw_form *tw_form_of(tw_simd simd) {
    static const tw_form *const forms[] = {
        [TW_SIMD_PORTABLE] = &tw_form_portable, [TW_SIMD_AVX2] = &tw_form_avx2, [TW_SIMD_AVX512] = &tw_form_avx512};
    return forms[simd];
}

#else

tw_simd tw_simd_best(void) { return TW_SIMD_PORTABLE; }

const tw_form *tw_form_of(tw_simd simd) {
    (void)simd;
    return &tw_form_portable;
}

#endif
