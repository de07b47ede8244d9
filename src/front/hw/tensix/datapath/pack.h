/* PACR: rows of Dest to L1. The stages run one after the other over all the rows of a record, each only if it is on. */
#pragma once

#include "front/hw/tensix/datapath/rows.h"
#include "tile/pack/encoding.h"

/* An int32 is shifted, with rounding, and then saturates. */
TW_INLINE vbits descale(vbits x, uint32_t shift, int32_t largest) {
    const vbits magnitude = ((x << 1 >> shift) + 1) >> 1;
    return (vbits)v_min((vint)magnitude, v_splat_int(largest));
}

TW_INLINE vbits round_fp16(vbits x, uint32_t mantissa_bits) {
    const int32_t unit = 1 << (23 - mantissa_bits);
    const vint magnitude = v_min(v_magnitude(x) + unit / 2, v_splat_int(FP16_BITS & ~TW_SIGN)) & -unit;
    return v_zero_unless(magnitude >= (int32_t)TW_HIDDEN_BIT, (x & TW_SIGN) | (vbits)magnitude);
}

/* Integers come out as a sign in the highest bit and a magnitude in the lowest; 16-bit ones fill the high half. */
TW_INLINE vbits convert_early(vbits x, tw_early_conversion early, uint32_t amount, bool words) {
    switch (early) {
    case TW_EARLY_CUT:
        return x & UINT32_MAX << (23 - amount);
    case TW_EARLY_ROUND:
        /* A cell is flushed first, so the largest denormal does not round up. */
        return v_round_away(words || amount >= 7 ? x : v_flush(x), amount);
    case TW_EARLY_FP16_CUT:
        return fp16_of_cell(x) & UINT32_MAX << (23 - amount);
    case TW_EARLY_FP16_ROUND:
        return round_fp16(fp16_of_cell(x), amount);
    case TW_EARLY_BF16_TO_FP16:
        return narrow_to_fp16(x);
    case TW_EARLY_INT16:
        return TW_DEST_RAW(x >> 16) << 16;
    case TW_EARLY_INT8:
        return (x & TW_SIGN) | descale(x, amount, INT8_MAX);
    case TW_EARLY_UINT8:
        return v_zero_unless((vint)x >= 0, descale(x, amount, UINT8_MAX));
    case TW_EARLY_LOW_INT8:
        return x & (TW_SIGN | INT8_MAX);
    case TW_EARLY_LOW_UINT8:
        break;
    }
    return x & UINT8_MAX;
}

/* Returns the number of datums. */
TW_INLINE size_t read_spans(uint32_t *restrict datums, tw_dest *dest, const tw_pack_record *record,
                            tw_early_conversion early, uint32_t amount, bool words) {
    const vbits masked = v_splat(record->form.masks_to_infinity ? TW_SIGN | TW_EXPONENT : 0);
    const bool ignores_zero_flags = record->form.ignores_zero_flags;
    size_t count = 0;
    for (size_t i = 0; i < record->span_count; i++) {
        const tw_pack_span span = record->spans[i];
        for (size_t done = 0; done < span.rows;) {
            const size_t first = (span.first_row + done * span.stride) % TW_DEST_ROWS;
            const size_t in_block = span.stride == 1 ? TW_DEST_BLOCK_ROWS - first % TW_DEST_BLOCK_ROWS : 1;
            const size_t rows = in_block < span.rows - done ? in_block : span.rows - done;
            const dest_view view = view_of(dest, first, words, ignores_zero_flags);
            for (size_t row = 0; row < rows; row++, count += ROW) {
                FOR_EACH_VECTOR(column) {
                    v_store(datums + count + column, convert_early(dest_load(view, row, column), early, amount, words));
                }
            }
            done += rows;
        }
        for (size_t at = count - (size_t)span.rows * ROW; span.edge_mask != TW_ALL_COLUMNS && at < count;
             at += TW_WIDTH) {
            v_store(datums + at, v_where(in_columns(span.edge_mask, at % ROW), v_load(datums + at), masked));
        }
    }
    return count;
}

static size_t read_dest(uint32_t *datums, tw_dest *dest, const tw_pack_record *record) {
    const tw_pack_form form = record->form;
    if (form.early == TW_EARLY_ROUND && !form.words && form.amount >= 7) {
        return read_spans(datums, dest, record, TW_EARLY_ROUND, 7, false); /* a cell has no more bits */
    }
    if (form.early == TW_EARLY_ROUND) {
        return form.words ? read_spans(datums, dest, record, TW_EARLY_ROUND, form.amount, true)
                          : read_spans(datums, dest, record, TW_EARLY_ROUND, form.amount, false);
    }
    if (form.early == TW_EARLY_CUT && form.words) {
        return read_spans(datums, dest, record, TW_EARLY_CUT, form.amount, true);
    }
    return read_spans(datums, dest, record, form.early, form.amount, form.words);
}

TW_INLINE vbits convert_late(vbits x, tw_late_conversion late) {
    switch (late) {
    case TW_LATE_KEEP:
        break;
    case TW_LATE_FLUSH:
        return v_zero_unless(v_has_exponent(x), x);
    case TW_LATE_NARROW:
        return narrow_to_fp16(x);
    case TW_LATE_WIDEN:
        return widen_fp16(x);
    case TW_LATE_WIDEN_AND_FLUSH:
        return v_zero_unless(v_has_exponent(x), widen_fp16(x));
    }
    return x;
}

static void adjust_datums(uint32_t *datums, size_t count, tw_pack_form form) {
    const int32_t floor = form.relu == TW_PACK_RELU_ABOVE ? (int32_t)form.relu_threshold : 0;
    const uint32_t ceiling = form.relu == TW_PACK_RELU_UP_TO ? form.relu_threshold : TW_FP32_BITS;
    for (size_t i = 0; i < count; i += TW_WIDTH) {
        vbits x = v_load(datums + i);
        x = form.relu ? relu_between(x, floor, ceiling) : x;
        x = v_zero_unless(v_exponent(x) >= form.least_exponent, x);
        v_store(datums + i, convert_late(x, form.late));
    }
}

static size_t keep_columns(uint32_t *datums, size_t count, uint32_t columns) {
    size_t kept = 0;
    for (size_t row = 0; row < count; row += ROW) {
        for (uint32_t left = columns; left; left &= left - 1) {
            datums[kept++] = datums[row + (size_t)__builtin_ctz(left)];
        }
    }
    return kept;
}

/* ---- Sums in L1 ---- */

/* The card's adder saturates where a sum is too small, and where two of the largest exponents cancel. */
TW_INLINE vbits add_fp16_in_l1(vbits old, vbits packed) {
    const vbits sum = (vbits)((vfloat)widen_fp16(v_flush(old)) + (vfloat)widen_fp16(v_flush(packed)));
    const vint exponent = v_exponent(sum) - FP16_BIAS_GAP;
    const vbits rounded = narrow_to_fp16(sum + 0xFFF + (sum >> 13 & 1));
    const vint saturates = (vint)v_where(v_magnitude(sum) == 0, (vbits)(v_exponent(old) >= 30), (vbits)(exponent < 0));
    return v_where(exponent > 0, rounded, (sum & TW_SIGN) | ((vbits)saturates & FP16_BITS & ~TW_SIGN));
}

/* The largest magnitude acts as an infinity. */
TW_INLINE vbits add_integers_in_l1(vbits old, vbits packed, int32_t largest) {
    const vint sum = add_saturating(integer_of(old), integer_of(packed));
    const vbits limited = sign_and_magnitude(v_max(v_min(sum, v_splat_int(largest)), v_splat_int(-largest)));
    return v_where(v_magnitude(packed) == largest, packed, v_where(v_magnitude(old) == largest, old, limited));
}

/* ---- Encoding ---- */

TW_INLINE vbits encode_e4m3(vbits x) {
    const vint magnitude = v_min((v_magnitude(x) >> 20) - (8 << 3), v_splat_int(0x7F));
    return (x >> 24 & 0x80) | v_zero_unless(v_exponent(x) > 8, (vbits)magnitude);
}

TW_INLINE void encode_vector(uint8_t *to, vbits x, tw_encoding encoding, bool accumulates) {
    switch (encoding) {
    case TW_ENCODE_FP32:
        v_store(to, accumulates ? add_in_l1(v_load(to), x) : x);
        break;
    case TW_ENCODE_INT32:
        v_store(to, accumulates ? add_integers_in_l1(v_load(to), x, INT32_MAX) : x);
        break;
    case TW_ENCODE_BF16:
    case TW_ENCODE_INT16:
        v_store_16(to, (accumulates ? add_bf16_in_l1(v_load_16(to) << 16, x & TW_BF16_BITS) : x) >> 16);
        break;
    case TW_ENCODE_FP16:
        v_store_16(to, half_of_fp16(accumulates ? add_fp16_in_l1(fp16_of_half(v_load_16(to)), x) : x));
        break;
    case TW_ENCODE_FP8_E5M2:
        v_store_8(to, half_of_fp16(x) >> 8);
        break;
    case TW_ENCODE_FP8_E4M3:
        v_store_8(to, encode_e4m3(x));
        break;
    case TW_ENCODE_INT8:
        if (accumulates) {
            x = add_integers_in_l1((v_load_8(to) << 24 & TW_SIGN) | (v_load_8(to) & INT8_MAX), x, INT8_MAX);
        }
        v_store_8(to, (x >> 24 & 0x80) | (x & INT8_MAX));
        break;
    case TW_ENCODE_UINT8:
        v_store_8(to, accumulates ? (vbits)v_min((vint)(v_load_8(to) + x), v_splat_int(UINT8_MAX)) : x);
        break;
    case TW_ENCODE_BLOCKS:
        break;
    }
}

TW_INLINE void encode_vectors(uint8_t *to, const uint32_t *datums, size_t count, size_t datum_bytes,
                              tw_encoding encoding, bool accumulates) {
    for (size_t i = 0; i < count; i += TW_WIDTH) {
        encode_vector(to + i * datum_bytes, v_load(datums + i), encoding, accumulates);
    }
}

/* `count` is a multiple of TW_WIDTH. */
static void encode_whole_vectors(uint8_t *to, const uint32_t *datums, size_t count, tw_pack_form form) {
    if (form.encoding == TW_ENCODE_BF16 && !form.accumulates) {
        encode_vectors(to, datums, count, 2, TW_ENCODE_BF16, false);
    } else if (form.encoding == TW_ENCODE_BF16) {
        encode_vectors(to, datums, count, 2, TW_ENCODE_BF16, true);
    } else if (form.encoding == TW_ENCODE_FP32) {
        encode_vectors(to, datums, count, 4, TW_ENCODE_FP32, form.accumulates);
    } else {
        encode_vectors(to, datums, count, form.datum_bits / 8, form.encoding, form.accumulates);
    }
}

static void encode_datums(uint8_t *to, const uint32_t *datums, size_t count, tw_pack_form form) {
    const size_t datum_bytes = form.datum_bits / 8;
    const size_t whole = count / TW_WIDTH * TW_WIDTH;
    encode_whole_vectors(to, datums, whole, form);
    if (whole < count) {
        uint8_t tail[sizeof(vbits)] = {0};
        memcpy(tail, to + whole * datum_bytes, (count - whole) * datum_bytes);
        encode_whole_vectors(tail, datums + whole, TW_WIDTH, form);
        memcpy(to + whole * datum_bytes, tail, (count - whole) * datum_bytes);
    }
}

/* A narrower code is the high bits of an 8-bit one, and the first of a byte lies in its low bits. */
static void encode_blocks(uint8_t *to, uint8_t *exponents, const uint32_t *datums, size_t rows, uint32_t datum_bits) {
    uint8_t narrow[TW_PACK_ROWS * ROW];
    uint8_t *codes = datum_bits == 8 ? to : narrow;
    for (size_t row = 0; row < rows; row++) {
        exponents[row] = encode_block(codes + row * ROW, datums + row * ROW, 0x7F & 0xFF << (8 - datum_bits));
    }
    for (size_t i = 0; datum_bits < 8 && i < rows * ROW; i += sizeof(uint64_t)) {
        uint64_t eight;
        memcpy(&eight, narrow + i, sizeof eight);
        eight >>= 8 - datum_bits;
        eight = (eight | eight >> (8 - datum_bits)) & 0x00FF00FF00FF00FF;
        eight = (eight | eight >> (16 - 2 * datum_bits)) & 0x0000FFFF0000FFFF;
        const uint32_t joined = (uint32_t)(eight | eight >> (32 - 4 * datum_bits));
        if (datum_bits == 4) {
            memcpy(to + i / 2, &joined, 4);
        } else {
            memcpy(to + i / 4, &joined, 2);
        }
    }
}

static void run_pack(tw_datapath *datapath, const tw_pack_record *record) {
    alignas(64) uint32_t datums[TW_PACK_ROWS * ROW];
    const tw_pack_form form = record->form;
    size_t count = read_dest(datums, &datapath->dest, record);
    if (form.relu || form.least_exponent || form.late != TW_LATE_KEEP) {
        adjust_datums(datums, count, form);
    }
    if (record->columns != TW_ALL_COLUMNS) {
        count = keep_columns(datums, count, record->columns);
    }
    uint8_t *to = datapath->l1 + record->address;
    if (form.encoding == TW_ENCODE_BLOCKS) {
        encode_blocks(to, datapath->l1 + record->exponent_address, datums, count / ROW, form.datum_bits);
    } else {
        encode_datums(to, datums, count, form);
    }
}
