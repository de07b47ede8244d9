#include "spec/vector_costs.h"

#include "tw_abi/vector_ops.h"

/* Cycles for a whole tile. */
typedef struct {
    uint16_t narrow;      /* by the routine for a 16-bit Dest */
    uint16_t wide;        /* by that for a 32-bit one */
    uint16_t approximate; /* 0 if there is no such routine */
    uint16_t init;
} cost;

/* Measured: of identity_tile's 124 cycles, all but its 96 loads, stores and steps. It does not shrink with the faces.
 */
enum { CALL_CYCLES = 28 };

/* Measured, tt-metal#57292. */
enum { UNCLAMPED_EXP_CYCLES = 77 };

/* A derived figure counts the instructions that ttnn 0.81's Blackhole routine executes, with one cycle more wherever an
 * instruction waits for the one before, and 17 for the call, which makes identity_tile's figure the measured one. So
 * derived, the accurate routines that have been measured come out within 7%, but gelu_tile 14% low. */
/* clang-format off */
static const cost costs[TW_VECTOR_OP_COUNT] = {
    /* Measured on a card where a pull request of tenstorrent/tt-metal is named, and otherwise derived. */
    [TW_VECTOR_IDENTITY] = {124, 124, 0, 5},          /* #54317 */
    [TW_VECTOR_ABS] = {146, 146, 0, 5},               /* #57292 */
    [TW_VECTOR_EXP] = {620, 1308, 94, 12},            /* 16-bit #43973, approximate #54317 */
    [TW_VECTOR_TANH] = {532, 1436, 160, 15},          /* approximate #54317 */
    [TW_VECTOR_ATAN] = {1672, 1340, 0, 12},           /* 16-bit #57292 */
    [TW_VECTOR_GELU] = {2849, 2876, 223, 8},          /* 16-bit and approximate #52407 */
    [TW_VECTOR_GELU_TANH] = {2014, 1980, 1468, 16},   /* 16-bit #52407 */

    /* What the vendor's binary takes in the hardware front end. The approximate form is assumed. */
    [TW_VECTOR_RECIP] = {278, 210, 60, 30},

    /* Assumed: these overlap their instructions, at the rate for each vector that the routine's source states. */
    [TW_VECTOR_SIGNBIT] = {60, 60, 0, 20},                    [TW_VECTOR_MAX] = {124, 124, 0, 20},
    [TW_VECTOR_MIN] = {124, 124, 0, 20},                      [TW_VECTOR_MAX_SCALAR] = {92, 92, 0, 20},
    [TW_VECTOR_MIN_SCALAR] = {92, 92, 0, 20},                 [TW_VECTOR_WHERE] = {124, 124, 0, 20},
    [TW_VECTOR_MUL_INT] = {284, 284, 0, 20},                  [TW_VECTOR_SIGNBIT_INT] = {60, 60, 0, 20},
    [TW_VECTOR_MAX_INT] = {188, 188, 0, 20},                  [TW_VECTOR_MIN_INT] = {188, 188, 0, 20},
    [TW_VECTOR_MAX_SCALAR_INT] = {92, 92, 0, 20},             [TW_VECTOR_MIN_SCALAR_INT] = {92, 92, 0, 20},
    [TW_VECTOR_WHERE_INT] = {124, 124, 0, 20},                [TW_VECTOR_FLOAT_TO_BF16] = {124, 124, 0, 20},
    [TW_VECTOR_INT_TO_FLOAT] = {156, 156, 0, 20},

    /* Derived. The reductions here are along columns. */
    [TW_VECTOR_FILL] = {100, 100, 0, 5},                      [TW_VECTOR_COPY] = {124, 124, 0, 5},
    [TW_VECTOR_ADD] = {476, 220, 0, 5},                       [TW_VECTOR_SUB] = {476, 220, 0, 5},
    [TW_VECTOR_RSUB] = {476, 220, 0, 5},                      [TW_VECTOR_MUL] = {636, 220, 0, 5},
    [TW_VECTOR_ADD_SCALAR] = {196, 196, 0, 5},                [TW_VECTOR_SUB_SCALAR] = {196, 196, 0, 5},
    [TW_VECTOR_RSUB_SCALAR] = {452, 196, 0, 5},               [TW_VECTOR_MUL_SCALAR] = {196, 196, 0, 5},
    [TW_VECTOR_DIV_SCALAR] = {196, 196, 0, 5},                [TW_VECTOR_SQUARE] = {284, 124, 0, 14},
    [TW_VECTOR_MAC] = {244, 212, 0, 8},                       [TW_VECTOR_ADDCMUL] = {262, 230, 0, 5},
    [TW_VECTOR_LERP] = {564, 308, 0, 5},                      [TW_VECTOR_NEGATIVE] = {156, 156, 0, 5},
    [TW_VECTOR_SIGN] = {348, 348, 0, 5},                      [TW_VECTOR_FLOOR] = {476, 476, 0, 5},
    [TW_VECTOR_CEIL] = {476, 476, 0, 5},                      [TW_VECTOR_TRUNC] = {380, 380, 0, 5},
    [TW_VECTOR_FRAC] = {444, 444, 0, 5},                      [TW_VECTOR_ROUND] = {348, 348, 0, 5},
    [TW_VECTOR_ROUND_TO_DECIMALS] = {484, 484, 0, 5},         [TW_VECTOR_CLAMP] = {444, 444, 0, 5},
    [TW_VECTOR_HARDTANH] = {284, 284, 0, 5},                  [TW_VECTOR_RELU] = {188, 188, 0, 9},
    [TW_VECTOR_RELU_MIN] = {192, 192, 0, 9},                  [TW_VECTOR_RELU_MAX] = {260, 260, 0, 5},
    [TW_VECTOR_LEAKY_RELU] = {228, 228, 0, 9},                [TW_VECTOR_PRELU] = {228, 228, 0, 5},
    [TW_VECTOR_THRESHOLD] = {192, 192, 0, 5},                 [TW_VECTOR_HEAVISIDE] = {384, 384, 0, 5},
    [TW_VECTOR_HARDSIGMOID] = {316, 316, 0, 11},              [TW_VECTOR_HARDMISH] = {412, 412, 0, 5},
    [TW_VECTOR_HARDSHRINK] = {220, 220, 0, 5},                [TW_VECTOR_SOFTSHRINK] = {444, 444, 0, 5},
    [TW_VECTOR_MASK] = {188, 188, 0, 5},                      [TW_VECTOR_MASK_POSINF] = {220, 220, 0, 5},
    [TW_VECTOR_EQ] = {480, 480, 0, 8},                        [TW_VECTOR_NE] = {480, 480, 0, 8},
    [TW_VECTOR_LT] = {384, 384, 0, 8},                        [TW_VECTOR_LE] = {448, 448, 0, 8},
    [TW_VECTOR_GT] = {384, 384, 0, 8},                        [TW_VECTOR_GE] = {448, 448, 0, 8},
    [TW_VECTOR_EQ_SCALAR] = {316, 316, 0, 5},                 [TW_VECTOR_NE_SCALAR] = {316, 316, 0, 5},
    [TW_VECTOR_LT_SCALAR] = {284, 284, 0, 5},                 [TW_VECTOR_LE_SCALAR] = {284, 284, 0, 5},
    [TW_VECTOR_GT_SCALAR] = {284, 284, 0, 5},                 [TW_VECTOR_GE_SCALAR] = {284, 284, 0, 5},
    [TW_VECTOR_EQZ] = {220, 220, 0, 8},                       [TW_VECTOR_NEZ] = {220, 220, 0, 8},
    [TW_VECTOR_LTZ] = {288, 288, 0, 8},                       [TW_VECTOR_LEZ] = {352, 352, 0, 8},
    [TW_VECTOR_GTZ] = {288, 288, 0, 8},                       [TW_VECTOR_GEZ] = {352, 352, 0, 8},
    [TW_VECTOR_LOGICAL_NOT] = {252, 252, 0, 5},               [TW_VECTOR_ISINF] = {348, 348, 0, 5},
    [TW_VECTOR_ISPOSINF] = {412, 412, 0, 5},                  [TW_VECTOR_ISNEGINF] = {412, 412, 0, 5},
    [TW_VECTOR_ISNAN] = {348, 348, 0, 5},                     [TW_VECTOR_ISFINITE] = {284, 284, 0, 5},
    [TW_VECTOR_ISCLOSE] = {964, 964, 0, 8},                   [TW_VECTOR_FILL_INT] = {96, 96, 0, 5},
    [TW_VECTOR_IDENTITY_INT] = {124, 124, 0, 5},              [TW_VECTOR_COPY_INT] = {124, 124, 0, 5},
    [TW_VECTOR_ADD_INT] = {188, 188, 0, 5},                   [TW_VECTOR_SUB_INT] = {188, 188, 0, 5},
    [TW_VECTOR_RSUB_INT] = {188, 188, 0, 5},                  [TW_VECTOR_ADD_SCALAR_INT] = {156, 156, 0, 5},
    [TW_VECTOR_SUB_SCALAR_INT] = {156, 156, 0, 5},            [TW_VECTOR_RSUB_SCALAR_INT] = {160, 160, 0, 5},
    [TW_VECTOR_NEGATIVE_INT] = {156, 156, 0, 5},              [TW_VECTOR_ABS_INT] = {156, 156, 0, 5},
    [TW_VECTOR_DIV_FLOOR_INT] = {2044, 2044, 0, 7},           [TW_VECTOR_DIV_TRUNC_INT] = {1916, 1916, 0, 7},
    [TW_VECTOR_FMOD_INT] = {1756, 1756, 0, 7},                [TW_VECTOR_REMAINDER_INT] = {1948, 1948, 0, 7},
    [TW_VECTOR_REMAINDER_SCALAR_INT] = {1576, 1576, 0, 7},    [TW_VECTOR_GCD] = {8316, 8316, 0, 5},
    [TW_VECTOR_LCM] = {5116, 5116, 0, 11},                    [TW_VECTOR_CLAMP_INT] = {508, 508, 0, 5},
    [TW_VECTOR_RELU_INT] = {220, 220, 0, 9},                  [TW_VECTOR_RELU_MIN_INT] = {256, 256, 0, 9},
    [TW_VECTOR_RELU_MAX_INT] = {352, 352, 0, 5},              [TW_VECTOR_AND] = {188, 188, 0, 5},
    [TW_VECTOR_OR] = {188, 188, 0, 5},                        [TW_VECTOR_XOR] = {188, 188, 0, 5},
    [TW_VECTOR_AND_SCALAR] = {164, 164, 0, 5},                [TW_VECTOR_OR_SCALAR] = {164, 164, 0, 5},
    [TW_VECTOR_XOR_SCALAR] = {164, 164, 0, 5},                [TW_VECTOR_NOT] = {156, 156, 0, 5},
    [TW_VECTOR_SHIFT_LEFT] = {324, 324, 0, 5},                [TW_VECTOR_SHIFT_RIGHT] = {356, 356, 0, 5},
    [TW_VECTOR_SHIFT_RIGHT_LOGICAL] = {356, 356, 0, 5},       [TW_VECTOR_SHIFT_LEFT_SCALAR] = {156, 156, 0, 5},
    [TW_VECTOR_SHIFT_RIGHT_SCALAR] = {284, 284, 0, 5},        [TW_VECTOR_EQ_INT] = {256, 256, 0, 8},
    [TW_VECTOR_NE_INT] = {256, 256, 0, 8},                    [TW_VECTOR_LT_INT] = {316, 316, 0, 8},
    [TW_VECTOR_LE_INT] = {316, 316, 0, 8},                    [TW_VECTOR_GT_INT] = {316, 316, 0, 8},
    [TW_VECTOR_GE_INT] = {316, 316, 0, 8},                    [TW_VECTOR_EQ_SCALAR_INT] = {284, 284, 0, 5},
    [TW_VECTOR_NE_SCALAR_INT] = {284, 284, 0, 5},             [TW_VECTOR_LT_SCALAR_INT] = {572, 572, 0, 5},
    [TW_VECTOR_LE_SCALAR_INT] = {732, 732, 0, 5},             [TW_VECTOR_GT_SCALAR_INT] = {604, 604, 0, 5},
    [TW_VECTOR_GE_SCALAR_INT] = {604, 604, 0, 5},             [TW_VECTOR_GTZ_INT] = {316, 316, 0, 8},
    [TW_VECTOR_LEZ_INT] = {316, 316, 0, 8},                   [TW_VECTOR_MASK_INT] = {188, 188, 0, 5},
    [TW_VECTOR_FLOAT_TO_INT] = {540, 540, 0, 8},              [TW_VECTOR_QUANT] = {284, 284, 0, 10},
    [TW_VECTOR_REQUANT] = {376, 376, 0, 10},                  [TW_VECTOR_DEQUANT] = {344, 344, 0, 10},
    [TW_VECTOR_DIV] = {1084, 1308, 0, 7},                     [TW_VECTOR_DIV_INT] = {1020, 1020, 0, 7},
    [TW_VECTOR_RDIV] = {412, 476, 220, 8},                    [TW_VECTOR_RDIV_TRUNC] = {644, 708, 452, 8},
    [TW_VECTOR_RDIV_FLOOR] = {740, 804, 548, 8},              [TW_VECTOR_ADDCDIV] = {822, 566, 0, 7},
    [TW_VECTOR_FMOD] = {1660, 1628, 0, 7},                    [TW_VECTOR_FMOD_SCALAR] = {2276, 2276, 0, 11},
    [TW_VECTOR_REMAINDER] = {1660, 1628, 0, 7},               [TW_VECTOR_REMAINDER_SCALAR] = {2564, 2564, 0, 11},
    [TW_VECTOR_SQRT] = {1020, 988, 636, 15},                  [TW_VECTOR_RSQRT] = {1084, 1052, 700, 16},
    [TW_VECTOR_CBRT] = {784, 1036, 0, 15},                    [TW_VECTOR_EXP2] = {860, 924, 0, 15},
    [TW_VECTOR_EXPM1] = {1212, 1788, 0, 15},                  [TW_VECTOR_LOG] = {892, 1244, 0, 15},
    [TW_VECTOR_LOG_WITH_BASE] = {988, 1340, 0, 15},           [TW_VECTOR_LOG2] = {1052, 1404, 0, 15},
    [TW_VECTOR_LOG1P] = {988, 1372, 0, 15},                   [TW_VECTOR_XLOGY] = {1068, 1068, 0, 14},
    [TW_VECTOR_LOGADDEXP] = {1612, 3100, 0, 18},              [TW_VECTOR_LOGADDEXP2] = {1612, 3228, 0, 18},
    [TW_VECTOR_POWER] = {3260, 5404, 0, 11},                  [TW_VECTOR_POWER_SCALAR] = {3168, 4684, 0, 12},
    [TW_VECTOR_POWER_ITERATIVE] = {252, 252, 0, 5},           [TW_VECTOR_RPOW] = {3228, 5408, 0, 11},
    [TW_VECTOR_SIN] = {884, 924, 0, 15},                      [TW_VECTOR_COS] = {1044, 1052, 0, 15},
    [TW_VECTOR_TAN] = {1244, 1884, 0, 15},                    [TW_VECTOR_ASIN] = {2204, 1884, 0, 15},
    [TW_VECTOR_ACOS] = {2268, 1980, 0, 15},                   [TW_VECTOR_ATAN2] = {1276, 1884, 1628, 7},
    [TW_VECTOR_SINH] = {1340, 1788, 0, 15},                   [TW_VECTOR_COSH] = {1148, 1500, 0, 15},
    [TW_VECTOR_ASINH] = {3772, 4476, 0, 16},                  [TW_VECTOR_ACOSH] = {2652, 3228, 0, 16},
    [TW_VECTOR_ATANH] = {1948, 2460, 0, 16},                  [TW_VECTOR_ERF] = {1564, 1564, 1308, 8},
    [TW_VECTOR_ERFC] = {2524, 2460, 0, 6},                    [TW_VECTOR_SIGMOID] = {1212, 1692, 220, 8},
    [TW_VECTOR_SILU] = {1276, 1756, 0, 9},                    [TW_VECTOR_GELU_DERIVATIVE] = {3420, 3548, 0, 8},
    [TW_VECTOR_TANH_DERIVATIVE] = {2420, 2388, 0, 15},        [TW_VECTOR_TANHSHRINK] = {1276, 2840, 0, 8},
    [TW_VECTOR_ELU] = {1564, 1532, 0, 5},                     [TW_VECTOR_CELU] = {1596, 1564, 0, 5},
    [TW_VECTOR_SELU] = {1580, 1548, 0, 5},                    [TW_VECTOR_SOFTPLUS] = {1372, 1340, 0, 5},
    [TW_VECTOR_SOFTSIGN] = {572, 572, 316, 8},                [TW_VECTOR_SOFTCAP] = {892, 860, 0, 14},
    [TW_VECTOR_MISH] = {1980, 2460, 1756, 8},                 [TW_VECTOR_LOGSIGMOID] = {1308, 1308, 0, 5},
    [TW_VECTOR_XIELU] = {3340, 3340, 0, 15},                  [TW_VECTOR_SITU_GLU] = {3420, 3420, 0, 15},
    [TW_VECTOR_CLAMPED_SILU_GLU] = {2140, 2140, 0, 8},        [TW_VECTOR_ERFINV] = {2780, 2780, 0, 14},
    [TW_VECTOR_I0] = {1212, 1212, 0, 5},                      [TW_VECTOR_I1] = {3644, 3644, 0, 8},
    [TW_VECTOR_DIGAMMA] = {3196, 3196, 0, 8},                 [TW_VECTOR_LGAMMA] = {1900, 1900, 0, 8},
    [TW_VECTOR_LGAMMA_FROM_LOG] = {3068, 3068, 0, 8},         [TW_VECTOR_LGAMMA_REFLECTED] = {604, 604, 0, 5},
    [TW_VECTOR_SNAKE_BETA] = {1340, 1500, 0, 12},             [TW_VECTOR_ADD_COLUMN] = {300, 300, 0, 15},
    [TW_VECTOR_SUB_COLUMN] = {308, 308, 0, 15},               [TW_VECTOR_MUL_COLUMN] = {300, 300, 0, 15},
    [TW_VECTOR_ADD_ROW] = {144, 144, 0, 9},                   [TW_VECTOR_SUB_ROW] = {144, 144, 0, 9},
    [TW_VECTOR_MUL_ROW] = {144, 144, 0, 9},                   [TW_VECTOR_CUMSUM] = {168, 168, 0, 6},
    [TW_VECTOR_REDUCE_SUM] = {120, 120, 0, 7},                [TW_VECTOR_REDUCE_AVG] = {128, 128, 0, 9},
    [TW_VECTOR_REDUCE_MAX] = {157, 157, 0, 7},                [TW_VECTOR_REDUCE_MIN] = {157, 157, 0, 7},
    [TW_VECTOR_REDUCE_SUM_INT] = {100, 100, 0, 7},            [TW_VECTOR_REDUCE_MAX_INT] = {319, 319, 0, 7},
    [TW_VECTOR_REDUCE_MIN_INT] = {319, 319, 0, 7},
    [TW_VECTOR_FLOAT_TO_UINT8] = {412, 412, 0, 8},            [TW_VECTOR_NEXTAFTER] = {1723, 1723, 0, 5},
};
/* clang-format on */

/* Derived. */
static uint32_t row_reduction_cycles(uint32_t word) {
    enum { SUM = 220, EXTREME = 269, INTEGER_EXTREME = 509 };
    const uint32_t op = TW_VECTOR_OP_OF(word);
    if (op == TW_VECTOR_REDUCE_MAX_INT || op == TW_VECTOR_REDUCE_MIN_INT) {
        return INTEGER_EXTREME;
    }
    return op == TW_VECTOR_REDUCE_MAX || op == TW_VECTOR_REDUCE_MIN ? EXTREME : SUM;
}

static cost cost_of(uint32_t word) {
    return TW_VECTOR_OP_OF(word) < TW_VECTOR_OP_COUNT ? costs[TW_VECTOR_OP_OF(word)] : costs[TW_VECTOR_IDENTITY];
}

static uint32_t whole_tile_cycles(uint32_t word, bool fp32_dest) {
    const cost figures = cost_of(word);
    if (word & TW_VECTOR_BY_ROW) {
        return row_reduction_cycles(word);
    }
    if (word & TW_VECTOR_APPROXIMATE && figures.approximate) {
        const bool unclamped = TW_VECTOR_OP_OF(word) == TW_VECTOR_EXP && word & TW_VECTOR_VARIANT;
        return unclamped ? UNCLAMPED_EXP_CYCLES : figures.approximate;
    }
    return word & TW_VECTOR_NARROW && !fp32_dest ? figures.narrow : figures.wide;
}

uint32_t tw_vector_cycles(uint32_t word, bool fp32_dest) {
    const uint32_t faces = (uint32_t)__builtin_popcount(TW_VECTOR_FACES_OF(word));
    return CALL_CYCLES + (whole_tile_cycles(word, fp32_dest) - CALL_CYCLES) * faces / 4;
}

uint32_t tw_vector_init_cycles(uint32_t word) { return cost_of(word).init; }
