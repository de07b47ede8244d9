/* The fast form of MVMUL and GAPOOL, for eight exponent bits: the method of tile/matrix/matmul.h on a chain.
 *
 * An operand is sliced when an instruction first uses it, and kept until its rows are written. A word of depths holds
 * both groups of two rows of Dest. */
#pragma once

#include "front/hw/tensix/datapath/arithmetic.h"
#include "front/hw/tensix/datapath/chains.h"
#include "tile/matrix/depths.h"

enum { QUAD = 4, A_FACES = 2 * TW_BANK_ROWS / FACE, B_BLOCKS = 2 * TW_BANK_ROWS / GROUP };
_Static_assert((int)QUAD <= (int)ABREAST, "a quad is summed into Dest at once");

typedef struct {
    alignas(64) float slices[2][FACE][ROW];
    uint32_t depths[GROUP][ROW]; /* of k and k + 8, twice */
    uint32_t used_columns;       /* a bit for each that is not all zeros */
} sliced_face;

typedef struct {
    alignas(64) float slices[2][GROUP][ROW];
    uint32_t depths[GROUP / 2][GROUP]; /* of k and k + 8 in one row, and then in the next */
    uint32_t used_rows;
} sliced_block;

typedef struct {
    sliced_face faces[A_FACES];
    sliced_block blocks[B_BLOCKS];
    /* A bit for each eight rows of Src at which an operand starts. */
    uint32_t sliced, extreme;
    uint32_t mode; /* that they were sliced for */
} operand_cache;

TW_INLINE uint32_t bit_of_row(uint32_t row) { return 1U << row / GROUP; }

/* Before a bank is written. */
TW_INLINE void forget_bank(operand_cache *cache, uint32_t row) {
    cache->sliced &= ~(0xFFU << row / TW_BANK_ROWS * (TW_BANK_ROWS / GROUP));
}

/* Stores the slices of one vector, and returns its depths. */
TW_INLINE vbits slice_operand(float *high, float *low, vbits x, bool of_b, vint *highest) {
    const vint exponent = v_exponent(x);
    const vbits kept = v_zero_unless(exponent >= LOWEST_SLICED, x);
    const slices parts = of_b ? slice(kept, B_HIGH_BITS, B_USED_BITS) : slice(kept, A_HIGH_BITS, A_USED_BITS);
    v_store(high, (vbits)(of_b ? parts.at[0] * TIE_BREAKER : parts.at[0]));
    v_store(low, (vbits)(of_b ? parts.at[1] * TIE_BREAKER : parts.at[1]));
    *highest = v_max(*highest, exponent);
    return depth_of(exponent) & 255;
}

TW_INLINE void note_sliced(operand_cache *cache, uint32_t row, vint highest) {
    cache->sliced |= bit_of_row(row);
    cache->extreme = (cache->extreme & ~bit_of_row(row)) | (v_any(highest > HIGHEST_OPERAND) ? bit_of_row(row) : 0);
}

static void slice_face(operand_cache *cache, const tw_datapath *datapath, uint32_t first_row) {
    sliced_face *face = &cache->faces[first_row / FACE];
    const uint32_t bits = a_bits(cache->mode);
    vint highest = {0};
    face->used_columns = 0;
    for (size_t column = 0; column < ROW; column += TW_WIDTH) {
        vint of_column = {0};
        for (size_t k = 0; k < GROUP; k++) {
            vbits depths = {0};
            TW_UNROLL
            for (size_t row = k; row < FACE; row += GROUP) {
                const vbits x = v_load(&datapath->src[first_row + row][column]) & bits;
                depths |=
                    slice_operand(&face->slices[0][row][column], &face->slices[1][row][column], x, false, &of_column)
                    << (row - k);
            }
            v_store(&face->depths[k][column], depths | depths << 16);
        }
        face->used_columns |= v_lane_bits(of_column > 0) << column;
        highest = v_max(highest, of_column);
    }
    cache->sliced &= ~bit_of_row(first_row ^ GROUP); /* a face that starts there has the same slot */
    note_sliced(cache, first_row, highest);
}

static void slice_block(operand_cache *cache, const tw_datapath *datapath, uint32_t first_row) {
    sliced_block *block = &cache->blocks[first_row / GROUP % B_BLOCKS];
    const uint32_t bits = b_bits(cache->mode);
    vint highest = {0};
    block->used_rows = 0;
    for (size_t pair = 0; pair < GROUP / 2; pair++) {
        uint32_t both[ROW];
        vint of_pair = {0};
        FOR_EACH_VECTOR(column) {
            vbits depths = {0};
            TW_UNROLL
            for (size_t i = 0; i < 2; i++) {
                const size_t row = 2 * pair + i;
                const vbits x = v_load(&datapath->src[first_row + row][column]) & bits;
                depths |=
                    slice_operand(&block->slices[0][row][column], &block->slices[1][row][column], x, true, &of_pair)
                    << 16 * i;
            }
            v_store(both + column, depths);
        }
        for (size_t k = 0; k < GROUP; k++) {
            block->depths[pair][k] = both[k] | both[k + GROUP] << 8;
        }
        block->used_rows |= v_any(of_pair > 0) ? 3U << 2 * pair : 0;
        highest = v_max(highest, of_pair);
    }
    note_sliced(cache, first_row, highest);
}

/* The part of a block of Dest that has any product. A reduction's scalers, and padding, leave much of it out. */
typedef struct {
    uint32_t rows, columns;
} extent;

/* False if an operand is not moderate, or if two faces of the chain would share a slot. */
TW_INLINE bool slice_chain(operand_cache *cache, const tw_datapath *datapath, const chain *own, extent *used) {
    uint32_t needed = 0;
    for (size_t i = 0; i < own->count; i++) {
        const tw_matrix_step step = own->steps[i];
        if (!(cache->sliced & bit_of_row(step.a_row))) {
            slice_face(cache, datapath, step.a_row);
        }
        if (!(cache->sliced & bit_of_row(step.b_row))) {
            slice_block(cache, datapath, step.b_row);
        }
        needed |= bit_of_row(step.a_row) | bit_of_row(step.b_row);
        used->columns |= cache->faces[step.a_row / FACE].used_columns;
        used->rows |= cache->blocks[step.b_row / GROUP % B_BLOCKS].used_rows;
    }
    return (cache->sliced & ~cache->extreme & needed) == needed;
}

/* One instruction on a vector of each of four rows. `exponents` are those of its groups, in its phase. */
TW_INLINE void multiply_quad(vbits dest[QUAD], const float *of_a, const float *of_b, const vbits exponents[2],
                             bool words) {
    vint powers[QUAD][2];
    vfloat sums[QUAD][2];
    TW_UNROLL
    for (size_t i = 0; i < 2 * (size_t)QUAD; i++) {
        powers[i / 2][i % 2] = power_of_group(exponents[i / 4], i % 4);
        sums[i / 2][i % 2] = base_of(powers[i / 2][i % 2]);
    }
    TW_UNROLL
    for (size_t turn = 0; turn < FACE; turn++) {
        const size_t k = turn / 2 + turn % 2 * GROUP;
        const vfloat a = v_in_register((vfloat)v_load(of_a + k * ROW));
        TW_UNROLL
        for (size_t row = 0; row < QUAD; row++) {
            sums[row][k / GROUP] = v_multiply_add(a, v_splat_float(of_b[row * ROW + k]), sums[row][k / GROUP]);
        }
    }
    addends added[QUAD];
    SIDE_BY_SIDE(row, QUAD) {
        SIDE_BY_SIDE(group, 2) {
            added[row].terms[group] = v_in_register(sums[row][group] - base_of(powers[row][group]));
        }
        added[row].power = v_max(powers[row][0], powers[row][1]);
    }
    accumulate_moderate(dest, added, QUAD, 2, words);
}

/* False, with nothing changed, if an exponent is not moderate. */
TW_INLINE bool run_quad(const operand_cache *cache, const chain *own, dest_view view, size_t first_row, size_t column,
                        bool has_products, bool words) {
    vbits dest[QUAD];
    vint extreme = {0};
    TW_UNROLL
    for (size_t row = 0; row < QUAD; row++) {
        dest[row] = dest_load(view, first_row + row, column);
        extreme |= is_extreme_dest(dest[row], true);
    }
    if (v_any(extreme)) {
        return false;
    }
    if (!has_products) {
        TW_UNROLL
        for (size_t row = 0; row < QUAD; row++) {
            dest_store(view, first_row + row, column, v_zero_unless(v_has_exponent(dest[row]), dest[row]));
        }
        return true;
    }
    vbits exponents[CHAIN_STEPS][2];
    vbytes shortfall = ~(vbytes){0};
    for (size_t i = 0; i < own->count; i++) {
        const tw_matrix_step step = own->steps[i];
        const sliced_face *face = &cache->faces[step.a_row / FACE];
        const sliced_block *block = &cache->blocks[step.b_row / GROUP % B_BLOCKS];
        /* Phases take one pair of operands again, or two pairs in turn. */
        const size_t back =
            i >= 2 && same_operands(step, own->steps[i - 2]) ? 2 : i && same_operands(step, own->steps[i - 1]);
        vbits in_phase[2];
        TW_UNROLL
        for (size_t pair = 0; pair < 2; pair++) {
            if (back) {
                exponents[i][pair] = exponents[i - back][pair];
            } else {
                const vbytes depths = group_depths(&face->depths[0][column], ROW, block->depths[first_row / 2 + pair]);
                shortfall = v_min_bytes(shortfall, shortfall_of(depths));
                exponents[i][pair] = group_exponents(depths);
            }
            in_phase[pair] = exponents[i][pair] - (uint32_t)exponent_drop(step.phase) * 0x01010101U;
        }
        multiply_quad(dest, &face->slices[slice_of_a(step.phase)][0][column],
                      block->slices[slice_of_b(step.phase)][first_row], in_phase, words);
    }
    if (is_too_deep(shortfall)) {
        return false;
    }
    TW_UNROLL
    for (size_t row = 0; row < QUAD; row++) {
        dest_store(view, first_row + row, column, dest[row]);
    }
    return true;
}

static __attribute__((noinline)) void run_any_quad(const tw_datapath *datapath, const chain *own, dest_view view,
                                                   size_t first_row, size_t column, uint32_t mode) {
    for (size_t row = first_row; row < first_row + QUAD; row++) {
        vbits dest = dest_load(view, row, column);
        for (size_t i = 0; i < own->count; i++) {
            const tw_matrix_step step = own->steps[i];
            dest =
                dot_vector(dest, &datapath->src[step.a_row][column], datapath->src[step.b_row + row], step.phase, mode);
        }
        dest_store(view, row, column, dest);
    }
}

TW_INLINE void run_quads(tw_datapath *datapath, operand_cache *cache, tw_matrix_form form, const chain *own,
                         bool words) {
    extent used = {0};
    const bool is_moderate = slice_chain(cache, datapath, own, &used);
    const dest_view view =
        view_of(&datapath->dest, own->steps[0].dest_row, words, form.mode & TW_MODE_IGNORE_ZERO_FLAGS);
    for (size_t row = 0; row < form.rows; row += QUAD) {
        for (size_t column = 0; column < ROW; column += TW_WIDTH) {
            const bool has_products =
                used.rows >> row & ((1 << QUAD) - 1) && used.columns >> column & ((1 << TW_WIDTH) - 1);
            if (!is_moderate || !run_quad(cache, own, view, row, column, has_products, words)) {
                run_any_quad(datapath, own, view, row, column, form.mode);
            }
        }
    }
    mark_written(view, form.rows);
}

static void run_matmul_chain(tw_datapath *datapath, void *context, tw_matrix_form form, const chain *own) {
    operand_cache *cache = context;
    if (cache->mode != form.mode) {
        cache->mode = form.mode;
        cache->sliced = 0;
    }
    if (form.mode & TW_MODE_WORDS) {
        run_quads(datapath, cache, form, own, true);
    } else {
        run_quads(datapath, cache, form, own, false);
    }
}
