#include "tilewright/ops/attention.h"

#include <float.h>
#include <math.h>

#include "attention/layout.h"
#include "base/numbers.h"
#include "ops/heads/head_size.h"
#include "ops/shards.h"

/* Beyond these, larger blocks and passes save little. */
enum { MOST_BLOCK_KEYS = 16, MOST_PASS_ROWS = 16 };

enum { Q, K, V, MASK, Y, TENSORS };

typedef struct {
    const tw_operand *tensors[TENSORS];
    attention_pages pages[TENSORS];
    uint32_t batches;
    attention_shape shape;
} problem;

typedef struct {
    uint32_t index;
    tw_dtype dtype;
    uint64_t tiles;
} buffer;

enum { BUFFERS = ATTENTION_CB_PARTIAL + 1 };

static attention_extent extent_of(uint32_t elements) {
    return (attention_extent){tw_divide_up(elements, TW_TILE), (elements - 1) % TW_TILE + 1};
}

/* For [batch][head][row][column], where a dimension of 1 is broadcast. */
static attention_pages pages_by_head(const tw_operand *tensor) {
    const uint32_t row_step = tensor->paging.page_columns;
    const uint32_t head_step = tw_divide_up(tw_dimension(tensor, 1), TW_TILE) * row_step;
    return (attention_pages){
        .batch_step = tw_dimension(tensor, 3) > 1 ? tw_dimension(tensor, 2) * head_step : 0,
        .head_step = tw_dimension(tensor, 2) > 1 ? head_step : 0,
        .row_step = tw_dimension(tensor, 1) > 1 ? row_step : 0,
    };
}

/* For [batch][row][head][column], from column `first` on. */
static attention_pages pages_by_row(const tw_operand *tensor, const attention_shape *shape, uint32_t first) {
    const uint32_t row_step = tensor->paging.page_columns;
    return (attention_pages){first, shape->queries.tiles * row_step, shape->depth.tiles, row_step};
}

/* Returns their bytes. Whatever is filled more than once has room for two, so that reading overlaps computing. */
static uint64_t size_buffers(const problem *p, uint32_t core_rows, buffer buffers[BUFFERS]) {
    const attention_shape *shape = &p->shape;
    const tw_dtype dtype = p->tensors[Q]->spec.dtype;
    const uint64_t rows = shape->pass_rows;
    const uint64_t keys = shape->block_keys;
    const bool streams = shape->keys.tiles > keys;
    const uint64_t passes = core_rows > 1 ? 2 : 1;
    const uint64_t blocks = streams ? 2 : passes;
    const uint64_t out_groups = tw_divide_up(shape->value_depth.tiles, ATTENTION_OUT_TILES);
    const buffer sized[BUFFERS] = {
        {ATTENTION_CB_QUERIES, dtype, passes * rows * shape->depth.tiles},
        {ATTENTION_CB_KEYS, dtype, blocks * keys * shape->depth.tiles},
        {ATTENTION_CB_VALUES, dtype, blocks * keys * shape->value_depth.tiles},
        {ATTENTION_CB_MASK, p->tensors[MASK]->spec.dtype, p->tensors[MASK]->present ? 2 * keys : 0},
        {ATTENTION_CB_OUT, dtype, 2ULL * ATTENTION_OUT_TILES},
        {ATTENTION_CB_ONES, TW_FLOAT32, 1},
        {ATTENTION_CB_TAIL, TW_FLOAT32, 1},
        {ATTENTION_CB_WEIGHTS, TW_FLOAT32, keys},
        {ATTENTION_CB_MAXIMA, TW_FLOAT32, 2 * rows},
        {ATTENTION_CB_PARTIAL, TW_FLOAT32, ATTENTION_DEST_TILES * (streams ? rows * out_groups : 1)},
    };
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < BUFFERS; ++i) {
        buffers[i] = sized[i];
        bytes += sized[i].tiles * tw_tile_bytes(sized[i].dtype);
    }
    return bytes;
}

/* The least size of part that cuts `total` into as few parts as a size of `most` does. */
static uint32_t even_part(uint32_t total, uint32_t most) { return tw_divide_up(total, tw_divide_up(total, most)); }

/* Shrinks blocks and passes in turn until they fit. */
static void add_buffers(tw_builder *builder, problem *p, const tw_core_set *cores, uint32_t core_rows) {
    attention_shape *shape = &p->shape;
    const uint32_t rows = tw_min(core_rows, shape->queries.tiles);
    shape->block_keys = even_part(shape->keys.tiles, MOST_BLOCK_KEYS);
    shape->pass_rows = even_part(rows, MOST_PASS_ROWS);
    buffer buffers[BUFFERS];
    while (size_buffers(p, core_rows, buffers) > tw_l1_left(builder) && shape->block_keys + shape->pass_rows > 2) {
        if (shape->block_keys > shape->pass_rows) {
            shape->block_keys = even_part(shape->keys.tiles, shape->block_keys - 1);
        } else {
            shape->pass_rows = even_part(rows, shape->pass_rows - 1);
        }
    }
    tw_require_l1(builder, size_buffers(p, core_rows, buffers), "one tile row each of q, k and v");
    for (uint32_t i = 0; i < BUFFERS && tw_planning(builder); ++i) {
        tw_add_cb(builder, cores, buffers[i].index, buffers[i].dtype, (uint32_t)buffers[i].tiles);
    }
}

static tw_compute_config compute_config(const problem *p) {
    const bool fp32_mask = p->tensors[MASK]->present && p->tensors[MASK]->spec.dtype == TW_FLOAT32;
    return (tw_compute_config){
        /* Of bf16 operands the fourth phase multiplies only the last three bits by the last one. */
        .fidelity = p->tensors[Q]->spec.dtype == TW_FLOAT32 ? TW_HIFI4 : TW_HIFI3,
        .fp32_dest = true,
        .unpack_to_dest =
            1U << ATTENTION_CB_MAXIMA | 1U << ATTENTION_CB_PARTIAL | (fp32_mask ? 1U << ATTENTION_CB_MASK : 0),
    };
}

static uint32_t mask_kind(const tw_operand *mask) {
    if (!mask->present) {
        return ATTENTION_NO_MASK;
    }
    return tw_dimension(mask, 1) == 1 ? ATTENTION_ROW_MASK : ATTENTION_FULL_MASK;
}

static void pass_tensor(tw_builder *builder, tw_kernel_draft *kernel, const problem *p, uint32_t which) {
    tw_pass_tensor(builder, kernel, p->tensors[which]);
    tw_pass_common(builder, kernel, TW_WORDS(p->pages[which]));
}

static void plan_kernels(tw_builder *builder, problem *p) {
    const uint32_t head_rows = p->shape.queries.tiles;
    const uint32_t rows = p->batches * p->shape.heads * head_rows;
    const uint32_t core_rows = tw_max(tw_divide_up(rows, tw_grid_size(builder->target)), 1);
    const uint32_t count = tw_divide_up(rows, core_rows);
    const tw_core_set cores = tw_first_cores(builder->target, count);
    add_buffers(builder, p, &cores, core_rows);

    const attention_settings settings = {mask_kind(p->tensors[MASK])};
    tw_kernel_draft *reader = tw_add_reader(builder, "attention/reader.cpp", &cores, TW_WORDS(settings));
    tw_kernel_draft *writer = tw_add_writer(builder, "attention/writer.cpp", &cores, TW_WORDS(settings));
    tw_kernel_draft *compute =
        tw_add_compute(builder, "attention/compute.cpp", &cores, TW_WORDS(settings), compute_config(p));
    reader->kernel.dynamic_noc = writer->kernel.dynamic_noc = true;
    tw_kernel_draft *kernels[] = {reader, writer, compute};
    for (uint32_t i = 0; i < TW_COUNT_OF(kernels); ++i) {
        tw_pass_common(builder, kernels[i], TW_WORDS(p->shape));
        for (uint32_t n = 0; n < count; ++n) {
            const tw_share run = tw_share_of(rows, count, n);
            const uint32_t head = run.first / head_rows;
            const attention_share share = {head / p->shape.heads, head % p->shape.heads, run.first % head_rows,
                                           run.count};
            tw_pass_to_core(builder, kernels[i], tw_nth_core(builder->target, n), TW_WORDS(share));
        }
    }
    for (uint32_t input = Q; input <= MASK; ++input) {
        pass_tensor(builder, reader, p, input);
    }
    pass_tensor(builder, writer, p, Y);
}

/* `full` is the shape of the scores. */
static void take_mask(tw_builder *builder, problem *p, const uint32_t full[4]) {
    const tw_operand *mask = p->tensors[MASK];
    if (!mask->present) {
        return;
    }
    bool fits = tw_dimension(mask, 0) == full[3];
    for (uint32_t back = 1; back < mask->spec.rank; ++back) {
        fits &= tw_dimension(mask, back) == 1 || (back < 4 && tw_dimension(mask, back) == full[3 - back]);
    }
    tw_require_dtype(builder, mask, TW_FLOAT_DTYPES);
    tw_require(builder, fits, "mask has shape %s; it must be %s, or have 1 for any dimension but the last",
               tw_shape_text(builder, mask->spec.shape, mask->spec.rank), tw_shape_text(builder, full, 4));
    p->pages[MASK] = pages_by_head(mask);
}

static void take_scale(tw_builder *builder, problem *p, bool given, float scale, uint32_t depth) {
    scale = given ? scale : 1 / sqrtf((float)depth);
    tw_require(builder, isfinite(scale), "scale is %g; it must be finite", (double)scale);
    p->shape.scale = tw_float_bits(scale);
    p->shape.scale_first = p->tensors[MASK]->present || scale < FLT_MIN || scale > FLT_MAX / 2;
    p->shape.log2_scale = tw_float_bits((float)(M_LOG2E * (p->shape.scale_first ? 1 : scale)));
}

static void plan_attention(tw_builder *builder, const tw_attention_args *args) {
    problem p = {0};
    const tw_operand *q = p.tensors[Q] = tw_add_input(builder, "q", args->q);
    const tw_operand *k = p.tensors[K] = tw_add_input(builder, "k", args->k);
    const tw_operand *v = p.tensors[V] = tw_add_input(builder, "v", args->v);
    p.tensors[MASK] = tw_add_optional_input(builder, "mask", args->mask);
    const uint32_t rank = q->spec.rank;
    const uint32_t batches = tw_dimension(q, 3);
    const uint32_t heads = tw_dimension(q, 2);
    const uint32_t keys = tw_dimension(k, 1);
    tw_require(builder, rank >= 2 && rank <= 4, "q has %u dimensions; it needs 2 to 4", rank);
    if (!tw_require_dtype(builder, q, TW_FLOAT_DTYPES)) {
        return;
    }
    tw_require_dtype(builder, k, TW_DTYPE(q->spec.dtype));
    tw_require_dtype(builder, v, TW_DTYPE(q->spec.dtype));
    tw_require_shape(builder, k, (uint32_t[]){batches, heads, keys, tw_dimension(q, 0)} + 4 - rank, rank);
    tw_require_shape(builder, v, (uint32_t[]){batches, heads, keys, tw_dimension(v, 0)} + 4 - rank, rank);
    p.batches = batches;
    p.shape = (attention_shape){.queries = extent_of(tw_dimension(q, 1)),
                                .keys = extent_of(keys),
                                .depth = extent_of(tw_dimension(q, 0)),
                                .value_depth = extent_of(tw_dimension(v, 0)),
                                .heads = heads};
    take_mask(builder, &p, (uint32_t[]){batches, heads, tw_dimension(q, 1), keys});
    take_scale(builder, &p, args->has_scale, args->scale, tw_dimension(q, 0));

    tw_tensor_spec spec = tw_dimension(v, 0) == tw_dimension(q, 0) ? q->spec : tw_interleaved_like(q);
    spec.shape[rank - 1] = tw_dimension(v, 0);
    p.tensors[Y] = tw_add_output(builder, "y", &spec, args->y);
    if (tw_planning(builder)) {
        p.pages[Q] = pages_by_head(q);
        p.pages[K] = pages_by_head(k);
        p.pages[V] = pages_by_head(v);
        p.pages[Y] = pages_by_head(p.tensors[Y]);
        plan_kernels(builder, &p);
    }
}

static void plan_self_attention(tw_builder *builder, const tw_self_attention_args *args) {
    const tw_operand *qkv = tw_add_input(builder, "qkv", args->qkv);
    problem p = {.tensors = {qkv, qkv, qkv, tw_add_optional_input(builder, "mask", args->mask)}};
    const uint32_t rank = qkv->spec.rank;
    const uint32_t tokens = tw_dimension(qkv, 1);
    tw_require(builder, rank == 2 || rank == 3, "qkv has %u dimensions; it needs 2 or 3", rank);
    const uint32_t depth = tw_head_size(builder, qkv, 3, args->heads);
    if (!tw_require_dtype(builder, qkv, TW_FLOAT_DTYPES)) {
        return;
    }
    p.batches = tw_dimension(qkv, 2);
    p.shape = (attention_shape){.queries = extent_of(tokens),
                                .keys = extent_of(tokens),
                                .depth = extent_of(depth),
                                .value_depth = extent_of(depth),
                                .heads = args->heads};
    take_mask(builder, &p, (uint32_t[]){p.batches, args->heads, tokens, tokens});
    take_scale(builder, &p, args->has_scale, args->scale, depth);

    tw_tensor_spec spec = tw_interleaved_like(qkv);
    spec.shape[rank - 1] = args->heads * depth;
    p.tensors[Y] = tw_add_output(builder, "y", &spec, args->y);
    if (tw_planning(builder)) {
        for (uint32_t part = Q; part <= V; ++part) {
            p.pages[part] = pages_by_row(qkv, &p.shape, part * args->heads * p.shape.depth.tiles);
        }
        p.pages[Y] = pages_by_row(p.tensors[Y], &p.shape, 0);
        plan_kernels(builder, &p);
    }
}

tw_status tw_op_attention(const tw_attention_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "attention", target, error);
    plan_attention(&builder, args);
    return tw_finish_plan(&builder, plan);
}

tw_status tw_op_self_attention(const tw_self_attention_args *args, const tw_target *target, tw_plan **plan,
                               tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "self_attention", target, error);
    plan_self_attention(&builder, args);
    return tw_finish_plan(&builder, plan);
}
