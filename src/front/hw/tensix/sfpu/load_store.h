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

/* The lanes whose rows do not read as zero. */
TW_INLINE uint32_t defined_lanes(tw_dest_rows rows) {
    uint32_t flags;
    memcpy(&flags, rows.is_zero, ROWS_OF_LANES);
    return ~(flags * 0xFF); /* a flag is 0 or 1, and a row has eight lanes */
}

TW_INLINE vbits read_pairs(tw_dest_rows rows, uint32_t odd, uint32_t lane) {
    const uint32_t *low = rows.words + (size_t)2 * lane;
    return v_unzip(v_load(low), v_load(low + TW_WIDTH), odd);
}

/* Sets the bits `even` and `odd` of each lane's two words to those of x. */
TW_INLINE void write_pairs(tw_dest_rows rows, vbits x, vbits even, vbits odd, uint32_t lane) {
    uint32_t *low = rows.words + (size_t)2 * lane;
    v_store(low, with_field(v_load(low), v_zip_low(x, x), v_zip_low(even, odd)));
    v_store(low + TW_WIDTH, with_field(v_load(low + TW_WIDTH), v_zip_high(x, x), v_zip_high(even, odd)));
}

OUT_OF_LINE void load_in_any_mode(tw_sfpu_registers *r, tw_sfpu_op op, tw_dest_rows rows) {
    const uint32_t odd = odd_lanes(r, op, TW_LANE_LOAD_ODD);
    const uint32_t lanes = r->written[op.d] = moving_lanes(r, op, TW_LANE_NO_LOAD);
    FOR_LANES(lane) {
        vbits x = v_where(among(odd, lane), read_pairs(rows, 1, lane), read_pairs(rows, 0, lane));
        x = v_zero_unless(among(defined_lanes(rows), lane), x) >> rows.shift;
        if (op.mode == TW_SFPU_BF16) {
            x <<= 16;
        } else if (!(WIDE_LOADS >> op.mode & 1)) {
            x = from_raw(op.mode, TW_DEST_RAW(x), VB, among(r->lane_modes[TW_LANE_FP16_INFINITY], lane));
        }
        put(r->lregs[op.d], lanes, lane, x);
    }
    const uint32_t indexed = lanes & r->lane_modes[TW_LANE_DEST_INDEX] & r->lane_modes[TW_LANE_CAPTURE_INDEX];
    if (indexed && op.b < 4) {
        capture_indices(r, op, indexed, odd);
    }
}

OUT_OF_LINE void store_in_any_mode(const tw_sfpu_registers *r, tw_sfpu_op op, tw_dest_rows rows) {
    const bool is_float = op.mode == TW_SFPU_BF16 || op.mode == TW_SFPU_FP32;
    const bool wide = WIDE_STORES >> op.mode & 1;
    const uint32_t odd = odd_lanes(r, op, TW_LANE_STORE_ODD);
    const uint32_t lanes = moving_lanes(r, op, TW_LANE_NO_STORE);
    const uint32_t shift = wide ? 0 : 16 - rows.shift;
    const vbits field = v_splat(wide ? TW_FP32_BITS : TW_BF16_BITS >> shift);
    FOR_LANES(lane) {
        const vbits x = is_float ? v_flush(VC) : WIDE_LOADS >> op.mode & 1 ? VC : to_raw_word(op.mode, VC);
        write_pairs(rows, x >> shift, v_zero_unless(among(lanes & ~odd, lane), field),
                    v_zero_unless(among(lanes & odd, lane), field), lane);
    }
    for (uint32_t row = 0; row < ROWS_OF_LANES; row++) {
        rows.is_zero[row] = lanes >> row * TW_SFPU_COLUMNS & 0xFF ? 0 : rows.is_zero[row];
    }
}

/* The usual case: a format that needs no shuffling, all lanes, and no switch of LaneConfig that bears on Dest. */
TW_INLINE bool is_plain(const tw_sfpu_registers *r, tw_sfpu_op op) {
    return (WIDE_LOADS | FORMAT_BIT(BF16)) >> op.mode & 1 && r->enabled == TW_SFPU_ALL_LANES && !r->redirects_dest;
}

TW_INLINE void load(tw_sfpu_registers *r, tw_dest *dest, tw_sfpu_op op) {
    const bool wide = WIDE_LOADS >> op.mode & 1;
    const tw_dest_rows rows = rows_of(dest, op, wide);
    if (__builtin_expect(!is_plain(r, op) || defined_lanes(rows) != TW_SFPU_ALL_LANES, 0)) {
        load_in_any_mode(r, op, rows);
        return;
    }
    WRITE_LANES(TW_SFPU_ALL_LANES, read_pairs(rows, op.immediate >> 1 & 1, lane) >> rows.shift << (wide ? 0 : 16));
}

TW_INLINE void store(const tw_sfpu_registers *r, tw_dest *dest, tw_sfpu_op op) {
    const bool wide = WIDE_STORES >> op.mode & 1;
    const tw_dest_rows rows = rows_of(dest, op, wide);
    if (__builtin_expect(!is_plain(r, op), 0)) {
        store_in_any_mode(r, op, rows);
        return;
    }
    const uint32_t shift = wide ? 0 : 16 - rows.shift;
    const uint32_t field = wide ? TW_FP32_BITS : TW_BF16_BITS >> shift;
    const uint32_t odd = op.immediate & 2 ? field : 0;
    FOR_LANES(lane) {
        const vbits x = op.mode <= TW_SFPU_FP32 ? flushed(VC) : VC;
        write_pairs(rows, x >> shift, v_splat(field ^ odd), v_splat(odd), lane);
    }
    memset(rows.is_zero, 0, ROWS_OF_LANES);
}

TW_INLINE void set_lane_mode(tw_sfpu_registers *r, tw_sfpu_op op) {
    uint32_t *modes = r->lane_modes;
    modes[op.d] = op.value;
    r->redirects_dest = modes[TW_LANE_CAPTURE_INDEX] | modes[TW_LANE_NO_STORE] | modes[TW_LANE_NO_LOAD] |
                        modes[TW_LANE_LOAD_ODD] | modes[TW_LANE_STORE_ODD];
}
