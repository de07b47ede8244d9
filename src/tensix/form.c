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

const tw_forms *tw_forms_of(tw_simd simd) {
    static const tw_forms *const forms[] = {
        [TW_SIMD_PORTABLE] = &tw_forms_portable, [TW_SIMD_AVX2] = &tw_forms_avx2, [TW_SIMD_AVX512] = &tw_forms_avx512};
    return forms[simd];
}

#else

tw_simd tw_simd_best(void) { return TW_SIMD_PORTABLE; }

const tw_forms *tw_forms_of(tw_simd simd) {
    (void)simd;
    return &tw_forms_portable;
}

#endif
