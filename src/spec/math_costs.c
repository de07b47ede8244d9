#include "spec/math_costs.h"

/* Assumed: one cycle for each instruction that the vendor's software library (sfpi 7.87) executes, as a mean over 16
 * arguments between 1 and 6, or between 0 and 1 where the domain ends there. For float, then for double. */
static const uint16_t CYCLES[TW_MATH_FUNCTION_COUNT][2] = {
    [TW_MATH_acos] = {2409, 4274},    [TW_MATH_asin] = {2496, 4391},   [TW_MATH_atan] = {2235, 3821},
    [TW_MATH_cos] = {2020, 3375},     [TW_MATH_sin] = {2038, 3393},    [TW_MATH_tan] = {3469, 5858},
    [TW_MATH_acosh] = {2991, 5405},   [TW_MATH_asinh] = {2927, 5335},  [TW_MATH_atanh] = {2681, 4503},
    [TW_MATH_cosh] = {2138, 3550},    [TW_MATH_sinh] = {2885, 4813},   [TW_MATH_tanh] = {2881, 4813},
    [TW_MATH_exp] = {1902, 3116},     [TW_MATH_exp2] = {5002, 7548},   [TW_MATH_expm1] = {2553, 4252},
    [TW_MATH_log] = {1901, 3208},     [TW_MATH_log10] = {2159, 3647},  [TW_MATH_log1p] = {2354, 3923},
    [TW_MATH_log2] = {1986, 3381},    [TW_MATH_logb] = {40, 46},       [TW_MATH_cbrt] = {759, 2366},
    [TW_MATH_sqrt] = {505, 1254},     [TW_MATH_erf] = {5780, 9798},    [TW_MATH_erfc] = {5715, 9710},
    [TW_MATH_tgamma] = {5056, 8431},  [TW_MATH_ceil] = {111, 145},     [TW_MATH_floor] = {107, 140},
    [TW_MATH_nearbyint] = {147, 204}, [TW_MATH_rint] = {146, 203},     [TW_MATH_round] = {22, 32},
    [TW_MATH_trunc] = {20, 25},       [TW_MATH_lgamma] = {3479, 5926}, [TW_MATH_atan2] = {2381, 4095},
    [TW_MATH_hypot] = {1166, 2275},   [TW_MATH_pow] = {6524, 10747},   [TW_MATH_fmod] = {125, 164},
    [TW_MATH_remainder] = {414, 602}, [TW_MATH_fdim] = {135, 183},     [TW_MATH_fmax] = {77, 107},
    [TW_MATH_fmin] = {75, 106},       [TW_MATH_fma] = {360, 245},      [TW_MATH_nextafter] = {60, 82},
    [TW_MATH_ldexp] = {115, 128},     [TW_MATH_scalbn] = {34, 32},     [TW_MATH_lround] = {32, 30},
    [TW_MATH_lrint] = {154, 203},     [TW_MATH_ilogb] = {18, 19},      [TW_MATH_llround] = {37, 37},
    [TW_MATH_llrint] = {156, 209},    [TW_MATH_frexp] = {33, 41},      [TW_MATH_modf] = {77, 108},
};

uint32_t tw_math_cycles(tw_math_function function, bool is_double) { return CYCLES[function][is_double]; }
