#pragma once

#include "tw_device/vector/tile_ops.h"

namespace tw_device {

TW_INLINE void vector_fill(uint32_t word, uint32_t tile, uint32_t value) {
    TW_CALL(VECTOR, TW_VECTOR_WORD(word, TW_VECTOR_ALL_FACES, 0), tile, 0, 0, 0, value, 0, 0);
}

}  // namespace tw_device

namespace ckernel {

TW_VECTOR_ALIAS(fill_tile_init, FILL, INIT, ANY);

ALWI void fill_tile_bitcast([[maybe_unused]] uint32_t tile, [[maybe_unused]] uint32_t pattern) {
    MATH(tw_device::vector_fill(TW_VECTOR_FILL, tile, pattern));
}

ALWI void fill_tile(uint32_t tile, float value) { fill_tile_bitcast(tile, __builtin_bit_cast(uint32_t, value)); }

TW_HEAD_INTEGERS ALWI void fill_tile_int(uint32_t tile, uint32_t value) {
    MATH(tw_device::vector_fill(TW_VECTOR_FILL_INT | TW_FORM_INTEGERS, tile, value));
}

}  // namespace ckernel
