#include "tile/simd/backend.h"

#include <stdbool.h>

tw_simd tw_simd_best(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                            __builtin_cpu_supports("avx512cd");
        return avx512 ? TW_SIMD_AVX512 : TW_SIMD_AVX2;
    }
#endif
    return TW_SIMD_PORTABLE;
}
