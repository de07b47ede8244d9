/* The packer: Dest to bytes in L1. In order, it masks, rounds, applies its ReLU, and encodes or adds to L1. */
#pragma once

#include "tile/pack/encoding.h"

/* The mask is the same for every face, so it keeps more than a reduction's result. */
static void keep_reduction(tw_tile *to, const tw_tile *from, tw_axis axis) {
    memset(to, 0, sizeof *to);
    for (size_t row = 0; row < TW_TILE; row += axis == TW_AXIS_ROW ? 1 : FACE) {
        if (axis == TW_AXIS_COLUMN) {
            memcpy(to->at[row], from->at[row], sizeof to->at[row]);
        }
        to->at[row][0] = from->at[row][0];
        to->at[row][FACE] = from->at[row][FACE];
    }
}

static void round_tile(tw_tile *to, const tw_tile *from, uint32_t mantissa_bits) {
    for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
        tile_store(to, i, v_round_away(tile_load(from, i), mantissa_bits));
    }
}

static void apply_relu(tw_tile *to, const tw_tile *from, uint32_t setting) {
    const uint32_t threshold = setting & TW_BF16_BITS;
    const int32_t floor = TW_RELU_MODE_OF(setting) == TW_RELU_ABOVE_THRESHOLD ? (int32_t)threshold : 0;
    const uint32_t ceiling = TW_RELU_MODE_OF(setting) == TW_RELU_UP_TO_THRESHOLD ? threshold : TW_FP32_BITS;
    for (size_t i = 0; i < TILE_ELEMENTS; i += TW_WIDTH) {
        tile_store(to, i, relu_between(tile_load(from, i), floor, ceiling));
    }
}

TW_INLINE void pack_words(uint8_t *to, const tw_tile *from, size_t row_bytes, bool accumulate) {
    const size_t step = element_offset(1, 0, 4, row_bytes);
    for (size_t face = 0; face < 4; face++) {
        const size_t top = face / 2 * FACE;
        const size_t left = face % 2 * FACE;
        uint8_t *line = to + element_offset(top, left, 4, row_bytes);
        for (size_t row = 0; row < FACE; row++, line += step) {
            TW_UNROLL
            for (size_t column = 0; column < FACE; column += TW_WIDTH) {
                uint8_t *at = line + column * 4;
                const vbits x = v_load(&from->at[top + row][left + column]);
                v_store(at, accumulate ? add_in_l1(v_load(at), x) : x);
            }
        }
    }
}

TW_INLINE void pack_bf16(uint8_t *to, const tw_tile *from, size_t row_bytes, bool accumulate) {
    for (size_t row = 0; row < TW_TILE; row++) {
        TW_UNROLL
        for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
            uint8_t *at = to + element_offset(row, column, 2, row_bytes);
            const vbits x = v_round_away(v_load(&from->at[row][column]), 7);
            v_store_16(at, (accumulate ? add_bf16_in_l1(v_load_16(at) << 16, x) : x) >> 16);
        }
    }
}

/* uint16 comes from a 16-bit Dest as it is; uint8 comes from an int32 and saturates. */
static void pack_narrow_integers(uint8_t *to, const tw_tile *from, size_t element_bytes, size_t row_bytes) {
    for (size_t row = 0; row < TW_TILE; row++) {
        for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
            uint8_t *at = to + element_offset(row, column, element_bytes, row_bytes);
            const vbits x = v_load(&from->at[row][column]);
            if (element_bytes == 2) {
                v_store_16(at, x & UINT16_MAX);
            } else {
                v_store_8(at, (vbits)v_min(v_max((vint)x, v_splat_int(0)), v_splat_int(UINT8_MAX)));
            }
        }
    }
}

static void pack_blocks(uint8_t *exponents, uint8_t *codes, const tw_tile *from, int32_t magnitude_bits) {
    for (size_t row = 0; row < TW_TILE; row++) {
        for (size_t column = 0; column < TW_TILE; column += FACE) {
            const size_t face_row = face_row_of(row, column);
            exponents[face_row] = encode_block(codes + face_row * FACE, &from->at[row][column], magnitude_bits);
        }
    }
}

static void pack_half_blocks(uint8_t *to, const tw_tile *from) {
    uint8_t codes[TILE_ELEMENTS];
    pack_blocks(to, codes, from, 0x70);
    for (size_t pair = 0; pair < TILE_ELEMENTS / 2; pair += TW_WIDTH) {
        const vbits both = v_load_16(codes + 2 * pair);
        v_store_8(to + FACE_ROWS + pair, (both >> 4 & 15) | (both >> 8 & 0xF0));
    }
}

/* The steps before encoding, each only if it is needed. Returns `from` or `scratch`. */
static const tw_tile *stage_for_pack(tw_tile *scratch, const tw_tile *from, const tw_pack_job *job, bool fp32_dest) {
    const bool relu = TW_RELU_MODE_OF(job->relu) != TW_RELU_OFF;
    if (job->mask != TW_AXIS_NONE) {
        keep_reduction(scratch, from, job->mask);
        from = scratch;
    }
    /* pack_bf16 rounds too, which changes nothing the second time. */
    if (job->dtype == TW_BFLOAT16 ? relu : !fp32_dest && tw_is_float(job->dtype)) {
        round_tile(scratch, from, 7);
        from = scratch;
    }
    if (tw_is_block_float(job->dtype) && !job->precise) {
        round_tile(scratch, from, 6);
        from = scratch;
    }
    if (relu) {
        apply_relu(scratch, from, job->relu);
        from = scratch;
    }
    return from;
}

static void pack_tile(uint8_t *l1, const tw_tile *from, const tw_pack_job *job, bool fp32_dest) {
    tw_tile scratch;
    uint8_t *to = l1 + job->address;
    from = stage_for_pack(&scratch, from, job, fp32_dest);
    if (job->dtype == TW_BFLOAT8_B) {
        pack_blocks(to, to + FACE_ROWS, from, 0x7F);
    } else if (job->dtype == TW_BFLOAT4_B) {
        pack_half_blocks(to, from);
    } else if (job->dtype == TW_BFLOAT16) {
        pack_bf16(to, from, job->row_bytes, job->accumulate);
    } else if (tw_is_narrow_integer(job->dtype)) {
        pack_narrow_integers(to, from, job->dtype == TW_UINT16 ? 2 : 1, job->row_bytes);
    } else if (job->accumulate) {
        pack_words(to, from, job->row_bytes, true);
    } else {
        pack_words(to, from, job->row_bytes, false);
    }
}
