#include "ops/linear/teams.h"

#include "base/numbers.h"

/* The cores keep to the right. On NoC 0 the first bank of each DRAM column answers along the same row, and the right
 * one's replies share the left one's links unless they stop right of it. */
static uint32_t left_edge(const tw_weight_split *split, const tw_target *target) {
    return target->grid_x - split->across * split->width;
}

/* A seat's place in its rectangle, and its band. */
typedef struct {
    uint32_t x, y, band;
} position;

/* The first half of the weight's columns go from the left, and the second from the right. That keeps the first bank of
 * each DRAM column on its own side. */
static position position_of(const tw_weight_split *split, uint32_t column_part) {
    const uint32_t parts = tw_column_parts(split), half = parts / 2;
    const uint32_t slot = column_part < half ? column_part : parts - 1 - (column_part - half);
    const uint32_t below = slot % (split->bands * split->height);
    return (position){slot / (split->bands * split->height), below % split->height, below / split->height};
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

/* NoC 1 runs against the coordinates, so there places count from the far corner. */
static uint32_t along(uint32_t noc, uint32_t place, uint32_t size) { return noc == 0 ? place : size - 1 - place; }

static uint32_t weight_place(const tw_weight_split *split, uint32_t row_part) {
    return along(split->noc, row_part, tw_row_parts(split));
}

static uint32_t x_place(const tw_weight_split *split, position at) {
    return along(1 - split->noc, at.y * split->width + at.x, split->width * split->height);
}

/* `corner` is the team's top left core. */
static linear_team team_of(const tw_target *target, uint32_t noc, tw_core corner, uint32_t width, linear_team team) {
    for (uint32_t place = 0; place < team.size; ++place) {
        const uint32_t n = along(noc, place, team.size);
        team.last = word_of(target, (tw_core){(uint8_t)(corner.x + n % width), (uint8_t)(corner.y + n / width)});
        if (place < team.senders) {
            team.sender[place] = team.last;
        }
    }
    return team;
}

linear_team tw_weight_team(const tw_weight_split *split, const tw_target *target, tw_seat seat) {
    const linear_team team = {
        .size = tw_row_parts(split), .senders = split->senders, .place = weight_place(split, seat.row_part)};
    return team_of(target, split->noc, tw_seat_core(split, target, (tw_seat){0, seat.column_part}), split->across,
                   team);
}

linear_team tw_x_team(const tw_matmul_split *split, const tw_target *target, tw_seat seat) {
    const tw_weight_split *weight = &split->weight;
    const position at = position_of(weight, seat.column_part);
    const linear_team team = {
        .size = weight->width * weight->height, .senders = split->x_senders, .place = x_place(weight, at)};
    return team_of(target, 1 - weight->noc, core_at(weight, target, seat.row_part, (position){0, 0, at.band}),
                   weight->width, team);
}

static tw_strips with_share(tw_strips strips, uint32_t senders, uint32_t place) {
    if (place < senders) {
        const tw_share share = tw_share_of(strips.chunk_steps, senders, place);
        strips.share_first = share.first;
        strips.share_steps = share.count;
    }
    return strips;
}

/* The wider parts come last. */
static tw_share columns_of(const tw_weight_split *split, uint32_t columns, uint32_t column_part) {
    const uint32_t parts = tw_column_parts(split);
    const tw_share mirrored = tw_share_of(columns, parts, parts - 1 - column_part);
    return (tw_share){columns - mirrored.first - mirrored.count, mirrored.count};
}

tw_column_order tw_order_of(const tw_paging *weight) {
    if (weight->shard_page_rows != 0) {
        return (tw_column_order){weight->shard_page_rows >= weight->page_rows ? weight->shard_page_columns : 0, 0};
    }
    const bool whole_rounds = weight->page_columns % weight->banks == 0;
    return whole_rounds ? (tw_column_order){weight->page_columns / weight->banks, weight->banks} : (tw_column_order){0};
}

tw_strips tw_weight_strips(const tw_weight_split *split, const tw_paging *weight, tw_seat seat) {
    const tw_share lines = columns_of(split, weight->page_columns, seat.column_part);
    const tw_strips strips = {.first_line = lines.first,
                              .lines = lines.count,
                              .strips = split->strips,

                              .steps = weight->page_rows,
                              .chunk_steps = split->chunk_steps,
                              .line_pages = 1,
                              .step_pages = weight->page_columns,
                              .order = tw_order_of(weight)};
    return with_share(strips, split->senders, weight_place(split, seat.row_part));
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
