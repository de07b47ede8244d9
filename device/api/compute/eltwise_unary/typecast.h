#pragma once

#include "tw_device/vector/tile_ops.h"

namespace tw_device {

// The pairs that are left out are converted by the unpacker and the packer alone.
TW_INLINE void typecast(DataFormat from, DataFormat to, uint32_t tile) {
    from = from == DataFormat::UInt8 ? DataFormat::UInt32 : from;
    if (from == DataFormat::Int8 || to == DataFormat::Int8) {
        TW_REFUSE("typecast_tile with Int8");
    } else if (to == DataFormat::UInt8 && holds_integers(from)) {
        vector_unary(TW_VECTOR_AND_SCALAR, tile, 0xFF);
    } else if (to == DataFormat::UInt8) {
        vector_unary(TW_VECTOR_FLOAT_TO_UINT8, tile);
    } else if (holds_integers(from) && !holds_integers(to)) {
        vector_unary(TW_VECTOR_INT_TO_FLOAT | integer_form(from) | vector_form(false, to == DataFormat::Float32), tile);
    } else if (!holds_integers(from) && holds_integers(to)) {
        vector_unary(TW_VECTOR_FLOAT_TO_INT | integer_form(to), tile);
    } else if (from == DataFormat::UInt16 && to != from) {
        vector_unary(TW_VECTOR_AND_SCALAR, tile, 0xFFFF);
    } else if (to == DataFormat::UInt16 && to != from) {
        TW_REFUSE("typecast_tile from another integer to UInt16");
    } else if (from == DataFormat::Float32 && to == DataFormat::Float16_b) {
        vector_unary(TW_VECTOR_FLOAT_TO_BF16, tile);
    }
}

}  // namespace tw_device

namespace ckernel {

TW_VECTOR_ALIAS(typecast_tile_init, FLOAT_TO_BF16, INIT, ANY);

template <uint32_t from, uint32_t to, TW_FOR_DEST>
ALWI void typecast_tile(uint32_t tile) {
    MATH(tw_device::typecast(static_cast<DataFormat>(from), static_cast<DataFormat>(to), tile));
}

}  // namespace ckernel
