/* The fast forms of ELWADD, ELWSUB and ELWMUL, for eight exponent bits. See tile/matrix/moderate.h. */
#pragma once

#include "front/hw/tensix/datapath/arithmetic.h"
#include "front/hw/tensix/datapath/chains.h"

/* Where a sum is moderate, a denormal of SrcB is too small to count whether or not it is flushed. */
TW_INLINE void add_rows(tw_datapath *datapath, const tw_matrix_record *record, bool onto_zero, bool words) {
    const uint32_t mode = record->form.mode;
    const uint32_t sign_of_b = mode & TW_MODE_SUBTRACT ? TW_SIGN : 0;
    for (size_t i = 0; i < record->count; i++) {
        const tw_matrix_step step = record->steps[i];
        const dest_view view = view_of(&datapath->dest, step.dest_row, words, mode & TW_MODE_IGNORE_ZERO_FLAGS);
        for (size_t row = 0; row < TW_DEST_BLOCK_ROWS; row++) {
            FOR_EACH_VECTOR(column) {
                const vbits dest = onto_zero ? v_splat(0) : dest_load(view, row, column);
                const vbits a = v_load(&datapath->src[step.a_row + row][column]) & a_bits(mode);
                const vbits b =
                    (broadcast_load(datapath->src[step.b_row], row, column, mode) & b_bits(mode)) ^ sign_of_b;
                dest_store(view, row, column,
                           is_extreme_sum(dest, a, b, onto_zero, words) ? add_in_mode(dest, a, b, mode)
                                                                        : add_moderate(dest, a, b, onto_zero, words));
            }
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

/* Phases wait for each other, so a few rows go through them side by side. */
enum { ROWS_ABREAST = 4 };

/* `count` steps with the same operands. */
TW_INLINE void multiply_rows(const tw_datapath *datapath, dest_view view, size_t first_row, size_t column,
                             const tw_matrix_step *steps, size_t count, uint32_t mode, bool words) {
    vbits dest[ROWS_ABREAST];
    vbits a[ROWS_ABREAST];
    vbits b[ROWS_ABREAST];
    sliced_pair pairs[ROWS_ABREAST];
    vint extreme = {0};
    TW_UNROLL
    for (size_t i = 0; i < ROWS_ABREAST; i++) {
        dest[i] = dest_load(view, first_row + i, column);
        a[i] = v_load(&datapath->src[steps->a_row + first_row + i][column]) & a_bits(mode);
        b[i] = broadcast_load(datapath->src[steps->b_row], first_row + i, column, mode) & b_bits(mode);
        extreme |= is_extreme_product(a[i], b[i]) | is_extreme_dest(dest[i], true);
        if (mode & TW_MODE_KEEP_DENORMALS) {
            extreme |= v_has_exponent(a[i]) & ~v_has_exponent(b[i]);
        }
        pairs[i] = slice_moderate_pair(a[i], b[i]);
    }
    const bool is_moderate = !v_any(extreme);
    for (size_t step = 0; step < count; step++) {
        const size_t phase = steps[step].phase;
        TW_UNROLL
        for (size_t i = 0; i < ROWS_ABREAST; i++) {
            dest[i] = is_moderate ? add_phase(dest[i], &pairs[i], phase, false, words)
                                  : multiply_vector(dest[i], a[i], b[i], phase, mode);
        }
    }
    TW_UNROLL
    for (size_t i = 0; i < ROWS_ABREAST; i++) {
        dest_store(view, first_row + i, column, dest[i]);
    }
}

TW_INLINE void multiply_block(tw_datapath *datapath, const tw_matrix_step *steps, size_t count, uint32_t mode,
                              bool words) {
    const dest_view view = view_of(&datapath->dest, steps->dest_row, words, mode & TW_MODE_IGNORE_ZERO_FLAGS);
    for (size_t row = 0; row < TW_DEST_BLOCK_ROWS; row += ROWS_ABREAST) {
        for (size_t column = 0; column < ROW; column += TW_WIDTH) {
            multiply_rows(datapath, view, row, column, steps, count, mode, words);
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
