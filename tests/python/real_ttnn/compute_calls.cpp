// Repeats one use of the compute API. CBs 0 and 1 hold operands that are never popped, CB 16 takes results, and CB 24
// leads from pack back to unpack. Runtime arguments: the number of a CASE, and how many rounds.
#include "api/compute/bcast.h"
#include "api/compute/common.h"
#include "api/compute/compute_kernel_api.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "api/compute/eltwise_unary/identity.h"
#include "api/compute/eltwise_unary/recip.h"
#include "api/compute/eltwise_unary/relu.h"
#include "api/compute/eltwise_unary/rsqrt.h"
#include "api/compute/eltwise_unary/trigonometry.h"
#include "api/compute/matmul.h"
#include "api/compute/reconfig_data_format.h"
#include "api/compute/reduce.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/tilize.h"
#include "api/compute/transpose.h"

constexpr uint32_t tiles = 4;

#define EACH(...)                          \
    for (uint32_t i = 0; i < tiles; ++i) { \
        __VA_ARGS__;                       \
    }
#define IN_DEST(math, pack) \
    tile_regs_acquire();    \
    math;                   \
    tile_regs_commit();     \
    tile_regs_wait();       \
    pack;                   \
    tile_regs_release()
#define MATH_ONLY(...) IN_DEST(EACH(__VA_ARGS__), )
#define PACK_EACH EACH(pack_tile<true>(i, 16, i))
#define THROUGH_CB(math)             \
    cb_reserve_back(24, 1);          \
    IN_DEST(math, pack_tile(0, 24)); \
    cb_push_back(24, 1);             \
    cb_wait_front(24, 1);            \
    cb_pop_front(24, 1)
#define REDUCE(call, pool, axis) (call<PoolType::pool, ReduceDim::REDUCE_##axis>)
#define REUSE <EltwiseBinaryReuseDestType::DEST_TO_SRCA>

#define CASE(name, before, round)               \
    case __COUNTER__ - first_case:              \
        before;                                 \
        for (uint32_t r = 0; r < rounds; ++r) { \
            round;                              \
        }                                       \
        break;

void kernel_main() {
    const uint32_t rounds = get_arg_val<uint32_t>(1);
    compute_kernel_hw_startup(0, 1, 16);
    for (uint32_t cb = 0; cb < 2; ++cb) {
        cb_reserve_back(cb, tiles);
        cb_push_back(cb, tiles);
        cb_wait_front(cb, tiles);
    }
    cb_reserve_back(16, tiles);
    constexpr uint32_t first_case = __COUNTER__ + 1;
    // clang-format off
    switch (get_arg_val<uint32_t>(0)) {
        CASE(hand_over, , IN_DEST(, ))
        CASE(copy, copy_init(0), MATH_ONLY(copy_tile(0, i, i)))
        CASE(transpose, transpose_init(0), MATH_ONLY(transpose_tile(0, i, i)))
        CASE(add, add_init(0, 1), MATH_ONLY(add_tiles(0, 1, i, i, i)))
        CASE(multiply, mul_init(0, 1), MATH_ONLY(mul_tiles(0, 1, i, i, i)))
        CASE(add_rows, add_bcast_rows_init(0, 1), MATH_ONLY(add_tiles_bcast_rows(0, 1, i, i, i)))
        CASE(subtract_columns, sub_bcast_cols_init(0, 1), MATH_ONLY(sub_tiles_bcast_cols(0, 1, i, i, i)))
        CASE(multiply_rows, mul_bcast_rows_init(0, 1), MATH_ONLY(mul_tiles_bcast_rows(0, 1, i, i, i)))
        CASE(multiply_columns, mul_bcast_cols_init(0, 1), MATH_ONLY(mul_tiles_bcast_cols(0, 1, i, i, i)))
        CASE(add_to_dest, add_reuse_dest_init REUSE(0), MATH_ONLY(add_reuse_dest_tiles REUSE(0, i, i)))
        CASE(multiply_dest, mul_reuse_dest_init REUSE(0), MATH_ONLY(mul_reuse_dest_tiles REUSE(0, i, i)))
        CASE(broadcast, unary_bcast_init<BroadcastType::COL>(0), MATH_ONLY(unary_bcast<BroadcastType::COL>(0, i, i)))
        CASE(row_sum, REDUCE(reduce_init, SUM, ROW)(0, 1, 16), MATH_ONLY(REDUCE(reduce_tile, SUM, ROW)(0, 1, i, 0, 0)))
        CASE(column_sum, REDUCE(reduce_init, SUM, COL)(0, 1, 16), MATH_ONLY(REDUCE(reduce_tile, SUM, COL)(0, 1, i, 0, 0)))
        CASE(scalar_sum, REDUCE(reduce_init, SUM, SCALAR)(0, 1, 16), MATH_ONLY(REDUCE(reduce_tile, SUM, SCALAR)(0, 1, i, 0, 0)))
        CASE(row_max, REDUCE(reduce_init, MAX, ROW)(0, 1, 16), MATH_ONLY(REDUCE(reduce_tile, MAX, ROW)(0, 1, i, 0, 0)))
        CASE(column_max, REDUCE(reduce_init, MAX, COL)(0, 1, 16), MATH_ONLY(REDUCE(reduce_tile, MAX, COL)(0, 1, i, 0, 0)))
        CASE(matmul, matmul_init(0, 1), MATH_ONLY(matmul_tiles(0, 1, i, i, 0)))
        CASE(matmul_block, matmul_block_init(0, 1, 0, 2, 2, 1), MATH_ONLY(matmul_block(0, 1, 0, 0, 0, 0, 2, 2, 1)))
        CASE(pack, , IN_DEST(, PACK_EACH))
        CASE(pack_one, , IN_DEST(, pack_tile<true>(0, 16, 0)))
        CASE(pack_sum, pack_reconfig_l1_acc(1), IN_DEST(, PACK_EACH))
        CASE(pack_switching, , IN_DEST(, pack_reconfig_l1_acc(r & 1); PACK_EACH))
        CASE(pack_formats, , IN_DEST(, pack_reconfig_data_format(16); PACK_EACH))
        CASE(cb_calls, , cb_reserve_back(24, 1); cb_push_back(24, 1); cb_wait_front(24, 1); cb_pop_front(24, 1))
        CASE(one_by_one, copy_init(0), THROUGH_CB(copy_tile(0, 0, 0)))
        CASE(one_by_one_sum, add_init(0, 1), THROUGH_CB(add_tiles(0, 1, 0, 0, 0)))
        CASE(copy_inits, , copy_init(0); MATH_ONLY(copy_tile(0, i, i)))
        CASE(add_inits, , add_init(0, 1); MATH_ONLY(add_tiles(0, 1, i, i, i)))
        CASE(multiply_inits, , mul_bcast_cols_init(0, 1); MATH_ONLY(mul_tiles_bcast_cols(0, 1, i, i, i)))
        CASE(matmul_inits, , matmul_init(0, 1); MATH_ONLY(matmul_tiles(0, 1, i, i, 0)))
        CASE(reduce_inits, , REDUCE(reduce_init, SUM, ROW)(0, 1, 16); IN_DEST(REDUCE(reduce_tile, SUM, ROW)(0, 1, 0, 0, 0), pack_tile<true>(0, 16, 0)); reduce_uninit())
        CASE(formats, copy_init(0), reconfig_data_format(0, 1); MATH_ONLY(copy_tile(0, i, i)))
        CASE(step, , reconfig_data_format(0, 1); pack_reconfig_data_format(24); add_init(0, 1); THROUGH_CB(add_tiles(0, 1, 0, 0, 0)))
        CASE(tilize, tilize_init(0, tiles, 16), tilize_block(0, tiles, 16))
        CASE(identity, identity_tile_init(), MATH_ONLY(identity_tile(i)))
        CASE(abs, abs_tile_init(), MATH_ONLY(abs_tile(i)))
        CASE(fill, fill_tile_init(), MATH_ONLY(fill_tile(i, 1.0f)))
        CASE(relu, relu_tile_init(), MATH_ONLY(relu_tile(i)))
        CASE(exp, exp_tile_init(), MATH_ONLY(exp_tile(i)))
        CASE(quick_exp, exp_tile_init<true>(), MATH_ONLY(exp_tile<true>(i)))
        CASE(quick_tanh, tanh_tile_init<true>(), MATH_ONLY(tanh_tile<true>(i)))
        CASE(gelu, gelu_tile_init<false>(), MATH_ONLY(gelu_tile<false>(i)))
        CASE(quick_gelu, gelu_tile_init<true>(), MATH_ONLY(gelu_tile<true>(i)))
        CASE(gelu_tanh, gelu_tanh_tile_init(), MATH_ONLY(gelu_tanh_tile(i)))
        CASE(atan, atan_tile_init(), MATH_ONLY(atan_tile(i)))
        CASE(silu, silu_tile_init(), MATH_ONLY(silu_tile(i)))
        CASE(rsqrt, rsqrt_tile_init(), MATH_ONLY(rsqrt_tile(i)))
        CASE(recip, recip_tile_init(), MATH_ONLY(recip_tile(i)))
        CASE(scale, binop_with_scalar_tile_init(), MATH_ONLY(mul_unary_tile(i, 0x40000000)))
        CASE(vector_add, add_binary_tile_init(), MATH_ONLY(add_binary_tile(i, 0, i)))
        CASE(vector_multiply, mul_binary_tile_init(), MATH_ONLY(mul_binary_tile(i, 0, i)))
        CASE(vector_inits, , add_binary_tile_init(); IN_DEST(add_binary_tile(1, 0, 1), ))
        CASE(copy_then_vector, copy_init(0); abs_tile_init(), IN_DEST(EACH(copy_tile(0, i, i); abs_tile(i)), PACK_EACH))
    }
    // clang-format on
    cb_push_back(16, tiles);
    cb_pop_front(0, tiles);
    cb_pop_front(1, tiles);
}
