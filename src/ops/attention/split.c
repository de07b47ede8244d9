#include "ops/attention/split.h"

#include <math.h>

#include "base/numbers.h"
#include "ops/attention/estimate.h"

/* Beyond these, larger passes save little. A chunk's weights fill a 16-bit Dest. */
enum { MOST_PASS_ROWS = 16, MOST_CHUNK_KEYS = ATTENTION_DEST_TILES(false) };

/* The packer adds up a block's approximate weights in bf16, where a longer run would lose the small ones. */
enum { MOST_APPROXIMATE_BLOCK_KEYS = 104 };

/* From this size of team on, reserving a multicast's path only once gains more than reading DRAM by both NoCs. */
enum { LEAST_LINKED_TEAM = 6 };

/* What a step costs besides its keys, in keys. */
enum { STEP_KEYS = 8 };

/* The least size of part that cuts `total` into as few parts as a size of `most` does. */
static uint32_t even_part(uint32_t total, uint32_t most) { return tw_divide_up(total, tw_divide_up(total, most)); }

uint64_t tw_attention_buffers(const tw_attention_work *work, const tw_attention_split *split,
                              tw_attention_buffer buffers[ATTENTION_CBS]) {
    const attention_shape *shape = &split->shape;
    const bool precise = work->settings.precise;
    const tw_dtype dest = precise ? TW_FLOAT32 : TW_BFLOAT16;
    const uint64_t rows = shape->pass_rows;
    const uint64_t chunk = shape->chunk_keys;
    const uint64_t ring = split->ring_chunks * chunk;
    /* A block's maxima and sums are made from those of the block before. */
    const uint64_t generations = shape->keys.tiles > shape->block_keys ? 2 : 1;
    const uint64_t masks = work->settings.mask == ATTENTION_NO_MASK ? 0 : rows + 1;
    const uint64_t out_tiles = tw_min(shape->value_depth.tiles, ATTENTION_OUT_TILES(precise));
    const tw_attention_buffer sized[ATTENTION_CBS] = {
        [ATTENTION_CB_QUERIES] = {work->dtype, rows * shape->depth.tiles},
        [ATTENTION_CB_KEYS] = {work->dtype, ring * shape->depth.tiles},
        [ATTENTION_CB_VALUES] = {work->dtype, ring * shape->value_depth.tiles},
        [ATTENTION_CB_MASK] = {work->mask_dtype, masks * chunk},
        [ATTENTION_CB_OUT] = {work->dtype, 2 * out_tiles},
        [ATTENTION_CB_SCORES] = {dest, rows * shape->block_keys},
        [ATTENTION_CB_PEAKS] = {dest, rows * shape->row_peaks},
        [ATTENTION_CB_MAXIMA] = {dest, generations * rows},
        [ATTENTION_CB_FACTORS] = {dest, (generations - 1) * rows},
        [ATTENTION_CB_WEIGHTS] = {dest, 2 * chunk},
        [ATTENTION_CB_SUMS] = {dest, generations * rows * (shape->value_depth.tiles + 1ULL)},
        [ATTENTION_CB_ONES] = {dest, precise},
    };
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < ATTENTION_CBS; ++i) {
        buffers[i] = sized[i];
        bytes += sized[i].tiles * tw_tile_bytes(sized[i].dtype);
    }
    return bytes;
}

/* Teams fill the grid from the left. The columns that are left over take teams that are turned on their side. */
static uint32_t upright_teams(const tw_target *target, uint32_t width, uint32_t height) {
    return target->grid_x / width * (target->grid_y / height);
}

static uint32_t turned_teams(const tw_target *target, uint32_t width, uint32_t height) {
    return target->grid_x % width / height * (target->grid_y / width);
}

tw_team_place tw_place_of_team(const tw_target *target, const tw_attention_split *split, uint32_t team) {
    const uint32_t width = split->team_width;
    const uint32_t height = split->team_height;
    const uint32_t across = target->grid_x / width;
    if (team < upright_teams(target, width, height)) {
        return (tw_team_place){team % across * width, team / across * height, width, height};
    }
    const uint32_t turned = team - upright_teams(target, width, height);
    const uint32_t down = target->grid_y / width;
    return (tw_team_place){across * width + turned / down * height, turned % down * width, height, width};
}

static uint64_t size_block(const tw_attention_work *work, tw_attention_split *split, uint32_t chunks) {
    attention_shape *shape = &split->shape;
    const uint32_t group = ATTENTION_SCORE_TILES(work->settings.precise, work->settings.mask != ATTENTION_NO_MASK);
    shape->block_keys = chunks * shape->chunk_keys;
    shape->row_peaks = chunks * tw_divide_up(shape->chunk_keys, group);
    tw_attention_buffer buffers[ATTENTION_CBS];
    return tw_attention_buffers(work, split, buffers);
}

/* Gives the split as few blocks as `room` allows. Returns whether any size fits. */
static bool fit_block(const tw_attention_work *work, tw_attention_split *split, uint64_t room) {
    const uint32_t chunks = tw_divide_up(split->shape.keys.tiles, split->shape.chunk_keys);
    const uint32_t most = work->settings.precise ? chunks : MOST_APPROXIMATE_BLOCK_KEYS / split->shape.chunk_keys;
    if (chunks <= most && size_block(work, split, chunks) <= room) {
        return true;
    }
    const uint64_t least = size_block(work, split, 1);
    if (least > room) {
        return false;
    }
    if (chunks > 2) {
        const uint64_t each = size_block(work, split, 2) - least;
        size_block(work, split,
                   even_part(chunks, (uint32_t)tw_min64(1 + (room - least) / each, tw_min(most, chunks - 1))));
    }
    return true;
}

static tw_attention_split with_teams(const tw_target *target, const tw_attention_work *work, uint32_t width,
                                     uint32_t height) {
    tw_attention_split split = {work->shape, width, height, .ring_chunks = 1};
    attention_shape *shape = &split.shape;
    shape->team_size = width * height;
    shape->unit_steps = tw_divide_up(shape->queries.tiles * shape->head_group, shape->team_size);
    shape->pass_rows = shape->chunk_keys = 1;
    split.links_packets = work->keys_in_dram && shape->team_size >= LEAST_LINKED_TEAM;
    const uint32_t steps = work->units * shape->unit_steps;
    split.teams = upright_teams(target, width, height) + turned_teams(target, width, height);
    split.keeps_to_units = shape->causal && split.teams >= work->units;
    split.teams -= split.keeps_to_units ? split.teams % work->units : 0;
    split.team_steps = tw_divide_up(steps, split.teams);
    split.teams = work->shape.causal ? tw_min(split.teams, steps) : tw_divide_up(steps, split.team_steps);
    size_block(work, &split, 1);
    return split;
}

typedef struct {
    tw_attention_split split;
    double cycles;
} choice;

static void try_sizes(const tw_builder *builder, const tw_attention_work *work, tw_attention_split split, uint64_t room,
                      choice *best) {
    attention_shape *shape = &split.shape;
    /* The first causal steps of a unit are cheap, and a team takes more of them. */
    const uint32_t run = (uint32_t)tw_min64((uint64_t)split.team_steps << shape->causal, shape->unit_steps);
    for (uint32_t rows = tw_min(run, MOST_PASS_ROWS); rows > 0; rows = shape->pass_rows - 1) {
        shape->pass_rows = even_part(run, rows);
        for (uint32_t keys = MOST_CHUNK_KEYS; keys > 0; keys /= 2) {
            shape->chunk_keys = even_part(shape->keys.tiles, keys);
            for (split.ring_chunks = 1; split.ring_chunks <= 2; ++split.ring_chunks) {
                const double cycles =
                    fit_block(work, &split, room) ? tw_estimate_attention(builder, work, &split) : INFINITY;
                if (cycles <= best->cycles && isfinite(cycles)) {
                    *best = (choice){split, cycles};
                }
            }
        }
    }
}

tw_attention_split tw_choose_attention_split(const tw_builder *builder, const tw_attention_work *work) {
    const tw_target *target = builder->target;
    const uint32_t unit_rows = work->shape.queries.tiles * work->shape.head_group;
    const uint64_t room = tw_l1_left(builder);
    choice best = {with_teams(target, work, 1, 1), INFINITY};
    for (uint32_t width = 1; width <= target->grid_x; ++width) {
        for (uint32_t height = 1; height <= target->grid_y && width * height <= unit_rows; ++height) {
            try_sizes(builder, work, with_teams(target, work, width, height), room, &best);
        }
    }
    return best.split;
}

static uint32_t step_cost(const tw_attention_work *work, const attention_shape *shape, uint32_t step) {
    const uint32_t last_position = ((step % shape->unit_steps + 1) * shape->team_size - 1) / shape->head_group;
    return STEP_KEYS + (work->shape.causal ? tw_min(last_position + 1, shape->keys.tiles) : shape->keys.tiles);
}

/* Returns how many runs it takes, or 0 if there are too few teams. */
static uint32_t deal_within(const tw_attention_work *work, const tw_attention_split *split, uint64_t limit,
                            tw_share runs[TW_MAX_CORES]) {
    const uint32_t steps = work->units * split->shape.unit_steps;
    uint32_t step = 0;
    for (uint32_t team = 0; team < split->teams; ++team) {
        runs[team].first = step;
        const uint32_t end = split->keeps_to_units ? tw_round_up(step + 1, split->shape.unit_steps) : steps;
        for (uint64_t cost = 0; step < end && (cost += step_cost(work, &split->shape, step)) <= limit;) {
            ++step;
        }
        runs[team].count = step - runs[team].first;
        if (step == steps) {
            return team + 1;
        }
    }
    return 0;
}

uint32_t tw_deal_steps(const tw_attention_work *work, const tw_attention_split *split, tw_share runs[TW_MAX_CORES]) {
    uint64_t too_little = 0;
    uint64_t enough = (uint64_t)split->team_steps * step_cost(work, &split->shape, split->shape.unit_steps - 1);
    while (work->shape.causal && too_little + 1 < enough) {
        const uint64_t middle = (too_little + enough) / 2;
        *(deal_within(work, split, middle, runs) ? &enough : &too_little) = middle;
    }
    return deal_within(work, split, enough, runs);
}
