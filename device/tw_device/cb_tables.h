// The formats of the CBs, as constants.
#pragma once

#include "tw_abi/memory_map.h"
#include "tw_device/tile_sizes.h"

#define DATA_FORMATS_DEFINED

namespace tw_device {

#ifdef COMPILE_FOR_TRISC
constexpr bool wide_dest = TW_FP32_DEST;
#else
constexpr bool wide_dest = false;
#endif

constexpr DataFormat unpacked_format(DataFormat format, bool to_dest) {
    if (format != DataFormat::Float32 || to_dest) {
        return format;
    }
    return wide_dest ? DataFormat::Tf32 : DataFormat::Float16_b;
}

constexpr DataFormat format_before_packing(DataFormat format) {
    if (format == DataFormat::Bfp8_b || format == DataFormat::Bfp4_b) {
        return !TW_PRECISE_PACK ? DataFormat::Bfp8_b : wide_dest ? DataFormat::Float32 : DataFormat::Float16_b;
    }
    return format == DataFormat::Float32 && !wide_dest ? DataFormat::Float16_b : format;
}

// Most CBs are alike, and each kind is worked out once.
template <int format, bool to_dest>
constexpr uint8_t unpacked_as = uint8_t(unpacked_format(DataFormat(format), to_dest));
template <int format>
constexpr uint8_t packed_from = uint8_t(format_before_packing(DataFormat(format)));
template <int format>
constexpr uint16_t tile_bytes_of = tile_bytes(DataFormat(format));

#define TW_CB_TABLE(type, name, entry) constexpr type tw_cb_table_##name[TW_CBS] = {TW_FOR_EACH_CB(entry)}

#define TW_IN_L1(format, to_dest) format
#define TW_UNPACKED(format, to_dest) unpacked_as<format, to_dest>
#define TW_BEFORE_PACKING(format, to_dest) packed_from<format>
#define TW_TILE_BYTES(format, to_dest) tile_bytes_of<format>

TW_CB_TABLE(uint8_t, in_l1, TW_IN_L1);
TW_CB_TABLE(uint8_t, unpacked, TW_UNPACKED);
TW_CB_TABLE(uint8_t, before_packing, TW_BEFORE_PACKING);
TW_CB_TABLE(uint16_t, tile_bytes, TW_TILE_BYTES);

}  // namespace tw_device

constexpr auto& unpack_src_format = tw_device::tw_cb_table_in_l1;
constexpr auto& unpack_dst_format = tw_device::tw_cb_table_unpacked;
constexpr auto& pack_src_format = tw_device::tw_cb_table_before_packing;
constexpr auto& pack_dst_format = tw_device::tw_cb_table_in_l1;
constexpr auto& unpack_tile_size = tw_device::tw_cb_table_tile_bytes;
constexpr auto& pack_tile_size = tw_device::tw_cb_table_tile_bytes;
