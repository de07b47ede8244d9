// The enumerations of the compute API.
#pragma once

#include "tensix_types.h"

// Older releases had these unscoped and newer ones have them scoped. Unscoped in a namespace of their own, they
// convert to int as they used to, without claiming names such as C and ROW.
namespace tw_device {
namespace vector_mode {
enum VectorMode : uint8_t { None = 0, R = 1, C = 2, RC = 4, RC_custom = 6, Invalid = 255 };
}
namespace broadcast_type {
enum BroadcastType : uint8_t { NONE, COL, ROW, SCALAR };
}
namespace math_fidelity {
enum MathFidelity : uint8_t { LoFi = 0, HiFi2 = 2, HiFi3 = 3, HiFi4 = 4 };
}
namespace pool_type {
enum PoolType : uint8_t { SUM, AVG, MAX, MIN };
}
}  // namespace tw_device

namespace ckernel {

using tw_device::broadcast_type::BroadcastType;
using tw_device::math_fidelity::MathFidelity;
using tw_device::pool_type::AVG;
using tw_device::pool_type::MAX;
using tw_device::pool_type::PoolType;
using tw_device::pool_type::SUM;
using tw_device::vector_mode::VectorMode;

enum ReduceDim : uint8_t { REDUCE_ROW, REDUCE_COL, REDUCE_SCALAR };
enum DataCopyType : uint8_t { A2D, B2D };
enum EltwiseBinaryType : uint8_t { ELWMUL, ELWDIV, ELWADD, ELWSUB, ELWLESS };
enum DstSync { SyncHalf, SyncFull };
enum ReluType : uint8_t { NO_RELU, ZERO_RELU, MIN_THRESHOLD_RELU, MAX_THRESHOLD_RELU };
enum class EltwiseBinaryReuseDestType { NONE, DEST_TO_SRCA, DEST_TO_SRCB };
enum class Transpose : uint8_t { None, IntraFace, InterFace, Both };
enum class PackMode : uint8_t { Default, Untilize, Tilize };

constexpr bool UnpackToDestEn = true;
constexpr bool UnpackToDestDis = false;

class ReluConfig {
public:
    // Older releases pass the packed word, or a bare ReluType.
    constexpr ReluConfig(uint32_t packed) : packed_(packed) {}
    constexpr ReluConfig(ReluType mode) : packed_(mode) {}

    static constexpr ReluConfig none() { return NO_RELU; }
    static constexpr ReluConfig zero() { return ZERO_RELU; }
    static constexpr ReluConfig min_threshold(uint32_t threshold) { return threshold << 16 | MIN_THRESHOLD_RELU; }
    static constexpr ReluConfig max_threshold(uint32_t threshold) { return threshold << 16 | MAX_THRESHOLD_RELU; }
    static constexpr ReluConfig from_packed(uint32_t packed) { return packed; }

    constexpr ReluType get_mode() const { return static_cast<ReluType>(packed_ & 3); }
    constexpr uint32_t get_threshold() const { return packed_ >> 16; }

private:
    uint32_t packed_;
};

}  // namespace ckernel
