// The math thread's half of each operation of the matrix unit, under the names of the vendor's low-level kernels.
#pragma once

#include "api/compute/reg_api.h"
#include "tw_device/compute/matrix.h"

// The math thread learns its operands' formats from the unpacker, so these have nothing to set.
template <auto...>
ALWI void llk_math_hw_configure(uint32_t, uint32_t) {}

template <auto..., typename... Cbs>
ALWI void llk_math_reconfig_data_format(Cbs...) {}

template <auto..., typename... Cbs>
ALWI void llk_math_reconfig_data_format_srca(Cbs...) {}

template <auto..., typename... Cbs>
ALWI void llk_math_reconfig_data_format_srcb(Cbs...) {}

template <auto...>
ALWI void llk_math_reduce_uninit(uint32_t = 0) {}

// Orders Dest's rows for the card's untilizing packer. The model's needs no such order.
ALWI void llk_math_reconfig_remap(bool) {}

template <auto...>
ALWI void llk_math_pack_sync_init() {
    MATH(TW_CALL(MATH_START));
}

ALWI void llk_math_wait_for_dest_available() { tile_regs_acquire(); }

template <auto...>
ALWI void llk_math_dest_section_done() {
    tile_regs_commit();
}

template <DataCopyType source, bool, BroadcastType broadcast = BroadcastType::NONE, bool = false, auto mode = false>
ALWI void llk_math_eltwise_unary_datacopy_init(uint32_t = 0) {
    TW_REFUSE_IF(source == B2D && broadcast == BroadcastType::NONE, "a plain copy from SrcB");
    TW_REFUSE_IF(static_cast<bool>(mode), "llk_math_eltwise_unary_datacopy_init for a tilize");
    tw_device::init_math(tw_device::unary_word<broadcast>);
}

template <DataCopyType, bool, BroadcastType broadcast = BroadcastType::NONE, bool = false>
ALWI void llk_math_eltwise_unary_datacopy(uint32_t dest, uint32_t = 0) {
    tw_device::run_math(tw_device::unary_word<broadcast>, dest);
}

template <EltwiseBinaryType type, BroadcastType broadcast, uint32_t fidelity = 0,
          EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE>
ALWI void llk_math_eltwise_binary_init(uint32_t adds_to_dest = 0) {
    const uint32_t accumulate = adds_to_dest && type != ELWMUL ? TW_MATRIX_ACCUMULATE : 0;
    tw_device::init_math(tw_device::binary_word<type, broadcast, reuse> | accumulate, fidelity);
}

template <auto... choices>
ALWI void llk_math_eltwise_binary_init(uint32_t, uint32_t, uint32_t adds_to_dest = 0) {
    llk_math_eltwise_binary_init<choices...>(adds_to_dest);
}

template <EltwiseBinaryType type, BroadcastType broadcast, bool, uint32_t = 0,
          EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE>
ALWI void llk_math_eltwise_binary(uint32_t dest, bool = true) {
    tw_device::run_math(tw_device::binary_word<type, broadcast, reuse>, dest);
}

template <auto... choices>
ALWI void llk_math_eltwise_binary(uint32_t, uint32_t, uint32_t dest, bool = true) {
    llk_math_eltwise_binary<choices...>(dest);
}

template <PoolType type, ReduceDim dimension, bool, uint32_t fidelity = 0, auto..., typename... Cbs>
ALWI void llk_math_reduce_init(Cbs...) {
    TW_REFUSE_IF(type == PoolType::MIN, "a minimum on the matrix unit");
    tw_device::init_math(tw_device::reduce_word<type, dimension>, fidelity);
}

template <PoolType type, ReduceDim dimension, auto...>
ALWI void llk_math_reduce(uint32_t, uint32_t, uint32_t dest) {
    tw_device::run_math(tw_device::reduce_word<type, dimension>, dest);
}

template <uint32_t fidelity, auto...>
ALWI void llk_math_matmul_init(uint32_t, uint32_t, uint32_t turns_right = 0, uint32_t = 1, uint32_t = 1) {
    tw_device::init_math(tw_device::matmul_word | (turns_right ? TW_MATRIX_TRANSPOSE_A : 0), fidelity);
}

template <auto...>
ALWI void llk_math_matmul(uint32_t dest, uint32_t columns = 1, uint32_t rows = 1) {
    tw_device::run_matmul_block(dest, columns, rows);
}

#include "compat/llk_math.h"
