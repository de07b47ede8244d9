#include "ops/layer_norm/stage.h"

#include "base/numbers.h"
#include "ops/operands.h"

enum {
    CB_COUNT = TW_NORM_CB_SUM + 1,
    PARTIALS_PER_TILE = 8,
    RESIDENT_BLOCK = 4,  /* small, so that the work starts early */
    STREAMING_BLOCK = 8, /* larger, as the moments leave Dest between blocks */
    OUTPUT_TILES = 16,   /* so that packing seldom waits for the writer */
};
/* For how many round trips the banks must be busy before it pays to share the vectors, and to pace the writes. */
enum { SHARING_TRIPS = 6, PACING_TRIPS = 16 };

typedef struct {
    uint32_t block;
    bool streaming;
    uint32_t depth; /* 2 where a CB is filled while it is used; 1 saves L1 */
} buffering;

static uint32_t widest_share(const tw_norm_stage *stage) {
    uint32_t widest = 1;
    for (uint32_t i = 0; i < stage->members; ++i) {
        widest = tw_max(widest, stage->places[i].tiles.count);
    }
    return widest;
}

static const tw_operand *tensor_of(const tw_norm_stage *stage, uint32_t cb) {
    if (cb == TW_NORM_CB_X && stage->fused_x) {
        return &tw_no_operand;
    }
    const tw_operand *tensors[CB_COUNT] = {
        [TW_NORM_CB_X] = stage->x,         [TW_NORM_CB_RESIDUAL] = stage->residual, [TW_NORM_CB_GATE] = stage->gate,
        [TW_NORM_CB_GAMMA] = stage->gamma, [TW_NORM_CB_BETA] = stage->beta,         [TW_NORM_CB_Y] = stage->y,
        [TW_NORM_CB_SUM] = stage->sum};
    return tensors[cb] ? tensors[cb] : &tw_no_operand;
}

static tw_dtype dtype_of(const tw_norm_stage *stage, uint32_t cb) {
    const tw_operand *tensor = tensor_of(stage, cb);
    return tensor->present ? tensor->spec.dtype : TW_FLOAT32;
}

bool tw_norm_is_local(const tw_norm_stage *stage, const tw_operand *tensor) {
    const bool tiled_like_x = tensor == stage->x || tensor == stage->sum || (tensor == stage->y && !stage->kcat) ||
                              (tensor == stage->residual && !stage->residual_transposed);
    return stage->on_shards && tiled_like_x && tensor->present &&
           tw_same_memory(&tensor->spec.memory, &stage->x->spec.memory);
}

static bool is_local(const tw_norm_stage *stage, uint32_t cb) { return tw_norm_is_local(stage, tensor_of(stage, cb)); }

/* Only a fused x has the next row at hand, and in a CB that does not wrap between the two. */
static uint32_t rows_ahead(const tw_norm_stage *stage, buffering how) {
    return stage->fused_x && stage->members > 1 && stage->places[0].rows.count > 1 && how.depth > 1;
}

/* A CB with no tiles is not used. A fused x's is the caller's, and so has none here. */
static void count_tiles(const tw_norm_stage *stage, buffering how, uint32_t tiles[CB_COUNT]) {
    const bool makes_h = stage->residual->present || stage->sum->present;
    const uint32_t normalises = stage->kind != TW_NORM_NONE;
    const uint32_t widest = widest_share(stage);
    const uint32_t kept = how.streaming || !normalises ? how.block : tw_round_up(widest, how.block);
    const uint32_t spans = how.streaming || kept < widest || stage->places[0].rows.count > 1 ? how.depth : 1;
    const uint32_t passing = how.block * (spans > 1 || how.block < widest ? how.depth : 1);
    const uint32_t vector = tw_divide_up(widest, TW_NORM_VECTOR_PARTS);
    const uint32_t output = how.depth > 1 ? tw_min(OUTPUT_TILES, widest * stage->places[0].rows.count) : 1;
    const uint32_t exchanges = normalises && stage->members > 1;
    const uint32_t x_tiles = makes_h ? passing : kept * spans;
    tiles[TW_NORM_CB_X] = stage->fused_x ? 0 : x_tiles;
    tiles[TW_NORM_CB_RESIDUAL] = stage->residual->present ? passing : 0;
    tiles[TW_NORM_CB_GATE] = stage->gate->present ? vector : 0;
    tiles[TW_NORM_CB_GAMMA] = stage->gamma->present ? vector : 0;
    tiles[TW_NORM_CB_BETA] = stage->beta->present ? vector : 0;
    tiles[TW_NORM_CB_H] = makes_h ? kept : 0;
    /* These are there whether this shape needs them or not, so that all shapes share one build. */
    tiles[TW_NORM_CB_STATE] = tiles[TW_NORM_CB_PARTIAL] = tiles[TW_NORM_CB_STATISTICS] = normalises;
    tiles[TW_NORM_CB_GATHERED] =
        exchanges ? (2 + rows_ahead(stage, how)) * tw_divide_up(stage->members, PARTIALS_PER_TILE) : normalises;
    tiles[TW_NORM_CB_ONES] = stage->kcat;
    tiles[TW_NORM_CB_Y] = output;
    tiles[TW_NORM_CB_Y_LOW] = stage->kcat ? output : 0;
    tiles[TW_NORM_CB_SUM] = stage->sum->present ? output : 0;
}

static uint64_t bytes_for(const tw_norm_stage *stage, buffering how) {
    uint32_t tiles[CB_COUNT] = {0};
    count_tiles(stage, how, tiles);
    uint64_t bytes = 0;
    for (uint32_t cb = 0; cb < CB_COUNT; ++cb) {
        bytes += is_local(stage, cb) ? 0 : (uint64_t)tiles[cb] * tw_tile_bytes(dtype_of(stage, cb));
    }
    return bytes;
}

static uint32_t resident_block(const tw_norm_stage *stage) {
    if (stage->on_shards) {
        return stage->x->paging.shard_page_columns;
    }
    const uint32_t widest = widest_share(stage);
    return stage->block ? stage->block : tw_divide_up(widest, (widest - 1) / RESIDENT_BLOCK + 1);
}

/* The fastest buffering that fits `room`, or else the smallest. */
static buffering choose_buffering(const tw_norm_stage *stage, uint64_t room) {
    const uint32_t block = resident_block(stage);
    const bool twice = stage->kind != TW_NORM_NONE;
    const buffering choices[] = {{block, false, 2}, {block, false, 1}, {STREAMING_BLOCK, twice, 2},
                                 {2, twice, 2},     {1, false, 1},     {1, twice, 1}};
    /* What is not read from a tensor passes only once, in blocks that are not this planner's to choose. */
    const uint32_t count = stage->on_shards || stage->fused_x ? 2 : TW_COUNT_OF(choices);
    uint32_t i = 0;
    while (i + 1 < count && bytes_for(stage, choices[i]) > room) {
        ++i;
    }
    return choices[i];
}

uint64_t tw_norm_resident_bytes(const tw_norm_stage *stage) {
    return bytes_for(stage, (buffering){resident_block(stage), false, 1});
}

uint64_t tw_norm_least_bytes(const tw_norm_stage *stage) { return bytes_for(stage, choose_buffering(stage, 0)); }

/* Writes that wait for a bank stay in the routers, where they hold up those to the other banks. */
static bool paces_writes(const tw_builder *builder, const tw_norm_stage *stage) {
    const tw_operand *y = stage->y;
    return y->spec.memory.buffer == TW_DRAM &&
           (double)y->paging.bank_bytes / builder->rates.dram_bank_rate > PACING_TRIPS * builder->rates.dram_trip;
}

static tw_norm_shape shape_of(const tw_builder *builder, const tw_norm_stage *stage, buffering how) {
    const uint32_t height = tw_dimension(stage->x, 1);
    const uint32_t width = tw_dimension(stage->x, 0);
    return (tw_norm_shape){.row_tiles = stage->x->paging.page_columns,
                           .entity_rows = tw_divide_up(height, TW_TILE),
                           .last_rows = tw_last_tile_extent(height),
                           .last_columns = tw_last_tile_extent(width),
                           .block = how.block,
                           .blocks = tw_divide_up(widest_share(stage), how.block),
                           .vector_tiles = tw_divide_up(widest_share(stage), TW_NORM_VECTOR_PARTS),
                           .streaming = how.streaming,
                           .paces_writes = paces_writes(builder, stage),
                           .rows_ahead = rows_ahead(stage, how),
                           .members = stage->members,
                           .width = width,
                           .inverse_width_bits = tw_float_bits(1.0F / (float)width),
                           .eps_bits = tw_float_bits(stage->eps),
                           .order = stage->order};
}

static void add_cbs(tw_builder *builder, tw_norm_stage *stage, buffering how) {
    tw_norm_settings *settings = &stage->settings;
    uint32_t tiles[CB_COUNT] = {0};
    count_tiles(stage, how, tiles);
    for (uint32_t cb = 0; cb < CB_COUNT; ++cb) {
        if (is_local(stage, cb)) {
            tw_add_tensor_cb(builder, &stage->cores, cb, tensor_of(stage, cb));
            settings->local |= 1U << cb;
        } else {
            tw_add_cb(builder, &stage->cores, cb, dtype_of(stage, cb), tiles[cb]);
        }
        settings->used |= (uint32_t)(tiles[cb] > 0) << cb;
        settings->narrow |= (uint32_t)(dtype_of(stage, cb) == TW_BFLOAT16) << cb;
    }
}

void tw_norm_add_buffers(tw_builder *builder, tw_norm_stage *stage) {
    tw_core cores[TW_MAX_CORES];
    for (uint32_t i = 0; i < stage->places_count; ++i) {
        cores[i] = stage->places[i].core;
    }
    stage->cores = tw_core_set_of(cores, stage->places_count);
    const buffering how = choose_buffering(stage, tw_l1_left(builder));
    tw_require_l1(builder, bytes_for(stage, how), "the buffers for x");
    const uint32_t fused = (uint32_t)stage->fused_x << TW_NORM_CB_X;
    stage->shape = shape_of(builder, stage, how);
    stage->settings = (tw_norm_settings){
        .kind = stage->kind, .residual_transposed = stage->residual_transposed, .used = fused, .fused = fused};
    add_cbs(builder, stage, how);
    for (uint32_t cb = TW_NORM_CB_GATE; cb <= TW_NORM_CB_BETA; ++cb) {
        stage->settings.per_batch |= (uint32_t)tw_is_per_batch(tensor_of(stage, cb)) << cb;
    }
    const uint32_t only_packed = 1U << TW_NORM_CB_PARTIAL | ~0U << TW_NORM_CB_ONES;
    stage->unpack_to_dest = stage->settings.used & ~stage->settings.narrow & ~only_packed;
    for (uint32_t id = 0; id < TW_NORM_SEMAPHORES; ++id) {
        tw_add_semaphore(builder, &stage->cores, id, 0);
    }
}

static tw_norm_work work_of(const tw_norm_stage *stage, uint32_t index) {
    const tw_norm_place *place = &stage->places[index];
    const uint32_t columns = tw_min(place->tiles.count * TW_TILE, stage->shape.width - place->tiles.first * TW_TILE);
    return (tw_norm_work){.first_row = place->rows.first,
                          .rows = place->rows.count,
                          .first_tile = place->tiles.first,
                          .tiles = place->tiles.count,
                          .member = index % stage->members,
                          .columns = columns,
                          .inverse_columns_bits = tw_float_bits(1.0F / (float)columns)};
}

static uint32_t noc_place(const tw_target *target, tw_core core) {
    return (uint32_t)target->noc_x[core.x] << 8 | target->noc_y[core.y];
}

/* Passing the vectors on takes two more trips, so it pays only where all cores' reads would queue for longer. */
static bool shares_vectors(const tw_builder *builder, const tw_norm_stage *stage) {
    const uint32_t vectors = stage->gate->present + stage->gamma->present + stage->beta->present;
    const uint32_t groups = stage->places_count / stage->members;
    const double reads = 2.0 * vectors * stage->shape.row_tiles * groups;
    const uint32_t banks = tw_min(builder->target->dram_banks, stage->shape.row_tiles); /* that a vector lies in */
    return !stage->settings.per_batch &&
           reads * builder->rates.least_dram_read / banks > SHARING_TRIPS * builder->rates.dram_trip;
}

static tw_norm_team team_of(const tw_builder *builder, const tw_norm_stage *stage, uint32_t index) {
    const uint32_t groups = stage->places_count / stage->members;
    const uint32_t teams = tw_divide_up(groups, shares_vectors(builder, stage) ? 1 + TW_NORM_MOST_FOLLOWERS : 1);
    const uint32_t size = tw_divide_up(groups, teams), group = index / stage->members;
    tw_norm_team team = {.follows = group % size != 0};
    team.followers = team.follows ? 0 : tw_min(size, groups - group) - 1;
    for (uint32_t i = 0; i < team.followers; ++i) {
        team.follower[i] = noc_place(builder->target, stage->places[index + (i + 1) * stage->members].core);
    }
    return team;
}

static void pass_peers(tw_builder *builder, const tw_norm_stage *stage, uint32_t index, tw_kernel_draft *kernel) {
    const tw_norm_place *group = &stage->places[index - index % stage->members];
    uint32_t words[TW_MAX_CORES] = {0};
    for (uint32_t i = 0; i < stage->members; ++i) {
        words[i / 2] |= noc_place(builder->target, group[i].core) << i % 2 * 16;
    }
    tw_pass_to_core(builder, kernel, stage->places[index].core, (tw_words){words, tw_norm_peer_words(stage->members)});
}

void tw_norm_pass_arguments(tw_builder *builder, const tw_norm_stage *stage, tw_kernel_draft *reader,
                            tw_kernel_draft *compute, tw_kernel_draft *writer) {
    const uint32_t cbs[] = {TW_NORM_CB_X,    TW_NORM_CB_RESIDUAL, TW_NORM_CB_GATE, TW_NORM_CB_GAMMA,
                            TW_NORM_CB_BETA, TW_NORM_CB_Y,        TW_NORM_CB_SUM};
    for (uint32_t i = 0; i < TW_COUNT_OF(cbs); ++i) {
        /* A shard's accessor would go unused, and cost a build for each grid. */
        const tw_operand *tensor = is_local(stage, cbs[i]) ? &tw_no_operand : tensor_of(stage, cbs[i]);
        tw_pass_tensor(builder, i < TW_NORM_READER_TENSORS ? reader : writer, tensor);
    }
    tw_kernel_draft *kernels[] = {reader, compute, writer};
    for (uint32_t k = 0; k < TW_COUNT_OF(kernels); ++k) {
        tw_pass_common(builder, kernels[k], TW_WORDS(stage->shape));
        for (uint32_t i = 0; i < stage->places_count; ++i) {
            const tw_norm_work work = work_of(stage, i);
            tw_pass_to_core(builder, kernels[k], stage->places[i].core, TW_WORDS(work));
        }
    }
    for (uint32_t i = 0; i < stage->places_count; ++i) {
        const tw_norm_team team = team_of(builder, stage, i);
        tw_pass_to_core(builder, writer, stage->places[i].core, TW_WORDS(team));
        pass_peers(builder, stage, i, reader);
    }
}
