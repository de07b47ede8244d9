#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

enum class ReciprocalDestAcc { BF16, FP32 };
enum class ReciprocalApproxMode { Default, Precise, Approximate };

}  // namespace ckernel

namespace tw_device {

// Older releases take a `bool legacy_compat` first.
template <auto dest, ReciprocalApproxMode mode>
constexpr uint32_t recip_word() {
    return TW_VECTOR_RECIP |
           vector_form(
               mode == ReciprocalApproxMode::Default ? approximate_build : mode == ReciprocalApproxMode::Approximate,
               __is_same(decltype(dest), ReciprocalDestAcc) ? static_cast<bool>(dest) : DST_ACCUM_MODE);
}

}  // namespace tw_device

namespace ckernel {

template <auto dest = false, ReciprocalApproxMode mode = ReciprocalApproxMode::Default>
ALWI void recip_tile_init() {
    MATH((tw_device::vector_init(tw_device::recip_word<dest, mode>())));
}

template <auto dest = false, ReciprocalApproxMode mode = ReciprocalApproxMode::Default>
ALWI void recip_tile(uint32_t tile, int vector_mode = VectorMode::RC) {
    MATH((tw_device::vector_on_faces(tw_device::recip_word<dest, mode>(), tw_device::faces_of(vector_mode), tile)));
}

}  // namespace ckernel
