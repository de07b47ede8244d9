#pragma once

#include "tw_device/vector/tile_ops.h"

namespace tw_device {

// The pattern of the nearest float; 0 or infinity beyond the normal ones.
TW_INLINE uint32_t power_of_ten(int32_t exponent) {
    constexpr int32_t least = -37, greatest = 38;
    struct Powers {
        float at[greatest - least + 1];
    };
    static constexpr Powers powers = [] {
        Powers table{};
        double power = 1e-38;
        for (float& entry : table.at) {
            entry = static_cast<float>(power *= 10);
        }
        return table;
    }();
    if (exponent < least || exponent > greatest) {
        return exponent < 0 ? 0 : 0x7F800000;
    }
    return __builtin_bit_cast(uint32_t, powers.at[exponent - least]);
}

}  // namespace tw_device

namespace ckernel {

TW_VECTOR_ALIAS(rounding_op_tile_init, FLOOR, INIT, ANY);
TW_VECTOR_ALIAS(floor_tile, FLOOR, UNARY, PLAIN);
TW_VECTOR_ALIAS(ceil_tile, CEIL, UNARY, PLAIN);
TW_VECTOR_ALIAS(trunc_tile, TRUNC, UNARY, PLAIN);
TW_VECTOR_ALIAS(frac_tile, FRAC, UNARY, PLAIN);
TW_REFUSED_FUNCTION(stochastic_round_tile);

template <typename = void>
ALWI void round_tile(uint32_t tile, int32_t decimals) {
    MATH(tw_device::vector_unary(decimals ? TW_VECTOR_ROUND_TO_DECIMALS : TW_VECTOR_ROUND, tile,
                                 tw_device::power_of_ten(decimals), tw_device::power_of_ten(-decimals)));
}

}  // namespace ckernel
