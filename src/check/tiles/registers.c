#include "check/tiles/registers.h"

#include "check/explain/reporter.h"
#include "check/tiles/nonfinite.h"
#include "tile/formats/vector_words.h"

static const tw_tile_state blank = {0};

void tw_clear_dest(tw_register_taint *registers, uint32_t first, uint32_t count) {
    for (tw_tile_state *tile = &registers->dest[first]; count--; tile++) {
        tile->elements.planes = 0;
        tile->cut_at = TW_NOWHERE;
        tile->is_filled = false;
        tile->is_tilized = false;
        tile->reductions = 0;
        tile->is_shifted = false;
        tile->may_be_nonfinite = false;
        tile->awaits_settling = false;
    }
}

static const tw_tile_state *input_of(const tw_register_taint *registers, const tw_matrix_job *job, tw_src src) {
    const bool turns_dest = TW_MATRIX_OP_OF(job->word) == TW_MATRIX_TRANSPOSE_DEST && src == TW_SRC_A;
    if (turns_dest || (job->word & (src == TW_SRC_A ? TW_MATRIX_DEST_TO_A : TW_MATRIX_DEST_TO_B))) {
        return &registers->dest[job->dest];
    }
    return tw_reads_bank(job->word, src) ? &registers->src[src][job->bank[src]] : &blank;
}

static void elementwise(const tw_job_context *context, const tw_matrix_job *job, tw_tainted_operand *a,
                        tw_tainted_operand *b, tw_tile_state *dest) {
    const uint32_t op = TW_MATRIX_OP_OF(job->word);
    const tw_axis axis = TW_MATRIX_AXIS_OF(job->word);
    tw_tainted_operand term;
    tw_operand_broadcast(b, axis);
    if (op == TW_MATRIX_MULTIPLY) {
        tw_multiply(context, a, b, true, &term);
    } else {
        tw_add(context, a, b, op == TW_MATRIX_SUBTRACT || axis != TW_AXIS_NONE, &term);
    }
    const bool reuses_dest = job->word & (TW_MATRIX_DEST_TO_A | TW_MATRIX_DEST_TO_B);
    if (dest->is_filled && !reuses_dest && (op == TW_MATRIX_MULTIPLY || (job->word & TW_MATRIX_ACCUMULATE))) {
        tw_tainted_operand earlier;
        tw_tainted_operand sum;
        tw_operand_init(&earlier, &dest->elements, TW_FROM_DEST, job->dest);
        tw_add(context, &earlier, &term, false, &sum);
        tw_copy_tile_taint(&dest->elements, &sum.elements);
    } else {
        tw_copy_tile_taint(&dest->elements, &term.elements);
    }
}

static bool is_whole_lines(const tw_tile_taint *elements, tw_axis axis) {
    const tw_mask *padding = tw_mask_of(elements, TW_PADDING);
    bool is_whole = !(elements->planes & ~(1U << TW_PADDING));
    for (uint32_t r = 0; r < TW_TILE; r++) {
        is_whole &= axis == TW_AXIS_ROW ? padding->rows[r] + 1 <= 1 : padding->rows[r] == padding->rows[0];
    }
    return is_whole && (axis != TW_AXIS_SCALAR || !elements->planes);
}

static void reduce(const tw_job_context *context, uint32_t word, tw_tainted_operand *a, tw_tainted_operand *b,
                   tw_tile_taint *result) {
    const tw_axis axis = TW_MATRIX_AXIS_OF(word);
    const bool sums = TW_MATRIX_OP_OF(word) == TW_MATRIX_SUM;
    tw_tainted_operand *data = sums && axis == TW_AXIS_ROW ? b : a;
    tw_tainted_operand *scaler = data == a ? b : a;
    const tw_mask *undefined = tw_mask_of(&scaler->elements, TW_UNDEFINED);
    /* The common case needs no values: a defined scaler, and padding only in lines of its own. */
    if (!sums || (!undefined->rows[0] && !undefined->rows[TW_TILE / 2] && is_whole_lines(&data->elements, axis))) {
        tw_reduce(context, data, axis, false, result);
        return;
    }
    tw_tainted_operand terms;
    tw_spread_scaler(context, scaler, axis);
    tw_multiply(context, data, scaler, true, &terms);
    tw_reduce(context, &terms, axis, true, result);
}

static void propagate_taint(const tw_job_context *context, const tw_matrix_job *job,
                            const tw_tile_state *const inputs[2], tw_tile_state *dest) {
    const tw_matrix_op op = TW_MATRIX_OP_OF(job->word);
    tw_tainted_operand operands[2];
    tw_tile_taint term;
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
        const bool is_dest = inputs[src] == dest;
        tw_operand_init(&operands[src], &inputs[src]->elements, is_dest ? TW_FROM_DEST : (tw_value_source)src,
                        is_dest ? job->dest : job->bank[src]);
        if (inputs[src]->may_be_nonfinite && op >= TW_MATRIX_ADD && op != TW_MATRIX_MAX) {
            tw_taint_nonfinite(context, &operands[src]);
        }
    }
    if (op == TW_MATRIX_TRANSPOSE || op == TW_MATRIX_TRANSPOSE_DEST || (job->word & TW_MATRIX_TRANSPOSE_A)) {
        tw_operand_transpose(&operands[TW_SRC_A], job->word & TW_MATRIX_FACES_STAY);
    }
    if (op == TW_MATRIX_BROADCAST) {
        tw_operand_broadcast(&operands[TW_SRC_B], TW_MATRIX_AXIS_OF(job->word));
        tw_copy_tile_taint(&dest->elements, &operands[TW_SRC_B].elements);
    } else if (op < TW_MATRIX_ADD) {
        tw_copy_tile_taint(&dest->elements, &operands[TW_SRC_A].elements);
    } else if (op <= TW_MATRIX_MULTIPLY) {
        elementwise(context, job, &operands[TW_SRC_A], &operands[TW_SRC_B], dest);
    } else if (op == TW_MATRIX_MATMUL) {
        tw_matmul(context, &operands[TW_SRC_B], &operands[TW_SRC_A], &term);
        tw_add_tile_taint(&dest->elements, &term);
    } else {
        reduce(context, job->word, &operands[TW_SRC_A], &operands[TW_SRC_B], &term);
        tw_add_tile_taint(&dest->elements, &term);
    }
}

void tw_follow_matrix_job(const tw_job_context *context, tw_register_taint *registers, const tw_matrix_job *job) {
    const tw_matrix_op op = TW_MATRIX_OP_OF(job->word);
    const tw_tile_state *const inputs[2] = {input_of(registers, job, TW_SRC_A), input_of(registers, job, TW_SRC_B)};
    tw_tile_state *dest = &registers->dest[job->dest];
    const bool meets_nonfinite = inputs[TW_SRC_A]->may_be_nonfinite || inputs[TW_SRC_B]->may_be_nonfinite;
    if (inputs[TW_SRC_A]->elements.planes || inputs[TW_SRC_B]->elements.planes || meets_nonfinite ||
        (dest->elements.planes && op < TW_MATRIX_MATMUL)) {
        propagate_taint(context, job, inputs, dest);
    }
    dest->cut_at = op < TW_MATRIX_ADD ? inputs[op == TW_MATRIX_BROADCAST]->cut_at : TW_NOWHERE;
    const bool keeps_dest = inputs[TW_SRC_A] == dest || inputs[TW_SRC_B] == dest || (job->word & TW_MATRIX_ACCUMULATE);
    dest->reductions = keeps_dest ? dest->reductions : 0;
    if (op == TW_MATRIX_SUM || op == TW_MATRIX_MAX) {
        dest->reductions = (uint8_t)(1U << TW_MATRIX_AXIS_OF(job->word));
    }
    dest->is_shifted = op == TW_MATRIX_SUBTRACT;
    dest->may_be_nonfinite = meets_nonfinite || (dest->may_be_nonfinite && op >= TW_MATRIX_ADD);
    dest->awaits_settling = dest->may_be_nonfinite && tw_has_plane(&dest->elements, TW_SWALLOWED);
    dest->is_filled = true;
    dest->is_tilized = op == TW_MATRIX_TILIZE;
}

/* An operation that is not known to add, multiply or choose. It is taken to mask padding, so as to stay silent. */
static void combine_loosely(const tw_tainted_operand *operands, uint32_t count, tw_tile_taint *result) {
    tw_copy_tile_taint(result, &operands[0].elements);
    for (uint32_t i = 1; i < count; i++) {
        const tw_mask *theirs = tw_mask_of(&operands[i].elements, TW_PADDING);
        const tw_mask *ours = tw_mask_of(result, TW_PADDING);
        tw_mask padding;
        TW_EACH_ROW(padding, ours->rows[r] & theirs->rows[r])
        tw_add_tile_taint(result, &operands[i].elements);
        tw_set_plane(result, TW_PADDING, &padding);
        result->planes &= ~(1U << TW_SUMMED);
    }
}

static void choose(const tw_job_context *context, tw_tainted_operand *condition, const tw_tile_taint *if_set,
                   const tw_tile_taint *if_zero, tw_tile_taint *result) {
    tw_copy_tile_taint(result, if_zero);
    tw_blend_tile_taint(result, if_set, tw_nonzero(context, condition));
    condition->elements.planes &= 1U << TW_UNDEFINED;
    tw_add_tile_taint(result, &condition->elements);
}

static void combine(const tw_job_context *context, const tw_job *job, tw_tainted_operand *in, uint32_t count,
                    tw_tainted_operand *result) {
    tw_tainted_operand product;
    switch (TW_VECTOR_OP_OF(job->vector.word)) {
    case TW_VECTOR_ADD:
    case TW_VECTOR_ADD_INT:
        tw_add(context, &in[0], &in[1], false, result);
        break;
    case TW_VECTOR_SUB:
    case TW_VECTOR_SUB_INT:
    case TW_VECTOR_ADD_COLUMN:
    case TW_VECTOR_SUB_COLUMN:
    case TW_VECTOR_ADD_ROW:
    case TW_VECTOR_SUB_ROW:
        tw_add(context, &in[0], &in[1], true, result);
        break;
    case TW_VECTOR_MUL: /* in 32 bits, an undefined NaN survives a zero */
    case TW_VECTOR_MUL_COLUMN:
    case TW_VECTOR_MUL_ROW:
    case TW_VECTOR_DIV:
        tw_multiply(context, &in[0], &in[1], !job->fp32_dest, result);
        break;
    case TW_VECTOR_MUL_INT:
    case TW_VECTOR_AND:
        tw_multiply(context, &in[0], &in[1], true, result);
        break;
    case TW_VECTOR_MAC:
        tw_multiply(context, &in[0], &in[1], false, &product);
        tw_add(context, &product, &in[2], false, result);
        break;
    case TW_VECTOR_WHERE:
    case TW_VECTOR_WHERE_INT:
        choose(context, &in[0], &in[1].elements, &in[2].elements, &result->elements);
        break;
    case TW_VECTOR_MASK:
    case TW_VECTOR_MASK_POSINF:
    case TW_VECTOR_MASK_INT:
        choose(context, &in[1], &in[0].elements, &blank.elements, &result->elements);
        break;
    default:
        combine_loosely(in, count, &result->elements);
    }
}

static void reduce_block(const tw_job_context *context, tw_register_taint *registers, const tw_vector_job *job,
                         tw_axis axis) {
    const uint32_t op = TW_VECTOR_OP_OF(job->word);
    const bool sums = op == TW_VECTOR_REDUCE_SUM || op == TW_VECTOR_REDUCE_AVG || op == TW_VECTOR_REDUCE_SUM_INT;
    const tw_vector_block block = tw_vector_block_of(job);
    for (uint32_t index = 0; index < block.rows * block.columns; index++) {
        tw_tile_taint *elements = &registers->dest[job->result + index].elements;
        if (elements->planes) {
            tw_tainted_operand terms;
            tw_operand_init(&terms, elements, TW_FROM_DEST, job->result + index);
            tw_reduce(context, &terms, axis, sums, elements);
            tw_add_tile_taint(&registers->dest[job->result + index - index % block.columns].elements, elements);
        }
    }
}

static tw_mask mask_of_faces(uint32_t faces) {
    tw_mask mask;
    TW_EACH_ROW(mask, (faces >> r / 16 * 2 & 1) * 0xFFFFU | (faces >> r / 16 * 2 & 2) * 0x7FFF8000U)
    return mask;
}

static void follow_elements(const tw_job_context *context, tw_register_taint *registers, const tw_job *job,
                            const tw_vector_facts *facts) {
    tw_tainted_operand in[3];
    tw_tainted_operand result;
    for (uint32_t i = 0; i < facts->operands; i++) {
        const uint32_t index = job->vector.operands[i];
        tw_operand_init(&in[i], &registers->dest[index].elements, TW_FROM_DEST, index);
    }
    if (facts->reach == TW_REACH_BROADCAST_COLUMN || facts->reach == TW_REACH_BROADCAST_ROW) {
        tw_operand_broadcast(&in[1], facts->reach == TW_REACH_BROADCAST_ROW ? TW_AXIS_ROW : TW_AXIS_COLUMN);
    }
    result.elements.planes = 0;
    if (facts->operands) {
        combine(context, job, in, facts->operands, &result);
    }
    tw_tile_taint *dest = &registers->dest[job->vector.result].elements;
    if (TW_VECTOR_FACES_OF(job->vector.word) == TW_VECTOR_ALL_FACES) {
        tw_copy_tile_taint(dest, &result.elements);
    } else {
        const tw_mask computed = mask_of_faces(TW_VECTOR_FACES_OF(job->vector.word));
        tw_blend_tile_taint(dest, &result.elements, &computed);
    }
}

void tw_follow_vector_job(const tw_job_context *context, tw_register_taint *registers, const tw_job *job) {
    const tw_vector_facts facts = tw_vector_describe(job->vector.word);
    tw_tile_state *dest = &registers->dest[job->vector.result];
    dest->is_filled = true;
    if (facts.reach == TW_REACH_REDUCE_ROWS || facts.reach == TW_REACH_REDUCE_COLUMNS) {
        reduce_block(context, registers, &job->vector,
                     facts.reach == TW_REACH_REDUCE_ROWS ? TW_AXIS_ROW : TW_AXIS_COLUMN);
        return;
    }
    uint32_t planes = dest->elements.planes;
    tw_call_site cut_at = TW_NOWHERE;
    const uint32_t op = TW_VECTOR_OP_OF(job->vector.word);
    const bool was_shifted = registers->dest[job->vector.operands[0]].is_shifted;
    uint8_t reductions = 0;
    bool may_be_nonfinite = tw_may_give_nonfinite(&job->vector, was_shifted);
    for (uint32_t i = 0; i < facts.operands; i++) {
        const tw_tile_state *operand = &registers->dest[job->vector.operands[i]];
        if (operand->awaits_settling) {
            tw_settle_nonfinite(context, registers, job->vector.operands[i]);
        }
        reductions |= operand->reductions;
        may_be_nonfinite |= operand->may_be_nonfinite;
        planes |= operand->elements.planes;
        cut_at = cut_at.stack ? cut_at : operand->cut_at;
    }
    dest->cut_at = cut_at;
    dest->reductions = reductions;
    dest->is_shifted = op == TW_VECTOR_SUB || op == TW_VECTOR_SUB_COLUMN || (was_shifted && op == TW_VECTOR_MUL_SCALAR);
    dest->may_be_nonfinite = may_be_nonfinite;
    if (planes) {
        follow_elements(context, registers, job, &facts);
    }
}

/* The 32 lanes of a vector are every other element of four rows of a face. */
static uint32_t lanes_of(const tw_mask *mask, uint32_t vector) {
    const tw_lane_place first = tw_lane_place_of(vector, 0);
    uint32_t lanes = 0;
    for (uint32_t row = 0; row < 4; row++) {
        uint32_t bits = mask->rows[first.row + row] >> first.column & 0x5555U;
        bits = (bits | bits >> 1) & 0x3333U;
        bits = (bits | bits >> 2) & 0x0F0FU;
        lanes |= ((bits | bits >> 4) & 0xFFU) << 8 * row;
    }
    return lanes;
}

static void store_lanes(tw_tile_taint *elements, tw_plane plane, const tw_sfpi_event *store, uint32_t tainted) {
    const uint32_t changed = (lanes_of(tw_mask_of(elements, plane), store->vector) ^ tainted) & store->stored_lanes;
    if (!changed) {
        return;
    }
    const tw_lane_place first = tw_lane_place_of(store->vector, 0);
    tw_mask mask = *tw_mask_of(elements, plane);
    for (uint32_t row = 0; row < 4; row++) {
        uint32_t bits = changed >> 8 * row & 0xFFU;
        bits = (bits | bits << 4) & 0x0F0FU;
        bits = (bits | bits << 2) & 0x3333U;
        mask.rows[first.row + row] ^= ((bits | bits << 1) & 0x5555U) << first.column;
    }
    tw_set_plane(elements, plane, &mask);
}

/* Padding is not followed through hand-written code, where a sum cannot be told from a shift. What the matrix
 * unit has swallowed stays in its place. */
void tw_follow_sfpi_access(tw_register_taint *registers, const tw_sfpi_event *event) {
    tw_tile_taint *elements = &registers->dest[event->tile].elements;
    if (!event->stores) {
        if (tw_has_plane(elements, TW_UNDEFINED)) {
            registers->sfpi_undefined_from = elements->undefined_from;
            *event->loaded_taint = lanes_of(&elements->masks[TW_UNDEFINED], event->vector);
        }
        return;
    }
    registers->dest[event->tile].is_filled = true;
    registers->dest[event->tile].may_be_nonfinite = true;
    if (!tw_has_plane(elements, TW_UNDEFINED)) {
        elements->undefined_from = registers->sfpi_undefined_from;
    }
    for (tw_plane plane = 0; plane < TW_SWALLOWED && (elements->planes || event->stored_taint); plane++) {
        store_lanes(elements, plane, event, plane == TW_UNDEFINED ? event->stored_taint : 0);
    }
}
