/* The matrix unit's reductions. A row's result lies in column 0, a column's in row 0. Some work in other parts of the
 * Dest tile, which matters to a kernel that has put something there. */
#pragma once

#include "tile/matrix/moderate_dot.h"
#include "tile/matrix/move.h"

enum { SCRATCH_ROW = 4, POOL_ROWS = 4 };

static void clear_rows(tw_tile *tile, size_t first, size_t end, size_t columns) {
    for (size_t row = first; row < end; row++) {
        memset(tile->at[row], 0, columns * sizeof tile->at[0][0]);
    }
}

static void read_column(uint32_t column[TW_TILE], const tw_tile *tile) {
    for (size_t row = 0; row < TW_TILE; row++) {
        column[row] = tile->at[row][0];
    }
}

static void write_column(tw_tile *tile, const uint32_t column[TW_TILE]) {
    for (size_t row = 0; row < TW_TILE; row++) {
        tile->at[row][0] = column[row];
    }
}

/* A matmul with the data on the left, turned so that each lane holds a row. */
TW_INLINE void sum_rows(tw_tile *dest, const tw_reduction *op, dot_function *add_products) {
    tw_tile turned;
    uint32_t sums[TW_TILE];
    transpose_tile(&turned, op->data);
    read_column(sums, dest);
    for (size_t row = 0; row < TW_TILE; row += TW_WIDTH) {
        const strand right = {op->scaler->at[0], 0};
        const strand left = {&turned.at[0][row], TW_TILE};
        v_store(sums + row, add_products(v_load(sums + row), right, left, 2, op->mode));
    }
    write_column(dest, sums);
}

/* Each face in turn, times its own scaler row, goes into the row of `width` sums: 16 or 32. */
TW_INLINE void sum_columns(uint32_t *sums, size_t width, const tw_reduction *op, dot_function *add_products) {
    for (size_t row = 0; row < TW_TILE; row += FACE) {
        for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
            const strand face = {&op->data->at[row][column], TW_TILE};
            const strand factors = {&op->scaler->at[row][column / FACE * FACE], 0};
            uint32_t *at = sums + (column & (width - 1));
            v_store(at, add_products(v_load(at), face, factors, 1, op->mode));
        }
    }
}

/* Sixteen partial sums go round again, so the scaler applies twice. */
TW_INLINE void sum_all(tw_tile *dest, const tw_reduction *op, dot_function *add_products) {
    uint32_t partial[FACE];
    memcpy(partial, dest->at[SCRATCH_ROW], sizeof partial);
    clear_rows(dest, SCRATCH_ROW, SCRATCH_ROW + 1, FACE);
    sum_columns(partial, FACE, op, add_products);
    for (size_t i = 0; i < FACE; i++) {
        partial[i] &= op->passed_bits;
    }
    const strand factors = {&op->scaler->at[FACE][FACE], 0};
    dest->at[0][0] = add_products(v_splat(dest->at[0][0]), (strand){partial, 0}, factors, 1, op->mode)[0];
}

TW_INLINE void sum_with(tw_tile *dest, const tw_reduction *op, dot_function *add_products) {
    if (op->axis == TW_AXIS_ROW) {
        sum_rows(dest, op, add_products);
    } else if (op->axis == TW_AXIS_COLUMN) {
        sum_columns(dest->at[0], TW_TILE, op, add_products);
    } else {
        sum_all(dest, op, add_products);
    }
}

static void sum_tile(tw_tile *dest, const tw_reduction *op) { sum_with(dest, op, moderate_dot); }

/* Turns the order of sign and magnitude into that of integers, and back. */
TW_INLINE vint flip_negative(vint x) { return x ^ (vint)((vbits)(x >> 31) >> 1); }

TW_INLINE vint rank_of(vbits x) { return flip_negative((vint)v_zero_unless(v_has_exponent(x), x)); }

TW_INLINE vint highest_rank(const tw_tile *data, size_t column) {
    vint highest = v_splat_int(INT32_MIN);
    for (size_t row = 0; row < TW_TILE; row++) {
        highest = v_max(highest, rank_of(v_load(&data->at[row][column])));
    }
    return highest;
}

TW_INLINE vbits larger_of(vint rank, vbits dest, bool dest_is_empty) {
    return (vbits)flip_negative(dest_is_empty ? rank : v_max(rank, flip_negative((vint)dest)));
}

/* It goes on from the first rows of the left faces, and column 0 is only a copy of those. */
static void max_rows(tw_tile *dest, bool dest_is_empty, const tw_tile *data, uint32_t passed_bits) {
    tw_tile turned;
    uint32_t largest[TW_TILE];
    transpose_tile(&turned, data);
    clear_rows(dest, 1, FACE, FACE);
    clear_rows(dest, FACE + 1, TW_TILE, FACE);
    for (size_t row = 0; row < TW_TILE; row += TW_WIDTH) {
        uint32_t *running = &dest->at[row / FACE * FACE][row % FACE];
        const vbits x = larger_of(highest_rank(&turned, row), v_load(running), dest_is_empty);
        v_store(running, x & passed_bits);
        v_store(largest + row, add_zero(x & passed_bits));
    }
    write_column(dest, largest);
}

static void max_columns(uint32_t *largest, bool dest_is_empty, const tw_tile *data, uint32_t passed_bits) {
    for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
        const vbits x = larger_of(highest_rank(data, column), v_load(largest + column), dest_is_empty);
        v_store(largest + column, x & passed_bits);
    }
}

static void max_all(tw_tile *dest, bool dest_is_empty, const tw_tile *data, uint32_t passed_bits) {
    vint highest = v_splat_int(INT32_MIN);
    for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
        highest = v_max(highest, highest_rank(data, column));
    }
    /* A zero there is taken for what the last such reduction left, which the card marks as empty. */
    for (size_t column = 0; column < FACE; column += TW_WIDTH) {
        const vbits held = v_load(&dest->at[SCRATCH_ROW][column]);
        highest = (vint)v_where(held != 0, (vbits)v_max(highest, rank_of(held)), (vbits)highest);
    }
    dest->at[0][0] = larger_of(v_max_across(highest), v_splat(dest->at[0][0]), dest_is_empty)[0] & passed_bits;
    clear_rows(dest, 1, SCRATCH_ROW + POOL_ROWS, FACE);
}

static void max_tile(tw_tile *dest, const tw_reduction *op, bool dest_is_empty) {
    if (op->axis == TW_AXIS_ROW) {
        max_rows(dest, dest_is_empty, op->data, op->passed_bits);
    } else if (op->axis == TW_AXIS_COLUMN) {
        max_columns(dest->at[0], dest_is_empty, op->data, op->passed_bits);
        clear_rows(dest, 1, POOL_ROWS, TW_TILE);
    } else {
        max_all(dest, dest_is_empty, op->data, op->passed_bits);
    }
}
