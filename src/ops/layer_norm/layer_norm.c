#include "tilewright/ops/layer_norm.h"

#include <math.h>

#include "base/numbers.h"
#include "ops/layer_norm/strategy.h"
#include "ops/linear/prefetch.h"
#include "ops/operands.h"

static const tw_prefetch_job no_prefetch = {.weight = &tw_no_operand, .room = &tw_no_operand};

static void check_residual(tw_builder *builder, const tw_norm_stage *stage) {
    const tw_operand *residual = stage->residual;
    tw_tensor_spec wanted = stage->x->spec;
    tw_require(builder, residual->present || !stage->gate->present, "gate needs a residual");
    if (stage->residual_transposed) {
        tw_require(builder, residual->present, "residual_transposed needs a residual");
        if (tw_require(builder, wanted.rank >= 2, "residual_transposed needs x to have at least 2 dimensions")) {
            wanted.shape[wanted.rank - 1] = tw_dimension(stage->x, 1);
            wanted.shape[wanted.rank - 2] = tw_dimension(stage->x, 0);
        }
    }
    tw_require_shape(builder, residual, wanted.shape, wanted.rank);
    tw_require_dtype(builder, residual, TW_FLOAT_DTYPES);
}

static bool check_inputs(tw_builder *builder, const tw_norm_stage *stage) {
    const tw_operand *x = stage->x;
    const uint32_t width = tw_dimension(x, 0);
    tw_require(builder, x->spec.rank >= 1, "x has no dimension and needs at least 1");
    tw_require_dtype(builder, x, stage->kind == TW_NORM_NONE ? TW_DTYPE(TW_FLOAT32) : TW_FLOAT_DTYPES);
    tw_require(builder, !stage->kcat || x->spec.dtype == TW_FLOAT32, "kcat needs x to be float32, not %s",
               tw_dtype_name(x->spec.dtype));
    tw_require(builder, width <= TW_NORM_MAX_WIDTH || stage->kind == TW_NORM_NONE, "x is %u wide and the limit is %d",
               width, TW_NORM_MAX_WIDTH);
    tw_require(builder, isfinite(stage->eps) && stage->eps >= 0, "eps is %g and must be finite and at least 0",
               stage->eps);
    tw_require(builder, stage->kind != TW_NORM_RMS || !stage->beta->present, "beta is for layer_norm only");
    if (!tw_planning(builder)) {
        return false;
    }
    tw_require_vectors(builder, stage->gamma, &x->spec);
    tw_require_vectors(builder, stage->beta, &x->spec);
    tw_require_vectors(builder, stage->gate, &x->spec);
    check_residual(builder, stage);
    return tw_planning(builder);
}

/* The operand is wider than x, so x's shards do not suit it: by default it is interleaved in the same memory. */
static tw_tensor_spec kcat_spec(const tw_operand *x) {
    tw_tensor_spec spec = x->spec;
    spec.shape[spec.rank - 1] = (3 * x->paging.page_columns + 1) * TW_TILE;
    spec.memory = (tw_memory_config){.buffer = x->spec.memory.buffer};
    return spec;
}

static bool moves_rows(const tw_norm_settings *settings) {
    const uint32_t rows = 1U << TW_NORM_CB_X | 1U << TW_NORM_CB_RESIDUAL | 1U << TW_NORM_CB_Y | 1U << TW_NORM_CB_SUM;
    return (settings->used & rows) != settings->local;
}

static void add_program(tw_builder *builder, tw_norm_stage *stage, const tw_prefetch_job *prefetch) {
    tw_norm_add_buffers(builder, stage);
    const tw_words settings = TW_WORDS(stage->settings);
    /* Each batch of tiles loads the statistics and the vectors again, so it takes all of Dest. */
    const tw_compute_config config = {.fp32_dest = true, .full_sync = true, .unpack_to_dest = stage->unpack_to_dest};
    /* NoC 0 is the better one for reading DRAM. If no row is moved, the kernel that reads the vectors takes it, and
     * goes on to the prefetch while the other has the exchange to itself. */
    const bool swapped = !moves_rows(&stage->settings);
    tw_kernel_draft *reader =
        (swapped ? tw_add_writer : tw_add_reader)(builder, "layer_norm/reader.cpp", &stage->cores, settings);
    tw_kernel_draft *compute = tw_add_compute(builder, "layer_norm/compute.cpp", &stage->cores, settings, config);
    tw_kernel_draft *writer =
        (swapped ? tw_add_reader : tw_add_writer)(builder, "layer_norm/writer.cpp", &stage->cores, settings);
    tw_norm_pass_arguments(builder, stage, reader, compute, writer);
    tw_pass_prefetch(builder, reader, swapped ? &no_prefetch : prefetch);
    tw_pass_prefetch(builder, writer, swapped ? prefetch : &no_prefetch);
}

static tw_status plan_norm(const char *op, uint32_t kind, const tw_layer_norm_args *args, const tw_target *target,
                           tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, op, target, error);
    tw_norm_stage stage = {
        .kind = kind, .eps = args->eps, .residual_transposed = args->residual_transposed, .kcat = args->kcat};
    stage.x = tw_add_input(&builder, "x", args->x);
    stage.gamma = stage.beta = stage.residual = stage.gate = stage.sum = &tw_no_operand;
    tw_prefetch_job prefetch = no_prefetch;
    if (kind != TW_NORM_NONE) {
        stage.gamma = tw_add_optional_input(&builder, "gamma", args->gamma);
        stage.beta = tw_add_optional_input(&builder, "beta", args->beta);
        stage.residual = tw_add_optional_input(&builder, "residual", args->residual);
        stage.gate = tw_add_optional_input(&builder, "gate", args->gate);
        prefetch = tw_add_prefetch_inputs(&builder, args->prefetch_weight, args->prefetch_room, args->prefetch_split);
    }
    if (check_inputs(&builder, &stage)) {
        const tw_tensor_spec y = args->kcat ? kcat_spec(stage.x) : stage.x->spec;
        stage.y = tw_add_output(&builder, "y", &y, args->y);
        if (args->return_sum) {
            stage.sum = tw_add_output(&builder, "h", &stage.x->spec, args->h);
        }
    }
    if (tw_planning(&builder)) {
        tw_norm_choose_places(&builder, &stage, args->strategy, args->cores_per_row);
    }
    if (tw_planning(&builder)) {
        add_program(&builder, &stage, &prefetch);
    }
    return tw_finish_plan(&builder, plan);
}

tw_status tw_op_layer_norm(const tw_layer_norm_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    return plan_norm("layer_norm", TW_NORM_LAYER, args, target, plan, error);
}

tw_status tw_op_rms_norm(const tw_rms_norm_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    return plan_norm("rms_norm", TW_NORM_RMS, args, target, plan, error);
}

tw_status tw_op_split_kcat(const tw_split_kcat_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    const tw_layer_norm_args split = {.x = args->x, .kcat = true, .y = args->y};
    return plan_norm("split_kcat", TW_NORM_NONE, &split, target, plan, error);
}
