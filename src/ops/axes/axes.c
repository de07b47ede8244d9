#include "tilewright/ops/axes.h"

#include "axes/layout.h"
#include "base/numbers.h"
#include "ops/operands.h"
#include "ops/shards.h"

/* `shape` has the steps and the terms; what follows from y is added here. */
static void add_program(tw_builder *builder, uint32_t op, const tw_operand *x, const tw_operand *y, axes_shape shape) {
    if (!tw_planning(builder)) {
        return;
    }
    shape.rows = tw_divide_up(tw_dimension(y, 1), TW_TILE);
    shape.columns = y->paging.page_columns;
    shape.batch_step = tw_divide_up(tw_dimension(x, 1), TW_TILE) * x->paging.page_columns;
    shape.last_height = tw_last_tile_extent(tw_dimension(y, 1));
    shape.last_width = tw_last_tile_extent(tw_dimension(y, 0));
    const uint32_t tiles = y->paging.page_rows * y->paging.page_columns;
    const uint32_t count = tw_min(tiles, tw_grid_size(builder->target));
    const tw_core_set cores = tw_first_cores(builder->target, count);
    tw_require_l1(builder, 3ULL * AXES_BATCH_TILES * x->paging.page_bytes, "the buffers for x");
    tw_add_cb(builder, &cores, AXES_CB_X, x->spec.dtype, 2 * AXES_BATCH_TILES);
    tw_add_cb(builder, &cores, AXES_CB_Y, x->spec.dtype, AXES_BATCH_TILES);

    const axes_settings settings = {op};
    const tw_compute_config config = {.fp32_dest = true,
                                      .unpack_to_dest = (uint64_t)(x->spec.dtype == TW_FLOAT32) << AXES_CB_X};
    tw_kernel_draft *reader = tw_add_reader(builder, "axes/reader.cpp", &cores, (tw_words){0});
    tw_kernel_draft *writer = tw_add_writer(builder, "axes/writer.cpp", &cores, (tw_words){0});
    tw_kernel_draft *compute = tw_add_compute(builder, "axes/compute.cpp", &cores, TW_WORDS(settings), config);
    tw_pass_tensor(builder, reader, x);
    tw_pass_tensor(builder, writer, y);
    tw_pass_common(builder, reader, TW_WORDS(shape));
    tw_pass_common(builder, compute, TW_WORDS(shape));
    tw_kernel_draft *kernels[] = {reader, writer, compute};
    for (uint32_t n = 0; n < count; ++n) {
        const tw_share run = tw_share_of(tiles, count, n);
        const axes_share share = {run.first, run.count};
        for (uint32_t i = 0; i < TW_COUNT_OF(kernels); ++i) {
            tw_pass_to_core(builder, kernels[i], tw_nth_core(builder->target, n), TW_WORDS(share));
        }
    }
}

static void plan_transpose(tw_builder *builder, const tw_transpose_args *args) {
    const tw_operand *x = tw_add_input(builder, "x", args->x);
    tw_require(builder, x->spec.rank >= 2, "x has %u dimensions; it needs at least 2", x->spec.rank);
    if (!tw_require_dtype(builder, x, TW_FLOAT_DTYPES)) {
        return;
    }
    tw_tensor_spec spec = tw_interleaved_like(x);
    spec.shape[spec.rank - 1] = tw_dimension(x, 1);
    spec.shape[spec.rank - 2] = tw_dimension(x, 0);
    const tw_operand *y = tw_add_output(builder, "y", &spec, args->y);
    add_program(builder, AXES_TRANSPOSE, x, y,
                (axes_shape){.terms = 1, .row_step = 1, .column_step = x->paging.page_columns});
}

static void plan_mean(tw_builder *builder, const tw_mean_args *args) {
    const tw_operand *x = tw_add_input(builder, "x", args->x);
    const int64_t back = args->dim < 0 ? -1 - (int64_t)args->dim : (int64_t)x->spec.rank - 1 - args->dim;
    tw_require(builder, back >= 0 && back < tw_min(2, x->spec.rank),
               "dim is %d; it must be one of the last two of x, which has %u", args->dim, x->spec.rank);
    if (!tw_require_dtype(builder, x, TW_FLOAT_DTYPES)) {
        return;
    }
    const uint32_t count = tw_dimension(x, (uint32_t)back), across = x->paging.page_columns;
    tw_tensor_spec spec = tw_interleaved_like(x);
    spec.shape[spec.rank - 1 - back] = 1;
    const tw_operand *y = tw_add_output(builder, "y", &spec, args->y);
    add_program(builder, back == 0 ? AXES_MEAN_OF_ROW : AXES_MEAN_OF_COLUMN, x, y,
                (axes_shape){.terms = tw_divide_up(count, TW_TILE),
                             .row_step = across,
                             .column_step = 1,
                             .term_step = back == 0 ? 1 : across,
                             .last_term_elements = tw_last_tile_extent(count),
                             .inverse_count = tw_float_bits(1.0F / (float)count)});
}

tw_status tw_op_transpose(const tw_transpose_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "transpose", target, error);
    plan_transpose(&builder, args);
    return tw_finish_plan(&builder, plan);
}

tw_status tw_op_mean(const tw_mean_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "mean", target, error);
    plan_mean(&builder, args);
    return tw_finish_plan(&builder, plan);
}
