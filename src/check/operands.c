#include "check/operands.h"

enum { FACE = 16 };

#define ALL UINT32_MAX

void tw_operand_init(tw_operand *operand, const tw_marks *marks, tw_whereabouts whereabouts, uint32_t index) {
    tw_copy_marks(&operand->marks, marks);
    operand->whereabouts = whereabouts;
    operand->index = index;
    operand->is_transposed = false;
    operand->broadcast = TW_AXIS_NONE;
}

void tw_operand_transpose(tw_operand *operand, bool faces_stay) {
    operand->is_transposed = true;
    operand->faces_stay = faces_stay;
    for (tw_plane plane = 0; plane < TW_PLANES; plane++) {
        if (tw_has_plane(&operand->marks, plane)) {
            tw_transpose_mask(&operand->marks.masks[plane], faces_stay);
        }
    }
}

void tw_operand_broadcast(tw_operand *operand, tw_axis axis) {
    operand->broadcast = axis;
    for (tw_plane plane = 0; plane < TW_PLANES && axis != TW_AXIS_NONE; plane++) {
        if (tw_has_plane(&operand->marks, plane)) {
            tw_mask mask = operand->marks.masks[plane];
            tw_broadcast_mask(&mask, axis);
            tw_set_plane(&operand->marks, plane, &mask);
        }
    }
}

static uint32_t nonzero_in(const uint32_t values[TW_TILE]) {
    static const uint32_t bits[TW_TILE] = {
#define FOUR(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
        FOUR(0),  FOUR(4),  FOUR(8), FOUR(12), FOUR(16),
        FOUR(20), FOUR(24), FOUR(28)
#undef FOUR
    };
    uint32_t row = 0;
    for (uint32_t column = 0; column < TW_TILE; column++) {
        row |= bits[column] & -(uint32_t)(values[column] << 1 != 0);
    }
    return row;
}

static void fetch(const tw_step *step, tw_operand *operand) {
    const tw_tile_regs *regs = tw_chip_settle(step->check->chip, step->processor->core);
    if (!regs) {
        operand->nonzero = tw_no_elements;
    } else if (operand->whereabouts == TW_IN_DEST) {
        const tw_tile *tile = tw_tile_regs_read_dest(regs, operand->index);
        TW_EACH_ROW(operand->nonzero, nonzero_in(tile->at[r]))
    } else {
        tw_tile_regs_src_nonzero(regs, (tw_src)operand->whereabouts, operand->index, operand->nonzero.rows);
    }
    if (operand->is_transposed) {
        tw_transpose_mask(&operand->nonzero, operand->faces_stay);
    }
    tw_broadcast_mask(&operand->nonzero, operand->broadcast);
}

const tw_mask *tw_nonzero(const tw_step *step, tw_operand *operand) { /* NOLINT(misc-no-recursion): two levels */
    if (operand->whereabouts == TW_PRODUCT_OF || operand->whereabouts == TW_SUM_OF) {
        const tw_mask *a = tw_nonzero(step, operand->parts[0]);
        const tw_mask *b = tw_nonzero(step, operand->parts[1]);
        const uint32_t either = operand->whereabouts == TW_SUM_OF ? ALL : 0;
        TW_EACH_ROW(operand->nonzero, (a->rows[r] & b->rows[r]) | ((a->rows[r] | b->rows[r]) & either))
    } else if (operand->whereabouts != TW_VALUES_KNOWN) {
        fetch(step, operand);
    }
    operand->whereabouts = TW_VALUES_KNOWN;
    return &operand->nonzero;
}

static void start_result(tw_operand *a, tw_operand *b, tw_whereabouts whereabouts, tw_operand *result) {
    tw_operand_init(result, &a->marks, whereabouts, 0);
    tw_add_marks(&result->marks, &b->marks);
    result->parts[0] = a;
    result->parts[1] = b;
}

/* The elements that are not known to be zero. */
static tw_mask live(const tw_step *step, tw_operand *operand) {
    const tw_mask *nonzero = tw_nonzero(step, operand);
    const tw_mask *undefined = tw_mask_of(&operand->marks, TW_UNDEFINED);
    tw_mask result;
    TW_EACH_ROW(result, nonzero->rows[r] | undefined->rows[r])
    return result;
}

void tw_multiply(const tw_step *step, tw_operand *a, tw_operand *b, bool zero_masks, tw_operand *result) {
    start_result(a, b, TW_PRODUCT_OF, result);
    if (zero_masks && tw_has_plane(&result->marks, TW_UNDEFINED)) {
        const tw_mask live_a = live(step, a);
        const tw_mask live_b = live(step, b);
        tw_mask undefined;
        TW_EACH_ROW(undefined, result->marks.masks[TW_UNDEFINED].rows[r] & live_a.rows[r] & live_b.rows[r])
        tw_set_plane(&result->marks, TW_UNDEFINED, &undefined);
    }
}

static void set_summed(const tw_step *step, tw_marks *marks, const tw_mask *summed) {
    const bool was_summed = tw_has_plane(marks, TW_SUMMED);
    tw_set_plane(marks, TW_SUMMED, summed);
    if (!was_summed && tw_has_plane(marks, TW_SUMMED)) {
        marks->summed_at = tw_spot_of(step->check, step->processor);
    }
}

/* Adds to `summed` what a term brings from padding to the elements that are not padding afterwards. */
static void bring(const tw_step *step, tw_operand *term, const tw_mask *padding_after, tw_mask *summed) {
    const tw_mask *padding = tw_mask_of(&term->marks, TW_PADDING);
    const tw_mask *earlier = tw_mask_of(&term->marks, TW_SUMMED);
    tw_mask suspect;
    uint32_t any = 0;
    TW_EACH_ROW(suspect, (padding->rows[r] | earlier->rows[r]) & ~padding_after->rows[r])
    for (uint32_t r = 0; r < TW_TILE; r++) {
        any |= suspect.rows[r];
    }
    if (any) {
        const tw_mask *nonzero = tw_nonzero(step, term);
        TW_EACH_ROW(*summed, summed->rows[r] | (suspect.rows[r] & nonzero->rows[r]))
    }
}

void tw_add(const tw_step *step, tw_operand *a, tw_operand *b, bool shifts_a, tw_operand *result) {
    start_result(a, b, TW_SUM_OF, result);
    if (!(result->marks.planes & ~(1U << TW_UNDEFINED))) {
        return;
    }
    const tw_mask *padding_a = tw_mask_of(&a->marks, TW_PADDING);
    const tw_mask *padding_b = tw_mask_of(&b->marks, TW_PADDING);
    tw_mask padding;
    tw_mask summed = tw_no_elements;
    TW_EACH_ROW(padding, padding_a->rows[r] & (shifts_a ? ALL : padding_b->rows[r]))
    bring(step, a, &padding, &summed);
    bring(step, b, &padding, &summed);
    tw_set_plane(&result->marks, TW_PADDING, &padding);
    set_summed(step, &result->marks, &summed);
}

/* Each line along the axis becomes whether any of it is set, in all its elements. */
static tw_mask any_along(const tw_mask *mask, tw_axis axis) {
    tw_mask result = *mask;
    if (axis != TW_AXIS_ROW) {
        uint32_t columns = 0;
        for (uint32_t r = 0; r < TW_TILE; r++) {
            columns |= mask->rows[r];
        }
        TW_EACH_ROW(result, columns)
    }
    if (axis != TW_AXIS_COLUMN) {
        TW_EACH_ROW(result, result.rows[r] ? ALL : 0)
    }
    return result;
}

static tw_mask all_along(const tw_mask *mask, tw_axis axis) {
    tw_mask result;
    TW_EACH_ROW(result, ~mask->rows[r])
    result = any_along(&result, axis);
    TW_EACH_ROW(result, ~result.rows[r])
    return result;
}

void tw_reduce(const tw_step *step, tw_operand *terms, tw_axis axis, bool sums, tw_marks *result) {
    const tw_mask padding = all_along(tw_mask_of(&terms->marks, TW_PADDING), axis);
    const tw_mask undefined = any_along(tw_mask_of(&terms->marks, TW_UNDEFINED), axis);
    const tw_mask kept = tw_result_mask(axis);
    tw_mask summed = tw_no_elements;
    if (sums) {
        bring(step, terms, &padding, &summed);
        summed = any_along(&summed, axis);
    }
    tw_copy_marks(result, &terms->marks);
    tw_set_plane(result, TW_PADDING, &padding);
    tw_set_plane(result, TW_UNDEFINED, &undefined);
    set_summed(step, result, &summed);
    tw_keep_marks(result, &kept);
}

/* The scaler is row 0 of each face. It runs along the data's rows in a row reduction, and else down its face. */
static tw_mask spread(const tw_mask *scaler, tw_axis axis) {
    tw_mask weights;
    for (uint32_t r = 0; r < TW_TILE; r++) {
        const uint32_t faces = scaler->rows[r / FACE * FACE] >> r % FACE & 0x10001U;
        weights.rows[r] = axis == TW_AXIS_ROW ? scaler->rows[0] : faces * 0xFFFFU;
    }
    return weights;
}

void tw_spread_scaler(const tw_step *step, tw_operand *scaler, tw_axis axis) {
    const tw_mask undefined = spread(tw_mask_of(&scaler->marks, TW_UNDEFINED), axis);
    scaler->nonzero = spread(tw_nonzero(step, scaler), axis);
    scaler->marks.planes = 0;
    tw_set_plane(&scaler->marks, TW_UNDEFINED, &undefined);
}

/* The product of two Boolean matrices, added to `result`. */
static void add_product(const tw_mask *left, const tw_mask *right, tw_mask *result) {
    uint32_t row = 0;
    for (uint32_t r = 0; r < TW_TILE; r++) {
        if (r == 0 || left->rows[r] != left->rows[r - 1]) {
            row = 0;
            for (uint32_t bits = left->rows[r]; bits; bits &= bits - 1) {
                row |= right->rows[__builtin_ctz(bits)];
            }
        }
        result->rows[r] |= row;
    }
}

static bool is_empty(const tw_mask *mask) {
    tw_marks scratch;
    scratch.planes = 0;
    tw_set_plane(&scratch, TW_PADDING, mask);
    return !scratch.planes;
}

void tw_matmul(const tw_step *step, tw_operand *left, tw_operand *right, tw_marks *result) {
    const tw_mask rows = all_along(tw_mask_of(&left->marks, TW_PADDING), TW_AXIS_ROW);
    const tw_mask columns = all_along(tw_mask_of(&right->marks, TW_PADDING), TW_AXIS_COLUMN);
    tw_mask from_left = tw_no_elements;
    tw_mask from_right = tw_no_elements;
    tw_mask padding;
    tw_mask summed = tw_no_elements;
    TW_EACH_ROW(padding, rows.rows[r] | columns.rows[r])
    bring(step, left, &rows, &from_left);
    bring(step, right, &columns, &from_right);
    if (!is_empty(&from_left) || !is_empty(&from_right)) {
        add_product(&from_left, tw_nonzero(step, right), &summed);
        add_product(tw_nonzero(step, left), &from_right, &summed);
        TW_EACH_ROW(summed, summed.rows[r] & ~padding.rows[r])
    }
    tw_copy_marks(result, &left->marks);
    tw_inherit_blame(result, &right->marks);
    result->planes |= right->marks.planes;
    tw_set_plane(result, TW_PADDING, &padding);
    set_summed(step, result, &summed);
    if (tw_has_plane(result, TW_UNDEFINED)) {
        const tw_mask live_left = live(step, left);
        const tw_mask live_right = live(step, right);
        tw_mask undefined = tw_no_elements;
        add_product(tw_mask_of(&left->marks, TW_UNDEFINED), &live_right, &undefined);
        add_product(&live_left, tw_mask_of(&right->marks, TW_UNDEFINED), &undefined);
        tw_set_plane(result, TW_UNDEFINED, &undefined);
    }
}
