#include "tilewright/ops/heads.h"

#include "base/numbers.h"
#include "heads/layout.h"
#include "ops/heads/head_size.h"
#include "ops/shards.h"

enum { PROCESSORS = 2 };

typedef struct {
    const tw_operand *source, *outputs[TW_MAX_HEAD_PARTS];
    uint32_t outputs_count;
    uint32_t major, minor, depth; /* see heads_shape */
} permutation;

static heads_axis axis_of(uint32_t count) { return (heads_axis){count, UINT32_MAX / tw_max(count, 1)}; }

static uint32_t tiles_of(const tw_operand *tensor) { return tensor->paging.page_rows * tensor->paging.page_columns; }

static void add_movers(tw_builder *builder, const permutation *move, uint32_t source_kind, const tw_core_set *cores,
                       tw_kernel_draft *movers[PROCESSORS]) {
    const tw_paging *paging = &move->source->paging;
    bool to_dram = false;
    for (uint32_t i = 0; i < move->outputs_count; ++i) {
        to_dram |= move->outputs[i]->spec.memory.buffer == TW_DRAM;
    }
    const heads_settings settings = {
        .source = source_kind,
        .outputs = move->outputs_count,
        .to_dram = to_dram,
        .tile_bytes = paging->page_bytes,
    };
    const heads_shape shape = {
        .major = axis_of(move->major),
        .minor = axis_of(move->minor),
        .depth = axis_of(move->depth),
        .tiles = tiles_of(move->source),
        .tiles_across = paging->page_columns,
        .shard_tiles_across = paging->shard_page_columns,
    };
    movers[0] = tw_add_reader(builder, "heads/move.cpp", cores, TW_WORDS(settings));
    movers[1] = tw_add_writer(builder, "heads/move.cpp", cores, TW_WORDS(settings));
    for (uint32_t p = 0; p < PROCESSORS; ++p) {
        tw_pass_tensor(builder, movers[p], move->source);
        for (uint32_t i = 0; i < move->outputs_count; ++i) {
            tw_pass_tensor(builder, movers[p], move->outputs[i]);
        }
        tw_pass_common(builder, movers[p], TW_WORDS(shape));
    }
}

static void move_from_banks(tw_builder *builder, const permutation *move) {
    const tw_core_set cores = tw_first_cores(builder->target, tw_grid_size(builder->target));
    tw_kernel_draft *movers[PROCESSORS];
    add_movers(builder, move, HEADS_FROM_BANKS, &cores, movers);
}

static void move_from_shards(tw_builder *builder, const permutation *move) {
    tw_shard shards[TW_MAX_CORES];
    tw_core owners[TW_MAX_CORES];
    const uint32_t count = tw_list_shards(move->source, shards);
    for (uint32_t s = 0; s < count; ++s) {
        owners[s] = shards[s].core;
    }
    const tw_core_set cores = tw_core_set_of(owners, count);
    tw_kernel_draft *movers[PROCESSORS];
    add_movers(builder, move, HEADS_FROM_SHARDS, &cores, movers);
    for (const tw_shard *shard = shards; shard < shards + count; ++shard) {
        const heads_share share = {shard->rows.first * move->source->paging.page_columns + shard->columns.first,
                                   shard->rows.count, shard->columns.count};
        for (uint32_t p = 0; p < PROCESSORS; ++p) {
            tw_pass_to_core(builder, movers[p], shard->core, TW_WORDS(share));
        }
    }
}

static void move_from_dram(tw_builder *builder, const permutation *move) {
    const uint32_t tiles = tiles_of(move->source);
    const uint32_t count = tw_min(tw_divide_up(tiles, PROCESSORS), tw_grid_size(builder->target));
    const tw_core_set cores = tw_first_cores(builder->target, count);
    tw_kernel_draft *movers[PROCESSORS];
    add_movers(builder, move, HEADS_FROM_DRAM, &cores, movers);
    for (uint32_t p = 0; p < PROCESSORS; ++p) {
        tw_add_cb(builder, &cores, HEADS_CB_STAGE + p, move->source->spec.dtype, HEADS_STAGE_TILES);
        for (uint32_t n = 0; n < count; ++n) {
            const tw_share run = tw_share_of(tiles, PROCESSORS * count, p * count + n);
            const heads_share share = {run.first, 1, run.count};
            tw_pass_to_core(builder, movers[p], tw_nth_core(builder->target, n), TW_WORDS(share));
        }
    }
}

static void plan_move(tw_builder *builder, const permutation *move) {
    if (!tw_planning(builder)) {
        return;
    }
    if (move->source->spec.memory.buffer == TW_DRAM) {
        move_from_dram(builder, move);
    } else if (tw_is_sharded_in_l1(move->source)) {
        move_from_shards(builder, move);
    } else {
        move_from_banks(builder, move);
    }
}

static void plan_split(tw_builder *builder, const tw_split_heads_args *args) {
    const tw_operand *qkv = tw_add_input(builder, "qkv", args->qkv);
    const uint32_t rank = qkv->spec.rank;
    tw_require(builder, rank >= 2 && rank < TW_MAX_RANK, "qkv has %u dimensions; it needs 2 to %d", rank,
               TW_MAX_RANK - 1);
    const uint32_t parts = args->parts ? args->parts : 3;
    if (!tw_require(builder, parts <= TW_MAX_HEAD_PARTS, "parts is %u and the limit is %d", parts, TW_MAX_HEAD_PARTS)) {
        return;
    }
    const uint32_t depth = tw_head_size(builder, qkv, parts, args->heads);
    if (!tw_planning(builder)) {
        return;
    }
    const uint32_t tokens = tw_dimension(qkv, 1);
    tw_tensor_spec spec = tw_interleaved_like(qkv);
    spec.rank = rank + 1;
    spec.shape[rank - 2] = args->heads;
    spec.shape[rank - 1] = tokens;
    spec.shape[rank] = depth;
    permutation move = {qkv, {0}, parts, tw_divide_up(tokens, TW_TILE), args->heads, depth / TW_TILE};
    const tw_destination first[] = {args->q, args->k, args->v};
    for (uint32_t i = 0; i < parts; ++i) {
        move.outputs[i] = i < 3 ? tw_add_output(builder, tw_text(builder, "%c", "qkv"[i]), &spec, first[i])
                                : tw_add_output(builder, tw_text(builder, "part %u", i), &spec, args->more[i - 3]);
    }
    plan_move(builder, &move);
}

static void plan_merge(tw_builder *builder, const tw_merge_heads_args *args) {
    const tw_operand *x = tw_add_input(builder, "x", args->x);
    const uint32_t rank = x->spec.rank;
    const uint32_t heads = tw_dimension(x, 2);
    const uint32_t tokens = tw_dimension(x, 1);
    const uint32_t depth = tw_dimension(x, 0);
    tw_require(builder, rank >= 3, "x has %u dimensions; it needs at least 3: heads, tokens and head size", rank);
    tw_require(builder, depth % TW_TILE == 0, "x has heads of size %u; the size must be a multiple of 32", depth);
    if (!tw_require(builder, (uint64_t)heads * depth <= UINT32_MAX, "x would give rows past the limit of 2^32")) {
        return;
    }
    tw_tensor_spec spec = tw_interleaved_like(x);
    spec.rank = rank - 1;
    spec.shape[rank - 3] = tokens;
    spec.shape[rank - 2] = heads * depth;
    spec.shape[rank - 1] = 0;
    const tw_operand *y = tw_add_output(builder, "y", &spec, args->y);
    plan_move(builder, &(permutation){x, {y}, 1, heads, tw_divide_up(tokens, TW_TILE), depth / TW_TILE});
}

tw_status tw_op_split_heads(const tw_split_heads_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "split_heads", target, error);
    plan_split(&builder, args);
    return tw_finish_plan(&builder, plan);
}

tw_status tw_op_merge_heads(const tw_merge_heads_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "merge_heads", target, error);
    plan_merge(&builder, args);
    return tw_finish_plan(&builder, plan);
}
