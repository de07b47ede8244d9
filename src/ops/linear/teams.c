#include "ops/linear/teams.h"

#include "base/numbers.h"

/* The cores keep to the right. On NoC 0 the first bank of each DRAM column answers along the same row, and the right
 * one's replies share the left one's links unless they stop right of it. */
static uint32_t left_edge(const tw_weight_split *split, const tw_target *target) {
    return target->grid_x - split->across * split->width;
}

/* A seat's place in its rectangle, and its band. Columns of the weight go from left to right, as the banks do. */
typedef struct {
    uint32_t x, y, band;
} position;

static position position_of(const tw_weight_split *split, uint32_t column_part) {
    const uint32_t below = column_part % (split->bands * split->height);
    return (position){column_part / (split->bands * split->height), below % split->height, below / split->height};
}

static tw_core core_at(const tw_weight_split *split, const tw_target *target, uint32_t row_part, position at) {
    return (tw_core){(uint8_t)(left_edge(split, target) + row_part % split->across * split->width + at.x),
                     (uint8_t)((at.band * split->down + row_part / split->across) * split->height + at.y)};
}

tw_core tw_seat_core(const tw_weight_split *split, const tw_target *target, tw_seat seat) {
    return core_at(split, target, seat.row_part, position_of(split, seat.column_part));
}

tw_core_set tw_split_cores(const tw_weight_split *split, const tw_target *target) {
    return tw_rectangle(left_edge(split, target), 0, split->across * split->width,
                        split->bands * split->down * split->height);
}

static uint32_t word_of(const tw_target *target, tw_core core) {
    return target->noc_x[core.x] | (uint32_t)target->noc_y[core.y] << 8U;
}

linear_team tw_weight_team(const tw_weight_split *split, const tw_target *target, tw_seat seat) {
    const position at = position_of(split, seat.column_part);
    linear_team team = {.size = tw_row_parts(split),
                        .senders = split->senders,
                        .place = seat.row_part,
                        .last = word_of(target, core_at(split, target, tw_row_parts(split) - 1, at))};
    for (uint32_t place = 0; place < team.senders; ++place) {
        team.sender[place] = word_of(target, core_at(split, target, place, at));
    }
    return team;
}

/* NoC 1 runs against the coordinates, so places count from the far corner. */
static uint32_t x_place(const tw_weight_split *split, position at) {
    return (split->height - 1 - at.y) * split->width + split->width - 1 - at.x;
}

linear_team tw_x_team(const tw_matmul_split *split, const tw_target *target, tw_seat seat) {
    const tw_weight_split *weight = &split->weight;
    const position at = position_of(weight, seat.column_part);
    linear_team team = {.size = weight->width * weight->height,
                        .senders = split->x_senders,
                        .place = x_place(weight, at),
                        .last = word_of(target, core_at(weight, target, seat.row_part, (position){0, 0, at.band}))};
    for (uint32_t place = 0; place < team.senders; ++place) {
        const position sender = {weight->width - 1 - place % weight->width, weight->height - 1 - place / weight->width,
                                 at.band};
        team.sender[place] = word_of(target, core_at(weight, target, seat.row_part, sender));
    }
    return team;
}

static tw_strips with_share(tw_strips strips, uint32_t senders, uint32_t place) {
    if (place < senders) {
        const tw_share share = tw_share_of(strips.chunk_steps, senders, place);
        strips.share_first = share.first;
        strips.share_steps = share.count;
    }
    return strips;
}

/* The wider parts come last, which moves every bank's columns to the right too. */
static tw_share columns_of(const tw_weight_split *split, uint32_t columns, uint32_t column_part) {
    const uint32_t parts = tw_column_parts(split);
    const tw_share mirrored = tw_share_of(columns, parts, parts - 1 - column_part);
    return (tw_share){columns - mirrored.first - mirrored.count, mirrored.count};
}

enum { MOST_TURNS = 8, MOST_BANKS = 8 };

/* Adds `change` to the readers of each bank in each of the first turns, and returns how many readers the part meets. */
static uint32_t add_readers(uint32_t readers[MOST_TURNS][MOST_BANKS], uint32_t banks, tw_share columns, uint32_t strips,
                            uint32_t turn, uint32_t change) {
    uint32_t met = 0;
    for (uint32_t number = 0; number < tw_min(strips, MOST_TURNS); ++number) {
        const tw_share strip = tw_share_of(columns.count, strips, (number + turn) % strips);
        for (uint32_t column = columns.first + strip.first; column < columns.first + strip.first + strip.count;
             ++column) {
            met += readers[number][column % banks];
            readers[number][column % banks] += change;
        }
    }
    return met;
}

/* If a row of an interleaved weight is a whole number of rounds of the banks, each column lies in one bank, and teams
 * that all began with their first strips would crowd some banks and leave the rest idle. */
static uint32_t turn_of(const tw_weight_split *split, const tw_paging *weight, uint32_t column_part) {
    if (weight->shard_page_rows != 0 || weight->banks > MOST_BANKS || weight->page_columns % weight->banks != 0) {
        return 0;
    }
    uint32_t readers[MOST_TURNS][MOST_BANKS] = {0};
    uint32_t best = 0;
    for (uint32_t part = 0; part <= column_part; ++part) {
        const tw_share columns = columns_of(split, weight->page_columns, part);
        uint32_t fewest = UINT32_MAX;
        for (uint32_t turn = 0; turn < tw_min(split->strips, MOST_TURNS); ++turn) {
            const uint32_t met = add_readers(readers, weight->banks, columns, split->strips, turn, 0);
            best = met < fewest ? turn : best;
            fewest = tw_min(met, fewest);
        }
        add_readers(readers, weight->banks, columns, split->strips, best, 1);
    }
    return best;
}

tw_strips tw_weight_strips(const tw_weight_split *split, const tw_paging *weight, tw_seat seat) {
    const tw_share lines = columns_of(split, weight->page_columns, seat.column_part);
    const tw_strips strips = {.first_line = lines.first,
                              .lines = lines.count,
                              .strips = split->strips,
                              .turn = turn_of(split, weight, seat.column_part),
                              .steps = weight->page_rows,
                              .chunk_steps = split->chunk_steps,
                              .line_pages = 1,
                              .step_pages = weight->page_columns,
                              .shard_lines = tw_shard_lines(weight)};
    return with_share(strips, split->senders, seat.row_part);
}

tw_strips tw_x_strips(const tw_matmul_split *split, uint32_t rows, tw_seat seat) {
    const tw_share lines = tw_share_of(rows, tw_row_parts(&split->weight), seat.row_part);
    const tw_strips strips = {.first_line = lines.first,
                              .lines = lines.count,
                              .strips = split->schedule.x_strips,
                              .steps = split->schedule.steps,
                              .chunk_steps = split->schedule.x_ring.chunk_steps,
                              .line_pages = split->schedule.steps,
                              .step_pages = 1};
    return with_share(strips, split->x_senders, x_place(&split->weight, position_of(&split->weight, seat.column_part)));
}

uint32_t tw_fetched_tiles(const tw_strips *strips) {
    const uint32_t rest = strips->steps % strips->chunk_steps;
    const uint32_t of_rest = tw_min(rest - tw_min(rest, strips->share_first), strips->share_steps);
    return (strips->steps / strips->chunk_steps * strips->share_steps + of_rest) * strips->lines;
}
