#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

enum class RsqrtMode { Default, Fast };

TW_VECTOR_ALIAS(rsqrt_tile_init, RSQRT, INIT, ANY);

// Older releases take `bool legacy_compat, bool FAST_APPROX`.
template <auto mode = RsqrtMode::Default, bool second = __is_same(decltype(mode), RsqrtMode) && DST_ACCUM_MODE>
ALWI void rsqrt_tile(uint32_t tile) {
    [[maybe_unused]] constexpr bool fp32_dest = __is_same(decltype(mode), RsqrtMode) ? second : DST_ACCUM_MODE;
    [[maybe_unused]] constexpr bool skips_special_cases = __is_same(decltype(mode), RsqrtMode) ? bool(mode) : second;
    MATH(tw_device::vector_unary(TW_VECTOR_RSQRT | TW_FORM_UNCHECKED, tile));
}

}  // namespace ckernel
