// Older releases have a low-level call for each vector operation. Kernels use them to choose the faces, the width that
// the result is rounded for, or the thread.
#pragma once

#include "compat/dropped.h"
#include "tw_device/vector/tile_ops.h"

#define TW_OLDER_DEST bool fp32_dest = tw_device::LaunchDest<approximate>::is_wide

#define TW_OLDER_INIT(name, op, release, successor)                      \
    template <auto...>                                                   \
    TW_DROPPED_CALL(name##_init, release, "use " successor "_init()")    \
    () {                                                                 \
        tw_device::vector_init(TW_VECTOR_##op | TW_VECTOR_UNKNOWN_INIT); \
    }

// The variable arguments are the template's, of which `approximate` and `fp32_dest` count.
#define TW_OLDER_UNARY(name, op, release, switches, ...)                                                             \
    TW_OLDER_INIT(llk_math_eltwise_unary_sfpu_##name, op, release, #name "_tile")                                    \
    template <bool approximate, __VA_ARGS__>                                                                         \
    TW_DROPPED_CALL(llk_math_eltwise_unary_sfpu_##name, release, "use " #name "_tile() or SFPU_UNARY_CALL")          \
    (uint32_t tile, int vector_mode = VectorMode::RC) {                                                              \
        tw_device::vector_on_faces(TW_VECTOR_##op | TW_FORM_ACCURATE | (switches), tw_device::faces_of(vector_mode), \
                                   tile);                                                                            \
    }

#define TW_OLDER_BINARY(name, rounds)                                                                                  \
    template <bool approximate, BinaryOp op, bool fp32_dest = false>                                                   \
    TW_DROPPED_CALL(llk_math_eltwise_binary_sfpu_##name, "0.75",                                                       \
                    "use add_binary_tile() and its kin, or SFPU_BINARY_CALL")                                          \
    (uint32_t left, uint32_t right, uint32_t result, int vector_mode = VectorMode::RC) {                               \
        tw_device::vector_binary(tw_device::word_of(op) | tw_device::vector_form(false, fp32_dest || !(rounds)), left, \
                                 right, result, 0, 0, vector_mode);                                                    \
    }

namespace ckernel {
enum class BinaryOp : uint8_t { ADD, SUB, MUL, DIV, RSUB, POW, XLOGY };
}

namespace tw_device {

constexpr uint32_t word_of(ckernel::BinaryOp op) {
    constexpr tw_vector_op words[] = {TW_VECTOR_ADD,  TW_VECTOR_SUB,   TW_VECTOR_MUL,  TW_VECTOR_DIV,
                                      TW_VECTOR_RSUB, TW_VECTOR_POWER, TW_VECTOR_XLOGY};
    return words[static_cast<int>(op)];
}

}  // namespace tw_device

namespace ckernel {

TW_OLDER_UNARY(abs, ABS, "0.73", 0, TW_OLDER_DEST)
TW_OLDER_UNARY(square, SQUARE, "0.73", 0, TW_OLDER_DEST)
TW_OLDER_UNARY(exp2, EXP2, "0.73", 0, TW_OLDER_DEST)
TW_OLDER_UNARY(expm1, EXPM1, "0.73", 0, TW_OLDER_DEST)
TW_OLDER_UNARY(sigmoid, SIGMOID, "0.74", 0, TW_OLDER_DEST)
TW_OLDER_UNARY(silu, SILU, "0.74", 0, TW_OLDER_DEST)
TW_OLDER_UNARY(tanh, TANH, "0.73", 0, TW_OLDER_DEST)
TW_OLDER_UNARY(log, LOG, "0.73", fast ? TW_VECTOR_VARIANT : 0, bool fast, TW_OLDER_DEST)
TW_OLDER_UNARY(rsqrt, RSQRT, "0.73", fast ? TW_VECTOR_VARIANT : 0, TW_OLDER_DEST, bool fast = false, bool = false)

TW_OLDER_INIT(llk_math_eltwise_unary_sfpu_binop_with_scalar, ADD_SCALAR, "0.73", "binop_with_scalar_tile")

template <bool, int op>
TW_DROPPED_CALL(llk_math_eltwise_unary_sfpu_binop_with_scalar, "0.73", "use add_unary_tile() and its kin")
(uint32_t tile, uint32_t scalar, int vector_mode = VectorMode::RC) {
    constexpr tw_vector_op words[] = {TW_VECTOR_ADD_SCALAR, TW_VECTOR_SUB_SCALAR, TW_VECTOR_MUL_SCALAR,
                                      TW_VECTOR_DIV_SCALAR, TW_VECTOR_RSUB_SCALAR};
    tw_device::vector_on_faces(words[op], tw_device::faces_of(vector_mode), tile, scalar);
}

template <bool, BinaryOp op>
TW_DROPPED_CALL(llk_math_eltwise_binary_sfpu_binop_init, "0.75", "use add_binary_tile_init() and its kin")
() {
    tw_device::vector_init(tw_device::word_of(op));
}

TW_OLDER_BINARY(binop, false)
TW_OLDER_BINARY(binop_mul, true)
TW_OLDER_BINARY(binop_div, true)

}  // namespace ckernel
