#include "check/tiles/operands.h"

enum { FACE = 16 };

#define ALL UINT32_MAX

void tw_operand_init(tw_tainted_operand *operand, const tw_tile_taint *elements, tw_value_source source,
                     uint32_t index) {
    tw_copy_tile_taint(&operand->elements, elements);
    operand->source = source;
    operand->index = index;
    operand->is_transposed = false;
    operand->broadcast = TW_AXIS_NONE;
}

void tw_operand_transpose(tw_tainted_operand *operand, bool faces_stay) {
    operand->is_transposed = true;
    operand->faces_stay = faces_stay;
    for (tw_plane plane = 0; plane < TW_PLANES; plane++) {
        if (tw_has_plane(&operand->elements, plane)) {
            tw_transpose_mask(&operand->elements.masks[plane], faces_stay);
        }
    }
}

void tw_operand_broadcast(tw_tainted_operand *operand, tw_axis axis) {
    operand->broadcast = axis;
    for (tw_plane plane = 0; plane < TW_PLANES && axis != TW_AXIS_NONE; plane++) {
        if (tw_has_plane(&operand->elements, plane)) {
            tw_mask mask = operand->elements.masks[plane];
            tw_broadcast_mask(&mask, axis);
            tw_set_plane(&operand->elements, plane, &mask);
        }
    }
}

static void fetch(const tw_job_context *context, tw_tainted_operand *operand) {
    tw_chip_view *chip = context->check->chip;
    if (context->values) {
        operand->nonzero = context->values[operand->source];
    } else {
        chip->find_nonzero(chip, context->processor->core, (tw_register_file)operand->source, operand->index,
                           operand->nonzero.rows);
    }
    if (operand->is_transposed) {
        tw_transpose_mask(&operand->nonzero, operand->faces_stay);
    }
    tw_broadcast_mask(&operand->nonzero, operand->broadcast);
}

const tw_mask *tw_nonzero(const tw_job_context *context,
                          tw_tainted_operand *operand) { /* NOLINT(misc-no-recursion): two levels */
    if (operand->source == TW_PRODUCT_OF || operand->source == TW_SUM_OF) {
        const tw_mask *a = tw_nonzero(context, operand->parts[0]);
        const tw_mask *b = tw_nonzero(context, operand->parts[1]);
        const uint32_t either = operand->source == TW_SUM_OF ? ALL : 0;
        TW_EACH_ROW(operand->nonzero, (a->rows[r] & b->rows[r]) | ((a->rows[r] | b->rows[r]) & either))
    } else if (operand->source != TW_VALUES_KNOWN) {
        fetch(context, operand);
    }
    operand->source = TW_VALUES_KNOWN;
    return &operand->nonzero;
}

static void start_result(tw_tainted_operand *a, tw_tainted_operand *b, tw_value_source source,
                         tw_tainted_operand *result) {
    tw_operand_init(result, &a->elements, source, 0);
    tw_add_tile_taint(&result->elements, &b->elements);
    result->parts[0] = a;
    result->parts[1] = b;
}

/* The elements that are not known to be zero. */
static tw_mask live(const tw_job_context *context, tw_tainted_operand *operand) {
    const tw_mask *nonzero = tw_nonzero(context, operand);
    const tw_mask *undefined = tw_mask_of(&operand->elements, TW_UNDEFINED);
    tw_mask result;
    TW_EACH_ROW(result, nonzero->rows[r] | undefined->rows[r])
    return result;
}

void tw_multiply(const tw_job_context *context, tw_tainted_operand *a, tw_tainted_operand *b, bool zero_masks,
                 tw_tainted_operand *result) {
    start_result(a, b, TW_PRODUCT_OF, result);
    if (zero_masks && tw_has_plane(&result->elements, TW_UNDEFINED)) {
        const tw_mask live_a = live(context, a);
        const tw_mask live_b = live(context, b);
        tw_mask undefined;
        TW_EACH_ROW(undefined, result->elements.masks[TW_UNDEFINED].rows[r] & live_a.rows[r] & live_b.rows[r])
        tw_set_plane(&result->elements, TW_UNDEFINED, &undefined);
    }
}

static void set_summed(const tw_job_context *context, tw_tile_taint *elements, const tw_mask *summed) {
    const bool was_summed = tw_has_plane(elements, TW_SUMMED);
    tw_set_plane(elements, TW_SUMMED, summed);
    if (!was_summed && tw_has_plane(elements, TW_SUMMED)) {
        elements->summed_at = tw_call_site_of(context->check, context->processor);
    }
}

/* Adds to `summed` what a term brings from padding to the elements that are not padding afterwards. */
static void bring(const tw_job_context *context, tw_tainted_operand *term, const tw_mask *padding_after,
                  tw_mask *summed) {
    const tw_mask *padding = tw_mask_of(&term->elements, TW_PADDING);
    const tw_mask *earlier = tw_mask_of(&term->elements, TW_SUMMED);
    tw_mask suspect;
    uint32_t any = 0;
    TW_EACH_ROW(suspect, (padding->rows[r] | earlier->rows[r]) & ~padding_after->rows[r])
    for (uint32_t r = 0; r < TW_TILE; r++) {
        any |= suspect.rows[r];
    }
    if (any) {
        const tw_mask *nonzero = tw_nonzero(context, term);
        TW_EACH_ROW(*summed, summed->rows[r] | (suspect.rows[r] & nonzero->rows[r]))
    }
}

void tw_add(const tw_job_context *context, tw_tainted_operand *a, tw_tainted_operand *b, bool shifts_a,
            tw_tainted_operand *result) {
    start_result(a, b, TW_SUM_OF, result);
    if (!(result->elements.planes & (1U << TW_PADDING | 1U << TW_SUMMED))) {
        return;
    }
    const tw_mask *padding_a = tw_mask_of(&a->elements, TW_PADDING);
    const tw_mask *padding_b = tw_mask_of(&b->elements, TW_PADDING);
    tw_mask padding;
    tw_mask summed = tw_no_elements;
    TW_EACH_ROW(padding, padding_a->rows[r] & (shifts_a ? ALL : padding_b->rows[r]))
    bring(context, a, &padding, &summed);
    bring(context, b, &padding, &summed);
    tw_set_plane(&result->elements, TW_PADDING, &padding);
    set_summed(context, &result->elements, &summed);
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

void tw_reduce(const tw_job_context *context, tw_tainted_operand *terms, tw_axis axis, bool sums,
               tw_tile_taint *result) {
    const tw_mask padding = all_along(tw_mask_of(&terms->elements, TW_PADDING), axis);
    const tw_mask undefined = any_along(tw_mask_of(&terms->elements, TW_UNDEFINED), axis);
    const tw_mask swallowed = any_along(tw_mask_of(&terms->elements, TW_SWALLOWED), axis);
    const tw_mask kept = tw_result_mask(axis);
    tw_mask summed = tw_no_elements;
    if (sums) {
        bring(context, terms, &padding, &summed);
        summed = any_along(&summed, axis);
    }
    tw_copy_tile_taint(result, &terms->elements);
    tw_set_plane(result, TW_PADDING, &padding);
    tw_set_plane(result, TW_UNDEFINED, &undefined);
    tw_set_plane(result, TW_SWALLOWED, &swallowed);
    set_summed(context, result, &summed);
    tw_keep_tile_taint(result, &kept);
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

void tw_spread_scaler(const tw_job_context *context, tw_tainted_operand *scaler, tw_axis axis) {
    const tw_mask undefined = spread(tw_mask_of(&scaler->elements, TW_UNDEFINED), axis);
    scaler->nonzero = spread(tw_nonzero(context, scaler), axis);
    scaler->elements.planes = 0;
    tw_set_plane(&scaler->elements, TW_UNDEFINED, &undefined);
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
    tw_tile_taint scratch;
    scratch.planes = 0;
    tw_set_plane(&scratch, TW_PADDING, mask);
    return !scratch.planes;
}

void tw_matmul(const tw_job_context *context, tw_tainted_operand *left, tw_tainted_operand *right,
               tw_tile_taint *result) {
    const tw_mask rows = all_along(tw_mask_of(&left->elements, TW_PADDING), TW_AXIS_ROW);
    const tw_mask columns = all_along(tw_mask_of(&right->elements, TW_PADDING), TW_AXIS_COLUMN);
    tw_mask from_left = tw_no_elements;
    tw_mask from_right = tw_no_elements;
    tw_mask padding;
    tw_mask summed = tw_no_elements;
    TW_EACH_ROW(padding, rows.rows[r] | columns.rows[r])
    bring(context, left, &rows, &from_left);
    bring(context, right, &columns, &from_right);
    if (!is_empty(&from_left) || !is_empty(&from_right)) {
        add_product(&from_left, tw_nonzero(context, right), &summed);
        add_product(tw_nonzero(context, left), &from_right, &summed);
        TW_EACH_ROW(summed, summed.rows[r] & ~padding.rows[r])
    }
    tw_copy_tile_taint(result, &left->elements);
    tw_inherit_blame(result, &right->elements);
    result->planes |= right->elements.planes;
    tw_set_plane(result, TW_PADDING, &padding);
    set_summed(context, result, &summed);
    if (tw_has_plane(result, TW_SWALLOWED)) {
        tw_mask swallowed = any_along(tw_mask_of(&left->elements, TW_SWALLOWED), TW_AXIS_ROW);
        const tw_mask down = any_along(tw_mask_of(&right->elements, TW_SWALLOWED), TW_AXIS_COLUMN);
        TW_EACH_ROW(swallowed, swallowed.rows[r] | down.rows[r])
        tw_set_plane(result, TW_SWALLOWED, &swallowed);
    }
    if (tw_has_plane(result, TW_UNDEFINED)) {
        const tw_mask live_left = live(context, left);
        const tw_mask live_right = live(context, right);
        tw_mask undefined = tw_no_elements;
        add_product(tw_mask_of(&left->elements, TW_UNDEFINED), &live_right, &undefined);
        add_product(&live_left, tw_mask_of(&right->elements, TW_UNDEFINED), &undefined);
        tw_set_plane(result, TW_UNDEFINED, &undefined);
    }
}
