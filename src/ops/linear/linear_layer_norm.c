#include <math.h>

#include "linear_layer_norm/layout.h"
#include "ops/layer_norm/stage.h"
#include "ops/linear/epilogue.h"
#include "ops/linear/prefetch.h"

/* What the split allows for the LayerNorm, which then fits itself to the L1 that is left. */
enum { NORM_FIXED_TILES = 40, NORM_COLUMN_TILES = 1 };
static const double tile_passes = 4.091, row_passes = 6.82; /* of the SFPU over a tile */
static const double member_calls = 4.5;

static tw_matmul costs_of(const tw_rates *rates, const tw_product *product, const tw_epilogue *end) {
    const uint32_t tile_bytes = tw_tile_bytes(TW_FLOAT32);
    tw_matmul costs = tw_epilogue_costs(rates, product, end);
    costs.finish_cycles += (uint32_t)(tile_passes * rates->vector_tile);
    costs.row_cycles = (uint32_t)(row_passes * rates->vector_tile);
    costs.row_part_cycles = (uint32_t)(member_calls * rates->call);
    costs.fixed_bytes += NORM_FIXED_TILES * tile_bytes;
    costs.column_bytes = NORM_COLUMN_TILES * tile_bytes;
    costs.group_tile_bytes = tile_bytes;
    return costs;
}

/* The cores that share rows of x also share their statistics. */
static void place_norm(const tw_product *product, const tw_target *target, tw_norm_stage *norm) {
    const tw_weight_split *split = &product->split.weight;
    const uint32_t columns = product->split.most_columns;
    norm->block = tw_divide_up(columns, tw_divide_up(columns, LINEAR_HALF_DEST));
    norm->order = tw_order_of(&product->weight->paging);
    norm->members = tw_column_parts(split);
    norm->places_count = tw_seat_count(split);
    for (uint32_t n = 0; n < norm->places_count; ++n) {
        const tw_seat seat = tw_nth_seat(split, n);
        const linear_part part = tw_product_part(product, seat);
        norm->places[n] = (tw_norm_place){
            tw_seat_core(split, target, seat), {part.first_row, part.rows}, {part.first_column, part.columns}};
    }
}

static void add_program(tw_builder *builder, tw_product *product, const tw_epilogue *end, tw_norm_stage *norm,
                        const tw_prefetch_job *next) {
    if (!tw_split_product(builder, product, costs_of(&builder->rates, product, end))) {
        return;
    }
    const tw_core_set *cores = &product->cores;
    tw_compute_config config = tw_add_epilogue(builder, product, end);
    place_norm(product, builder->target, norm);
    const linear_kept_product kept = {product->split.group_rows, tw_round_up(product->split.most_columns, norm->block)};
    tw_add_cb(builder, cores, TW_NORM_CB_X, TW_FLOAT32, kept.rows * kept.row_pages);
    tw_norm_add_buffers(builder, norm);

    const linear_norm_settings both = {tw_epilogue_settings(product, end), norm->settings};
    const tw_words settings = TW_WORDS(both);
    config.unpack_to_dest |= norm->unpack_to_dest;
    const tw_product_sources sources = {"linear_layer_norm/reader.cpp", "linear_layer_norm/writer.cpp",
                                        "linear_layer_norm/compute.cpp"};
    const tw_product_kernels kernels = tw_add_product_kernels(builder, product, sources, settings, settings, config);
    tw_pass_epilogue(builder, product, end, kernels);
    tw_pass_common(builder, kernels.compute, TW_WORDS(kept));
    tw_pass_parts(builder, product, kernels.weight_side);
    tw_pass_prefetch(builder, kernels.weight_side, next);
    tw_norm_pass_arguments(builder, norm, kernels.weight_side, kernels.compute, kernels.x_side);
}

static bool check(tw_builder *builder, const tw_epilogue *end, const tw_norm_stage *norm,
                  const tw_tensor_spec *result) {
    tw_require_shape(builder, end->residual, result->shape, result->rank);
    tw_require_dtype(builder, end->residual, TW_FLOAT_DTYPES);
    tw_require_vectors(builder, norm->gamma, result);
    tw_require_vectors(builder, norm->beta, result);
    tw_require_vectors(builder, end->gate, result);
    return tw_require(builder, isfinite(norm->eps) && norm->eps >= 0, "eps is %g and must be finite and at least 0",
                      norm->eps);
}

static void add_outputs(tw_builder *builder, const tw_linear_layer_norm_args *args, tw_tensor_spec result,
                        tw_epilogue *end, tw_norm_stage *norm) {
    norm->y = tw_add_output(builder, "y", &result, args->y);
    if (args->h.existing && args->h.existing->dtype == end->residual->spec.dtype) {
        result.dtype = end->residual->spec.dtype;
    }
    norm->x = end->y = tw_add_output(builder, "h", &result, args->h);
}

tw_status tw_op_linear_layer_norm(const tw_linear_layer_norm_args *args, const tw_target *target, tw_plan **plan,
                                  tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "linear_layer_norm", target, error);
    const tw_linear_args linear = {.x = args->x,
                                   .weight = args->weight,
                                   .room = args->room,
                                   .split = args->split,
                                   .bias = args->bias,
                                   .fidelity = args->fidelity};
    tw_product product = tw_add_product_inputs(&builder, &linear);
    const tw_operand *none = &tw_no_operand;
    tw_norm_stage norm = {
        .kind = TW_NORM_LAYER, .eps = args->eps, .residual = none, .gate = none, .sum = none, .fused_x = true};
    tw_epilogue end = {.activation = TW_NO_ACTIVATION};
    end.residual = tw_add_input(&builder, "residual", args->residual);
    norm.gamma = tw_add_optional_input(&builder, "gamma", args->gamma);
    norm.beta = tw_add_optional_input(&builder, "beta", args->beta);
    end.gate = tw_add_optional_input(&builder, "gate", args->gate);
    const tw_prefetch_job next =
        tw_add_prefetch_inputs(&builder, args->prefetch_weight, args->prefetch_room, args->prefetch_split);
    if (tw_planning(&builder)) {
        const tw_operand *typical = product.x->spec.dtype == TW_BFLOAT8_B ? end.residual : product.x;
        const tw_tensor_spec result = tw_product_spec(&product, typical->spec.dtype);
        if (check(&builder, &end, &norm, &result)) {
            add_outputs(&builder, args, result, &end, &norm);
        }
    }
    if (tw_planning(&builder)) {
        add_program(&builder, &product, &end, &norm, &next);
    }
    return tw_finish_plan(&builder, plan);
}
