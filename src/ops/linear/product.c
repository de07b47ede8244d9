#include "ops/linear/product.h"

#include "base/numbers.h"
#include "ops/linear/prefetch.h"

/* The second phase takes the weight's low bits, of which bfp4_b has none. The third takes those of x, of which bfp8_b
 * has none, and the fourth both. */
static tw_fidelity lossless_fidelity(tw_dtype x, tw_dtype weight) {
    if (x == TW_BFLOAT8_B) {
        return weight == TW_BFLOAT4_B ? TW_LOFI : TW_HIFI2;
    }
    return weight == TW_BFLOAT4_B ? TW_HIFI3 : TW_HIFI4;
}

tw_product tw_add_product_inputs(tw_builder *builder, const tw_linear_args *args) {
    tw_product product = {.fixed_split = args->split, .fidelity = args->fidelity};
    product.x = tw_add_input(builder, "x", args->x);
    product.weight = tw_add_input(builder, "weight", args->weight);
    product.room = tw_add_optional_input(builder, "the room of weight", args->room);
    product.bias = tw_add_optional_input(builder, "bias", args->bias);
    tw_require_dtype(builder, product.x, TW_ACTIVATION_DTYPES);
    tw_require_weight(builder, product.weight);
    tw_require(builder, tw_dimension(product.weight, 1) == tw_dimension(product.x, 0),
               "weight has %u rows and must have %u, the width of x", tw_dimension(product.weight, 1),
               tw_dimension(product.x, 0));
    tw_require_room(builder, product.weight, product.room, args->split);
    tw_require_vector(builder, product.bias, tw_dimension(product.weight, 0));
    tw_require_fidelity(builder, args->fidelity);
    if (args->fidelity == TW_FIDELITY_DEFAULT) {
        product.fidelity = lossless_fidelity(product.x->spec.dtype, product.weight->spec.dtype);
    }
    return product;
}

tw_tensor_spec tw_product_spec(const tw_product *product, tw_dtype dtype) {
    tw_tensor_spec spec = product->x->spec;
    spec.dtype = dtype;
    spec.rank = tw_max(spec.rank, 1);
    spec.shape[spec.rank - 1] = tw_dimension(product->weight, 0);
    if (spec.memory.layout != TW_INTERLEAVED) {
        const tw_paging *paging = &product->x->paging;
        const uint32_t shards_across = tw_divide_up(paging->page_columns, paging->shard_page_columns);
        spec.memory.shard_width = tw_divide_up(product->weight->paging.page_columns, shards_across) * TW_TILE;
    }
    return spec;
}

static uint32_t ring_tiles(const linear_ring *ring) { return ring->chunks * ring->chunk_tiles; }

static void add_semaphores(tw_builder *builder, const tw_core_set *cores, uint32_t first, uint32_t senders) {
    for (uint32_t id = first; id <= first + senders; ++id) {
        tw_add_semaphore(builder, cores, id, 0);
    }
}

bool tw_split_product(tw_builder *builder, tw_product *product, tw_matmul costs) {
    const tw_operand *x = product->x, *weight = product->weight;
    /* Without a bias, its CB still needs a format for the kernels to compile. */
    const tw_dtype bias_dtype = product->bias->present ? product->bias->spec.dtype : TW_BFLOAT16;
    costs.rows = x->paging.page_rows;
    costs.x_tile_bytes = x->paging.page_bytes;
    costs.x_in_dram = x->spec.memory.buffer == TW_DRAM;
    tw_describe_weight(&costs, weight);
    costs.room_bytes = product->room->paging.bank_bytes;
    costs.phases = product->fidelity;
    costs.column_bytes += tw_tile_bytes(bias_dtype);
    costs.fixed_bytes += LINEAR_FIRST_BIAS * tw_tile_bytes(bias_dtype);
    costs.l1_bytes = tw_l1_left(builder);
    product->split = tw_split_matmul(&costs, builder->target, product->fixed_split);
    if (!tw_require_l1(builder, product->split.l1_bytes, "the smallest buffers for x and weight")) {
        return false;
    }
    linear_schedule *schedule = &product->split.schedule;
    schedule->last_step_depth = tw_last_tile_extent(tw_dimension(x, 0));
    schedule->has_bias = product->bias->present;
    product->cores = tw_split_cores(&product->split.weight, builder->target);
    tw_add_cb(builder, &product->cores, LINEAR_CB_X, x->spec.dtype, ring_tiles(&schedule->x_ring));
    tw_add_cb(builder, &product->cores, LINEAR_CB_WEIGHT, weight->spec.dtype, ring_tiles(&schedule->weight_ring));
    tw_add_cb(builder, &product->cores, LINEAR_CB_BIAS, bias_dtype, LINEAR_FIRST_BIAS + product->split.most_columns);
    add_semaphores(builder, &product->cores, LINEAR_SEMAPHORES_X, product->split.x_senders);
    add_semaphores(builder, &product->cores, LINEAR_SEMAPHORES_WEIGHT, product->split.weight.senders);
    return tw_planning(builder);
}

tw_compute_config tw_product_config(const tw_product *product) {
    const bool exact_bias = product->bias->present && product->bias->spec.dtype == TW_FLOAT32;
    return (tw_compute_config){.fidelity = product->fidelity,
                               .fp32_dest = true,
                               .full_sync = product->split.schedule.block_tiles > LINEAR_HALF_DEST,
                               .unpack_to_dest = (uint64_t)exact_bias << LINEAR_CB_BIAS};
}

linear_part tw_product_part(const tw_product *product, tw_seat seat) {
    const tw_weight_split *split = &product->split.weight;
    const tw_share rows = tw_share_of(product->x->paging.page_rows, tw_row_parts(split), seat.row_part);
    const tw_strips columns = tw_weight_strips(split, &product->weight->paging, seat);
    return (linear_part){rows.first, rows.count, columns.first_line, columns.lines};
}

void tw_pass_parts(tw_builder *builder, const tw_product *product, tw_kernel_draft *kernel) {
    const tw_weight_split *split = &product->split.weight;
    for (uint32_t n = 0; n < tw_seat_count(split); ++n) {
        const tw_seat seat = tw_nth_seat(split, n);
        const linear_part part = tw_product_part(product, seat);
        tw_pass_to_core(builder, kernel, tw_seat_core(split, builder->target, seat), TW_WORDS(part));
    }
}

static void pass_arguments(tw_builder *builder, const tw_product *product, tw_product_kernels kernels) {
    const tw_matmul_split *split = &product->split;
    tw_pass_tensor(builder, kernels.weight_side, product->weight);
    tw_pass_tensor(builder, kernels.weight_side, product->room);
    tw_pass_tensor(builder, kernels.x_side, product->x);
    tw_pass_tensor(builder, kernels.weight_side, product->bias);
    tw_pass_common(builder, kernels.weight_side, TW_WORDS(split->schedule));
    tw_pass_common(builder, kernels.x_side, TW_WORDS(split->schedule));
    tw_pass_common(builder, kernels.compute, TW_WORDS(split->schedule));
    for (uint32_t n = 0; n < tw_seat_count(&split->weight); ++n) {
        const tw_seat seat = tw_nth_seat(&split->weight, n);
        const tw_core core = tw_seat_core(&split->weight, builder->target, seat);
        const linear_weight_args weight = {tw_prefetch_part_at(product->weight, product->room, &split->weight, seat),
                                           tw_weight_team(&split->weight, builder->target, seat)};
        const linear_x_args x = {tw_x_strips(split, product->x->paging.page_rows, seat),
                                 tw_x_team(split, builder->target, seat), tw_product_part(product, seat)};
        tw_pass_to_core(builder, kernels.weight_side, core, TW_WORDS(weight));
        tw_pass_to_core(builder, kernels.x_side, core, TW_WORDS(x));
        tw_pass_to_core(builder, kernels.compute, core, TW_WORDS(x.part));
    }
}

static tw_kernel_draft *add_mover(tw_builder *builder, const tw_product *product, uint32_t noc, const char *source,
                                  tw_words settings) {
    return (noc == 0 ? tw_add_reader : tw_add_writer)(builder, source, &product->cores, settings);
}

tw_product_kernels tw_add_product_kernels(tw_builder *builder, const tw_product *product, tw_product_sources sources,
                                          tw_words weight_settings, tw_words settings, tw_compute_config config) {
    const uint32_t noc = product->split.weight.noc;
    tw_product_kernels kernels;
    kernels.weight_side = add_mover(builder, product, noc, sources.weight_side, weight_settings);
    kernels.x_side = add_mover(builder, product, 1 - noc, sources.x_side, settings);
    kernels.compute = tw_add_compute(builder, sources.compute, &product->cores, settings, config);
    pass_arguments(builder, product, kernels);
    return kernels;
}
