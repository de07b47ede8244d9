// Each thread's half of an operation of the matrix unit. Every function does nothing on the other threads.
#pragma once

#include "api/compute/common_globals.h"
#include "tw_abi/matrix_ops.h"

namespace tw_device {

constexpr uint32_t matrix_word(tw_matrix_op op, tw_axis axis = TW_AXIS_NONE, uint32_t switches = 0) {
    return TW_MATRIX_WORD(op, axis, 0, switches);
}

constexpr uint32_t copy_word = matrix_word(TW_MATRIX_COPY);
constexpr uint32_t matmul_word = matrix_word(TW_MATRIX_MATMUL);

constexpr tw_axis axis_of(BroadcastType type) {
    constexpr tw_axis axes[] = {TW_AXIS_NONE, TW_AXIS_COLUMN, TW_AXIS_ROW, TW_AXIS_SCALAR};
    return axes[type];
}

constexpr tw_axis axis_of(ReduceDim dimension) {
    constexpr tw_axis axes[] = {TW_AXIS_ROW, TW_AXIS_COLUMN, TW_AXIS_SCALAR};
    return axes[dimension];
}

constexpr uint32_t switch_of(EltwiseBinaryReuseDestType reuse) {
    constexpr uint32_t switches[] = {0, TW_MATRIX_DEST_TO_A, TW_MATRIX_DEST_TO_B};
    return switches[static_cast<int>(reuse)];
}

template <EltwiseBinaryType type, BroadcastType broadcast = BroadcastType::NONE,
          EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE>
constexpr uint32_t binary_word = [] {
    static_assert(type == ELWADD || type == ELWSUB || type == ELWMUL, "the matrix unit adds, subtracts and multiplies");
    const tw_matrix_op op = type == ELWADD ? TW_MATRIX_ADD : type == ELWSUB ? TW_MATRIX_SUBTRACT : TW_MATRIX_MULTIPLY;
    return matrix_word(op, axis_of(broadcast), switch_of(reuse));
}();

template <PoolType type, ReduceDim dimension>
constexpr uint32_t reduce_word = matrix_word(type == PoolType::MAX ? TW_MATRIX_MAX : TW_MATRIX_SUM, axis_of(dimension));

// A copy, or with a broadcast the repeating of SrcB.
template <BroadcastType broadcast>
constexpr uint32_t unary_word = broadcast == BroadcastType::NONE ? copy_word
                                                                 : matrix_word(TW_MATRIX_BROADCAST, axis_of(broadcast));

#ifdef TRISC_MATH
constexpr MathFidelity launch_fidelity = MATH_FIDELITY;
#else
constexpr MathFidelity launch_fidelity = MathFidelity::LoFi;
#endif

TW_INLINE void init_unpack(uint32_t word) { UNPACK(TW_CALL(UNPACK_INIT, word)); }

TW_INLINE void init_math(uint32_t word, uint32_t fidelity = launch_fidelity) {
    MATH(TW_CALL(MATH_INIT, word | TW_MATRIX_WORD(0, 0, fidelity ? fidelity : 1, 0)));
}

TW_INLINE void init_matrix(uint32_t word) {
    init_unpack(word);
    init_math(word);
}

// The CB decides whether tiles pass through SrcA or go straight to Dest.
TW_INLINE void init_move(uint32_t word, [[maybe_unused]] uint32_t cb) {
    init_matrix(word);
    UNPACK(note<TW_NOTE_INIT_CB>(cb));
}

template <tw_note kind>
TW_INLINE void note_matmul([[maybe_unused]] uint32_t transposition, [[maybe_unused]] uint32_t columns = 1,
                           [[maybe_unused]] uint32_t rows = 1, [[maybe_unused]] uint32_t left_stride = 1) {
    UNPACK(note<kind>(TW_NOTED_MATMUL(columns, rows, transposition), left_stride));
}

// `extra` is the tiles in a row of a tilize, or the row that a row broadcast repeats.
TW_INLINE void unpack(uint32_t word, uint32_t cb_a, uint32_t tile_a, uint32_t cb_b = TW_NO_CB, uint32_t tile_b = 0,
                      uint32_t extra = 0) {
#ifdef TRISC_UNPACK
    TW_CALL(UNPACK, word, cb_a, tile_a, cb_b, tile_b, extra);
#endif
}

// For an operation with one operand from a CB, which goes to the register that Dest does not fill.
TW_INLINE void unpack_one(uint32_t word, uint32_t cb, uint32_t tile) {
    if (TW_MATRIX_OP_OF(word) == TW_MATRIX_BROADCAST || word & TW_MATRIX_DEST_TO_A) {
        unpack(word, TW_NO_CB, 0, cb, tile);
    } else {
        unpack(word, cb, tile);
    }
}

TW_INLINE void run_math(uint32_t word, uint32_t dest) {
#ifdef TRISC_MATH
    TW_CALL(MATH, word, dest);
#endif
}

TW_INLINE void run_unary(uint32_t word, uint32_t cb, uint32_t tile, uint32_t dest) {
    unpack_one(word, cb, tile);
    run_math(word, dest);
}

TW_INLINE void run_binary(uint32_t word, uint32_t cb_a, uint32_t cb_b, uint32_t tile_a, uint32_t tile_b, uint32_t dest,
                          uint32_t row = 0) {
    unpack(word, cb_a, tile_a, cb_b, tile_b, row);
    run_math(word, dest);
}

TW_INLINE void unpack_for_reduce(uint32_t word, uint32_t cb, uint32_t scaler_cb, uint32_t tile, uint32_t scaler_tile) {
    if (word == matrix_word(TW_MATRIX_SUM, TW_AXIS_ROW)) {
        unpack(word, scaler_cb, scaler_tile, cb, tile);
    } else {
        unpack(word, cb, tile, scaler_cb, scaler_tile);
    }
}

// One step of a block's inner dimension. A tile of the shorter side stays in its register while the longer side's
// tiles pass by. The left matrix is in SrcB.
TW_INLINE void unpack_matmul_block(uint32_t left_cb, uint32_t right_cb, uint32_t left, uint32_t right, uint32_t columns,
                                   uint32_t rows, uint32_t left_stride) {
#ifdef TRISC_UNPACK
    const bool holds_left = columns >= rows;
    for (uint32_t held = 0; held < (holds_left ? rows : columns); ++held) {
        unpack(matmul_word, right_cb, right + (holds_left ? 0 : held), left_cb,
               left + (holds_left ? held * left_stride : 0));
        for (uint32_t passing = 1; passing < (holds_left ? columns : rows); ++passing) {
            if (holds_left) {
                unpack(matmul_word, right_cb, right + passing);
            } else {
                unpack(matmul_word, TW_NO_CB, 0, left_cb, left + passing * left_stride);
            }
        }
    }
#endif
}

TW_INLINE void run_matmul_block(uint32_t dest, uint32_t columns, uint32_t rows) {
#ifdef TRISC_MATH
    const bool holds_left = columns >= rows;
    const uint32_t keep = holds_left ? TW_MATRIX_KEEP_B : TW_MATRIX_KEEP_A;
    const uint32_t step = holds_left ? 1 : columns;
    constexpr uint32_t word = matmul_word | TW_MATRIX_IN_BLOCK;
    for (uint32_t held = 0; held < (holds_left ? rows : columns); ++held) {
        uint32_t tile = dest + (holds_left ? held * columns : held);
        for (uint32_t passing = 1; passing < (holds_left ? columns : rows); ++passing, tile += step) {
            run_math(word | keep, tile);
        }
        run_math(word, tile);
    }
#endif
}

TW_INLINE void set_packer(tw_pack_setting setting, uint32_t value) { PACK(TW_CALL(PACK_SETTING, setting, value)); }

}  // namespace tw_device
