#include "tilewright/ops/attention.h"

#include <math.h>

#include "base/numbers.h"
#include "ops/attention/split.h"
#include "ops/heads/head_size.h"
#include "ops/shards.h"

enum { Q, K, V, MASK, Y, TENSORS };

typedef struct {
    const tw_operand *tensors[TENSORS];
    attention_pages pages[TENSORS];
    tw_attention_work work;
} problem;

/* What the two ops have in common. */
typedef struct {
    bool has_scale, causal;
    float scale;
    tw_fidelity fidelity;
} options;

static attention_extent extent_of(uint32_t elements) {
    return (attention_extent){tw_divide_up(elements, TW_TILE), tw_last_tile_extent(elements)};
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

static tw_compute_config compute_config(const problem *p) {
    const tw_attention_work *work = &p->work;
    const uint32_t exact = 1U << ATTENTION_CB_SCORES | 1U << ATTENTION_CB_PEAKS | 1U << ATTENTION_CB_MAXIMA |
                           1U << ATTENTION_CB_FACTORS | 1U << ATTENTION_CB_SUMS |
                           (work->settings.mask && work->mask_dtype == TW_FLOAT32 ? 1U << ATTENTION_CB_MASK : 0);
    return (tw_compute_config){.fidelity = (tw_fidelity)work->phases,
                               .fp32_dest = work->settings.precise,
                               .unpack_to_dest = work->settings.precise ? exact : 0};
}

static void pass_tensor(tw_builder *builder, tw_kernel_draft *kernel, const problem *p, uint32_t which) {
    tw_pass_tensor(builder, kernel, p->tensors[which]);
    tw_pass_common(builder, kernel, TW_WORDS(p->pages[which]));
}

static tw_core member_of(tw_team_place place, uint32_t member) {
    return (tw_core){(uint8_t)(place.x + member % place.width), (uint8_t)(place.y + member / place.width)};
}

static attention_core on_noc(const tw_target *target, tw_team_place place, uint32_t member) {
    const tw_core core = member_of(place, member);
    return (attention_core){target->noc_x[core.x], target->noc_y[core.y]};
}

enum { READER, WRITER, COMPUTE, KERNELS };

/* The keys travel on NoC 0 from a team's first corner, and the values on NoC 1 from its last. Senders that read by one
 * NoC would crowd the links of one column, or row, if no other team has room beside theirs. They take a diagonal. */
static void pass_team(tw_builder *builder, tw_kernel_draft *kernels[KERNELS], const tw_attention_split *split,
                      tw_team_place place, tw_share run) {
    const tw_target *target = builder->target;
    const attention_shape *shape = &split->shape;
    const uint32_t unit = run.first / shape->unit_steps;
    const uint32_t last = shape->team_size - 1;
    const bool stacked = split->links_packets && 2 * place.width > target->grid_x;
    const bool abreast = split->links_packets && 2 * place.height > target->grid_y;
    const uint32_t key_sender = stacked ? place.y / place.height % place.width : 0;
    const uint32_t value_sender = last - (abreast ? place.x / place.width % place.height * place.width : 0);
    const attention_core corners[] = {on_noc(target, place, 0), on_noc(target, place, last)};
    for (uint32_t member = 0; member <= last; ++member) {
        const tw_core core = member_of(place, member);
        const attention_share share = {unit / shape->key_heads, unit % shape->key_heads, run.first % shape->unit_steps,
                                       run.count, member};
        const attention_team keys = {on_noc(target, place, key_sender), corners[0], corners[1], member == key_sender};
        const attention_team values = {on_noc(target, place, value_sender), corners[1], corners[0],
                                       member == value_sender};
        for (uint32_t kernel = 0; kernel < KERNELS; ++kernel) {
            tw_pass_to_core(builder, kernels[kernel], core, TW_WORDS(share));
        }
        tw_pass_to_core(builder, kernels[READER], core, TW_WORDS(keys));
        tw_pass_to_core(builder, kernels[WRITER], core, TW_WORDS(values));
    }
}

static void plan_kernels(tw_builder *builder, problem *p) {
    const tw_attention_split split = tw_choose_attention_split(builder, &p->work);
    tw_attention_buffer buffers[ATTENTION_CBS];
    if (!tw_require_l1(builder, tw_attention_buffers(&p->work, &split, buffers), "one tile row each of q, k and v")) {
        return;
    }
    tw_share runs[TW_MAX_CORES];
    tw_core members[TW_MAX_CORES];
    const uint32_t teams = tw_deal_steps(&p->work, &split, runs);
    const uint32_t size = split.shape.team_size;
    for (uint32_t n = 0; n < teams * size; ++n) {
        members[n] = member_of(tw_place_of_team(builder->target, &split, n / size), n % size);
    }
    const tw_core_set cores = tw_core_set_of(members, teams * size);
    for (uint32_t cb = 0; cb < ATTENTION_CBS; ++cb) {
        tw_add_cb(builder, &cores, cb, buffers[cb].dtype, (uint32_t)buffers[cb].tiles);
    }
    for (uint32_t id = 0; id < ATTENTION_SEMAPHORES; ++id) {
        tw_add_semaphore(builder, &cores, id, 0);
    }

    /* Without what only the compute kernel needs, more programs share the others' binaries. */
    const attention_settings moving = {.precise = p->work.settings.precise, .mask = p->work.settings.mask};
    tw_kernel_draft *kernels[KERNELS];
    kernels[READER] = tw_add_reader(builder, "attention/reader.cpp", &cores, TW_WORDS(moving));
    kernels[WRITER] = tw_add_writer(builder, "attention/writer.cpp", &cores, TW_WORDS(moving));
    kernels[COMPUTE] =
        tw_add_compute(builder, "attention/compute.cpp", &cores, TW_WORDS(p->work.settings), compute_config(p));
    kernels[READER]->kernel.dynamic_noc = kernels[WRITER]->kernel.dynamic_noc = !split.links_packets;
    for (uint32_t kernel = 0; kernel < KERNELS; ++kernel) {
        tw_pass_common(builder, kernels[kernel], TW_WORDS(split.shape));
    }
    for (uint32_t team = 0; team < teams; ++team) {
        pass_team(builder, kernels, &split, tw_place_of_team(builder->target, &split, team), runs[team]);
    }
    pass_tensor(builder, kernels[READER], p, K);
    pass_tensor(builder, kernels[READER], p, Q);
    pass_tensor(builder, kernels[READER], p, MASK);
    pass_tensor(builder, kernels[WRITER], p, V);
    pass_tensor(builder, kernels[WRITER], p, Y);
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
    p->work.settings.mask = tw_dimension(mask, 1) == 1 ? ATTENTION_ROW_MASK : ATTENTION_FULL_MASK;
    p->work.mask_dtype = mask->spec.dtype;
    p->work.mask_in_dram = mask->spec.memory.buffer == TW_DRAM;
}

/* Follows take_mask. */
static void take_options(tw_builder *builder, problem *p, options given, uint32_t depth) {
    tw_attention_work *work = &p->work;
    attention_settings *settings = &work->settings;
    const float scale = given.has_scale ? given.scale : 1 / sqrtf((float)depth);
    tw_require(builder, isfinite(scale), "scale is %g; it must be finite", (double)scale);
    tw_require_fidelity(builder, given.fidelity);
    work->dtype = p->tensors[Q]->spec.dtype;
    work->keys_in_dram = p->tensors[K]->spec.memory.buffer == TW_DRAM;
    /* Of bf16 operands the fourth phase multiplies only the last three bits by the last one. */
    work->phases = given.fidelity ? given.fidelity : (work->dtype == TW_FLOAT32 ? TW_HIFI4 : TW_HIFI3);
    settings->precise = given.fidelity == TW_FIDELITY_DEFAULT || given.fidelity == TW_HIFI4;
    work->shape.causal = given.causal;
    /* The exponential takes any scale that leaves a closed key's score far below zero and an open one's finite. */
    settings->scale_first = settings->mask || !(scale > 0x1p-64F && scale < 0x1p64F);
    settings->one_format =
        !settings->precise && work->dtype == TW_BFLOAT16 && (!settings->mask || work->mask_dtype == TW_BFLOAT16);
    const float unhalving = settings->precise ? 1 : 2; /* see kernels/attention/softmax.h */
    const float later = settings->scale_first ? unhalving : scale;
    settings->exp_scale = tw_float_bits(settings->precise ? 1 : later);
    work->shape.scale = tw_float_bits(scale);
    work->shape.log2_scale = tw_float_bits((float)(M_LOG2E * later));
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
    const uint32_t key_heads = tw_dimension(k, 2);
    const uint32_t keys = tw_dimension(k, 1);
    tw_require(builder, rank >= 2 && rank <= 4, "q has %u dimensions; it needs 2 to 4", rank);
    if (!tw_require_dtype(builder, q, TW_ACTIVATION_DTYPES) ||
        !tw_require(builder, heads % key_heads == 0, "k has %u heads, which must divide the %u of q", key_heads,
                    heads)) {
        return;
    }
    tw_require_dtype(builder, k, TW_DTYPE(q->spec.dtype));
    tw_require_dtype(builder, v, TW_DTYPE(q->spec.dtype));
    tw_require_shape(builder, k, (uint32_t[]){batches, key_heads, keys, tw_dimension(q, 0)} + 4 - rank, rank);
    tw_require_shape(builder, v, (uint32_t[]){batches, key_heads, keys, tw_dimension(v, 0)} + 4 - rank, rank);
    p.work.units = batches * key_heads;
    p.work.shape = (attention_shape){.queries = extent_of(tw_dimension(q, 1)),
                                     .keys = extent_of(keys),
                                     .depth = extent_of(tw_dimension(q, 0)),
                                     .value_depth = extent_of(tw_dimension(v, 0)),
                                     .key_heads = key_heads,
                                     .head_group = heads / key_heads};
    take_mask(builder, &p, (uint32_t[]){batches, heads, tw_dimension(q, 1), keys});
    take_options(builder, &p, (options){args->has_scale, args->causal, args->scale, args->fidelity},
                 tw_dimension(q, 0));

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
    const attention_shape *shape = &p.work.shape;
    const uint32_t rank = qkv->spec.rank;
    const uint32_t batches = tw_dimension(qkv, 2);
    const uint32_t tokens = tw_dimension(qkv, 1);
    tw_require(builder, rank == 2 || rank == 3, "qkv has %u dimensions; it needs 2 or 3", rank);
    const uint32_t depth = tw_head_size(builder, qkv, 3, args->heads);
    if (!tw_require_dtype(builder, qkv, TW_ACTIVATION_DTYPES)) {
        return;
    }
    p.work.units = batches * args->heads;
    p.work.shape = (attention_shape){.queries = extent_of(tokens),
                                     .keys = extent_of(tokens),
                                     .depth = extent_of(depth),
                                     .value_depth = extent_of(depth),
                                     .key_heads = args->heads,
                                     .head_group = 1};
    take_mask(builder, &p, (uint32_t[]){batches, args->heads, tokens, tokens});
    take_options(builder, &p, (options){args->has_scale, args->causal, args->scale, args->fidelity}, depth);

    tw_tensor_spec spec = tw_interleaved_like(qkv);
    spec.shape[rank - 1] = args->heads * depth;
    p.tensors[Y] = tw_add_output(builder, "y", &spec, args->y);
    if (tw_planning(builder)) {
        for (uint32_t part = Q; part <= V; ++part) {
            p.pages[part] = pages_by_row(qkv, shape, part * args->heads * shape->depth.tiles);
        }
        p.pages[Y] = pages_by_row(p.tensors[Y], shape, 0);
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
