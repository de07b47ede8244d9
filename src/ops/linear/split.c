#include "ops/linear/split.h"

#include "ops/linear/estimate.h"

enum { LEAST_RING_UNITS = 2, MOST_X_SENDERS = 2 };

typedef struct {
    const tw_matmul *matmul;
    const tw_target *target;
    uint32_t share_bytes; /* the most that a sender passes on at a time */
    tw_matmul_split best;
} search;

static uint64_t chunk_bytes(const linear_ring *ring, uint32_t tile_bytes) {
    return (uint64_t)ring->chunk_tiles * tile_bytes;
}

static uint64_t l1_bytes(const tw_matmul *matmul, const tw_matmul_split *split) {
    const linear_ring *x = &split->schedule.x_ring, *weight = &split->schedule.weight_ring;
    const uint64_t group_tiles = (uint64_t)split->group_rows * tw_round_up(split->most_columns, LINEAR_HALF_DEST);
    const uint64_t block_tile_bytes =
        (uint64_t)split->out_blocks * (matmul->out_tile_bytes + matmul->addend_tile_bytes) + matmul->block_tile_bytes;
    return x->chunks * chunk_bytes(x, matmul->x_tile_bytes) +
           weight->chunks * chunk_bytes(weight, matmul->weight_tile_bytes) +
           split->schedule.block_tiles * block_tile_bytes + matmul->fixed_bytes +
           (uint64_t)split->most_columns * matmul->column_bytes + group_tiles * matmul->group_tile_bytes;
}

/* A ring holds whole `unit`s, the chunks that compute reads more than once, as tile indices do not wrap. It takes
 * two of them, or as many more as `spare_chunks` allows, but no more than the `total` that pass through it. */
static void size_ring(linear_ring *ring, uint32_t unit, uint64_t total, uint64_t spare_chunks) {
    const uint64_t units = LEAST_RING_UNITS + spare_chunks / unit;
    ring->chunks = (uint32_t)tw_min64(units * unit, total);
    ring->segment_chunks = ring->chunks == total ? ring->chunks : (uint32_t)(units / 2 * unit);
}

static void size_rings(const tw_matmul *matmul, tw_matmul_split *split, uint64_t spare_bytes) {
    linear_schedule *schedule = &split->schedule;
    linear_ring *x = &schedule->x_ring, *weight = &schedule->weight_ring;
    const uint64_t x_spare = schedule->x_is_held ? 0 : spare_bytes / 2;
    size_ring(x, schedule->x_is_held ? schedule->group_strips * x->strip_chunks : 1,
              (uint64_t)tw_x_sends(schedule) * schedule->x_strips * x->strip_chunks,
              x_spare / chunk_bytes(x, matmul->x_tile_bytes));
    const uint32_t all = schedule->weight_strips * weight->strip_chunks;
    const uint32_t streamed_unit = schedule->group_strips > 1 ? weight->strip_chunks : 1;
    size_ring(weight, schedule->weight_is_held ? all : streamed_unit,
              (uint64_t)(schedule->weight_is_held ? 1 : tw_groups_of(schedule)) * all,
              (spare_bytes - x_spare) / chunk_bytes(weight, matmul->weight_tile_bytes));
    split->l1_bytes = l1_bytes(matmul, split);
}

static bool fits(const search *found, const tw_matmul_split *split) {
    return split->l1_bytes <= found->matmul->l1_bytes;
}

/* Returns whether it fits. */
static bool try_holding(search *found, tw_matmul_split split, uint32_t group_strips, bool x, bool weight) {
    linear_schedule *schedule = &split.schedule;
    schedule->group_strips = group_strips;
    schedule->x_is_held = x;
    schedule->weight_is_held = weight;
    split.group_rows = tw_min(split.most_rows, group_strips * tw_divide_up(split.most_rows, schedule->x_strips));
    /* Blocks are written only between sends. The first pass over a group runs while x is sent, and two passes may
     * run before the next strip of the weight has been. */
    split.out_blocks = tw_min(group_strips + (split.weight_side_writes ? group_strips : 2),
                              schedule->x_strips * schedule->weight_strips);
    size_rings(found->matmul, &split, 0);
    split.cycles = fits(found, &split) ? tw_matmul_estimate(found->matmul, &split, found->target) : 0;
    if (fits(found, &found->best) ? fits(found, &split) && split.cycles < found->best.cycles
                                  : split.l1_bytes < found->best.l1_bytes) {
        found->best = split;
    }
    return fits(found, &split);
}

/* Tries ever smaller groups of x until one fits. */
static void try_groups(search *found, const tw_matmul_split *split, bool hold_weight) {
    for (uint32_t groups = 1;; groups += 1 + groups / 4) {
        const uint32_t group_strips = tw_divide_up(split->schedule.x_strips, groups);
        if (try_holding(found, *split, group_strips, true, hold_weight)) {
            return;
        }
        if (group_strips == 1) {
            try_holding(found, *split, 1, false, hold_weight);
            return;
        }
    }
}

/* The chunks of a strip are as even as they can be, with no share above `share_bytes` unless it is one step. */
static uint32_t chunk_steps_for(uint32_t steps, uint32_t step_bytes, uint32_t senders, uint32_t share_bytes) {
    return tw_divide_up(steps, tw_divide_up(steps, senders * tw_max(share_bytes / step_bytes, 1)));
}

static linear_ring ring_of(uint32_t steps, uint32_t chunk_steps, uint32_t lines) {
    return (linear_ring){.chunk_steps = chunk_steps,
                         .chunk_tiles = chunk_steps * lines,
                         .strip_chunks = tw_divide_up(steps, chunk_steps)};
}

static void try_blocks(search *found, const tw_weight_split *weight, uint32_t dest_tiles) {
    const tw_matmul *matmul = found->matmul;
    tw_matmul_split split = {.weight = *weight,
                             .most_rows = tw_divide_up(matmul->rows, tw_row_parts(weight)),
                             .most_columns = tw_divide_up(matmul->columns, tw_column_parts(weight))};
    /* NoC 0 writes DRAM at less than half its rate. A residual keeps the writes with it, as it shares their pace. */
    split.weight_side_writes = weight->noc == 1 && matmul->out_in_dram && matmul->addend_tile_bytes == 0;
    const uint32_t width = tw_divide_up(split.most_columns, weight->strips);
    const uint32_t x_strips = tw_divide_up(split.most_rows, tw_max(dest_tiles / width, 1));
    const uint32_t height = tw_divide_up(split.most_rows, x_strips);
    if ((height * width > LINEAR_HALF_DEST) != (dest_tiles == LINEAR_WHOLE_DEST)) {
        return;
    }
    split.schedule =
        (linear_schedule){.steps = matmul->steps,
                          .x_strips = x_strips,
                          .weight_strips = weight->strips,
                          .block_tiles = height * width,
                          .spares_x = matmul->phases == 1 && matmul->x_tile_bytes > tw_tile_bytes(TW_BFLOAT8_B) &&
                                      matmul->weight_tile_bytes <= tw_tile_bytes(TW_BFLOAT8_B),
                          .weight_ring = ring_of(matmul->steps, weight->chunk_steps, width)};
    for (split.x_senders = 1; split.x_senders <= tw_min(MOST_X_SENDERS, weight->width * weight->height);
         ++split.x_senders) {
        const uint32_t chunk_steps =
            chunk_steps_for(matmul->steps, height * matmul->x_tile_bytes, split.x_senders, found->share_bytes);
        split.schedule.x_ring = ring_of(matmul->steps, chunk_steps, height);
        try_groups(found, &split, false);
        if (x_strips > 1) {
            try_groups(found, &split, true);
        }
    }
}

static void try_weight_split(search *found, const tw_weight_split *weight) {
    try_blocks(found, weight, LINEAR_HALF_DEST);
    try_blocks(found, weight, LINEAR_WHOLE_DEST);
    if (found->share_bytes < TW_PACKET_BYTES) {
        try_blocks(found, weight, 1); /* slow, and only for a crowded L1 */
    }
}

static void try_strips(search *found, tw_weight_split weight) {
    const tw_matmul *matmul = found->matmul;
    const uint32_t columns = tw_divide_up(matmul->columns, tw_column_parts(&weight));
    /* The multicasts of a second sender go round the ring, and would hold up the other bands. */
    const uint32_t senders = weight.bands > 1 ? 1 : tw_min(tw_row_parts(&weight), LINEAR_MAX_SENDERS);
    for (uint32_t width = 1; width <= tw_min(columns, tw_widest_strip(matmul->weight_tile_bytes)); ++width) {
        weight.strips = tw_divide_up(columns, width);
        if (tw_divide_up(columns, weight.strips) != width) {
            continue;
        }
        for (weight.senders = 1; weight.senders <= senders; ++weight.senders) {
            for (uint32_t share_bytes = found->share_bytes; share_bytes >= found->share_bytes / 4; share_bytes /= 2) {
                weight.chunk_steps =
                    chunk_steps_for(matmul->steps, width * matmul->weight_tile_bytes, weight.senders, share_bytes);
                try_weight_split(found, &weight);
            }
        }
    }
}

static void try_bands(search *found, tw_weight_split weight) {
    if (!tw_weight_team_is_rectangle(&weight) || tw_row_parts(&weight) > found->matmul->rows) {
        return;
    }
    /* With one row part, more bands would be a taller rectangle that reads x more often. */
    const uint32_t most = tw_row_parts(&weight) == 1 ? 1 : found->target->grid_y / (weight.down * weight.height);
    for (weight.bands = 1; weight.bands <= most && tw_column_parts(&weight) <= found->matmul->columns; ++weight.bands) {
        /* Only NoC 0 reads DRAM at its rate, so it may pay to give that one to x. */
        for (weight.noc = 0; weight.noc <= (uint32_t)found->matmul->x_in_dram; ++weight.noc) {
            try_strips(found, weight);
        }
    }
}

static void try_tilings(search *found) {
    const tw_target *target = found->target;
    tw_weight_split weight = {0};
    for (weight.height = 1; weight.height <= target->grid_y; ++weight.height) {
        for (weight.width = 1; weight.width <= target->grid_x; ++weight.width) {
            for (weight.across = 1; weight.across * weight.width <= target->grid_x; ++weight.across) {
                for (weight.down = 1; weight.down * weight.height <= target->grid_y; ++weight.down) {
                    try_bands(found, weight);
                }
            }
        }
    }
}

tw_matmul_split tw_split_matmul(const tw_matmul *matmul, const tw_target *target, const tw_weight_split *fixed) {
    search found = {.matmul = matmul, .target = target, .best.l1_bytes = UINT64_MAX};
    /* A sender waits while more than one packet leaves. Smaller shares are slower, and only for a crowded L1. */
    for (found.share_bytes = TW_PACKET_BYTES; found.share_bytes >= TW_PACKET_BYTES / 16 && !fits(&found, &found.best);
         found.share_bytes /= 4) {
        if (fixed) {
            try_weight_split(&found, fixed);
        } else {
            try_tilings(&found);
        }
    }
    if (fits(&found, &found.best)) {
        size_rings(matmul, &found.best, matmul->l1_bytes - found.best.l1_bytes);
    }
    return found.best;
}
