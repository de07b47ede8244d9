#include "ops/linear/estimate.h"

#include <math.h>

#include "base/numbers.h"
#include "spec/rates.h"

/* How much of each hardware rate the kernels use or reach, read off their traces. In calls: */
static const double block_calls = 12.5, chunk_calls = 18.5, multicast_calls = 1.6;
/* In round trips to DRAM: */
static const double first_read_trips = 1.578, loaded_trip = 1.2136, last_write_trips = 1.7;
/* Of a link's or a bank's rate: */
static const double link_share = 0.961, sharded_bank_share = 0.8475, interleaved_bank_share = 0.6356,
                    bank_write_share = 0.7415;

static double link_rate(const tw_rates *rates) { return link_share * rates->link_rate; }
static double read_trip(const tw_rates *rates) { return loaded_trip * rates->dram_trip; }

static double unpack_cycles(const tw_rates *rates, double tile_bytes) {
    return fmin(fmax(tile_bytes, tw_tile_bytes(TW_BFLOAT8_B)) / rates->unpack_rate, rates->most_unpack);
}

/* An operand as the busiest team sees it. */
typedef struct {
    const tw_rates *rates;
    const linear_ring *ring;
    double strips, lines; /* in one send; in an average strip */
    double step_reads, tile_bytes;
    uint32_t senders, width, height;
} stream;

static double chunk_bytes(const stream *s) { return s->ring->chunk_steps * s->lines * s->tile_bytes; }

static double issue_cycles(const stream *s) {
    return tw_divide_up(s->ring->chunk_steps, s->senders) * s->step_reads * s->rates->read_issue;
}

/* Multicasts to one team take turns, and those of all but the first sender go round the ring. */
static double multicast_cycles(const stream *s) {
    if (s->width * s->height == 1) {
        return 0;
    }
    const double direct = s->width + s->height - 2;
    const double around = s->width > 1 ? s->rates->ring_x - 1 + s->height - 1 : s->rates->ring_y - 1;
    return chunk_bytes(s) / link_rate(s->rates) +
           s->senders * (s->rates->reserve + multicast_calls * s->rates->call + s->width * s->height) +
           (direct + (s->senders - 1) * around) * s->rates->reserve_per_hop;
}

static double first_chunk_cycles(const stream *s) {
    const double share = chunk_bytes(s) / s->senders / link_rate(s->rates);
    return issue_cycles(s) + fmax(issue_cycles(s), read_trip(s->rates) + share) + multicast_cycles(s);
}

static double send_cycles(const stream *s) {
    const double reading = chunk_bytes(s) / s->senders / link_rate(s->rates);
    const double each =
        fmax(fmax(issue_cycles(s), reading) + chunk_calls * s->rates->call, multicast_cycles(s) + reading);
    return first_chunk_cycles(s) + (s->strips * s->ring->strip_chunks - 1) * each;
}

static double compute_cycles(const tw_rates *rates, const tw_matmul *matmul, const tw_matmul_split *split) {
    const linear_schedule *schedule = &split->schedule;
    const double tiles = (double)split->most_rows * split->most_columns;
    const double blocks = (double)schedule->x_strips * schedule->weight_strips;
    const double math = tiles * rates->matmul_phase * matmul->phases + blocks * rates->matmul_call;
    const double unpack_x = (double)split->most_rows * schedule->weight_strips * rates->most_unpack;
    const double unpack_weight =
        (double)split->most_columns * schedule->x_strips * unpack_cycles(rates, matmul->weight_tile_bytes);
    return matmul->steps * fmax(math, fmax(unpack_x, unpack_weight)) + blocks * block_calls * rates->call +
           tiles * matmul->finish_cycles;
}

static double weight_reads(const tw_matmul *matmul, double width) {
    return matmul->shard_lines ? fmin(width, 1 + (width - 1) / matmul->shard_lines) : width;
}

/* The cycles for which the banks, or the links that all senders share, are busy with one group of x, with the whole
 * weight and with the whole result. */
typedef struct {
    double x, weight, out;
} traffic;

static traffic traffic_of(const tw_rates *rates, const tw_matmul *matmul, const tw_matmul_split *split, double banks) {
    const tw_weight_split *layout = &split->weight;
    const double width = (double)split->most_columns / split->schedule.weight_strips;
    const double bank_rate =
        (matmul->shard_lines ? sharded_bank_share : interleaved_bank_share) * rates->dram_bank_rate;
    const double weight_in_bank =
        fmax(matmul->weight_tile_bytes / bank_rate, (rates->least_dram_read + 1) * weight_reads(matmul, width) / width);
    /* Replies reach the weight's senders down their columns, and those of x along their rows. Multicasts along a row
     * share the links of the banks' replies. */
    const double sender_columns = layout->across > 1 ? tw_min(layout->senders, layout->across) / 2.0 : layout->width;
    const double sender_rows = layout->down * layout->bands;
    const double weight_tile = fmax(matmul->weight_in_dram * weight_in_bank / banks,
                                    matmul->weight_tile_bytes / sender_columns / link_rate(rates));
    const double x_tile =
        matmul->x_tile_bytes * fmax(matmul->x_in_dram / banks / (interleaved_bank_share * rates->dram_bank_rate),
                                    1 / sender_rows / link_rate(rates));
    const double out_tile =
        matmul->out_in_dram * matmul->out_tile_bytes / banks / (bank_write_share * rates->dram_bank_rate);
    return (traffic){x_tile * matmul->steps * matmul->rows * layout->bands / tw_groups_of(&split->schedule),
                     weight_tile * matmul->steps * matmul->columns, out_tile * matmul->rows * matmul->columns};
}

/* When the first and the last chunk of a group's operands have come. */
typedef struct {
    double first, last_x, last_weight;
} arrivals;

static arrivals arrivals_of(const tw_rates *rates, const tw_matmul *matmul, const tw_matmul_split *split,
                            traffic busy) {
    const linear_schedule *schedule = &split->schedule;
    const tw_weight_split *layout = &split->weight;
    const double height = (double)split->most_rows / schedule->x_strips;
    const double width = (double)split->most_columns / schedule->weight_strips;
    const stream x = {rates,         &schedule->x_ring,    schedule->group_strips, height,
                      height,        matmul->x_tile_bytes, split->x_senders,       layout->width,
                      layout->height};
    const stream weight = {rates,
                           &schedule->weight_ring,
                           schedule->weight_strips,
                           width,
                           weight_reads(matmul, width),
                           matmul->weight_tile_bytes,
                           layout->senders,
                           layout->across,
                           layout->down};
    const double queue =
        busy.weight / weight.strips / weight.ring->strip_chunks + busy.x / x.strips / x.ring->strip_chunks;
    const double x_sends = tw_x_sends(schedule), share_banks = matmul->x_in_dram;
    return (arrivals){fmax(first_chunk_cycles(&x), first_chunk_cycles(&weight)) + queue,
                      fmax(x_sends * send_cycles(&x), x_sends * busy.x + share_banks * busy.weight / weight.strips),
                      fmax(send_cycles(&weight), read_trip(rates) + busy.weight + share_banks * x_sends * busy.x)};
}

/* A group cannot end before each operand has come, and then the work that needs its last chunk. */
static double first_group_cycles(const linear_schedule *schedule, arrivals come, double work, double block_finish) {
    const double strip = work / schedule->weight_strips, block = strip / schedule->group_strips;
    const double after_x = (schedule->x_is_held ? work - strip : 0) + block / schedule->x_ring.strip_chunks;
    const double after_weight = strip - block + block / schedule->weight_ring.strip_chunks;
    return fmax(come.first + work, fmax(come.last_x + after_x, come.last_weight + after_weight) + block_finish);
}

double tw_matmul_estimate(const tw_matmul *matmul, const tw_matmul_split *split, const tw_target *target) {
    const tw_rates known = tw_rates_of(target), *rates = &known;
    const linear_schedule *schedule = &split->schedule;
    const double groups = tw_groups_of(schedule), blocks = (double)schedule->x_strips * schedule->weight_strips;
    const traffic busy = traffic_of(rates, matmul, split, target->dram_banks);
    const arrivals come = arrivals_of(rates, matmul, split, busy);
    const double work = compute_cycles(rates, matmul, split) / groups;
    const double block_finish = (double)split->most_rows * split->most_columns / blocks * matmul->finish_cycles;
    const double x_and_out = matmul->x_in_dram * busy.x * tw_x_sends(schedule) + busy.out / groups;
    const double first =
        fmax(first_group_cycles(schedule, come, work, block_finish), read_trip(rates) + busy.weight + x_and_out);
    const double later =
        fmax(fmax(work, x_and_out), fmax(come.last_x, schedule->weight_is_held ? 0 : come.last_weight));
    const double row = matmul->row_cycles + (double)matmul->row_part_cycles * tw_column_parts(&split->weight);
    /* The stages never overlap perfectly, so those that do not set the pace count a little. */
    const double friction = (work + come.last_x + come.last_weight) / 16;
    return (first_read_trips + last_write_trips) * rates->dram_trip + first + (groups - 1) * later +
           split->most_rows * row + friction;
}
