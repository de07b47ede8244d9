#include "tilewright/ops/linear.h"

#include "ops/linear/product.h"

/* The kernels' code for an activation, and about what it costs a tile, in passes of the SFPU over it. */
typedef struct {
    uint32_t code;
    double passes;
} activation_form;

static activation_form form_of(tw_activation activation, tw_dtype dtype) {
    static const activation_form forms[] = {[TW_NO_ACTIVATION] = {LINEAR_NO_ACTIVATION, 0},
                                            [TW_GELU] = {LINEAR_GELU, 12.955},
                                            [TW_SILU] = {LINEAR_SILU, 7.273},
                                            [TW_RELU] = {LINEAR_RELU, 0.682}};
    static const activation_form gelu_for_bf16 = {LINEAR_SHORT_GELU, 2.5};
    return activation == TW_GELU && dtype == TW_BFLOAT16 ? gelu_for_bf16 : forms[activation];
}

static void add_program(tw_builder *builder, tw_product *product, const tw_operand *y, tw_activation activation) {
    const activation_form form = form_of(activation, y->spec.dtype);
    const tw_matmul costs = {.out_tile_bytes = y->paging.page_bytes,
                             .out_in_dram = y->spec.memory.buffer == TW_DRAM,
                             .finish_cycles = (uint32_t)(form.passes * builder->rates.vector_tile)};
    if (!tw_split_product(builder, product, costs)) {
        return;
    }
    product->split.schedule.activation = form.code;
    const tw_core_set *cores = &product->cores;
    tw_add_cb(builder, cores, LINEAR_CB_OUT, y->spec.dtype, product->split.out_blocks * LINEAR_BLOCK_TILES);

    tw_product_kernels kernels;
    kernels.weight_side = tw_add_reader(builder, "linear/reader.cpp", cores, (tw_words){0});
    kernels.x_side = tw_add_writer(builder, "linear/writer.cpp", cores, (tw_words){0});
    kernels.compute = tw_add_compute(builder, "linear/compute.cpp", cores, (tw_words){0}, tw_product_config(product));
    tw_pass_product(builder, product, kernels);

    const uint32_t height = tw_dimension(y, 1);
    const linear_output output = {y->paging.page_columns, tw_divide_up(height, TW_TILE), tw_last_tile_extent(height),
                                  tw_last_tile_extent(tw_dimension(y, 0))};
    tw_pass_tensor(builder, kernels.x_side, y);
    tw_pass_common(builder, kernels.x_side, TW_WORDS(output));
}

tw_status tw_op_linear(const tw_linear_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "linear", target, error);
    tw_product product = tw_add_product_inputs(&builder, args);
    const tw_dtype dtype = args->dtype ? *args->dtype : product.x->spec.dtype;
    tw_require(&builder, dtype == TW_FLOAT32 || dtype == TW_BFLOAT16, "dtype must be float32 or bfloat16");
    if (tw_require(&builder, (uint32_t)args->activation <= TW_RELU, "activation is %d and the limit is %d",
                   args->activation, TW_RELU)) {
        const tw_tensor_spec spec = tw_product_spec(&product, dtype);
        const tw_operand *y = tw_add_output(&builder, "y", &spec, args->y);
        if (tw_planning(&builder)) {
            add_program(&builder, &product, y, args->activation);
        }
    }
    return tw_finish_plan(&builder, plan);
}
