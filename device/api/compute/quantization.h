#pragma once

#include "tw_device/vector/tile_ops.h"

namespace ckernel {

TW_REFUSED_FUNCTION(quant_tile);
TW_REFUSED_FUNCTION(quant_int8_tile);
TW_REFUSED_FUNCTION(requant_tile);
TW_REFUSED_FUNCTION(requant_int8_tile);
TW_REFUSED_FUNCTION(requant_int8_in_tile);
TW_REFUSED_FUNCTION(requant_int8_in_int8_out_tile);
TW_REFUSED_FUNCTION(dequant_tile);
TW_REFUSED_FUNCTION(dequant_int8_tile);
TW_REFUSED_FUNCTION(quant_tile_init);
TW_REFUSED_FUNCTION(quant_uint8_tile_init);
TW_REFUSED_FUNCTION(quant_int8_tile_init);
TW_REFUSED_FUNCTION(requant_tile_init);
TW_REFUSED_FUNCTION(requant_uint8_tile_init);
TW_REFUSED_FUNCTION(requant_int8_tile_init);
TW_REFUSED_FUNCTION(requant_int8_in_tile_init);
TW_REFUSED_FUNCTION(requant_int8_in_uint8_out_tile_init);
TW_REFUSED_FUNCTION(requant_int8_in_int8_out_tile_init);
TW_REFUSED_FUNCTION(dequant_tile_init);
TW_REFUSED_FUNCTION(dequant_int8_tile_init);

}  // namespace ckernel
