#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

enum class ReciprocalDestAcc { BF16, FP32 };
enum class ReciprocalApproxMode { Default, Precise, Approximate };

TW_VECTOR_ALIAS(recip_tile_init, RECIP, INIT, ANY);

// Older releases take a `bool legacy_compat` first.
template <auto dest = false, ReciprocalApproxMode mode = ReciprocalApproxMode::Default>
ALWI void recip_tile(uint32_t tile, int vector_mode = VectorMode::RC) {
    [[maybe_unused]] constexpr bool fp32_dest =
        __is_same(decltype(dest), ReciprocalDestAcc) ? static_cast<bool>(dest) : DST_ACCUM_MODE;
    [[maybe_unused]] constexpr bool approximate = mode == ReciprocalApproxMode::Default
                                                      ? tw_device::approximate_build
                                                      : mode == ReciprocalApproxMode::Approximate;
    MATH(tw_device::vector_on_faces(TW_VECTOR_RECIP | TW_FORM_ACCURATE, tw_device::faces_of(vector_mode), tile));
}

}  // namespace ckernel
