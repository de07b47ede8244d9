/* SFPLOAD and SFPSTORE. They reach four rows of Dest, and lane n has the even or the odd one of their nth pair. */
#pragma once

#include "front/hw/tensix/dest.h"
#include "front/hw/tensix/sfpu/lanes.h"

enum { ROWS_OF_LANES = 4 };

#define FORMAT_BIT(name) (1U << TW_SFPU_##name)
#define WIDE_LOADS (FORMAT_BIT(FP32) | FORMAT_BIT(INT32) | FORMAT_BIT(INT32_ALL) | FORMAT_BIT(INT32_SM))
#define WIDE_STORES (WIDE_LOADS | FORMAT_BIT(LO16) | FORMAT_BIT(HI16))

TW_INLINE tw_dest_rows rows_of(tw_dest *dest, tw_sfpu_op op, bool wide) {
    return wide ? tw_dest_words(dest, op.immediate & ~3U) : tw_dest_cells(dest, op.immediate & ~3U);
}

TW_INLINE uint32_t odd_lanes(const tw_sfpu_registers *r, tw_sfpu_op op, tw_sfpu_lane_mode forced) {
    return op.immediate & 2 ? TW_SFPU_ALL_LANES : r->lane_modes[forced];
}

TW_INLINE uint32_t moving_lanes(const tw_sfpu_registers *r, tw_sfpu_op op, tw_sfpu_lane_mode blocked) {
    return (op.mode == TW_SFPU_INT32_ALL ? TW_SFPU_ALL_LANES : r->enabled) & ~r->lane_modes[blocked];
}

/* A raw fp16 is sign, mantissa, exponent. Its largest value can stand for infinity. */
TW_INLINE vbits from_fp16(vbits raw, vint has_infinity) {
    const vbits size = (raw >> 5 & 0x3FF) << 13 | v_zero_unless((raw & 31) != 0, (raw & 31) + 112) << 23;
    return (raw << 16 & TW_SIGN) | v_where(has_infinity & ((raw & 0x7FFF) == 0x7FFF), v_splat(TW_EXPONENT), size);
}

/* It truncates, flushes what is too small, and saturates. */
TW_INLINE vbits to_fp16(vbits x) {
    const vint exponent = v_exponent(x) - 112;
    const vbits size = v_where(exponent > 31, v_splat(0x7FFF), (x >> 13 & 0x3FF) << 5 | (vbits)exponent);
    return (x >> 16 & 0x8000) | v_zero_unless(exponent > 0, size);
}

/* The 16-bit formats other than bf16, from a cell's raw bits. */
OUT_OF_LINE vbits from_raw(tw_sfpu_format format, vbits raw, vbits old, vint has_infinity) {
    const vbits sign = raw << 16 & TW_SIGN;
    switch (format) {
    case TW_SFPU_FP16:
        return from_fp16(raw, has_infinity);
    case TW_SFPU_INT8:
        return sign | (raw >> 5 & 0xFF);
    case TW_SFPU_INT8_COMP:
        return sign | (raw >> 5 & 0x3FF);
    case TW_SFPU_INT16:
        return sign | (raw & 0x7FFF);
    case TW_SFPU_HI16:
        return raw << 16;
    case TW_SFPU_HI16_ONLY:
        return raw << 16 | (old & 0xFFFF);
    case TW_SFPU_LO16_ONLY:
        return (old & 0xFFFF0000U) | raw;
    case TW_SFPU_ZERO:
        return v_splat(0);
    default:
        return raw;
    }
}

TW_INLINE vbits to_raw(tw_sfpu_format format, vbits x) {
    const vbits sign = x >> 16 & 0x8000;
    switch (format) {
    case TW_SFPU_FP16:
        return to_fp16(x);
    case TW_SFPU_INT8:
    case TW_SFPU_INT8_COMP:
        return sign | (x & 0x3FF) << 5 | 16;
    case TW_SFPU_INT16:
        return sign | (x & 0x7FFF);
    case TW_SFPU_HI16:
    case TW_SFPU_HI16_ONLY:
        return x >> 16;
    case TW_SFPU_ZERO:
        return v_splat(0);
    default:
        return x & 0xFFFF;
    }
}

/* The formats that write raw bits, as a word with the cell in its high half. The two wide ones fill the low half. */
OUT_OF_LINE vbits to_raw_word(tw_sfpu_format format, vbits x) {
    const vbits raw = to_raw(format, x);
    return TW_DEST_FROM_RAW(raw) << 16 | (format == TW_SFPU_LO16 ? x >> 16 : x & 0xFFFF);
}

/* With argmax on, a load into LReg 0 to 3 notes in LReg 4 to 7 where each value came from. */
OUT_OF_LINE void capture_indices(tw_sfpu_registers *r, tw_sfpu_op op, uint32_t lanes, uint32_t odd) {
    FOR_LANES(lane) {
        const vbits even = get(r, TW_LREG_LANE_NUMBERS, lane) + (op.immediate & ~3U) * TW_ROW_DATUMS;
        put(r->lregs[op.b + 4], lanes, lane, even - (vbits)among(odd, lane));
    }
}

TW_INLINE vbits read_pairs(const uint32_t *words, uint32_t odd, uint32_t defined, uint32_t lane) {
    const vbits low = v_load(words + (size_t)2 * lane);
    const vbits high = v_load(words + (size_t)2 * lane + TW_WIDTH);
    if (__builtin_expect(defined == TW_SFPU_ALL_LANES && (odd == 0 || odd == TW_SFPU_ALL_LANES), 1)) {
        return v_unzip(low, high, odd & 1);
    }
    return v_zero_unless(among(defined, lane), v_where(among(odd, lane), v_unzip(low, high, 1), v_unzip(low, high, 0)));
}

TW_INLINE void load(tw_sfpu_registers *r, tw_dest *dest, tw_sfpu_op op) {
    const bool wide = WIDE_LOADS >> op.mode & 1;
    const tw_dest_rows rows = rows_of(dest, op, wide);
    const uint32_t odd = odd_lanes(r, op, TW_LANE_LOAD_ODD);
    const uint32_t lanes = moving_lanes(r, op, TW_LANE_NO_LOAD);
    uint32_t defined = TW_SFPU_ALL_LANES;
    TW_UNROLL
    for (uint32_t row = 0; row < ROWS_OF_LANES; row++) {
        defined &= rows.is_zero[row] ? ~(0xFFU << row * TW_SFPU_COLUMNS) : ~0U;
    }
    if (wide || op.mode == TW_SFPU_BF16) {
        const uint32_t shift = wide ? 0 : 16 - rows.shift;
        const uint32_t kept = wide ? TW_FP32_BITS : TW_BF16_BITS;
        WRITE_LANES(lanes, read_pairs(rows.words, odd, defined, lane) << shift & kept);
    } else {
        WRITE_LANES(lanes, from_raw(op.mode, TW_DEST_RAW(read_pairs(rows.words, odd, defined, lane) >> rows.shift), VB,
                                    among(r->lane_modes[TW_LANE_FP16_INFINITY], lane)));
    }
    const uint32_t indexed = lanes & r->lane_modes[TW_LANE_DEST_INDEX] & r->lane_modes[TW_LANE_CAPTURE_INDEX];
    if (indexed && op.b < 4) {
        capture_indices(r, op, indexed, odd);
    }
}

TW_INLINE void store(const tw_sfpu_registers *r, tw_dest *dest, tw_sfpu_op op) {
    const bool wide = WIDE_STORES >> op.mode & 1;
    const bool is_float = op.mode == TW_SFPU_BF16 || op.mode == TW_SFPU_FP32;
    const tw_dest_rows rows = rows_of(dest, op, wide);
    const uint32_t odd = odd_lanes(r, op, TW_LANE_STORE_ODD);
    const uint32_t lanes = moving_lanes(r, op, TW_LANE_NO_STORE);
    const uint32_t shift = wide ? 0 : 16 - rows.shift;
    const uint32_t field = wide ? TW_FP32_BITS : TW_BF16_BITS >> shift;
    FOR_LANES(lane) {
        const vbits x = (is_float ? v_flush(VC) : WIDE_LOADS >> op.mode & 1 ? VC : to_raw_word(op.mode, VC)) >> shift;
        const vbits to_even = v_zero_unless(among(lanes & ~odd, lane), v_splat(field));
        const vbits to_odd = v_zero_unless(among(lanes & odd, lane), v_splat(field));
        uint32_t *low = rows.words + (size_t)2 * lane;
        v_store(low, with_field(v_load(low), v_zip_low(x, x), v_zip_low(to_even, to_odd)));
        v_store(low + TW_WIDTH, with_field(v_load(low + TW_WIDTH), v_zip_high(x, x), v_zip_high(to_even, to_odd)));
    }
    TW_UNROLL
    for (uint32_t row = 0; row < ROWS_OF_LANES; row++) {
        rows.is_zero[row] = lanes >> row * TW_SFPU_COLUMNS & 0xFF ? 0 : rows.is_zero[row];
    }
}
