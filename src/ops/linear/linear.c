#include "tilewright/ops/linear.h"

#include "ops/linear/epilogue.h"
#include "ops/linear/prefetch.h"

static void add_program(tw_builder *builder, tw_product *product, const tw_epilogue *end, const tw_prefetch_job *next) {
    if (!tw_split_product(builder, product, tw_epilogue_costs(&builder->rates, product, end))) {
        return;
    }
    const tw_compute_config config = tw_add_epilogue(builder, product, end);
    const linear_settings settings = tw_epilogue_settings(product, end);
    const linear_settings weight_settings = {.weight_side_writes = settings.weight_side_writes};
    const tw_product_sources sources = {"linear/reader.cpp", "linear/writer.cpp", "linear/compute.cpp"};
    const tw_product_kernels kernels =
        tw_add_product_kernels(builder, product, sources, TW_WORDS(weight_settings), TW_WORDS(settings), config);
    tw_pass_prefetch(builder, kernels.weight_side, next);
    tw_pass_epilogue(builder, product, end, kernels);
}

static void plan_linear(tw_builder *builder, const tw_linear_args *args) {
    tw_product product = tw_add_product_inputs(builder, args);
    const tw_operand *none = &tw_no_operand;
    tw_epilogue end = {.activation = args->activation, .residual = none, .gate = none};
    tw_prefetch_job next = {none, none, NULL};
    if (args->residual || args->gate || args->prefetch_weight || args->prefetch_room) {
        end.residual = tw_add_optional_input(builder, "residual", args->residual);
        end.gate = tw_add_optional_input(builder, "gate", args->gate);
        next = tw_add_prefetch_inputs(builder, args->prefetch_weight, args->prefetch_room, args->prefetch_split);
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
        add_program(builder, &product, &end, &next);
    }
}

tw_status tw_op_linear(const tw_linear_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "linear", target, error);
    plan_linear(&builder, args);
    return tw_finish_plan(&builder, plan);
}
