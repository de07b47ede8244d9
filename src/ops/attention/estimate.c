#include "ops/attention/estimate.h"

#include <math.h>

#include "base/numbers.h"

/* What the kernels do, counted from their code. Vector instructions for a tile: */
static const double fold_instructions = 96, scale_instructions = 130, approximate_instructions = 68,
                    precise_instructions = 480, maxima_instructions = 450, peak_instructions = 28,
                    rescale_instructions = 130;
/* Calls for a row of a chunk, for a phase of a block, for a chunk's trip, and to find and read a tile: */
static const double strip_calls = 16, phase_calls = 12, chunk_calls = 25, read_calls = 4;
/* How much of a rate they reach, read off their traces: of the DRAM banks, and of a link on each core of the grid. */
static const double bank_share = 0.8, mesh_share = 0.11;

typedef struct {
    const tw_rates *rates;
    const tw_attention_work *work;
    const tw_attention_split *split;
    double dram_rate, mesh_rate;
} problem;

/* The math thread and the pack thread work on a row of a chunk side by side, unless it is the only one. */
static double strip_cycles(const problem *p, double strips) {
    const attention_settings *settings = &p->work->settings;
    const attention_shape *shape = &p->split->shape;
    const double keys = shape->chunk_keys;
    const double move = p->rates->most_unpack;
    const double product = fmax(p->work->phases * p->rates->matmul_phase, move);
    const double scoring = keys * (shape->depth.tiles * product + (settings->mask ? move : 0));
    const double folding = keys * (fold_instructions + move + (settings->scale_first ? scale_instructions : 0));
    const double weighing = keys * (shape->value_depth.tiles + settings->precise) * product;
    /* Precise scores share Dest with a copy of their maxima. */
    const double copies = keys + ceil(keys / (ATTENTION_DEST_TILES(true) - 1));
    const double making =
        settings->precise ? keys * precise_instructions + copies * move : keys * (approximate_instructions + 3 * move);
    return fmax(scoring, folding) + fmax(weighing, making) +
           (fmin(scoring, folding) + fmin(weighing, making)) / strips + (keys + shape->value_depth.tiles) * move +
           strip_calls * p->rates->call;
}

static double shared_cycles(const problem *p, double bytes, bool in_dram) {
    return bytes / (in_dram ? p->dram_rate : p->mesh_rate);
}

/* A sender reads a chunk and then multicasts it, while every team does the same for as many `streams`. */
static double chunk_cycles(const problem *p, uint32_t depth, uint32_t streams) {
    const tw_rates *rates = p->rates;
    const tw_attention_split *split = p->split;
    const double tiles = (double)split->shape.chunk_keys * depth;
    const double bytes = tiles * tw_tile_bytes(p->work->dtype);
    const double alone = fmax(bytes / rates->link_rate, tiles * read_calls * rates->call);
    const double reading = (p->work->keys_in_dram ? rates->dram_trip : rates->l1_trip) +
                           fmax(alone, shared_cycles(p, streams * bytes * split->teams, p->work->keys_in_dram));
    const double path = rates->reserve + (split->team_width + split->team_height - 2) * rates->reserve_per_hop;
    const double paths = split->links_packets ? 1 : ceil(bytes / rates->packet_bytes) + 1;
    const double sending =
        split->shape.team_size > 1 ? paths * path + bytes / rates->link_rate + rates->l1_trip / 2 : 0;
    return reading + sending + chunk_calls * rates->call;
}

static double phase_cycles(const problem *p, double computing, double fetching, double chunks) {
    const double early = fmin(p->split->ring_chunks, chunks); /* these arrive during the phase before */
    const double each = p->split->ring_chunks > 1 ? fmax(computing, fetching) : computing + fetching;
    return early * computing + (chunks - early) * each;
}

/* The keys that the last of `rows` steps sees, on average over a unit. */
static double mean_reach(const attention_shape *shape, double rows) {
    const double spanned = rows * shape->team_size / shape->head_group;
    return shape->causal ? fmin((shape->queries.tiles + spanned) / 2, shape->keys.tiles) : shape->keys.tiles;
}

/* What a row costs between the phases: its maxima, the rescaling after each later block, and the division. */
static double row_cycles(const problem *p, double blocks, double chunks) {
    const attention_shape *shape = &p->split->shape;
    const double move = p->rates->most_unpack;
    const double peaks = chunks * shape->chunk_keys * shape->row_peaks / shape->block_keys;
    const double maxima = maxima_instructions + peaks * (move + peak_instructions);
    const double by_vectors = move + rescale_instructions;
    const double rescaling = p->work->settings.precise ? by_vectors : 1.5 * move;
    return blocks * maxima + (shape->value_depth.tiles + 1) * ((blocks - 1) * rescaling + by_vectors);
}

static double pass_cycles(const problem *p, double rows) {
    const attention_shape *shape = &p->split->shape;
    const double keys = mean_reach(shape, rows);
    const double blocks = ceil(keys / shape->block_keys);
    const double chunks = ceil(keys / shape->chunk_keys) / blocks;
    const double strips = rows * mean_reach(shape, 1) / (blocks * chunks * shape->chunk_keys); /* of a chunk */
    const double mask_tiles = p->work->settings.mask ? strips * shape->chunk_keys : 0;
    const double mask_bytes = mask_tiles * tw_tile_bytes(p->work->mask_dtype) * shape->team_size * p->split->teams;
    const double masks =
        fmax(mask_tiles * read_calls * p->rates->call, shared_cycles(p, mask_bytes, p->work->mask_in_dram));
    const double half = strips * strip_cycles(p, rows * chunks) / 2;
    const double scoring = phase_cycles(p, half, chunk_cycles(p, shape->depth.tiles, 1) + masks, chunks);
    const double summing = phase_cycles(p, half, chunk_cycles(p, shape->value_depth.tiles, 1), chunks);
    return blocks * (scoring + summing + 4 * phase_calls * p->rates->call) + rows * row_cycles(p, blocks, chunks);
}

double tw_estimate_attention(const tw_builder *builder, const tw_attention_work *work,
                             const tw_attention_split *split) {
    const tw_rates *rates = &builder->rates;
    const problem p = {rates, work, split, bank_share * builder->target->dram_banks * rates->dram_bank_rate,
                       mesh_share * tw_grid_size(builder->target) * rates->link_rate};
    const attention_shape *shape = &split->shape;
    /* Causal steps differ in cost, so that the longest run is about half a step above the mean. */
    const double mean_steps = (double)work->units * shape->unit_steps / split->teams;
    const double steps = shape->causal ? fmax(mean_steps + 0.5, fmin(2, shape->unit_steps)) : split->team_steps;
    /* A run that does not end with its unit begins another pass in the next. */
    const uint32_t run = tw_min(split->team_steps, shape->unit_steps);
    const bool straddles = work->units > 1 && !split->keeps_to_units &&
                           (shape->causal || shape->unit_steps % run + split->team_steps % run > 0);
    const double passes = fmin(steps, ceil(steps / fmin(shape->pass_rows, shape->unit_steps)) + straddles);
    /* Only at the start do keys and values travel at once. */
    const double first_chunk = chunk_cycles(&p, shape->depth.tiles, 2);
    const double later_chunks = (split->ring_chunks - 1) * first_chunk / 2;
    return first_chunk + later_chunks + passes * pass_cycles(&p, steps / passes);
}
