/* UNPACR: datums of L1 to Src or Dest. */
#pragma once

#include "front/hw/tensix/datapath/rows.h"
#include "tile/pack/encoding.h"

TW_INLINE vbits decode_fp8(vbits code, bool four_exponent_bits) {
    /* The largest code becomes the largest fp16 of its exponent. */
    const vint is_largest = (code & 0x7F) == 0x7F;
    if (!four_exponent_bits) {
        return fp16_of_half(code << 8 | ((vbits)is_largest & 0xFF));
    }
    const vbits rebias = v_zero_unless((code & 0x78) != 0, v_splat(8 << 10));
    return fp16_of_half((code & 0x80) << 8 | (((code & 0x7F) << 7) + rebias) | ((vbits)is_largest & 0x7F));
}

/* A non-zero integer gets the exponent 16, so that it is not flushed. */
TW_INLINE vbits decode_int8(vbits sign, vbits magnitude) {
    return sign << 24 | magnitude << 13 | v_zero_unless(magnitude != 0, v_splat(16 << 23));
}

TW_INLINE vbits decode_datums(vbits code, vbits exponent, tw_unpack_conversion conversion, uint32_t datum_bits) {
    switch (conversion) {
    case TW_UNPACK_FP32:
        return code;
    case TW_UNPACK_TF32:
        return code & TW_TF32_BITS;
    case TW_UNPACK_FP32_TO_BF16:
        return v_flush(code) & TW_BF16_BITS;
    case TW_UNPACK_FP32_TO_FP16:
        return narrow_to_fp16(code);
    case TW_UNPACK_BF16:
        return code << 16;
    case TW_UNPACK_FP16:
        return fp16_of_half(code);
    case TW_UNPACK_INT16:
        return TW_DEST_FROM_RAW(code) << 16;
    case TW_UNPACK_BFP:
        return decode_block_float(code << (8 - datum_bits), exponent);
    case TW_UNPACK_BFP_A:
        return decode_block_float(code << (8 - datum_bits), exponent) & FP16_BITS;
    case TW_UNPACK_FP8_E5M2:
        return decode_fp8(code, false);
    case TW_UNPACK_FP8_E4M3:
        return decode_fp8(code, true);
    case TW_UNPACK_INT8:
        return decode_int8(code & 0x80, code & 0x7F);
    case TW_UNPACK_UINT8:
        return decode_int8(v_splat(0), code);
    case TW_UNPACK_ZERO:
        break;
    }
    return v_splat(0);
}

TW_INLINE bool reads_exponents(const tw_unpack_record *record, tw_unpack_conversion conversion) {
    return (conversion == TW_UNPACK_BFP || conversion == TW_UNPACK_BFP_A) && !record->forces_exponent;
}

TW_INLINE size_t bit_of_datum(const tw_unpack_record *record, size_t datum, uint32_t datum_bits) {
    const size_t run = datum >> record->run_shift;
    return record->first_bit + run * record->run_stride_bits + (datum - (run << record->run_shift)) * datum_bits;
}

/* From a row of 16 that starts on a byte. */
TW_INLINE vbits load_codes(const uint8_t *row, size_t column, uint32_t datum_bits) {
    if (datum_bits >= 8) {
        const uint8_t *at = row + column * datum_bits / 8;
        return datum_bits == 32 ? v_load(at) : datum_bits == 16 ? v_load_16(at) : v_load_8(at);
    }
    uint32_t halves[2];
    memcpy(&halves[0], row, sizeof halves[0]);
    memcpy(&halves[1], datum_bits == 4 ? row + 4 : row, sizeof halves[1]);
    const vbits position = column_numbers(column) * datum_bits;
    return v_where((vint)position < 32, v_splat(halves[0]), v_splat(halves[1])) >> (position & 31) &
           ((1U << datum_bits) - 1);
}

TW_INLINE dest_view unpack_view(tw_datapath *datapath, const tw_unpack_record *record, size_t row) {
    return view_of(&datapath->dest, row % TW_DEST_ROWS, record->target == TW_TO_WORDS, true);
}

TW_INLINE uint32_t *src_row(tw_datapath *datapath, const tw_unpack_record *record, size_t row) {
    return datapath->src[record->bank_row + row % TW_BANK_ROWS];
}

/* Whole rows, each with one shared exponent. */
TW_INLINE void unpack_rows(tw_datapath *datapath, const tw_unpack_record *original, tw_unpack_conversion conversion,
                           uint32_t datum_bits, bool to_src) {
    const tw_unpack_record record = *original; /* which stores cannot alias */
    const uint8_t *l1 = datapath->l1;
    for (size_t i = 0; i < record.count / ROW; i++) {
        const uint8_t *from = l1 + bit_of_datum(&record, i * ROW, datum_bits) / 8;
        const uint32_t exponent =
            reads_exponents(&record, conversion) ? l1[record.first_exponent / ROW + i] : record.forced_exponent;
        const size_t row = record.first_output / ROW + i;
        FOR_EACH_VECTOR(column) {
            const vbits x =
                decode_datums(load_codes(from, column, datum_bits), v_splat(exponent), conversion, datum_bits);
            if (to_src) {
                v_store(src_row(datapath, &record, row) + column, x);
            } else {
                const dest_view view = unpack_view(datapath, &record, row);
                dest_store(view, 0, column, record.target == TW_TO_FP16_CELLS ? cell_of_fp16(x) : x);
                mark_written(view, 1);
            }
        }
    }
}

/* Whole faces or tiles, as most are: adjacent in L1 and in Src, with no exponents apart. */
TW_INLINE bool is_one_stretch(const tw_unpack_record *record) {
    return record->run_stride_bits == (uint32_t)record->datum_bits << record->run_shift &&
           record->first_output + record->count <= TW_BANK_ROWS * ROW && record->count % (4 * ROW) == 0;
}

TW_INLINE void unpack_stretch(tw_datapath *datapath, const tw_unpack_record *record, tw_unpack_conversion conversion,
                              uint32_t datum_bits) {
    const uint8_t *from = datapath->l1 + record->first_bit / 8;
    uint32_t *to = src_row(datapath, record, record->first_output / ROW);
    for (const uint32_t *end = to + record->count; to != end; to += (size_t)4 * ROW, from += 4 * ROW * datum_bits / 8) {
        TW_UNROLL
        for (size_t at = 0; at < (size_t)4 * ROW; at += TW_WIDTH) {
            v_store(to + at, decode_datums(load_codes(from, at, datum_bits), v_splat(0), conversion, datum_bits));
        }
    }
}

/* The general form: each lane gathers its own datum, and only the columns that have one are written. */
static void unpack_datums(tw_datapath *datapath, const tw_unpack_record *record) {
    const size_t end = (size_t)record->first_output + record->count;
    for (size_t first = record->first_output / TW_WIDTH * TW_WIDTH; first < end; first += TW_WIDTH) {
        vbits codes = {0};
        vbits exponents = v_splat(record->forced_exponent);
        vint present = {0};
        for (size_t lane = 0; lane < TW_WIDTH; lane++) {
            const size_t datum = first + lane - record->first_output;
            if (datum >= record->count) {
                continue;
            }
            const size_t bit = bit_of_datum(record, datum, record->datum_bits);
            uint32_t code = 0;
            for (size_t byte = 0; 8 * byte < record->datum_bits; byte++) {
                code |= (uint32_t)datapath->l1[bit / 8 + byte] << 8 * byte;
            }
            codes[lane] = code >> bit % 8 & UINT32_MAX >> (32 - record->datum_bits);
            if (reads_exponents(record, record->conversion)) {
                exponents[lane] = datapath->l1[(record->first_exponent + datum) / ROW];
            }
            present[lane] = -1;
        }
        const vbits x = decode_datums(codes, exponents, record->conversion, record->datum_bits);
        if (record->target <= TW_TO_SRC_TRANSPOSED) {
            uint32_t *to = src_row(datapath, record, first / ROW) + first % ROW;
            v_store(to, v_where(present, x, v_load(to)));
        } else {
            const dest_view view = unpack_view(datapath, record, first / ROW);
            const vbits stored = record->target == TW_TO_FP16_CELLS ? cell_of_fp16(x) : x;
            dest_store(view, 0, first % ROW, v_where(present, stored, dest_load(view, 0, first % ROW)));
            mark_written(view, 1);
        }
    }
}

static void unpack_untransposed(tw_datapath *datapath, const tw_unpack_record *record) {
    const uint32_t exponent_offset = reads_exponents(record, record->conversion) ? record->first_exponent : 0;
    if (datapath->plain || (record->count | record->first_output | exponent_offset) % ROW || record->first_bit % 8) {
        unpack_datums(datapath, record);
    } else if (record->target > TW_TO_SRC_TRANSPOSED) {
        unpack_rows(datapath, record, record->conversion, record->datum_bits, false);
    } else if (record->conversion == TW_UNPACK_BF16 && is_one_stretch(record)) {
        unpack_stretch(datapath, record, TW_UNPACK_BF16, 16);
    } else if (record->conversion == TW_UNPACK_TF32 && is_one_stretch(record)) {
        unpack_stretch(datapath, record, TW_UNPACK_TF32, 32);
    } else if (record->conversion == TW_UNPACK_BF16) {
        unpack_rows(datapath, record, TW_UNPACK_BF16, 16, true);
    } else if (record->conversion == TW_UNPACK_TF32) {
        unpack_rows(datapath, record, TW_UNPACK_TF32, 32, true);
    } else if (record->conversion == TW_UNPACK_BFP && record->datum_bits == 8) {
        unpack_rows(datapath, record, TW_UNPACK_BFP, 8, true);
    } else {
        unpack_rows(datapath, record, record->conversion, record->datum_bits, true);
    }
}

/* Transposes each face of the bank that the record writes. */
static void transpose_written(tw_datapath *datapath, const tw_unpack_record *record) {
    const size_t first = record->first_output / (FACE * ROW);
    const size_t last = (record->first_output + record->count - 1) / (FACE * ROW);
    for (size_t face = first; face <= last && face < first + TW_BANK_ROWS / FACE; face++) {
        transpose_face(src_row(datapath, record, face * FACE));
    }
}

static void run_unpack(tw_datapath *datapath, const tw_unpack_record *record) {
    const bool transposes = record->target == TW_TO_SRC_TRANSPOSED;
    /* What is left of a face that is written in part must end where it was. */
    if (transposes && (record->first_output | record->count) % (FACE * ROW)) {
        transpose_written(datapath, record);
    }
    unpack_untransposed(datapath, record);
    if (transposes) {
        transpose_written(datapath, record);
    }
}
