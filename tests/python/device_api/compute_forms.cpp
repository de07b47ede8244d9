// Makes six tiles from the six of each input, in whichever way the launch picks. It is written in the older style.
#define REDUCE_OP SUM
#define REDUCE_DIM REDUCE_ROW

#include "api/compute/experimental/fast_untilize.h"
#include "compute_kernel_api/bcast.h"
#include "compute_kernel_api/eltwise_binary.h"
#include "compute_kernel_api/matmul.h"
#include "compute_kernel_api/reduce.h"
#include "compute_kernel_api/tile_move_copy.h"
#include "compute_kernel_api/tilize.h"
#include "compute_kernel_api/transpose_wh.h"
#include "compute_kernel_api/transpose_wh_dest.h"
#include "compute_kernel_api/untilize.h"

enum Case {
    subtract,
    add_twice,
    subtract_from_dest,
    subtract_dest,
    multiply_by_column,
    add_row,
    repeat_column,
    row_sums,
    row_maxima_on_a_tile,
    sum_on_a_tile,
    transposed,
    transposed_in_dest,
    transposed_by_copy,
    transposed_within_faces,
    rectified,
    wide_block,
    tall_block,
    block_by_transposed,
    low_level_multiply,
    low_level_block,
    tile_chosen_by_data,
    tilized,
    untilized,
    untilized_in_blocks,
    untilized_fast,
    untilized_from_dest
};

constexpr uint32_t a = tt::CB::c_in0, b = tt::CB::c_in1, out = tt::CB::c_out0, tiles = 6;

#define FOR_TILES for (uint32_t i = 0; i < tiles; ++i)

template <EltwiseBinaryReuseDestType reuse>
void subtract_with_dest() {
    copy_tile_init(a);
    copy_block_matmul_partials(a, 0, 0, tiles);
    binary_dest_reuse_tiles_init<ELWSUB, reuse>(b);
    FOR_TILES { binary_dest_reuse_tiles<ELWSUB, reuse>(b, i, i); }
}

template <PoolType pool, ReduceDim axis>
void reduce_onto_next_tile() {
    copy_tile_init(a);
    FOR_TILES { copy_tile(a, (i + 1) % tiles, i); }
    reduce_init<pool, axis>(a, b, out);
    FOR_TILES { reduce_tile<pool, axis>(a, b, i, 0, i); }
}

// `a` is rows x inner tiles and `b` inner x columns.
void multiply_block(uint32_t rows, uint32_t inner, uint32_t columns, bool transpose) {
    mm_block_init(a, b, out, transpose, columns, rows, inner);
    for (uint32_t k = 0; k < inner; ++k) {
        matmul_block(a, b, k, k * columns, 0, transpose, columns, rows, inner);
    }
}

void fill_dest(Case chosen) {
    switch (chosen) {
    case subtract:
    case rectified:
        sub_tiles_init(a, b);
        FOR_TILES { sub_tiles(a, b, i, i, i); }
        PACK(llk_pack_relu_config(chosen == rectified ? ReluType::ZERO_RELU : ReluType::NO_RELU));
        break;
    case add_twice:
        add_tiles_init(a, b, true);
        add_block(a, b, 0, 0, 0, tiles);
        add_block(a, b, 0, 0, 0, tiles);
        break;
    case subtract_from_dest:
        subtract_with_dest<EltwiseBinaryReuseDestType::DEST_TO_SRCA>();
        break;
    case subtract_dest:
        subtract_with_dest<EltwiseBinaryReuseDestType::DEST_TO_SRCB>();
        break;
    case multiply_by_column:
        mul_bcast_cols_init_short(a, b);
        FOR_TILES { mul_tiles_bcast_cols(a, b, i, i, i); }
        break;
    case add_row:
        init_bcast<ELWADD, BroadcastType::ROW>(a, b, out);
        FOR_TILES { add_tiles_bcast<BroadcastType::ROW>(a, b, i, i, i); }
        break;
    case repeat_column:
        unary_bcast_init<BroadcastType::COL>(b, out);
        FOR_TILES { unary_bcast<BroadcastType::COL>(b, i, i); }
        break;
    case row_sums:
        reduce_init(a, b, out);
        FOR_TILES { reduce_tile(a, b, i, 0, i); }
        break;
    case row_maxima_on_a_tile:
        reduce_onto_next_tile<MAX, REDUCE_ROW>();
        break;
    case sum_on_a_tile:
        reduce_onto_next_tile<SUM, REDUCE_SCALAR>();
        break;
    case transposed:
        transpose_wh_init(a, out);
        FOR_TILES { transpose_wh_tile(a, i, i); }
        break;
    case transposed_in_dest:
        copy_tile_init(a);
        copy_block(a, 0, 0, tiles);
        transpose_wh_dest_init_short();
        FOR_TILES { transpose_wh_dest(i); }
        break;
    case transposed_by_copy:
    case transposed_within_faces:
        copy_tile_to_dst_init_short(a, chosen == transposed_by_copy, true);
        copy_block(a, 0, 0, tiles);
        break;
    case wide_block:
    case block_by_transposed:
        multiply_block(2, 2, 3, chosen == block_by_transposed);
        break;
    case tall_block:
        multiply_block(3, 2, 2, false);
        break;
    case low_level_multiply:
        UNPACK((llk_unpack_AB_init<BroadcastType::SCALAR>(a, b)));
        MATH((llk_math_eltwise_binary_init<ELWMUL, BroadcastType::SCALAR, MATH_FIDELITY>(a, b)));
        FOR_TILES {
            UNPACK((llk_unpack_AB<BroadcastType::SCALAR>(a, b, i, i)));
            MATH(
                (llk_math_eltwise_binary<ELWMUL, BroadcastType::SCALAR, DST_ACCUM_MODE, MATH_FIDELITY>(a, b, i, true)));
        }
        break;
    case low_level_block:
        UNPACK(llk_unpack_AB_matmul_init(a, b, 0, 3, 2, 2));
        MATH((llk_math_matmul_init<MATH_FIDELITY, MM_THROTTLE>(a, b, 0, 3, 2)));
        for (uint32_t k = 0; k < 2; ++k) {
            UNPACK(llk_unpack_AB_matmul(a, b, k, 3 * k, 3, 2, 2));
            MATH((llk_math_matmul<MATH_FIDELITY, MM_THROTTLE>(0, 3, 2)));
        }
        break;
    case tile_chosen_by_data: {
        // Math needs the count, which only unpack can read.
        const uint32_t turn = read_tile_value(b, 1, 2) % tiles;
        copy_tile_init(a);
        FOR_TILES { copy_tile(a, i, (i + turn) % tiles); }
        break;
    }
    default:
        copy_tile_init(a);
        copy_block(a, 0, 0, tiles);
    }
}

// These hand Dest over by themselves. The six tiles are two rows of three, or for some one row of six.
bool change_layout(Case chosen) {
    switch (chosen) {
    case tilized:
        tilize_init(a, 3, out);
        tilize_block(a, 3, out);
        tilize_uninit(a, out);
        fast_tilize_init(a, 3, out);
        fast_tilize_block(a, 3, out, 3, 3);
        fast_tilize_uninit(a, out, 3);
        break;
    case untilized:
        untilize_init(a);
        untilize_block(a, 3, out);
        cb_pop_front(a, 3);
        untilize_block(a, 3, out);
        cb_pop_front(a, 3);
        return true;
    case untilized_in_blocks:
        pack_untilize_init<2, tiles>(a, out);
        for (uint32_t block = 0; block < 3; ++block) {
            pack_untilize_block<2, tiles>(a, 1, out, block);
            cb_pop_front(a, 2);
        }
        pack_untilize_uninit(out);
        return true;
    default:
        fast_untilize_init<tiles>(a, out);
        fast_untilize_block<tiles>(a, out);
        fast_untilize_uninit<tiles>(out);
    }
    return false;
}

namespace NAMESPACE {
void MAIN {
    const auto chosen = static_cast<Case>(get_common_arg_val<uint32_t>(0));
    bool popped = false;
    binary_op_init_common(a, b, out);
    cb_wait_front(a, tiles);
    cb_wait_front(b, tiles);
    cb_reserve_back(out, tiles);
    if (chosen >= tilized && chosen != untilized_from_dest) {
        popped = change_layout(chosen);
    } else {
        acquire_dst();
        fill_dest(chosen);
        if (chosen == untilized_from_dest) {
            pack_untilize_dest_init<3>(out);
            pack_untilize_dest<3>(out, 2);
            pack_untilize_uninit(out);
        } else {
            pack_tile_block(0, out, tiles);
        }
        release_dst();
    }
    if (chosen >= row_sums && chosen <= sum_on_a_tile) {
        reduce_uninit();
    }
    cb_push_back(out, tiles);
    if (!popped) {
        cb_pop_front(a, tiles);
    }
    cb_pop_front(b, tiles);
}
}  // namespace NAMESPACE
