// Changes the formats that the unpacker and the packer assume. As on the card, a form that is told the old CB does
// nothing if that CB's format is the new one's, whatever the unit is really set to.
#pragma once

#include "api/compute/common_globals.h"
#include "api/compute/src_order.h"
#include "tw_device/cb_tables.h"

namespace tw_device {

TW_INLINE void set_unpack_formats(uint32_t cb_a, uint32_t cb_b) { UNPACK(TW_CALL(UNPACK_FORMATS, cb_a, cb_b, 0)); }

// The new CB if the unpacker has to change for it.
TW_INLINE uint32_t if_unpacked_differently(uint32_t old_cb, uint32_t cb) {
    const bool same = old_cb == cb || (unpack_src_format[old_cb] == unpack_src_format[cb] &&
                                       unpack_dst_format[old_cb] == unpack_dst_format[cb]);
    return same ? TW_NO_CB : cb;
}

TW_INLINE void change_unpack_formats(uint32_t old_a, uint32_t cb_a, uint32_t old_b, uint32_t cb_b) {
#ifdef TRISC_UNPACK
    cb_a = if_unpacked_differently(old_a, cb_a);
    cb_b = if_unpacked_differently(old_b, cb_b);
    if (cb_a != TW_NO_CB || cb_b != TW_NO_CB) {
        set_unpack_formats(cb_a, cb_b);
    }
#endif
}

// Older releases have switches for 8-bit integers and small tiles where newer ones have the order.
constexpr bool is_reversed(SrcOrder order) { return order == SrcOrder::Reverse; }
constexpr bool is_reversed(bool) { return false; }

}  // namespace tw_device

#define TW_RECONFIG_FAMILY(both, only_a, only_b)                                               \
    template <auto order = SrcOrder::Regular, bool = false>                                    \
    ALWI void both(uint32_t first, uint32_t second) {                                          \
        constexpr bool reverse = tw_device::is_reversed(order);                                \
        tw_device::set_unpack_formats(reverse ? second : first, reverse ? first : second);     \
    }                                                                                          \
    template <auto order = SrcOrder::Regular, bool = false>                                    \
    ALWI void both(uint32_t old_first, uint32_t first, uint32_t old_second, uint32_t second) { \
        if constexpr (tw_device::is_reversed(order)) {                                         \
            tw_device::change_unpack_formats(old_second, second, old_first, first);            \
        } else {                                                                               \
            tw_device::change_unpack_formats(old_first, first, old_second, second);            \
        }                                                                                      \
    }                                                                                          \
    template <bool = false, bool = false>                                                      \
    ALWI void only_a(uint32_t cb) {                                                            \
        tw_device::set_unpack_formats(cb, TW_NO_CB);                                           \
    }                                                                                          \
    template <bool = false, bool = false>                                                      \
    ALWI void only_a(uint32_t old_cb, uint32_t cb) {                                           \
        tw_device::change_unpack_formats(old_cb, cb, 0, 0);                                    \
    }                                                                                          \
    template <bool = false, bool = false>                                                      \
    ALWI void only_b(uint32_t cb) {                                                            \
        tw_device::set_unpack_formats(TW_NO_CB, cb);                                           \
    }                                                                                          \
    template <bool = false, bool = false>                                                      \
    ALWI void only_b(uint32_t old_cb, uint32_t cb) {                                           \
        tw_device::change_unpack_formats(0, 0, old_cb, cb);                                    \
    }

namespace ckernel {

// The three differ only for 8-bit integers and for tiles that are not 32 x 32.
TW_RECONFIG_FAMILY(reconfig_data_format, reconfig_data_format_srca, reconfig_data_format_srcb)
TW_RECONFIG_FAMILY(reconfig_full_operand, reconfig_full_operand_srca, reconfig_full_operand_srcb)
TW_RECONFIG_FAMILY(reconfig_data_format_skip_int8, reconfig_data_format_srca_skip_int8,
                   reconfig_data_format_srcb_skip_int8)

// Every tile has the same shape.
template <SrcOrder = SrcOrder::Regular>
ALWI void reconfig_tile_shape(uint32_t, uint32_t, uint32_t = 0, uint32_t = 0) {}
ALWI void reconfig_tile_shape_srca(uint32_t, uint32_t = 0) {}
ALWI void reconfig_tile_shape_srcb(uint32_t, uint32_t = 0) {}

template <bool = false>
ALWI void pack_reconfig_data_format(uint32_t cb) {
    PACK(TW_CALL(PACK_FORMAT, cb, 0));
}

template <bool = false>
ALWI void pack_reconfig_data_format(uint32_t old_cb, uint32_t cb) {
#ifdef TRISC_PACK
    constexpr auto unused = static_cast<uint8_t>(DataFormat::Invalid);
    if (old_cb != cb && pack_dst_format[old_cb] != pack_dst_format[cb] && pack_dst_format[old_cb] != unused &&
        pack_dst_format[cb] != unused) {
        pack_reconfig_data_format(cb);
    }
#endif
}

}  // namespace ckernel
