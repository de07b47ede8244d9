// Matrix products, which accumulate in Dest. The left matrix goes to SrcB and the right one to SrcA.
#pragma once

#include "api/compute/common.h"

#ifndef MM_THROTTLE
#define MM_THROTTLE 0
#endif

namespace ckernel {

ALWI void matmul_block_init(uint32_t, uint32_t, uint32_t turns_right = 0, uint32_t columns = 1, uint32_t rows = 1,
                            uint32_t left_stride = 1) {
    tw_device::init_matrix(tw_device::matmul_word | (turns_right ? TW_MATRIX_TRANSPOSE_A : 0));
    tw_device::note_matmul<TW_NOTE_MATMUL_INIT>(turns_right != 0, columns, rows, left_stride);
}

ALWI void matmul_init(uint32_t left_cb, uint32_t right_cb, uint32_t turns_right = 0, TW_CALL_LINE) {
    matmul_block_init(left_cb, right_cb, turns_right);
}

ALWI void matmul_tiles(uint32_t left_cb, uint32_t right_cb, uint32_t left, uint32_t right, uint32_t dest,
                       uint32_t = 0) {
    tw_device::note_matmul<TW_NOTE_MATMUL>(TW_TRANSPOSED_AS_INIT);
    tw_device::run_binary(tw_device::matmul_word, right_cb, left_cb, right, left, dest);
}

// One step of the inner dimension. Whether the right tiles are turned was settled by the init.
ALWI void matmul_block(uint32_t left_cb, uint32_t right_cb, uint32_t left, uint32_t right, uint32_t dest,
                       uint32_t turns_right, uint32_t columns, uint32_t rows, uint32_t left_stride) {
    tw_device::note_matmul<TW_NOTE_MATMUL>(turns_right != 0, columns, rows, left_stride);
    tw_device::unpack_matmul_block(left_cb, right_cb, left, right, columns, rows, left_stride);
    tw_device::run_matmul_block(dest, columns, rows);
}

// The next init sets all that this would restore.
ALWI void mm_uninit(uint32_t, uint32_t) {}

}  // namespace ckernel

#include "compat/matmul.h"
