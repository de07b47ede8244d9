/* The tile matmul.
 *
 * With moderate exponents, each product of slices costs one multiply-add: a group's sum starts from its base, so the
 * CPU's own rounding aligns the product. The tile is cut into blocks whose sums fit the CPU's registers. */
#pragma once

#include "tile/matrix/factor.h"

enum { BLOCK_ROWS = 2, BLOCK_COLUMNS = 2 * TW_WIDTH, BLOCK_VECTORS = 2 * BLOCK_ROWS };
_Static_assert((int)BLOCK_VECTORS <= (int)ABREAST, "a block is summed into Dest at once");

/* The exponents of one instruction's two groups, for a vector of Dest. They serve every phase. */
typedef struct {
    vfloat bases[2];
    vint power; /* of the larger */
} group_scales;

typedef struct {
    const tw_factor *a, *b;
    size_t row, column;
} block;

TW_INLINE size_t block_element(block at, size_t vector) {
    return (at.row + vector / 2) * TW_TILE + at.column + vector % 2 * TW_WIDTH;
}

/* False if a group's exponent is positive but below LOWEST_GROUP. */
TW_INLINE bool find_scales(group_scales scales[2][BLOCK_VECTORS], block at) {
    vbytes least_shortfall = ~(vbytes){0};
    TW_UNROLL
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        const vbytes depths = group_depths(&at.a->depths[at.column + vector % 2 * TW_WIDTH], TW_TILE,
                                           &at.b->depths[(at.row + vector / 2) * GROUP]);
        least_shortfall = v_min_bytes(least_shortfall, shortfall_of(depths));
        const vbits exponents = group_exponents(depths);
        TW_UNROLL
        for (size_t half = 0; half < 2; half++) {
            const vint first = power_of_group(exponents, 2 * half);
            const vint second = power_of_group(exponents, 2 * half + 1);
            scales[half][vector] = (group_scales){{base_of(first), base_of(second)}, v_max(first, second)};
        }
    }
    return !is_too_deep(least_shortfall);
}

TW_INLINE void multiply_step(vfloat sums[BLOCK_VECTORS], const uint32_t *of_a, const uint32_t *of_b) {
    const vfloat a[2] = {v_in_register((vfloat)v_load(of_a)), v_in_register((vfloat)v_load(of_a + TW_WIDTH))};
    TW_UNROLL
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        sums[vector] = v_multiply_add(a[vector % 2], (vfloat)v_splat(of_b[vector / 2 * TW_TILE]), sums[vector]);
    }
}

TW_INLINE void run_instruction(vbits dest[BLOCK_VECTORS], const uint32_t *of_a, const uint32_t *of_b,
                               const group_scales scales[BLOCK_VECTORS], bool fp32_dest) {
    vfloat sums[2][BLOCK_VECTORS];
    TW_UNROLL
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        sums[0][vector] = scales[vector].bases[0];
        sums[1][vector] = scales[vector].bases[1];
    }
    TW_UNROLL
    for (size_t k = 0; k < GROUP; k++) {
        multiply_step(sums[0], of_a + k * TW_TILE, of_b + k);
        multiply_step(sums[1], of_a + (GROUP + k) * TW_TILE, of_b + GROUP + k);
    }
    addends added[BLOCK_VECTORS];
    SIDE_BY_SIDE(vector, BLOCK_VECTORS) {
        SIDE_BY_SIDE(group, 2) {
            added[vector].terms[group] = v_in_register(sums[group][vector] - scales[vector].bases[group]);
        }
        added[vector].power = scales[vector].power;
    }
    accumulate_moderate(dest, added, BLOCK_VECTORS, 2, fp32_dest);
}

TW_INLINE void scale_block(vbits dest[BLOCK_VECTORS], int32_t exponent) {
    TW_UNROLL
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        dest[vector] = (vbits)((vfloat)dest[vector] * power_of_two(exponent));
    }
}

/* False, with nothing changed, if an exponent is not moderate. Dest is lifted as far as the phase's slices are. */
TW_INLINE bool multiply_block(const tw_operands *op, block at, bool fp32_dest) {
    group_scales scales[2][BLOCK_VECTORS];
    vbits dest[BLOCK_VECTORS];
    vint extreme = {0};
    TW_UNROLL
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        dest[vector] = tile_load(op->before, block_element(at, vector));
        extreme |= is_extreme_dest(dest[vector], fp32_dest);
    }
    if (v_any(extreme) || !find_scales(scales, at)) {
        return false;
    }
    for (size_t phase = 0; phase < op->mode.phases; phase++) {
        for (size_t half = 0; half < 2; half++) {
            run_instruction(dest, &at.a->slices[slice_of_a(phase)].at[half * FACE][at.column],
                            &at.b->slices[slice_of_b(phase)].at[at.row][half * FACE], scales[half], fp32_dest);
        }
        scale_block(dest, exponent_drop((phase + 1) * (phase + 1 < op->mode.phases)) - exponent_drop(phase));
    }
    TW_UNROLL
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        tile_store(op->after, block_element(at, vector), dest[vector]);
    }
    return true;
}

static __attribute__((noinline)) void multiply_any_block(const tw_operands *op, block at) {
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        matmul_vector(op, block_element(at, vector), dot);
    }
}

TW_INLINE void multiply_blocks(const tw_operands *op, const tw_factor *a, const tw_factor *b, bool fp32_dest) {
    for (size_t column = 0; column < TW_TILE; column += BLOCK_COLUMNS) {
        for (size_t row = 0; row < TW_TILE; row += BLOCK_ROWS) {
            const block at = {a, b, row, column};
            if (!a->is_moderate || !b->is_moderate || !multiply_block(op, at, fp32_dest)) {
                multiply_any_block(op, at);
            }
        }
    }
}

static void matmul_tiles(const tw_operands *op, const tw_factor *a, const tw_factor *b) {
    if (op->mode.fp32_dest) {
        multiply_blocks(op, a, b, true);
    } else {
        multiply_blocks(op, a, b, false);
    }
}
