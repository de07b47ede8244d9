#include "ops/linear/split.h"

#include "base/numbers.h"
#include "ops/linear/teams.h"

/* Round figures for the estimate, from public measurements of the card. */
enum {
    PHASE_CYCLES = 16,
    BLOCK_CALL_CYCLES = 20,
    BLOCK_CYCLES = 150,
    UNPACK_BYTES_PER_CYCLE = 64,
    MOST_UNPACK_CYCLES = 32,
    READ_ISSUE_CYCLES = 45,
    CHUNK_CYCLES = 250,
    SEND_CYCLES = 1200,
    LINK_BYTES_PER_CYCLE = 60,
    MULTICAST_HALF_RATE_CORES = 200,
    DRAM_BYTES_PER_CYCLE = 250,
};

enum { CHUNK_STEPS = 8, LEAST_RING_CHUNKS = 2 };

typedef struct {
    const tw_matmul *matmul;
    tw_matmul_split best;
} search;

static uint32_t groups_of(const linear_schedule *schedule) {
    return tw_divide_up(schedule->x_strips, schedule->group_strips);
}

static uint32_t x_sends(const linear_schedule *schedule) { return schedule->x_is_held ? 1 : schedule->weight_strips; }
static uint32_t weight_sends(const linear_schedule *schedule) {
    return schedule->weight_is_held ? 1 : groups_of(schedule);
}

static uint64_t compute_cycles(const tw_matmul *matmul, const tw_matmul_split *split) {
    const linear_schedule *schedule = &split->schedule;
    uint64_t tiles = (uint64_t)split->most_rows * split->most_columns;
    uint64_t blocks = (uint64_t)schedule->x_strips * schedule->weight_strips;
    uint64_t math = tiles * PHASE_CYCLES * matmul->phases + blocks * BLOCK_CALL_CYCLES;
    uint64_t unpack_x = (uint64_t)split->most_rows * schedule->weight_strips * MOST_UNPACK_CYCLES;
    uint64_t unpack_weight = (uint64_t)split->most_columns * schedule->x_strips *
                             tw_min(MOST_UNPACK_CYCLES, matmul->weight_tile_bytes / UNPACK_BYTES_PER_CYCLE);
    return matmul->steps * tw_max64(math, tw_max64(unpack_x, unpack_weight)) + blocks * BLOCK_CYCLES +
           tiles * matmul->finish_cycles;
}

static uint64_t row_cycles(const tw_matmul *matmul, const tw_matmul_split *split) {
    return (uint64_t)split->most_rows *
           (matmul->row_cycles + matmul->row_part_cycles * tw_column_parts(&split->weight));
}

typedef struct {
    uint64_t tiles, chunks;
    uint32_t tile_bytes, members, senders;
    bool multicast;
} traffic;

static uint64_t stream_cycles(traffic stream) {
    uint64_t issue = stream.tiles * READ_ISSUE_CYCLES / stream.senders + stream.chunks * CHUNK_CYCLES;
    uint64_t wire = stream.tiles * stream.tile_bytes / LINK_BYTES_PER_CYCLE;
    if (stream.multicast) {
        wire += wire * stream.members / MULTICAST_HALF_RATE_CORES;
    } else {
        wire = wire * stream.members / 2;
    }
    return tw_max64(issue, wire);
}

/* The stages overlap, but never perfectly, so those that do not set the pace count a little. */
static uint64_t estimate(const tw_matmul *matmul, const tw_matmul_split *split) {
    const linear_schedule *schedule = &split->schedule;
    uint64_t x_steps = (uint64_t)x_sends(schedule) * matmul->steps;
    uint64_t weight_steps = (uint64_t)weight_sends(schedule) * matmul->steps;
    uint64_t x =
        stream_cycles((traffic){x_steps * split->most_rows, x_steps * schedule->x_strips / schedule->chunk_steps,
                                matmul->x_tile_bytes, tw_column_parts(&split->weight), split->x_senders, true});
    uint64_t weight = stream_cycles((traffic){weight_steps * split->most_columns,
                                              weight_steps * schedule->weight_strips / schedule->chunk_steps,
                                              matmul->weight_tile_bytes, tw_row_parts(&split->weight),
                                              split->weight.senders, tw_weight_team_is_rectangle(&split->weight)});
    uint64_t dram = ((matmul->x_in_dram ? x_steps * matmul->rows * matmul->x_tile_bytes : 0) +
                     (matmul->weight_in_dram ? weight_steps * matmul->columns * matmul->weight_tile_bytes : 0)) /
                    DRAM_BYTES_PER_CYCLE;
    uint64_t compute = compute_cycles(matmul, split);
    x += (uint64_t)groups_of(schedule) * x_sends(schedule) * SEND_CYCLES;
    return tw_max64(tw_max64(compute, dram), tw_max64(x, weight)) + (compute + x + weight) / 8 +
           row_cycles(matmul, split);
}

static uint64_t l1_bytes(const tw_matmul *matmul, const tw_matmul_split *split) {
    const linear_schedule *schedule = &split->schedule;
    return matmul->fixed_bytes +
           (uint64_t)schedule->x_ring.chunks * schedule->x_ring.chunk_tiles * matmul->x_tile_bytes +
           (uint64_t)schedule->weight_ring.chunks * schedule->weight_ring.chunk_tiles * matmul->weight_tile_bytes +
           (uint64_t)split->out_blocks * LINEAR_BLOCK_TILES * matmul->out_tile_bytes +
           (uint64_t)split->most_columns * matmul->column_bytes +
           (uint64_t)tw_round_up(split->most_columns, LINEAR_BLOCK_TILES) * split->group_rows *
               matmul->group_tile_bytes;
}

/* A ring holds whole `unit`s, the chunks that compute reads more than once, as tile indices do not wrap. It takes
 * two of them, or as many more as `spare_chunks` allows, but no more than the `total` that pass through it. */
static void size_ring(linear_ring *ring, uint32_t unit, uint64_t total, uint64_t spare_chunks) {
    uint64_t units = LEAST_RING_CHUNKS + spare_chunks / unit;
    ring->chunks = (uint32_t)(units * unit < total ? units * unit : total);
    ring->segment_chunks = ring->chunks == total ? ring->chunks : (uint32_t)(units / 2 * unit);
}

static void size_rings(const tw_matmul *matmul, tw_matmul_split *split, uint64_t spare_bytes) {
    linear_schedule *schedule = &split->schedule;
    uint32_t strip = schedule->strip_chunks, all_weight = schedule->weight_strips * strip;
    uint64_t x_chunk_bytes = (uint64_t)schedule->x_ring.chunk_tiles * matmul->x_tile_bytes;
    uint64_t weight_chunk_bytes = (uint64_t)schedule->weight_ring.chunk_tiles * matmul->weight_tile_bytes;
    uint64_t x_spare = schedule->x_is_held ? 0 : spare_bytes / 2;
    uint32_t weight_unit = schedule->group_strips > 1 ? strip : 1;
    size_ring(&schedule->x_ring, schedule->x_is_held ? schedule->group_strips * strip : 1,
              (uint64_t)x_sends(schedule) * schedule->x_strips * strip, x_spare / x_chunk_bytes);
    size_ring(&schedule->weight_ring, schedule->weight_is_held ? all_weight : weight_unit,
              (uint64_t)weight_sends(schedule) * all_weight, (spare_bytes - x_spare) / weight_chunk_bytes);
    split->l1_bytes = l1_bytes(matmul, split);
}

static void keep_if_better(search *found, const tw_matmul_split *split) {
    const tw_matmul_split *best = &found->best;
    bool fits = split->l1_bytes <= found->matmul->l1_bytes, best_fits = best->l1_bytes <= found->matmul->l1_bytes;
    if (best_fits ? fits && split->cycles < best->cycles : split->l1_bytes < best->l1_bytes) {
        found->best = *split;
    }
}

/* Returns whether it fits. */
static bool try_holding(search *found, tw_matmul_split split, uint32_t group_strips, bool x, bool weight) {
    linear_schedule *schedule = &split.schedule;
    schedule->group_strips = group_strips;
    schedule->x_is_held = x;
    schedule->weight_is_held = weight;
    split.group_rows = tw_min(split.most_rows, group_strips * tw_divide_up(split.most_rows, schedule->x_strips));
    /* Blocks are written only between sends of x, and the first pass over a group runs while it is sent. */
    split.out_blocks = tw_min(group_strips + 2, schedule->x_strips * schedule->weight_strips);
    size_rings(found->matmul, &split, 0);
    split.cycles = estimate(found->matmul, &split);
    keep_if_better(found, &split);
    return split.l1_bytes <= found->matmul->l1_bytes;
}

/* Tries ever smaller groups of x until one fits. */
static void try_groups(search *found, const tw_matmul_split *split, bool hold_weight) {
    uint32_t strips = split->schedule.x_strips;
    for (uint32_t groups = 1;; groups += 1 + groups / 4) {
        uint32_t group_strips = tw_divide_up(strips, groups);
        if (try_holding(found, *split, group_strips, true, hold_weight)) {
            return;
        }
        if (group_strips == 1) {
            try_holding(found, *split, 1, false, hold_weight);
            return;
        }
    }
}

static void try_weight_split(search *found, const tw_weight_split *weight) {
    const tw_matmul *matmul = found->matmul;
    tw_matmul_split split = {.weight = *weight,
                             .x_senders = 1,
                             .most_rows = tw_divide_up(matmul->rows, tw_row_parts(weight)),
                             .most_columns = tw_divide_up(matmul->columns, tw_column_parts(weight))};
    uint32_t strip_width = tw_divide_up(split.most_columns, weight->strips);
    uint32_t x_strips = tw_divide_up(split.most_rows, LINEAR_BLOCK_TILES / strip_width);
    split.schedule =
        (linear_schedule){.steps = matmul->steps,
                          .chunk_steps = weight->chunk_steps,
                          .strip_chunks = tw_divide_up(matmul->steps, weight->chunk_steps),
                          .x_strips = x_strips,
                          .weight_strips = weight->strips,
                          .x_ring.chunk_tiles = weight->chunk_steps * tw_divide_up(split.most_rows, x_strips),
                          .weight_ring.chunk_tiles = weight->chunk_steps * strip_width};
    try_groups(found, &split, false);
    if (x_strips > 1) {
        try_groups(found, &split, true);
    }
}

static void try_strips(search *found, tw_weight_split weight) {
    const tw_matmul *matmul = found->matmul;
    bool shared = tw_weight_team_is_rectangle(&weight) || tw_row_parts(&weight) <= LINEAR_MAX_SENDERS;
    if (!shared || tw_row_parts(&weight) > matmul->rows || tw_column_parts(&weight) > matmul->columns) {
        return;
    }
    weight.senders = tw_min(tw_row_parts(&weight), LINEAR_MAX_SENDERS);
    uint32_t columns = tw_divide_up(matmul->columns, tw_column_parts(&weight));
    for (uint32_t width = 1; width <= tw_min(columns, LINEAR_BLOCK_TILES); width++) {
        weight.strips = tw_divide_up(columns, width);
        try_weight_split(found, &weight);
    }
}

static void try_tilings(search *found, const tw_target *target, uint32_t chunk_steps) {
    tw_weight_split weight = {.chunk_steps = chunk_steps};
    for (weight.height = 1; weight.height <= target->grid_y; weight.height++) {
        for (weight.width = 1; weight.width <= target->grid_x; weight.width++) {
            for (weight.across = 1; weight.across * weight.width <= target->grid_x; weight.across++) {
                for (weight.down = 1; weight.down * weight.height <= target->grid_y; weight.down++) {
                    try_strips(found, weight);
                }
            }
        }
    }
}

tw_matmul_split tw_split_matmul(const tw_matmul *matmul, const tw_target *target, const tw_weight_split *fixed) {
    search found = {.matmul = matmul, .best.l1_bytes = UINT64_MAX};
    if (fixed) {
        try_weight_split(&found, fixed);
    }
    /* Shorter chunks are slower, and only for a crowded L1. */
    for (uint32_t most = CHUNK_STEPS; !fixed && most > 0 && found.best.l1_bytes > matmul->l1_bytes; most /= 2) {
        try_tilings(&found, target, tw_divide_up(matmul->steps, tw_divide_up(matmul->steps, most)));
    }
    if (found.best.l1_bytes < matmul->l1_bytes) {
        size_rings(matmul, &found.best, matmul->l1_bytes - found.best.l1_bytes);
    }
    return found.best;
}
