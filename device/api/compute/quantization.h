#pragma once

#include "tw_device/vector/tile_ops.h"

namespace tw_device {
inline uint32_t held_zero_point;
}

// The operands are the values and their scale. The zero point is a float's bits.
#define TW_QUANTIZATION(name, op)                                                                        \
    ALWI void name##_init([[maybe_unused]] uint32_t zero_point) {                                        \
        MATH(tw_device::held_zero_point = zero_point; tw_device::vector_init(TW_VECTOR_##op));           \
    }                                                                                                    \
    TW_HEAD_PLAIN ALWI void name TW_TAKES_BINARY {                                                       \
        MATH(tw_device::vector_binary(TW_VECTOR_##op, left, right, result, tw_device::held_zero_point)); \
    }

namespace ckernel {

TW_QUANTIZATION(quant_tile, QUANT)
TW_QUANTIZATION(requant_tile, REQUANT)
TW_QUANTIZATION(dequant_tile, DEQUANT)

TW_REFUSED_FUNCTION(quant_int8_tile);
TW_REFUSED_FUNCTION(requant_int8_tile);
TW_REFUSED_FUNCTION(requant_int8_in_tile);
TW_REFUSED_FUNCTION(requant_int8_in_int8_out_tile);
TW_REFUSED_FUNCTION(dequant_int8_tile);
TW_REFUSED_FUNCTION(quant_uint8_tile_init);
TW_REFUSED_FUNCTION(quant_int8_tile_init);
TW_REFUSED_FUNCTION(requant_uint8_tile_init);
TW_REFUSED_FUNCTION(requant_int8_tile_init);
TW_REFUSED_FUNCTION(requant_int8_in_tile_init);
TW_REFUSED_FUNCTION(requant_int8_in_uint8_out_tile_init);
TW_REFUSED_FUNCTION(requant_int8_in_int8_out_tile_init);
TW_REFUSED_FUNCTION(dequant_int8_tile_init);

}  // namespace ckernel
