/* The fast forms of ELWADD, ELWSUB and ELWMUL, for eight exponent bits. See tile/matrix/moderate.h. */
#pragma once

#include "front/hw/tensix/datapath/arithmetic.h"
#include "front/hw/tensix/datapath/chains.h"

enum { BLOCK_DATUMS = TW_DEST_BLOCK_ROWS * ROW };

/* Eight rows of SrcB as the instruction sees them: in place, or broadcast into `spread`. */
TW_INLINE const uint32_t *block_of_b(const uint32_t *rows, uint32_t mode, uint32_t *spread) {
    if (!(mode & (TW_MODE_ONE_ROW | TW_MODE_ONE_COLUMN))) {
        return rows;
    }
    for (size_t row = 0; row < TW_DEST_BLOCK_ROWS; row++) {
        FOR_EACH_VECTOR(column) { v_store(spread + row * ROW + column, broadcast_load(rows, row, column, mode)); }
    }
    return spread;
}

/* Where a sum is moderate, a denormal of SrcB is too small to count whether or not it is flushed. */
TW_INLINE void add_rows(tw_datapath *datapath, const tw_matrix_record *record, bool onto_zero, bool words) {
    const uint32_t mode = record->form.mode;
    const vbits bits_of_a = v_splat(a_bits(mode));
    const vbits kept_of_b = v_splat(b_bits(mode));
    const vbits sign_of_b = v_splat(mode & TW_MODE_SUBTRACT ? TW_SIGN : 0);
    for (size_t i = 0; i < record->count; i++) {
        const tw_matrix_step step = record->steps[i];
        const dest_view view = view_of(&datapath->dest, step.dest_row, words, mode & TW_MODE_IGNORE_ZERO_FLAGS);
        alignas(64) uint32_t sums[BLOCK_DATUMS];
        const uint32_t *of_a = datapath->src[step.a_row];
        const uint32_t *of_b = block_of_b(datapath->src[step.b_row], mode, sums);
        vint extreme = {0};
        for (size_t row = 0; row < TW_DEST_BLOCK_ROWS; row++) {
            FOR_EACH_VECTOR(column) {
                const vbits dest = onto_zero ? v_splat(0) : dest_load(view, row, column);
                const vbits a = v_load(of_a + row * ROW + column) & bits_of_a;
                const vbits b = (v_load(of_b + row * ROW + column) & kept_of_b) ^ sign_of_b;
                extreme |= extreme_sums(dest, a, b, onto_zero, words);
                v_store(sums + row * ROW + column, add_moderate(dest, a, b, onto_zero, words));
            }
        }
        if (v_any(extreme)) {
            run_plain_step(datapath, record->form, step);
            continue;
        }
        for (size_t at = 0; at < BLOCK_DATUMS; at += TW_WIDTH) {
            dest_store(view, 0, at, v_load(sums + at));
        }
        mark_written(view, TW_DEST_BLOCK_ROWS);
    }
}

static void run_add(tw_datapath *datapath, const tw_matrix_record *record) {
    const bool words = record->form.mode & TW_MODE_WORDS;
    if (record->form.mode & TW_MODE_ACCUMULATE) {
        add_rows(datapath, record, false, words);
    } else if (words) {
        add_rows(datapath, record, true, true);
    } else {
        add_rows(datapath, record, true, false);
    }
}

static __attribute__((noinline)) void multiply_any_rows(const uint32_t *of_a, const uint32_t *of_b, dest_view view,
                                                        size_t first_row, size_t column, const tw_matrix_step *steps,
                                                        size_t count, uint32_t mode) {
    for (size_t row = first_row; row < first_row + ABREAST; row++) {
        const vbits a = v_load(of_a + row * ROW + column) & a_bits(mode);
        const vbits b = v_load(of_b + row * ROW + column) & b_bits(mode);
        vbits dest = dest_load(view, row, column);
        for (size_t step = 0; step < count; step++) {
            dest = multiply_vector(dest, a, b, steps[step].phase, mode);
        }
        dest_store(view, row, column, dest);
    }
}

/* `count` steps with the same operands. */
TW_INLINE void multiply_rows(const uint32_t *of_a, const uint32_t *of_b, dest_view view, size_t first_row,
                             size_t column, const tw_matrix_step *steps, size_t count, uint32_t mode, bool words) {
    vbits dest[ABREAST];
    vbits a[ABREAST];
    vbits b[ABREAST];
    sliced_pair pairs[ABREAST];
    vint extreme = {0};
    TW_UNROLL
    for (size_t i = 0; i < ABREAST; i++) {
        dest[i] = dest_load(view, first_row + i, column);
        a[i] = v_load(of_a + (first_row + i) * ROW + column) & a_bits(mode);
        b[i] = v_load(of_b + (first_row + i) * ROW + column) & b_bits(mode);
        extreme |= is_extreme_product(a[i], b[i]) | is_extreme_dest(dest[i], true);
        if (mode & TW_MODE_KEEP_DENORMALS) {
            extreme |= v_has_exponent(a[i]) & ~v_has_exponent(b[i]);
        }
        pairs[i] = slice_moderate_pair(a[i], b[i]);
    }
    if (v_any(extreme)) {
        multiply_any_rows(of_a, of_b, view, first_row, column, steps, count, mode);
        return;
    }
    for (size_t step = 0; step < count; step++) {
        add_phase(dest, pairs, steps[step].phase, false, words);
    }
    TW_UNROLL
    for (size_t i = 0; i < ABREAST; i++) {
        dest_store(view, first_row + i, column, dest[i]);
    }
}

TW_INLINE void multiply_block(tw_datapath *datapath, const tw_matrix_step *steps, size_t count, uint32_t mode,
                              bool words) {
    const dest_view view = view_of(&datapath->dest, steps->dest_row, words, mode & TW_MODE_IGNORE_ZERO_FLAGS);
    alignas(64) uint32_t spread[BLOCK_DATUMS];
    const uint32_t *of_b = block_of_b(datapath->src[steps->b_row], mode, spread);
    for (size_t row = 0; row < TW_DEST_BLOCK_ROWS; row += ABREAST) {
        for (size_t column = 0; column < ROW; column += TW_WIDTH) {
            multiply_rows(datapath->src[steps->a_row], of_b, view, row, column, steps, count, mode, words);
        }
    }
    mark_written(view, TW_DEST_BLOCK_ROWS);
}

static void run_multiply_chain(tw_datapath *datapath, void *context, tw_matrix_form form, const chain *own) {
    (void)context;
    for (size_t first = 0, end = 0; first < own->count; first = end) {
        while (end < own->count && same_operands(own->steps[first], own->steps[end])) {
            end++;
        }
        if (form.mode & TW_MODE_WORDS) {
            multiply_block(datapath, &own->steps[first], end - first, form.mode, true);
        } else {
            multiply_block(datapath, &own->steps[first], end - first, form.mode, false);
        }
    }
}
