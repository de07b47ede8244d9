#include "ops/linear/epilogue.h"

/* The kernels' code for an activation, and about what it costs a tile, in passes of the SFPU over it. */
typedef struct {
    uint32_t code;
    double passes;
} activation_form;

static const double rounding_passes = 0.45;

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

static uint32_t residual_form(const tw_epilogue *end) {
    if (!end->residual->present) {
        return LINEAR_NO_RESIDUAL;
    }
    if (end->gate->present) {
        return LINEAR_GATED_ADD;
    }
    const bool is_plain = end->residual->spec.dtype != TW_FLOAT32 && end->activation == TW_NO_ACTIVATION;
    return is_plain ? LINEAR_MATRIX_ADD : LINEAR_VECTOR_ADD;
}

/* LoFi cuts the weight to 5 bits, always towards zero, so a sum comes out short by 1.7% on average. Rounding it away
 * from zero gives some of that back, and leaves exact results exact. A bfp4_b weight loses nothing, and a residual
 * hides the product's sign. */
static uint32_t dropped_bits(const tw_product *product, const tw_epilogue *end) {
    const tw_dtype dtype = end->y->spec.dtype;
    if (product->fidelity != TW_LOFI || product->weight->spec.dtype == TW_BFLOAT4_B || end->residual->present ||
        dtype == TW_FLOAT32) {
        return 0;
    }
    return dtype == TW_BFLOAT16 ? 0xFFFF : 0x1FFFF;
}

linear_settings tw_epilogue_settings(const tw_product *product, const tw_epilogue *end) {
    return (linear_settings){residual_form(end), product->split.weight_side_writes};
}

tw_matmul tw_epilogue_costs(const tw_rates *rates, const tw_product *product, const tw_epilogue *end) {
    const uint32_t form = residual_form(end);
    const bool staged = form >= LINEAR_VECTOR_ADD;
    const double passes =
        form_of(end->activation, end->y->spec.dtype).passes + (dropped_bits(product, end) ? rounding_passes : 0);
    return (tw_matmul){.out_tile_bytes = end->y->paging.page_bytes,
                       .addend_tile_bytes = end->residual->paging.page_bytes + end->gate->paging.page_bytes,
                       .out_in_dram = end->y->spec.memory.buffer == TW_DRAM,
                       .finish_cycles = (uint32_t)((staged ? 2 + passes : 0) * rates->vector_tile),
                       .packing_cycles = (uint32_t)((staged ? 0 : passes) * rates->vector_tile),
                       .block_tile_bytes = staged * tw_tile_bytes(TW_FLOAT32),
                       .fixed_bytes = (form == LINEAR_MATRIX_ADD) * tw_tile_bytes(TW_BFLOAT16)};
}

/* Returns those that are unpacked with all their bits. */
static uint64_t add_epilogue_cbs(tw_builder *builder, const tw_product *product, const tw_epilogue *end) {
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

tw_compute_config tw_add_epilogue(tw_builder *builder, tw_product *product, const tw_epilogue *end) {
    product->split.schedule.activation = form_of(end->activation, end->y->spec.dtype).code;
    product->split.schedule.dropped_bits = dropped_bits(product, end);
    tw_compute_config config = tw_product_config(product);
    config.unpack_to_dest |= add_epilogue_cbs(builder, product, end);
    config.bfp8_pack_precise = end->y->spec.dtype == TW_BFLOAT8_B;
    return config;
}

void tw_pass_epilogue(tw_builder *builder, const tw_product *product, const tw_epilogue *end,
                      tw_product_kernels kernels) {
    const tw_operand *y = end->y;
    const uint32_t height = tw_dimension(y, 1);
    const linear_output output = {.columns = y->paging.page_columns,
                                  .matrix_rows = tw_divide_up(height, TW_TILE),
                                  .last_height = tw_last_tile_extent(height),
                                  .last_width = tw_last_tile_extent(tw_dimension(y, 0)),
                                  .gate_step = tw_is_per_batch(end->gate) ? y->paging.page_columns : 0,
                                  .blocks = product->split.out_blocks,
                                  .order = tw_order_of(&product->weight->paging)};
    tw_pass_tensor(builder, kernels.x_side, y);
    tw_pass_tensor(builder, kernels.x_side, end->residual);
    tw_pass_tensor(builder, kernels.x_side, end->gate);
    tw_pass_common(builder, kernels.x_side, TW_WORDS(output));
    tw_pass_common(builder, kernels.compute, TW_WORDS(output));
    if (product->split.weight_side_writes) {
        tw_pass_tensor(builder, kernels.weight_side, y);
        tw_pass_common(builder, kernels.weight_side, TW_WORDS(output));
        tw_pass_parts(builder, product, kernels.weight_side);
    }
}
