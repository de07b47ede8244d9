// The formats of the CBs, as constants. src/compiler/prelude.c works them out.
#pragma once

#include "tw_abi/memory_map.h"
#include "tw_device/tile_sizes.h"

#define DATA_FORMATS_DEFINED

namespace tw_device {

constexpr uint8_t tw_cb_table_in_l1[TW_CBS] = {TW_CBS_IN_L1};
constexpr uint8_t tw_cb_table_unpacked[TW_CBS] = {TW_CBS_UNPACKED};
constexpr uint8_t tw_cb_table_before_packing[TW_CBS] = {TW_CBS_BEFORE_PACKING};
constexpr uint16_t tw_cb_table_tile_bytes[TW_CBS] = {TW_CBS_TILE_BYTES};

}  // namespace tw_device

constexpr auto& unpack_src_format = tw_device::tw_cb_table_in_l1;
constexpr auto& unpack_dst_format = tw_device::tw_cb_table_unpacked;
constexpr auto& pack_src_format = tw_device::tw_cb_table_before_packing;
constexpr auto& pack_dst_format = tw_device::tw_cb_table_in_l1;
constexpr auto& unpack_tile_size = tw_device::tw_cb_table_tile_bytes;
constexpr auto& pack_tile_size = tw_device::tw_cb_table_tile_bytes;
