#include "tilewright/ops/linear.h"

#include "ops/linear/prefetch.h"
#include "ops/linear/product.h"

/* The kernels' code for an activation, and about what it costs a tile, in passes of the SFPU over it. */
typedef struct {
    uint32_t code;
    double passes;
} activation_form;

static activation_form form_of(tw_activation activation, tw_dtype dtype) {
    const bool is_short = dtype != TW_FLOAT32;
    switch (activation) {
    case TW_NO_ACTIVATION:
        break;
    case TW_GELU:
        return is_short ? (activation_form){LINEAR_SHORT_GELU, 2.5} : (activation_form){LINEAR_GELU, 12.955};
    case TW_GELU_TANH:
        return is_short ? (activation_form){LINEAR_SHORT_GELU_TANH, 2.5} : (activation_form){LINEAR_GELU_TANH, 9};
    case TW_SILU:
        return (activation_form){LINEAR_SILU, 7.273};
    case TW_RELU:
        return (activation_form){LINEAR_RELU, 0.682};
    }
    return (activation_form){LINEAR_NO_ACTIVATION, 0};
}

/* What comes after the product. */
typedef struct {
    tw_activation activation;
    const tw_operand *residual, *gate, *y;
    tw_prefetch_job next;
} epilogue;

static uint32_t residual_form(const epilogue *end) {
    if (!end->residual->present) {
        return LINEAR_NO_RESIDUAL;
    }
    if (end->gate->present) {
        return LINEAR_GATED_ADD;
    }
    return end->residual->spec.dtype == TW_FLOAT32 ? LINEAR_VECTOR_ADD : LINEAR_MATRIX_ADD;
}

static tw_matmul epilogue_costs(const tw_rates *rates, const epilogue *end) {
    const uint32_t form = residual_form(end);
    const bool staged = form >= LINEAR_VECTOR_ADD;
    const double passes = form_of(end->activation, end->y->spec.dtype).passes + (staged ? 2 : 0);
    return (tw_matmul){.out_tile_bytes = end->y->paging.page_bytes,
                       .addend_tile_bytes = end->residual->paging.page_bytes + end->gate->paging.page_bytes,
                       .out_in_dram = end->y->spec.memory.buffer == TW_DRAM,
                       .finish_cycles = (uint32_t)(passes * rates->vector_tile),
                       .block_tile_bytes = staged * tw_tile_bytes(TW_FLOAT32),
                       .fixed_bytes = (form == LINEAR_MATRIX_ADD) * tw_tile_bytes(TW_BFLOAT16)};
}

/* Returns those that are unpacked with all their bits. */
static uint64_t add_epilogue_cbs(tw_builder *builder, const tw_product *product, const epilogue *end) {
    const tw_core_set *cores = &product->cores;
    const uint32_t form = residual_form(end), block_tiles = product->split.schedule.block_tiles;
    const uint32_t tiles = product->split.out_blocks * block_tiles;
    const bool staged = form >= LINEAR_VECTOR_ADD;
    tw_add_cb(builder, cores, LINEAR_CB_OUT, end->y->spec.dtype, tiles);
    tw_add_cb(builder, cores, LINEAR_CB_STAGE, TW_FLOAT32, staged * block_tiles);
    tw_add_cb(builder, cores, LINEAR_CB_ZERO, TW_BFLOAT16, form == LINEAR_MATRIX_ADD);
    uint64_t exact = (uint64_t)staged << LINEAR_CB_STAGE;
    for (uint32_t cb = LINEAR_CB_RESIDUAL; cb <= LINEAR_CB_GATE; ++cb) {
        const tw_operand *tensor = cb == LINEAR_CB_GATE ? end->gate : end->residual;
        tw_add_cb(builder, cores, cb, tensor->spec.dtype, tensor->present ? tiles : 0);
        exact |= (uint64_t)(tensor->present && tensor->spec.dtype == TW_FLOAT32) << cb;
    }
    return exact;
}

static void add_program(tw_builder *builder, tw_product *product, const epilogue *end) {
    const tw_operand *y = end->y;
    if (!tw_split_product(builder, product, epilogue_costs(&builder->rates, end))) {
        return;
    }
    product->split.schedule.activation = form_of(end->activation, y->spec.dtype).code;
    tw_compute_config config = tw_product_config(product);
    config.unpack_to_dest |= add_epilogue_cbs(builder, product, end);
    config.bfp8_pack_precise = y->spec.dtype == TW_BFLOAT8_B;

    const linear_settings settings = {residual_form(end)};
    const tw_product_sources sources = {"linear/reader.cpp", "linear/writer.cpp", "linear/compute.cpp"};
    const tw_product_kernels kernels =
        tw_add_product_kernels(builder, product, sources, (tw_words){0}, TW_WORDS(settings), config);

    const uint32_t height = tw_dimension(y, 1);
    const linear_output output = {.columns = y->paging.page_columns,
                                  .matrix_rows = tw_divide_up(height, TW_TILE),
                                  .last_height = tw_last_tile_extent(height),
                                  .last_width = tw_last_tile_extent(tw_dimension(y, 0)),
                                  .gate_step = tw_is_per_batch(end->gate) ? y->paging.page_columns : 0,
                                  .blocks = product->split.out_blocks,
                                  .order = tw_order_of(&product->weight->paging)};
    tw_pass_prefetch(builder, kernels.weight_side, &end->next);
    tw_pass_tensor(builder, kernels.x_side, y);
    tw_pass_tensor(builder, kernels.x_side, end->residual);
    tw_pass_tensor(builder, kernels.x_side, end->gate);
    tw_pass_common(builder, kernels.x_side, TW_WORDS(output));
    tw_pass_common(builder, kernels.compute, TW_WORDS(output));
}

static void plan_linear(tw_builder *builder, const tw_linear_args *args) {
    tw_product product = tw_add_product_inputs(builder, args);
    const tw_operand *none = &tw_no_operand;
    epilogue end = {.activation = args->activation, .residual = none, .gate = none, .next = {none, none, NULL}};
    if (args->residual || args->gate || args->prefetch_weight || args->prefetch_room) {
        end.residual = tw_add_optional_input(builder, "residual", args->residual);
        end.gate = tw_add_optional_input(builder, "gate", args->gate);
        end.next = tw_add_prefetch_inputs(builder, args->prefetch_weight, args->prefetch_room, args->prefetch_split);
    }
    const tw_dtype dtype = args->dtype ? *args->dtype : product.x->spec.dtype;
    tw_require(builder, dtype == TW_FLOAT32 || dtype == TW_BFLOAT16 || dtype == TW_BFLOAT8_B,
               "dtype must be float32, bfloat16 or bfloat8_b");
    tw_require(builder, end.residual->present || !end.gate->present, "gate needs a residual");
    if (!tw_require(builder, (uint32_t)args->activation <= TW_GELU_TANH, "activation is %d and the limit is %d",
                    args->activation, TW_GELU_TANH)) {
        return;
    }
    const tw_tensor_spec spec = tw_product_spec(&product, dtype);
    tw_require_shape(builder, end.residual, spec.shape, spec.rank);
    tw_require_dtype(builder, end.residual, TW_ACTIVATION_DTYPES);
    tw_require_vectors(builder, end.gate, &spec);
    end.y = tw_add_output(builder, "y", &spec, args->y);
    if (tw_planning(builder)) {
        add_program(builder, &product, &end);
    }
}

tw_status tw_op_linear(const tw_linear_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "linear", target, error);
    plan_linear(&builder, args);
    return tw_finish_plan(&builder, plan);
}
