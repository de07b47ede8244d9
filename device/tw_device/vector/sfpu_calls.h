// The routines through which a kernel runs its own SFPI code over the faces of a tile.
#pragma once

#include "llk_sfpu_types.h"
#include "sfpi.h"
#include "tw_device/vector/tile_ops.h"

namespace ckernel {

enum class UnpackDestination { SrcRegs, DestReg };
enum class DstTileLayout { Default };

// The model never runs ahead of itself, so a wait has nothing to do.
struct p_stall {
    static constexpr uint32_t NONE = 0, MATH = 0, SFPU1 = 0, PACK = 0, TRISC_CFG = 0, WAIT_SFPU = 0;
    static constexpr uint32_t STALL_MATH = 0, STALL_SFPU = 0, STALL_CFG = 0, STALL_PACK = 0, STALL_SYNC = 0;
};
#define TTI_STALLWAIT(stalled, awaited) static_cast<void>((stalled) | (awaited))
#define TTI_SFPNOP static_cast<void>(0)

namespace math {

// Older releases name a layout before the shape.
template <auto first, auto... others>
TW_INLINE void set_dst_write_addr(uint32_t tile) {
    constexpr auto is_partial = [](auto option) {
        return __is_same(decltype(option), DstTileShape) && static_cast<int>(option) != 0;
    };
    if constexpr ((is_partial(first) || ... || is_partial(others))) {
        TW_REFUSE("tiles other than 32 x 32");
    }
    tw_device::sfpi_call(TW_SFPI_POINT, tile);
}

TW_INLINE void clear_dst_reg_addr() { tw_device::sfpi_call(TW_SFPI_REWIND, 0); }

// A vector covers two rows of Dest, which are half as long as a tile's.
template <uint32_t rows>
TW_INLINE void inc_dst_addr() {
    tw_device::sfpi_call(TW_SFPI_NEXT_FACE, rows / 2);
}

}  // namespace math

namespace sfpu {

struct Converter {
    static constexpr float as_float(uint32_t pattern) { return __builtin_bit_cast(float, pattern); }
};

}  // namespace sfpu
}  // namespace ckernel

namespace tw_device {

constexpr uint32_t vectors_in_a_face = 8;

// Each face starts where it should, however far the function moved dst_reg.
TW_INLINE void run_on_faces(uint32_t tile, int vector_mode, auto&& function, auto&&... arguments) {
    tw_device::sfpi_call(TW_SFPI_POINT, tile);
    const uint32_t faces = faces_of(vector_mode);
    const uint32_t stride = vector_mode == VectorMode::C ? 2 : 1;
#pragma GCC unroll 1
    for (uint32_t face = 0; faces >> face; face += stride) {
        function(arguments...);
        tw_device::sfpi_call(TW_SFPI_NEXT_FACE, stride * vectors_in_a_face);
    }
    ckernel::math::clear_dst_reg_addr();
}

}  // namespace tw_device

template <auto...>
TW_INLINE void _llk_math_eltwise_unary_sfpu_params_(auto&& function, uint32_t tile, int vector_mode = VectorMode::RC,
                                                    auto&&... arguments) {
    tw_device::run_on_faces(tile, vector_mode, function, arguments...);
}

template <auto...>
TW_INLINE void _llk_math_eltwise_binary_sfpu_params_(auto&& function, uint32_t left, uint32_t right, uint32_t result,
                                                     int vector_mode = VectorMode::RC, auto&&... arguments) {
    tw_device::run_on_faces(0, vector_mode, function, left, right, result, arguments...);
}

template <auto...>
TW_INLINE void _llk_math_eltwise_ternary_sfpu_params_(auto&& function, uint32_t left, uint32_t middle, uint32_t right,
                                                      uint32_t result, int vector_mode = VectorMode::RC,
                                                      auto&&... arguments) {
    tw_device::run_on_faces(0, vector_mode, function, left, middle, right, result, arguments...);
}

template <auto...>
TW_INLINE void _llk_math_eltwise_sfpu_start_(uint32_t tile) {
    tw_device::sfpi_call(TW_SFPI_POINT, tile);
}

TW_INLINE void _llk_math_eltwise_sfpu_done_() { ckernel::math::clear_dst_reg_addr(); }
TW_INLINE void _llk_math_eltwise_sfpu_inc_dst_face_addr_() {
    tw_device::sfpi_call(TW_SFPI_NEXT_FACE, tw_device::vectors_in_a_face);
}

#define TW_SFPU_FAMILY(family)                                                      \
    template <auto...>                                                              \
    TW_INLINE void _llk_math_##family##_init_() {                                   \
        tw_device::vector_init(TW_VECTOR_IDENTITY);                                 \
    }                                                                               \
    namespace ckernel {                                                             \
    template <auto...>                                                              \
    TW_INLINE void llk_math_##family##_init() {                                     \
        _llk_math_##family##_init_();                                               \
    }                                                                               \
    template <auto...>                                                              \
    TW_INLINE void llk_math_##family##_init(auto&& function, auto&&... arguments) { \
        _llk_math_##family##_init_();                                               \
        function(arguments...);                                                     \
    }                                                                               \
    }

TW_SFPU_FAMILY(eltwise_unary_sfpu)
TW_SFPU_FAMILY(eltwise_binary_sfpu)
TW_SFPU_FAMILY(eltwise_ternary_sfpu)

#define TW_UNWRAP(...) __VA_ARGS__

#define SFPU_UNARY_CALL_NO_TEMPLATE_ARGS(sync, fp32_dest, function, ...) \
    _llk_math_eltwise_unary_sfpu_params_(::ckernel::sfpu::function, __VA_ARGS__)
#define SFPU_BINARY_CALL_NO_TEMPLATE_ARGS(sync, fp32_dest, function, ...) \
    _llk_math_eltwise_binary_sfpu_params_(::ckernel::sfpu::function, __VA_ARGS__)
#define SFPU_TERNARY_CALL_NO_TEMPLATE_ARGS(sync, fp32_dest, function, ...) \
    _llk_math_eltwise_ternary_sfpu_params_(::ckernel::sfpu::function, __VA_ARGS__)

#define SFPU_UNARY_CALL(sync, fp32_dest, function, options, ...) \
    _llk_math_eltwise_unary_sfpu_params_(::ckernel::sfpu::function<TW_UNWRAP options>, __VA_ARGS__)
#define SFPU_BINARY_CALL(sync, fp32_dest, function, options, ...) \
    _llk_math_eltwise_binary_sfpu_params_(::ckernel::sfpu::function<TW_UNWRAP options>, __VA_ARGS__)
#define SFPU_TERNARY_CALL(sync, fp32_dest, function, options, ...) \
    _llk_math_eltwise_ternary_sfpu_params_(::ckernel::sfpu::function<TW_UNWRAP options>, __VA_ARGS__)

// The three families' inits differ only in address modes, which SFPI code does not use.
#define SFPU_UNARY_INIT(op) ::ckernel::llk_math_eltwise_unary_sfpu_init<::SfpuType::op>()
#define SFPU_BINARY_INIT_FN_NO_ARGS(op, function) ::ckernel::llk_math_eltwise_unary_sfpu_init<::SfpuType::op>(function)
#define SFPU_UNARY_INIT_FN(op, function, options, ...) \
    ::ckernel::llk_math_eltwise_unary_sfpu_init<::SfpuType::op>(function<TW_UNWRAP options> __VA_OPT__(, ) __VA_ARGS__)
#define SFPU_UNARY_INIT_FN_ARGS SFPU_UNARY_INIT_FN
#define SFPU_BINARY_INIT SFPU_UNARY_INIT
#define SFPU_BINARY_INIT_FN SFPU_UNARY_INIT_FN
#define SFPU_BINARY_INIT_FN_ARGS SFPU_UNARY_INIT_FN
#define SFPU_TERNARY_INIT SFPU_UNARY_INIT
#define SFPU_TERNARY_INIT_FN_NO_ARGS SFPU_BINARY_INIT_FN_NO_ARGS
#define SFPU_TERNARY_INIT_FN SFPU_UNARY_INIT_FN
#define SFPU_TERNARY_INIT_FN_ARGS SFPU_UNARY_INIT_FN
