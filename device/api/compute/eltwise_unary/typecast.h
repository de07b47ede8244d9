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

// The word of the call above, for its init. Casts between integers are not told apart.
constexpr uint32_t typecast_word(DataFormat from, DataFormat to) {
    if (holds_integers(from) && (holds_integers(to) || to == DataFormat::UInt8)) {
        return TW_VECTOR_FLOAT_TO_BF16 | TW_VECTOR_UNKNOWN_INIT;
    }
    if (holds_integers(from)) {
        return TW_VECTOR_INT_TO_FLOAT | integer_form(from) | vector_form(false, to == DataFormat::Float32);
    }
    if (holds_integers(to)) {
        return TW_VECTOR_FLOAT_TO_INT | integer_form(to);
    }
    if (to == DataFormat::UInt8) {
        return TW_VECTOR_FLOAT_TO_UINT8;
    }
    return TW_VECTOR_FLOAT_TO_BF16 |
           (from == DataFormat::Float32 && to == DataFormat::Float16_b ? 0 : TW_VECTOR_UNKNOWN_INIT);
}

}  // namespace tw_device

namespace ckernel {

template <uint32_t from, uint32_t to>
ALWI void typecast_tile_init() {
    MATH(tw_device::vector_init(tw_device::typecast_word(static_cast<DataFormat>(from), static_cast<DataFormat>(to))));
}

// Older releases name no formats.
ALWI void typecast_tile_init() { MATH(tw_device::vector_init(TW_VECTOR_FLOAT_TO_BF16 | TW_VECTOR_UNKNOWN_INIT)); }

template <uint32_t from, uint32_t to, TW_FOR_DEST>
ALWI void typecast_tile(uint32_t tile) {
    MATH(tw_device::typecast(static_cast<DataFormat>(from), static_cast<DataFormat>(to), tile));
}

}  // namespace ckernel
