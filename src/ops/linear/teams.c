#include "ops/linear/teams.h"

#include "base/numbers.h"
#include "ops/grid.h"

tw_core tw_seat_core(const tw_weight_split *split, tw_seat seat) {
    return (tw_core){(uint8_t)(seat.row_part % split->across * split->width + seat.column_part % split->width),
                     (uint8_t)(seat.row_part / split->across * split->height + seat.column_part / split->width)};
}

bool tw_find_seat(const tw_weight_split *split, tw_core core, tw_seat *seat) {
    *seat = (tw_seat){core.y / split->height * split->across + core.x / split->width,
                      core.y % split->height * split->width + core.x % split->width};
    return core.x < split->across * split->width && core.y < split->down * split->height;
}

tw_core_set tw_split_cores(const tw_weight_split *split) {
    return tw_rectangle(0, 0, split->across * split->width, split->down * split->height);
}

static uint32_t seat_word(const tw_weight_split *split, const tw_target *target, uint32_t row_part,
                          uint32_t column_part) {
    tw_core core = tw_seat_core(split, (tw_seat){row_part, column_part});
    return target->noc_x[core.x] | (uint32_t)target->noc_y[core.y] << 8U;
}

linear_team tw_weight_team(const tw_weight_split *split, const tw_target *target, tw_seat seat) {
    linear_team team = {.size = tw_row_parts(split),
                        .senders = split->senders,
                        .place = seat.row_part,
                        .is_rectangle = tw_weight_team_is_rectangle(split),
                        .start = seat_word(split, target, 0, seat.column_part),
                        .end = seat_word(split, target, tw_row_parts(split) - 1, seat.column_part)};
    for (uint32_t place = 0; place < team.senders; place++) {
        team.sender[place] = seat_word(split, target, place, seat.column_part);
    }
    return team;
}

/* NoC 1 runs against the coordinates, so places count from the far corner. */
static uint32_t x_place(const tw_weight_split *split, uint32_t column_part) {
    return tw_column_parts(split) - 1 - column_part;
}

linear_team tw_x_team(const tw_matmul_split *split, const tw_target *target, tw_seat seat) {
    const tw_weight_split *weight = &split->weight;
    linear_team team = {.size = tw_column_parts(weight),
                        .senders = split->x_senders,
                        .place = x_place(weight, seat.column_part),
                        .is_rectangle = true,
                        .start = seat_word(weight, target, seat.row_part, x_place(weight, 0)),
                        .end = seat_word(weight, target, seat.row_part, 0)};
    for (uint32_t place = 0; place < team.senders; place++) {
        team.sender[place] = seat_word(weight, target, seat.row_part, x_place(weight, place));
    }
    return team;
}

static tw_strips with_share(tw_strips strips, uint32_t senders, uint32_t place) {
    if (place < senders) {
        tw_share share = tw_share_of(strips.chunk_steps, senders, place);
        strips.share_first = share.first;
        strips.share_steps = share.count;
    }
    return strips;
}

tw_strips tw_weight_strips(const tw_weight_split *split, uint32_t steps, uint32_t columns, tw_seat seat) {
    tw_share lines = tw_share_of(columns, tw_column_parts(split), seat.column_part);
    tw_strips strips = {.first_line = lines.first,
                        .lines = lines.count,
                        .strips = split->strips,
                        .steps = steps,
                        .chunk_steps = split->chunk_steps,
                        .line_pages = 1,
                        .step_pages = columns};
    return with_share(strips, split->senders, seat.row_part);
}

tw_strips tw_x_strips(const tw_matmul_split *split, uint32_t rows, tw_seat seat) {
    tw_share lines = tw_share_of(rows, tw_row_parts(&split->weight), seat.row_part);
    tw_strips strips = {.first_line = lines.first,
                        .lines = lines.count,
                        .strips = split->schedule.x_strips,
                        .steps = split->schedule.steps,
                        .chunk_steps = split->schedule.chunk_steps,
                        .line_pages = split->schedule.steps,
                        .step_pages = 1};
    return with_share(strips, split->x_senders, x_place(&split->weight, seat.column_part));
}

uint32_t tw_fetched_tiles(const tw_strips *strips) {
    uint32_t rest = strips->steps % strips->chunk_steps;
    uint32_t of_rest = tw_min(rest - tw_min(rest, strips->share_first), strips->share_steps);
    return (strips->steps / strips->chunk_steps * strips->share_steps + of_rest) * strips->lines;
}
