#include <string.h>

#include "support/descriptors.h"
#include "tilewright/ops/all_gather.h"
#include "tilewright/ops/attention.h"
#include "tilewright/ops/axes.h"
#include "tilewright/ops/heads.h"
#include "tilewright/ops/launch.h"
#include "tilewright/ops/layer_norm.h"
#include "tilewright/ops/linear.h"

enum { MOST_OPERANDS = 16, MOST_LAUNCHED_BANK_BYTES = 1 << 20 };

typedef struct {
    input *in;
    tw_target target;
    tw_dtype dtype; /* of most operands */
    tw_tensor_spec specs[MOST_OPERANDS];
    uint32_t specs_count;
    tw_prefetch prefetches[2];
} draft;

static uint32_t draw_length(input *in) {
    static const uint32_t lengths[] = {32, 64, 1, 33, 96, 128, 197, 256, 384, 768, 1000, 1024, 3072, 4096, 8192, 50257};
    return usually(in, PICK_FROM(in, lengths));
}

static uint32_t draw_few(input *in) { return usually(in, 1 + pick(in, pick(in, 4) == 1 ? 32 : 2)); }

static float draw_float(input *in) {
    const uint32_t bits = usually(in, 0x3727C5AC);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static tw_tensor_spec *shaped(draft *d, uint32_t rank, const uint32_t *shape) {
    input *in = d->in;
    tw_tensor_spec *spec = &d->specs[d->specs_count++];
    *spec = (tw_tensor_spec){.rank = rank, .dtype = pick(in, 8) == 1 ? known_dtype(in) : d->dtype};
    memcpy(spec->shape, shape, rank * sizeof *shape);
    if (rarely(in)) {
        uint32_t *fields[] = {&spec->rank, &spec->shape[0], &spec->shape[1], &spec->dtype, &spec->layout};
        uint32_t *field = PICK_FROM(in, fields);
        *field = maybe(in) ? hostile_word(in) : pick(in, 9);
    }
    if (pick(in, 4) == 1) {
        draw_memory(in, spec);
    }
    return spec;
}

#define SHAPED(d, ...) shaped(d, TW_COUNT_OF(((uint32_t[]){__VA_ARGS__})), (uint32_t[]){__VA_ARGS__})
#define OPTIONAL(d, ...) (maybe((d)->in) ? SHAPED(d, __VA_ARGS__) : NULL)
#define VECTORS(d, batch, width) (pick((d)->in, 4) == 1 ? SHAPED(d, batch, 1, width) : OPTIONAL(d, width))
#define NEEDED(d, ...) (rarely((d)->in) ? NULL : SHAPED(d, __VA_ARGS__))

static tw_destination destination(draft *d, tw_tensor_spec *spec) {
    const uint32_t form = pick(d->in, 8);
    if (form == 1 || form == 2) {
        draw_memory(d->in, spec);
    }
    const bool both = form == 3 && rarely(d->in);
    return (tw_destination){form == 1 || both ? &spec->memory : NULL, form == 2 || both ? spec : NULL};
}

/* One in four times, a room and a split for that weight. */
static void draw_prefetch(draft *d, uint32_t index, const tw_tensor_spec *weight, const tw_tensor_spec **room,
                          const tw_weight_split **split) {
    input *in = d->in;
    if (pick(in, 4) != 1) {
        return;
    }
    tw_prefetch *prefetch = &d->prefetches[index];
    tw_prefetch_args args = {.weight = weight, .max_bytes = usually(in, 4096 * pick(in, 32))};
    args.rows = maybe(in) ? draw_length(in) : 0;
    args.fidelity = (tw_fidelity)usually_below(in, TW_HIFI4 + 1);
    succeeds(tw_prefetch_layout(&args, &d->target, prefetch, &said));
    tw_weight_split *s = &prefetch->split;
    uint32_t *fields[] = {&s->width,   &s->height, &s->across,      &s->down, &s->bands,
                          &s->senders, &s->strips, &s->chunk_steps, &s->noc};
    while (pick(in, 4) == 1) {
        uint32_t *field = PICK_FROM(in, fields);
        *field = maybe(in) ? hostile_word(in) : pick(in, 12);
    }
    *room = pick(in, 4) == 1 ? NULL : &prefetch->room;
    *split = rarely(in) ? NULL : s;
}

static const tw_tensor_spec *draw_next_weight(draft *d, const tw_tensor_spec **room, const tw_weight_split **split) {
    const tw_tensor_spec *weight = SHAPED(d, draw_length(d->in), draw_length(d->in));
    draw_prefetch(d, 1, weight, room, split);
    return *room || rarely(d->in) ? weight : NULL;
}

static tw_status plan_norm(draft *d, const uint32_t *n, tw_plan **plan) {
    input *in = d->in;
    tw_layer_norm_args args = {.x = NEEDED(d, n[0], n[1], n[2]), .eps = draw_float(in)};
    const uint32_t bits = pick(in, 256);
    args.residual_transposed = (bits & 3) == 3;
    args.return_sum = bits & 4;
    args.kcat = (bits & 24) == 24;
    args.gamma = VECTORS(d, n[0], n[2]);
    args.beta = OPTIONAL(d, n[2]);
    args.residual = OPTIONAL(d, n[0], n[1 + args.residual_transposed], n[2 - args.residual_transposed]);
    args.gate = args.residual || rarely(in) ? VECTORS(d, n[0], n[2]) : NULL;
    args.strategy = (tw_norm_strategy)usually_below(in, TW_NORM_SHARDED + 1);
    args.cores_per_row = usually_below(in, args.strategy == TW_NORM_COLUMNS ? 12 : 1);
    args.prefetch_weight = draw_next_weight(d, &args.prefetch_room, &args.prefetch_split);
    args.y = destination(d, SHAPED(d, n[0], n[1], n[2]));
    args.h = destination(d, SHAPED(d, n[0], n[1], n[2]));
    if (bits >> 5 == 1) {
        return tw_op_split_kcat(&(tw_split_kcat_args){args.x, args.y}, &d->target, plan, &said);
    }
    return (bits >> 5 == 2 ? tw_op_rms_norm : tw_op_layer_norm)(&args, &d->target, plan, &said);
}

static tw_status plan_linear(draft *d, const uint32_t *n, tw_plan **plan) {
    input *in = d->in;
    const tw_dtype dtype = (tw_dtype)usually(in, known_dtype(in));
    tw_linear_args args = {.x = NEEDED(d, n[0], n[1], n[2]), .dtype = pick(in, 4) == 1 ? &dtype : NULL};
    args.weight = NEEDED(d, n[2], n[3]);
    draw_prefetch(d, 0, args.weight, &args.room, &args.split);
    args.bias = OPTIONAL(d, n[3]);
    args.fidelity = (tw_fidelity)usually_below(in, TW_HIFI4 + 1);
    args.activation = (tw_activation)usually_below(in, TW_GELU_TANH + 1);
    args.y = destination(d, SHAPED(d, n[0], n[1], n[3]));
    if (maybe(in)) {
        args.residual = OPTIONAL(d, n[0], n[1], n[3]);
        args.gate = args.residual || rarely(in) ? VECTORS(d, n[0], n[3]) : NULL;
        args.prefetch_weight = draw_next_weight(d, &args.prefetch_room, &args.prefetch_split);
        return tw_op_linear(&args, &d->target, plan, &said);
    }
    tw_linear_layer_norm_args fused = {args.x,     args.weight,   args.room,  args.bias,
                                       args.split, args.fidelity, .y = args.y};
    fused.residual = NEEDED(d, n[0], n[1], n[3]);
    fused.gamma = OPTIONAL(d, n[3]);
    fused.beta = OPTIONAL(d, n[3]);
    fused.gate = VECTORS(d, n[0], n[3]);
    fused.eps = draw_float(in);
    fused.prefetch_weight = draw_next_weight(d, &fused.prefetch_room, &fused.prefetch_split);
    fused.h = destination(d, SHAPED(d, n[0], n[1], n[3]));
    return tw_op_linear_layer_norm(&fused, &d->target, plan, &said);
}

static tw_status plan_attention(draft *d, const uint32_t *n, tw_plan **plan) {
    input *in = d->in;
    const uint32_t heads = draw_few(in);
    const uint32_t size = usually(in, TW_TILE * (1 + pick(in, 8)));
    const uint32_t bits = pick(in, 256);
    const uint32_t keys = bits & 1 ? n[1] : n[2];
    const tw_tensor_spec *mask = OPTIONAL(d, bits & 2 ? n[0] : 1, bits & 4 ? heads : 1, bits & 8 ? n[1] : 1, keys);
    const float scale = draw_float(in);
    const tw_fidelity fidelity = usually_below(in, TW_HIFI4 + 1);
    if (bits & 1) {
        tw_self_attention_args args = {NEEDED(d, n[0], n[1], 3 * heads * size), mask, heads, bits & 16, .scale = scale};
        args.y = destination(d, SHAPED(d, n[0], n[1], heads * size));
        args.causal = bits & 32;
        args.fidelity = fidelity;
        return tw_op_self_attention(&args, &d->target, plan, &said);
    }
    tw_attention_args args = {NEEDED(d, n[0], heads, n[1], size), .mask = mask, .has_scale = bits & 16, .scale = scale};
    const uint32_t key_heads = bits & 64 ? draw_few(in) : heads;
    args.causal = bits & 32;
    args.fidelity = fidelity;
    args.k = NEEDED(d, n[0], key_heads, keys, size);
    args.v = NEEDED(d, n[0], key_heads, keys, n[3]);
    args.y = destination(d, SHAPED(d, n[0], heads, n[1], n[3]));
    return tw_op_attention(&args, &d->target, plan, &said);
}

static tw_status plan_heads(draft *d, const uint32_t *n, tw_plan **plan) {
    const uint32_t heads = draw_few(d->in);
    if (maybe(d->in)) {
        tw_merge_heads_args args = {.x = NEEDED(d, n[0], heads, n[1], n[2])};
        args.y = destination(d, SHAPED(d, n[0], n[1], heads * n[2]));
        return tw_op_merge_heads(&args, &d->target, plan, &said);
    }
    const uint32_t parts = usually_below(d->in, TW_MAX_HEAD_PARTS + 1);
    tw_split_heads_args args = {.qkv = NEEDED(d, n[0], n[1], (parts ? parts : 3) * heads * n[2]), .parts = parts};
    args.heads = usually(d->in, heads);
    args.more[0] = destination(d, SHAPED(d, n[0], heads, n[1], n[2]));
    args.q = destination(d, SHAPED(d, n[0], heads, n[1], n[2]));
    args.k = destination(d, SHAPED(d, n[0], heads, n[1], n[2]));
    args.v = destination(d, SHAPED(d, n[0], heads, n[1], n[2]));
    return tw_op_split_heads(&args, &d->target, plan, &said);
}

static tw_status plan_axes(draft *d, const uint32_t *n, tw_plan **plan) {
    const tw_tensor_spec *x = NEEDED(d, n[0], n[1], n[2]);
    if (maybe(d->in)) {
        const tw_transpose_args args = {x, destination(d, SHAPED(d, n[0], n[2], n[1]))};
        return tw_op_transpose(&args, &d->target, plan, &said);
    }
    tw_mean_args args = {.x = x, .dim = (int32_t)(usually_below(d->in, 6) - 3)};
    args.y = destination(d, SHAPED(d, n[0], 1, n[2]));
    return tw_op_mean(&args, &d->target, plan, &said);
}

static tw_status plan_concat(draft *d, const uint32_t *n, tw_plan **plan) {
    tw_concat_rows_args args = {0};
    args.parts[0] = SHAPED(d, n[0], n[1], n[2]);
    args.parts[pick(d->in, 8) == 1 ? 2 : 1] = SHAPED(d, n[1], n[2]);
    args.y = destination(d, SHAPED(d, (n[0] + 1) * n[1], n[2]));
    return tw_op_concat_rows(&args, &d->target, plan, &said);
}

static tw_status plan_all_gather(draft *d, const uint32_t *n, tw_plan **plan) {
    tw_tensor_spec *x = SHAPED(d, n[1], n[2]);
    draw_memory(d->in, x);
    tw_core_set cores = x->memory.shard_grid;
    if (maybe(d->in)) {
        draw_cores(d->in, &cores);
    }
    tw_all_gather_args args = {.x = x, .cores = maybe(d->in) ? &cores : NULL};
    args.strategy = (tw_all_gather_strategy)usually_below(d->in, TW_ALL_GATHER_DIRECT + 1);
    args.y = destination(d, SHAPED(d, tw_core_set_size(&cores), n[1], n[2]));
    return tw_op_all_gather(&args, &d->target, plan, &said);
}

static bool is_quick_to_launch(const tw_tensor_spec *spec, const tw_target *target) {
    tw_paging paging = {0};
    REQUIRE(!spec || succeeds(tw_spec_paging(spec, target, &paging, &said)));
    return !spec || paging.bank_bytes <= MOST_LAUNCHED_BANK_BYTES;
}

/* The kernels do nothing. The tensors in L1 came after the plan, so they may leave its CBs no room. */
static void require_launch(input *in, tw_device *device, const tw_target *target, tw_plan *plan) {
    tw_tensor *inputs[MOST_OPERANDS] = {0};
    tw_tensor *outputs[MOST_OPERANDS] = {0};
    bool launches = pick(in, 4) == 1;
    for (uint32_t i = 0; i < MOST_OPERANDS; i++) {
        const tw_tensor_spec *spec = tw_plan_input(plan, i);
        launches &= is_quick_to_launch(spec, target) && is_quick_to_launch(tw_plan_output(plan, i), target);
        launches = launches && (!spec || succeeds(tw_tensor_create(device, spec, &inputs[i], &said)));
    }
    if (launches) {
        const tw_status status = tw_plan_launch(plan, device, inputs, outputs, &said);
        REQUIRE(succeeds(status) || status == TW_ERROR_DEVICE_FULL || strstr(said.message, "inside the L1 tensor"));
    }
    for (uint32_t i = 0; i < MOST_OPERANDS; i++) {
        tw_tensor_destroy(inputs[i]);
        tw_tensor_destroy(outputs[i]);
    }
}

void try_plan(input *in, tw_device *device) {
    static tw_status (*const planners[])(draft *, const uint32_t *, tw_plan **) = {
        plan_norm,  plan_norm, plan_linear,     plan_linear, plan_attention,
        plan_heads, plan_axes, plan_all_gather, plan_concat};
    draft d = {.in = in, .dtype = maybe(in) ? TW_FLOAT32 : TW_BFLOAT16};
    tw_device_target(device, &d.target);
    const bool is_for_device = pick(in, 8) != 1;
    if (!is_for_device) {
        uint32_t *fields[] = {&d.target.grid_x, &d.target.grid_y, &d.target.dram_banks, &d.target.l1_free_bytes};
        for (size_t i = 0; i < TW_COUNT_OF(fields); i++) {
            *fields[i] = pick(in, 4) == 1 ? hostile_word(in) : *fields[i] / (1 + pick(in, 4));
        }
    }
    uint32_t lengths[4] = {draw_few(in)};
    for (size_t i = 1; i < TW_COUNT_OF(lengths); i++) {
        lengths[i] = draw_length(in);
    }
    tw_plan *plan = NULL;
    if (succeeds(PICK_FROM(in, planners)(&d, lengths, &plan)) && is_for_device) {
        require_launch(in, device, &d.target, plan);
    }
    tw_plan_destroy(plan);
}
