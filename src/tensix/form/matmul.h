/* The tile matmul.
 *
 * With moderate exponents, each product of slices costs one multiply-add: a group's sum starts from its base, so the
 * CPU's own rounding aligns the product. The tile is cut into blocks whose sums fit the CPU's registers. */
#pragma once

#include "tensix/form/factor.h"

enum { BLOCK_ROWS = 4, BLOCK_COLUMNS = 2 * TW_WIDTH, BLOCK_VECTORS = 2 * BLOCK_ROWS };

typedef struct {
    const tw_factor *a, *b;
    size_t row, column;
    vbits bases[GROUPS][BLOCK_VECTORS]; /* in phase 0 */
    vbits dest[BLOCK_VECTORS];
} block;

/* What one instruction adds to a block of Dest. */
typedef struct {
    vfloat terms[BLOCK_VECTORS][2];
    vbits base[BLOCK_VECTORS];
} addend;

TW_INLINE size_t block_element(const block *at, size_t vector) {
    return (at->row + vector / 2) * TW_TILE + at->column + vector % 2 * TW_WIDTH;
}

/* How far each group's exponent is below HIGHEST_GROUP. */
TW_INLINE vbytes group_depths(const block *at, size_t vector) {
    const uint32_t *of_a = &at->a->depths[at->column + vector % 2 * TW_WIDTH];
    const uint32_t *of_b = &at->b->depths[(at->row + vector / 2) * GROUP];
    vbytes least = v_add_bytes_saturating((vbytes)v_load(of_a), (vbytes)v_splat(of_b[0]));
    TW_UNROLL
    for (size_t k = 1; k < GROUP; k++) {
        least =
            v_min_bytes(least, v_add_bytes_saturating((vbytes)v_load(of_a + k * TW_TILE), (vbytes)v_splat(of_b[k])));
    }
    return least;
}

/* Finds the bases and reads Dest. False if an exponent of either is not moderate. */
TW_INLINE bool open_block(block *at, const tw_tile *dest, bool fp32_dest) {
    survey seen = new_survey();
    vbytes least_shortfall = ~(vbytes){0};
    TW_UNROLL
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        const vbytes depths = group_depths(at, vector);
        least_shortfall = v_min_bytes(least_shortfall, depths - (HIGHEST_GROUP - LOWEST_GROUP + 1));
        const vbytes floored = v_min_bytes(depths, (vbytes){0} + (HIGHEST_GROUP - EMPTY_GROUP));
        const vbits exponents = (vbits)(HIGHEST_GROUP + BASE_ABOVE_EXPONENT - floored);
        TW_UNROLL
        for (size_t group = 0; group < GROUPS; group++) {
            const vbits placed = group < 3 ? exponents << (23 - 8 * group) : exponents >> 1;
            at->bases[group][vector] = (placed & TW_EXPONENT) | BASE_FRACTION;
        }
        at->dest[vector] = tile_load(dest, block_element(at, vector));
        survey_add(&seen, at->dest[vector]);
    }
    const vbits has_tiny_group = (vbits)(least_shortfall < LOWEST_GROUP - 1);
    return !v_any(has_tiny_group != 0) && is_moderate_dest(seen, fp32_dest);
}

TW_INLINE void add_to_dest(block *at, const addend *from, size_t vector, bool fp32_dest) {
    at->dest[vector] = accumulate_moderate(at->dest[vector], from->terms[vector], 2, from->base[vector], fp32_dest);
}

TW_INLINE void multiply_step(vfloat sums[BLOCK_VECTORS], const uint32_t *of_a, const uint32_t *of_b) {
    TW_UNROLL
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        const vfloat a = (vfloat)v_load(of_a + vector % 2 * TW_WIDTH);
        sums[vector] = v_multiply_add(a, (vfloat)v_splat(of_b[vector / 2 * TW_TILE]), sums[vector]);
    }
}

/* Makes the terms of one instruction. Between its products it adds the `previous` instruction's to Dest, if there is
 * one, as the two kinds of work use different parts of the CPU. */
TW_INLINE void run_instruction(block *at, size_t instruction, addend *next, const addend *previous, bool fp32_dest) {
    const size_t phase = instruction / 2;
    const uint32_t drop = (uint32_t)exponent_drop(phase) << 23;
    TW_UNROLL
    for (size_t side = 0; side < 2; side++) {
        const size_t group = instruction % 2 * 2 + side;
        const uint32_t *of_a = &at->a->slices[slice_of_a(phase)].at[group * GROUP][at->column];
        const uint32_t *of_b = &at->b->slices[slice_of_b(phase)].at[at->row][group * GROUP];
        vfloat sums[BLOCK_VECTORS];
        TW_UNROLL
        for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
            sums[vector] = (vfloat)(at->bases[group][vector] - drop);
        }
        for (size_t k = 0; k < GROUP; k += 2) {
            multiply_step(sums, of_a + k * TW_TILE, of_b + k);
            multiply_step(sums, of_a + (k + 1) * TW_TILE, of_b + k + 1);
            if (previous) {
                add_to_dest(at, previous, (side * GROUP + k) / 2, fp32_dest);
            }
        }
        TW_UNROLL
        for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
            const vbits base = at->bases[group][vector] - drop;
            next->terms[vector][side] = sums[vector] - (vfloat)base;
            next->base[vector] = side ? (vbits)v_max((vint)base, (vint)next->base[vector]) : base;
        }
    }
}

TW_INLINE void multiply_block(block *at, tw_tile *dest, size_t phases, bool fp32_dest) {
    addend addends[2];
    run_instruction(at, 0, &addends[0], NULL, fp32_dest);
    for (size_t instruction = 1; instruction < 2 * phases; instruction++) {
        run_instruction(at, instruction, &addends[instruction % 2], &addends[1 - instruction % 2], fp32_dest);
    }
    TW_UNROLL
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        add_to_dest(at, &addends[1], vector, fp32_dest);
        tile_store(dest, block_element(at, vector), at->dest[vector]);
    }
}

static void multiply_any_vector(const tw_operands *op, size_t element) {
    const strand right = {&op->a->at[0][element % TW_TILE], false};
    const strand left = {op->b->at[element / TW_TILE], true};
    tile_store(op->after, element, dot(tile_load(op->before, element), right, left, 2, op->mode));
}

static void matmul_tiles(const tw_operands *op, const tw_factor *a, const tw_factor *b) {
    block at;
    at.a = a;
    at.b = b;
    for (at.column = 0; at.column < TW_TILE; at.column += BLOCK_COLUMNS) {
        for (at.row = 0; at.row < TW_TILE; at.row += BLOCK_ROWS) {
            if (!a->is_moderate || !b->is_moderate || !open_block(&at, op->before, op->mode.fp32_dest)) {
                for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
                    multiply_any_vector(op, block_element(&at, vector));
                }
            } else if (op->mode.fp32_dest) {
                multiply_block(&at, op->after, op->mode.phases, true);
            } else {
                multiply_block(&at, op->after, op->mode.phases, false);
            }
        }
    }
}
