#include "ops/linear/prefetch.h"

#include "base/numbers.h"

enum { DEFAULT_ROWS = 192 };

bool tw_require_weight(tw_builder *builder, const tw_operand *weight) {
    const uint32_t matrix[] = {tw_dimension(weight, 1), tw_dimension(weight, 0)};
    tw_require(builder, !weight->present || weight->spec.rank >= 2, "%s has 1 dimension and must be [K, N]",
               weight->name);
    tw_require_shape(builder, weight, matrix, 2);
    return tw_require_dtype(builder, weight, TW_FLOAT_DTYPES | TW_BLOCK_DTYPES);
}

static bool within(uint64_t value, uint64_t limit) { return value >= 1 && value <= limit; }

static bool split_suits(const tw_weight_split *split, const tw_paging *weight, const tw_target *target) {
    if (!split || !within((uint64_t)split->width * split->across, target->grid_x) ||
        !within((uint64_t)split->height * split->down, target->grid_y) ||
        !within(split->bands, target->grid_y / (split->height * split->down))) {
        return false;
    }
    const uint32_t columns = tw_divide_up(weight->page_columns, tw_column_parts(split));
    return tw_column_parts(split) <= weight->page_columns &&
           within(split->senders, tw_min(tw_row_parts(split), LINEAR_MAX_SENDERS)) &&
           tw_weight_team_is_rectangle(split) && within(split->strips, columns) &&
           tw_divide_up(columns, split->strips) <= tw_widest_strip(weight->page_bytes) && split->noc <= 1 &&
           within(split->chunk_steps, weight->page_rows);
}

bool tw_require_room(tw_builder *builder, const tw_operand *weight, const tw_operand *room,
                     const tw_weight_split *split) {
    if ((!room->present && !split) || !tw_planning(builder)) {
        return tw_planning(builder);
    }
    tw_require(builder, split_suits(split, &weight->paging, builder->target), "split must suit %s and this chip",
               weight->name);
    const bool whole = tw_is_sharded_in_l1(room) && room->spec.dtype == weight->spec.dtype &&
                       room->paging.banks == tw_grid_size(builder->target);
    return tw_require(builder, whole || !room->present, "%s must be sharded over every core's L1, in %s", room->name,
                      tw_dtype_name(weight->spec.dtype));
}

void tw_describe_weight(tw_matmul *matmul, const tw_operand *weight) {
    matmul->steps = weight->paging.page_rows;
    matmul->columns = weight->paging.page_columns;
    matmul->weight_tile_bytes = weight->paging.page_bytes;
    matmul->bank_columns = tw_order_of(&weight->paging).bank_columns;
    matmul->weight_in_dram = weight->spec.memory.buffer == TW_DRAM;
}

tw_prefetch_part tw_prefetch_part_at(const tw_operand *weight, const tw_operand *room, const tw_weight_split *split,
                                     tw_seat seat) {
    const tw_strips strips = tw_weight_strips(split, &weight->paging, seat);
    const uint32_t room_tiles = room->paging.shard_page_rows * room->paging.shard_page_columns;
    return (tw_prefetch_part){strips, tw_min(tw_fetched_tiles(&strips), room_tiles)};
}

tw_prefetch_job tw_add_prefetch_inputs(tw_builder *builder, const tw_tensor_spec *weight, const tw_tensor_spec *room,
                                       const tw_weight_split *split) {
    tw_prefetch_job job = {.split = split};
    job.weight = tw_add_optional_input(builder, "the weight of prefetch", weight);
    job.room = tw_add_optional_input(builder, "the room of prefetch", room);
    tw_require(builder, !weight == !room, "prefetch needs both its weight and its room");
    tw_require_weight(builder, job.weight);
    tw_require_room(builder, job.weight, job.room, split);
    return job;
}

static tw_prefetch_part part_of_core(const tw_prefetch_job *job, const tw_target *target, tw_core core) {
    for (uint32_t n = 0; job->room->present && n < tw_seat_count(job->split); ++n) {
        const tw_seat seat = tw_nth_seat(job->split, n);
        const tw_core seated = tw_seat_core(job->split, target, seat);
        if (seated.x == core.x && seated.y == core.y) {
            return tw_prefetch_part_at(job->weight, job->room, job->split, seat);
        }
    }
    return (tw_prefetch_part){.strips.strips = 1};
}

static void pass_parts(tw_builder *builder, tw_kernel_draft *kernel, const tw_prefetch_job *job) {
    tw_pass_tensor(builder, kernel, job->weight);
    tw_pass_tensor(builder, kernel, job->room);
    tw_core cores[TW_MAX_CORES];
    const uint32_t count = tw_core_set_list(&kernel->kernel.cores, true, cores);
    for (uint32_t n = 0; n < count; ++n) {
        const tw_prefetch_part part = part_of_core(job, builder->target, cores[n]);
        tw_pass_to_core(builder, kernel, cores[n], TW_WORDS(part));
    }
}

void tw_pass_prefetch(tw_builder *builder, tw_kernel_draft *kernel, const tw_prefetch_job *job) {
    if (!tw_planning(builder)) {
        return;
    }
    pass_parts(builder, kernel, job);
    tw_core others[TW_MAX_CORES];
    uint32_t count = 0;
    for (uint32_t n = 0; n < tw_grid_size(builder->target); ++n) {
        const tw_core core = tw_nth_core(builder->target, n);
        if (!tw_core_set_contains(&kernel->kernel.cores, core) && part_of_core(job, builder->target, core).tiles != 0) {
            others[count++] = core;
        }
    }
    if (count != 0) {
        const tw_core_set cores = tw_core_set_of(others, count);
        pass_parts(builder, tw_add_reader(builder, "linear/prefetch.cpp", &cores, (tw_words){0}), job);
    }
}

static tw_tensor_spec room_spec(const tw_target *target, tw_dtype dtype, uint32_t tiles) {
    return (tw_tensor_spec){.rank = 2,
                            .shape = {tw_grid_size(target) * TW_TILE, tiles * TW_TILE},
                            .dtype = dtype,
                            .layout = TW_TILE_LAYOUT,
                            .memory = {.buffer = TW_L1,
                                       .layout = TW_HEIGHT_SHARDED,
                                       .shard_height = TW_TILE,
                                       .shard_width = tiles * TW_TILE,
                                       .shard_grid = tw_rectangle(0, 0, target->grid_x, target->grid_y)}};
}

/* The split is that for a bf16 x in L1, with half of the free L1 left for other tensors and the room, which should
 * take no more than a quarter of that. */
static void lay_out(tw_builder *builder, const tw_operand *weight, const tw_prefetch_args *args,
                    tw_prefetch *prefetch) {
    tw_matmul matmul = {.rows = tw_divide_up(args->rows ? args->rows : DEFAULT_ROWS, TW_TILE),
                        .x_tile_bytes = tw_tile_bytes(TW_BFLOAT16),
                        .out_tile_bytes = tw_tile_bytes(TW_BFLOAT16),
                        .phases = args->fidelity == TW_FIDELITY_DEFAULT ? TW_HIFI2 : args->fidelity,
                        .room_bytes = args->max_bytes ? args->max_bytes : tw_l1_left(builder) / 8,
                        .l1_bytes = tw_l1_left(builder) / 2};
    tw_describe_weight(&matmul, weight);
    prefetch->split = tw_split_matmul(&matmul, builder->target, NULL).weight;

    const tw_seat first_sender = {prefetch->split.noc * (tw_row_parts(&prefetch->split) - 1),
                                  tw_column_parts(&prefetch->split) - 1};
    const tw_strips longest = tw_weight_strips(&prefetch->split, &weight->paging, first_sender);
    uint32_t tiles = tw_fetched_tiles(&longest);
    if (args->max_bytes != 0) {
        tiles = tw_min(tiles, args->max_bytes / matmul.weight_tile_bytes);
    }
    tw_require(builder, tiles != 0, "max_bytes is %u and must be at least %u, one tile of weight", args->max_bytes,
               matmul.weight_tile_bytes);
    const uint64_t bytes = (uint64_t)tiles * matmul.weight_tile_bytes;
    tw_require(builder, bytes <= tw_l1_left(builder),
               "weight needs %llu bytes a core, and the limit is the %u that are free; give a lower max_bytes",
               (unsigned long long)bytes, tw_l1_left(builder));
    prefetch->room = room_spec(builder->target, weight->spec.dtype, tiles);
}

tw_status tw_prefetch_layout(const tw_prefetch_args *args, const tw_target *target, tw_prefetch *prefetch,
                             tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "Prefetch", target, error);
    const tw_operand *weight = tw_add_input(&builder, "weight", args->weight);
    tw_require_fidelity(&builder, args->fidelity);
    if (tw_require_weight(&builder, weight)) {
        lay_out(&builder, weight, args, prefetch);
    }
    tw_plan *empty = NULL;
    const tw_status status = tw_finish_plan(&builder, &empty);
    tw_plan_destroy(empty);
    return status;
}
