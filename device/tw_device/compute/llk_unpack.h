// The unpack thread's half of each operation, under the names of the vendor's low-level kernels. What turns an operand
// is told to the math thread's init here, so these refuse to turn one unless that init is told too, as a matmul's is.
#pragma once

#include "api/compute/cb_api.h"
#include "api/compute/reconfig_data_format.h"
#include "tw_device/compute/matrix.h"

enum class p_dim_stride_target { IGNORE, FACE_ROW_MAJOR };

namespace tw_device {

// The unpacker does not know which of add, subtract and multiply it feeds.
template <BroadcastType broadcast, EltwiseBinaryReuseDestType reuse>
constexpr uint32_t one_operand_word =
    reuse == EltwiseBinaryReuseDestType::NONE ? unary_word<broadcast> : binary_word<ELWADD, broadcast, reuse>;

}  // namespace tw_device

template <auto...>
ALWI void llk_unpack_hw_configure(uint32_t cb_a, uint32_t cb_b) {
    UNPACK(TW_CALL(UNPACK_FORMATS, cb_a, cb_b, 1));
}

template <auto...>
ALWI void llk_unpack_hw_configure(uint32_t cb) {
    llk_unpack_hw_configure(cb, cb);
}

template <auto..., typename... Cbs>
ALWI void llk_unpack_reconfig_data_format(Cbs... cbs) {
    reconfig_data_format(cbs...);
}

template <auto..., typename... Cbs>
ALWI void llk_unpack_reconfig_data_format_srca(Cbs... cbs) {
    reconfig_data_format_srca(cbs...);
}

template <auto..., typename... Cbs>
ALWI void llk_unpack_reconfig_data_format_srcb(Cbs... cbs) {
    reconfig_data_format_srcb(cbs...);
}

template <BroadcastType broadcast = BroadcastType::NONE, bool = false,
          EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE, bool = false>
ALWI void llk_unpack_A_init(uint32_t turns_faces = 0, uint32_t turns_within_faces = 0,
                            [[maybe_unused]] uint32_t cb = 0) {
    TW_REFUSE_IF(turns_faces || turns_within_faces, "llk_unpack_A_init with a transpose");
    tw_device::init_unpack(tw_device::one_operand_word<broadcast, reuse>);
    UNPACK(tw_device::note<TW_NOTE_INIT_CB>(cb));
}

template <BroadcastType broadcast = BroadcastType::NONE, bool = false,
          EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE, bool = false>
ALWI void llk_unpack_A(uint32_t cb, uint32_t tile, uint32_t = 0) {
    tw_device::unpack_one(tw_device::one_operand_word<broadcast, reuse>, cb, tile);
}

template <BroadcastType broadcast = BroadcastType::NONE>
ALWI void llk_unpack_AB_init(uint32_t, uint32_t, Transpose transpose = Transpose::None) {
    TW_REFUSE_IF(transpose != Transpose::None, "llk_unpack_AB_init with a transpose");
    tw_device::init_unpack(tw_device::binary_word<ELWADD, broadcast>);
}

template <BroadcastType broadcast = BroadcastType::NONE>
ALWI void llk_unpack_AB_init(uint32_t cb_a, uint32_t cb_b, uint32_t transpose) {
    llk_unpack_AB_init<broadcast>(cb_a, cb_b, transpose ? Transpose::Both : Transpose::None);
}

template <BroadcastType broadcast = BroadcastType::NONE>
ALWI void llk_unpack_AB(uint32_t cb_a, uint32_t cb_b, uint32_t tile_a, uint32_t tile_b, uint32_t row = 0) {
    tw_device::unpack(tw_device::binary_word<ELWADD, broadcast>, cb_a, tile_a, cb_b, tile_b, row);
}

template <PoolType type, ReduceDim dimension, auto...>
ALWI void llk_unpack_AB_reduce_init(uint32_t, uint32_t) {
    tw_device::init_unpack(tw_device::reduce_word<type, dimension>);
}

template <PoolType type, ReduceDim dimension>
ALWI void llk_unpack_AB_reduce(uint32_t cb, uint32_t scaler_cb, uint32_t tile, uint32_t scaler_tile) {
    tw_device::unpack_for_reduce(tw_device::reduce_word<type, dimension>, cb, scaler_cb, tile, scaler_tile);
}

ALWI void llk_unpack_AB_matmul_init(uint32_t, uint32_t, uint32_t turns_right = 0, uint32_t columns = 1,
                                    uint32_t rows = 1, uint32_t left_stride = 1) {
    tw_device::init_unpack(tw_device::matmul_word);
    tw_device::note_matmul<TW_NOTE_MATMUL_INIT>(turns_right != 0, columns, rows, left_stride);
}

ALWI void llk_unpack_AB_matmul(uint32_t left_cb, uint32_t right_cb, uint32_t left, uint32_t right, uint32_t columns = 1,
                               uint32_t rows = 1, uint32_t left_stride = 1) {
    tw_device::note_matmul<TW_NOTE_MATMUL>(TW_TRANSPOSED_AS_INIT, columns, rows, left_stride);
    tw_device::unpack_matmul_block(left_cb, right_cb, left, right, columns, rows, left_stride);
}

ALWI void llk_wait_tiles(uint32_t cb, uint32_t tiles) { cb_wait_front(cb, tiles); }
ALWI void llk_pop_tiles(uint32_t cb, uint32_t tiles) { cb_pop_front(cb, tiles); }

constexpr uint32_t get_operand_id(uint32_t cb) { return cb; }
constexpr uint32_t get_operand_src_format(uint32_t cb) { return unpack_src_format[cb]; }
constexpr uint32_t get_operand_dst_format(uint32_t cb) { return unpack_dst_format[cb]; }
constexpr uint32_t get_operand_num_faces(uint32_t cb) { return unpack_tile_num_faces[cb]; }
constexpr uint32_t get_operand_face_r_dim(uint32_t cb) { return unpack_tile_face_r_dim[cb]; }
constexpr uint32_t get_operand_tile_r_dim(uint32_t cb) { return unpack_tile_r_dim[cb]; }
constexpr uint32_t get_operand_tile_c_dim(uint32_t cb) { return unpack_tile_c_dim[cb]; }
