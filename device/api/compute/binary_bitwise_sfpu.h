#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_VECTOR_ALIAS(binary_bitwise_tile_init, AND, INIT, ANY);
TW_VECTOR_ALIAS(bitwise_and_binary_tile, AND, BINARY, INTEGERS);
TW_VECTOR_ALIAS(bitwise_or_binary_tile, OR, BINARY, INTEGERS);
TW_VECTOR_ALIAS(bitwise_xor_binary_tile, XOR, BINARY, INTEGERS);

}  // namespace ckernel
