#pragma once

#include "api/compute/topk.h"
#include "tw_device/vector/tile_ops.h"

#define TW_HEAD_MODE_FIRST template <int vector_mode = VectorMode::RC, bool approximate = false, TW_FOR_DEST>
#define TW_FORM_MODE_FIRST TW_FORM_ACCURATE
#define TW_INIT_MODE_FIRST TW_INIT_ACCURATE
#define TW_TAKES_FACES (uint32_t tile)
#define TW_CALLS_FACES(word) tw_device::vector_on_faces(word, tw_device::faces_of(vector_mode), tile)

namespace tw_device {

TW_INLINE void vector_reduce(PoolType pool, DataFormat format, ReduceDim axis, uint32_t tile, uint32_t rows,
                             uint32_t columns) {
    uint32_t word = by_format(format, TW_VECTOR_REDUCE_SUM, TW_VECTOR_REDUCE_SUM_INT);
    if (pool == PoolType::MAX) {
        word = by_format(format, TW_VECTOR_REDUCE_MAX, TW_VECTOR_REDUCE_MAX_INT);
    } else if (pool == PoolType::MIN) {
        word = by_format(format, TW_VECTOR_REDUCE_MIN, TW_VECTOR_REDUCE_MIN_INT);
    } else if (pool == PoolType::AVG && holds_integers(format)) {
        TW_REFUSE("sfpu_reduce for the average of integers");
    } else if (pool == PoolType::AVG) {
        word = TW_VECTOR_REDUCE_AVG;
    }
    // A side that does not fit the word becomes 31, which Dest cannot hold either.
    word |= TW_VECTOR_BLOCK(rows < 31 ? rows : 31, columns < 31 ? columns : 31);
    vector_unary(word | (axis == REDUCE_ROW ? TW_VECTOR_BY_ROW : 0), tile);
}

}  // namespace tw_device

namespace ckernel {

TW_VECTOR_OP(abs_tile, ABS, UNARY, PLAIN);
TW_VECTOR_ALIAS(abs_tile_int32, ABS_INT, UNARY, INT32);
TW_VECTOR_OP(sign_tile, SIGN, UNARY, PLAIN);
TW_VECTOR_OP(signbit_tile, SIGNBIT, UNARY, PLAIN);
TW_VECTOR_OP(signbit_tile_int32, SIGNBIT_INT, UNARY, INT32);
TW_VECTOR_OP(square_tile, SQUARE, UNARY, PLAIN);
TW_VECTOR_OP(heaviside_tile, HEAVISIDE, UNARY_1, PLAIN);
TW_VECTOR_OP(unary_max_tile, MAX_SCALAR, UNARY_1, PLAIN);
TW_VECTOR_OP(unary_max_int32_tile, MAX_SCALAR_INT, UNARY_1, INT32);
TW_VECTOR_OP(unary_max_uint32_tile, MAX_SCALAR_INT, UNARY_1, UINT32);
TW_VECTOR_OP(unary_min_tile, MIN_SCALAR, UNARY_1, PLAIN);
TW_VECTOR_OP(unary_min_int32_tile, MIN_SCALAR_INT, UNARY_1, INT32);
TW_VECTOR_OP(unary_min_uint32_tile, MIN_SCALAR_INT, UNARY_1, UINT32);

TW_VECTOR_OP(power_tile, POWER_SCALAR, UNARY_1, PLAIN);
TW_VECTOR_OP(power_iterative_tile, POWER_ITERATIVE, UNARY_1, PLAIN);
TW_VECTOR_OP(exp2_tile, EXP2, UNARY, PLAIN);
TW_VECTOR_OP(expm1_tile, EXPM1, UNARY, ACCURATE);
TW_VECTOR_OP(log_tile, LOG, UNARY, UNCHECKED);
TW_VECTOR_OP(tanh_tile, TANH, UNARY, ACCURATE);
TW_VECTOR_PACK_OP(tanh_tile, TANH, UNARY, ACCURATE);
TW_VECTOR_OP(silu_tile, SILU, UNARY, PLAIN);
TW_VECTOR_PACK_OP(silu_tile, SILU, UNARY, PLAIN);

TW_HEAD_ANY ALWI void log_with_base_tile_init() {
    MATH(tw_device::vector_init(TW_VECTOR_LOG_WITH_BASE | TW_INIT_UNCHECKED));
}

// `scale` is 1 / log(base).
template <bool skips_special_cases = false, bool base_is_two = false, TW_FOR_DEST>
ALWI void log_with_base_tile(uint32_t tile, uint32_t scale) {
    MATH(tw_device::vector_unary((base_is_two ? TW_VECTOR_LOG2 : TW_VECTOR_LOG_WITH_BASE) | TW_FORM_UNCHECKED, tile,
                                 scale));
}

TW_VECTOR_OP(sigmoid_tile, SIGMOID, FACES, MODE_FIRST);
TW_VECTOR_PACK_OP(sigmoid_tile, SIGMOID, FACES, MODE_FIRST);

template <PoolType pool, DataFormat format, auto...>
ALWI void sfpu_reduce_init() {
    [[maybe_unused]] constexpr uint32_t op = pool == PoolType::MAX   ? TW_VECTOR_REDUCE_MAX
                                             : pool == PoolType::MIN ? TW_VECTOR_REDUCE_MIN
                                             : pool == PoolType::AVG ? TW_VECTOR_REDUCE_AVG
                                                                     : TW_VECTOR_REDUCE_SUM;
    MATH(tw_device::vector_init(op | (tw_device::holds_integers(format) ? TW_VECTOR_UNKNOWN_INIT : 0)));
}

template <PoolType pool, DataFormat format, ReduceDim axis = REDUCE_COL, TW_FOR_DEST>
ALWI void sfpu_reduce(uint32_t tile, uint32_t columns = 1, uint32_t rows = 1) {
    static_assert(axis != REDUCE_SCALAR, "sfpu_reduce takes REDUCE_ROW or REDUCE_COL");
    static_assert(axis == REDUCE_COL || pool != PoolType::AVG, "sfpu_reduce averages columns only");
    if constexpr (!DST_ACCUM_MODE) {
        tw_device::require_width_of_dest(format);
    }
    MATH(tw_device::vector_reduce(pool, format, axis, tile, rows, columns));
}

TW_REFUSED_FUNCTION(tiled_prod_tile);
TW_REFUSED_FUNCTION(tiled_prod_tile_init);
TW_REFUSED_FUNCTION(alt_complex_rotate90_tile);
TW_REFUSED_FUNCTION(alt_complex_rotate90_tile_init);
TW_REFUSED_FUNCTION(max_reduce_with_indices);
TW_REFUSED_FUNCTION(max_reduce_with_indices_init);
TW_REFUSED_FUNCTION(sfpu_add_top_row);
TW_REFUSED_FUNCTION(sfpu_add_top_row_init);
TW_REFUSED_FUNCTION(dbg_halt);
TW_REFUSED_FUNCTION(dbg_unhalt);
TW_REFUSED_FUNCTION(dbg_read_dest_acc_row);
TW_REFUSED_FUNCTION(get_compute_special_value_flags);
TW_REFUSED_FUNCTION(get_compute_special_value_flags_fpu);
TW_REFUSED_FUNCTION(get_compute_special_value_flags_sfpu);
TW_REFUSED_FUNCTION(clear_compute_special_value_flags);

}  // namespace ckernel

#include "compat/compute_kernel_api.h"
