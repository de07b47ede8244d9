#include "ops/linear/estimate.h"

#include <math.h>

#include "base/numbers.h"
#include "spec/rates.h"

/* Factors on the hardware rates. They are fitted together, to rank the splits of a sweep of shapes, so one alone is
 * no measurement. In calls: */
static const double block_calls = 19, held_tile_calls = 1.2, take_calls = 2.2, tile_calls = 3.7;
static const double chunk_calls = 16, multicast_calls = 10;
/* In round trips to DRAM: */
static const double starving_trips = 13, end_trips = 1.1, loaded_trip = 0.45, paced_trips = 1.6;
/* Of a link's rate: one stream, and replies that merge from all over the chip. */
static const double link_share = 1, merging_share = 0.92;
/* The links that all cores together can keep busy with transfers to and from tensors in L1. */
static const double l1_read_links = 17, l1_write_links = 17;
/* Of a bank's rate. NoC 0 suits reads, best if each core keeps to one bank, and NoC 1 suits writes. */
static const double own_bank_share = 0.94, team_bank_share = 0.72, straddling_loss = 0.3;
static const double read_share = 0.81, write_share = 0.84, paced_write_share = 0.6, wrong_noc_share = 0.43;
/* How much of a sender's reading holds up its multicasts, on the links that they share. */
static const double shared_links = 0.24;
/* Of the time of a read's issue, of the first chunks' queue, and of stages that overlap. */
static const double issue_share = 1.4, queue_share = 2.7, friction = 0.0057;

static double pow8(double a) { return (a * a * a * a) * (a * a * a * a); }

/* Of two stages that overlap, the quicker still delays the slower where their times are close. */
static double overlapped(double a, double b) { return sqrt(sqrt(sqrt(pow8(a) + pow8(b)))); }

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
    double tile_reads, tile_bytes;
    uint32_t noc, senders, width, height;
} stream;

static stream x_stream(const tw_rates *rates, const tw_matmul *matmul, const tw_matmul_split *split) {
    return (stream){.rates = rates,
                    .ring = &split->schedule.x_ring,
                    .strips = split->schedule.group_strips,
                    .lines = (double)split->most_rows / split->schedule.x_strips,
                    .tile_reads = 1,
                    .tile_bytes = matmul->x_tile_bytes,
                    .noc = 1 - split->weight.noc,
                    .senders = split->x_senders,
                    .width = split->weight.width,
                    .height = split->weight.height};
}

static stream weight_stream(const tw_rates *rates, const tw_matmul *matmul, const tw_matmul_split *split) {
    const double lines = (double)split->most_columns / split->schedule.weight_strips;
    return (stream){.rates = rates,
                    .ring = &split->schedule.weight_ring,
                    .strips = split->schedule.weight_strips,
                    .lines = lines,
                    .tile_reads = matmul->bank_columns ? (1 + (lines - 1) / matmul->bank_columns) / lines : 1,
                    .tile_bytes = matmul->weight_tile_bytes,
                    .noc = split->weight.noc,
                    .senders = split->weight.senders,
                    .width = split->weight.across,
                    .height = split->weight.down};
}

static double chunk_bytes(const stream *s) { return s->ring->chunk_steps * s->lines * s->tile_bytes; }
static double share_cycles(const stream *s) { return chunk_bytes(s) / s->senders / link_rate(s->rates); }

static double issue_cycles(const stream *s) {
    return tw_divide_up(s->ring->chunk_steps, s->senders) * s->lines * s->tile_reads * issue_share *
           s->rates->read_issue;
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
    return issue_cycles(s) + fmax(issue_cycles(s), read_trip(s->rates) + share_cycles(s)) + multicast_cycles(s);
}

/* A sender reads two chunks ahead. */
static double send_cycles(const stream *s) {
    const double reading = fmax(issue_cycles(s) + chunk_calls * s->rates->call,
                                (issue_cycles(s) + read_trip(s->rates) + share_cycles(s)) / 2);
    const double sending = multicast_cycles(s) + shared_links * s->senders * share_cycles(s);
    return first_chunk_cycles(s) + (s->strips * s->ring->strip_chunks - 1) * overlapped(reading, sending);
}

/* The cycles for which each tile keeps busy the columns or rows into which all senders' replies merge. */
static double merging_cycles(const stream *s, const tw_weight_split *layout) {
    const uint32_t columns = layout->across * layout->width / s->width * tw_min(s->senders, s->width);
    const uint32_t rows =
        layout->bands * layout->down * layout->height / s->height * tw_divide_up(s->senders, s->width);
    return s->tile_bytes / (s->noc == 0 ? columns : rows) / (merging_share * s->rates->link_rate);
}

/* The cycles for which each tile keeps a bank busy. */
static double bank_cycles(const stream *s, double share) {
    const double rate = (s->noc == 0 ? share : wrong_noc_share) * s->rates->dram_bank_rate;
    return fmax(s->tile_bytes / rate, (s->rates->least_dram_read + 1) * s->tile_reads);
}

/* The banks are all busy only if each core keeps to one, and no multicast is in the way of their replies. A core
 * whose columns lie in two banks loads them unevenly. */
static double weight_bank_share(const tw_matmul *matmul, const tw_matmul_split *split, const stream *weight) {
    if (!matmul->bank_columns) {
        return read_share;
    }
    const double share = weight->width * weight->height == 1 ? own_bank_share : team_bank_share;
    const double straddling =
        fmin((double)split->most_columns / matmul->bank_columns, 1) *
        (matmul->bank_columns % split->most_columns != 0 || matmul->columns % tw_column_parts(&split->weight) != 0);
    return share * (1 - straddling_loss * straddling);
}

/* Filling a room takes time too, though less of it counts, as that launch has other work. */
static double unfetched_share(const tw_matmul *matmul, const tw_weight_split *layout) {
    const double room = (double)matmul->room_bytes * layout->senders * tw_column_parts(layout);
    return 1 - 0.75 * fmin(room / matmul->steps / matmul->columns / matmul->weight_tile_bytes, 1);
}

/* The cycles for which DRAM or the links that all senders share are busy with one group of x, with the whole weight
 * and with the whole result. */
typedef struct {
    double x, weight, out;
} traffic;

static traffic traffic_of(const tw_matmul *matmul, const tw_matmul_split *split, const stream *x, const stream *weight,
                          double banks) {
    const tw_weight_split *layout = &split->weight;
    const double x_tile = overlapped(
        matmul->x_in_dram ? bank_cycles(x, read_share) / banks : x->tile_bytes / (l1_read_links * x->rates->link_rate),
        merging_cycles(x, layout));
    const double weight_tile =
        overlapped(matmul->weight_in_dram * bank_cycles(weight, weight_bank_share(matmul, split, weight)) / banks,
                   merging_cycles(weight, layout));
    const double x_side_share = x->noc == 1 ? write_share : wrong_noc_share;
    const double write_rate = (split->weight_side_writes ? paced_write_share : x_side_share) * x->rates->dram_bank_rate;
    const double out_tile =
        matmul->out_tile_bytes / (matmul->out_in_dram ? banks * write_rate : l1_write_links * x->rates->link_rate);
    const double paced_writes = split->weight_side_writes ? (double)split->most_rows * split->most_columns : 0;
    return (traffic){x_tile * matmul->steps * matmul->rows * layout->bands / tw_groups_of(&split->schedule),
                     weight_tile * matmul->steps * matmul->columns * unfetched_share(matmul, layout),
                     fmax(out_tile * matmul->rows * matmul->columns, paced_writes * paced_trips * x->rates->dram_trip)};
}

/* One step of a block, as run_steps in kernels/linear/product.h takes it. */
static double step_cycles(const tw_rates *rates, const tw_matmul *matmul, bool spares_x, uint32_t height,
                          uint32_t width) {
    const uint32_t rows = spares_x && width == 2 && height > 2 ? 2 - height % 2 : height, tiles = rows * width;
    const double x = unpack_cycles(rates, matmul->x_tile_bytes),
                 weight = unpack_cycles(rates, matmul->weight_tile_bytes);
    const double unpack = width >= rows ? fmax(rows * x, tiles * weight) : fmax(width * weight, tiles * x);
    const double math = tiles * rates->matmul_phase * matmul->phases + rates->matmul_call;
    const double issue = tw_min(rows, width) * held_tile_calls * rates->call;
    return tiles == 0 ? 0 : overlapped(fmax(math, unpack), issue) * height / rows;
}

/* Lines are dealt evenly, so blocks have up to two heights and two widths. */
static double product_cycles(const tw_rates *rates, const tw_matmul *matmul, const tw_matmul_split *split) {
    const linear_schedule *schedule = &split->schedule;
    const uint32_t down = schedule->x_strips, across = schedule->weight_strips;
    const uint32_t heights[] = {down - split->most_rows % down, split->most_rows % down};
    const uint32_t widths[] = {across - split->most_columns % across, split->most_columns % across};
    double cycles = 0;
    for (uint32_t taller = 0; taller < 2; ++taller) {
        for (uint32_t wider = 0; wider < 2 && heights[taller] != 0; ++wider) {
            cycles += (double)heights[taller] * widths[wider] *
                      step_cycles(rates, matmul, schedule->spares_x, split->most_rows / down + taller,
                                  split->most_columns / across + wider);
        }
    }
    return cycles * matmul->steps;
}

static double compute_cycles(const tw_rates *rates, const tw_matmul *matmul, const tw_matmul_split *split) {
    const linear_schedule *schedule = &split->schedule;
    const double tiles = (double)split->most_rows * split->most_columns;
    const double blocks = (double)schedule->x_strips * schedule->weight_strips;
    const double calls =
        block_calls + take_calls * (schedule->x_ring.strip_chunks + schedule->weight_ring.strip_chunks);
    const double math =
        product_cycles(rates, matmul, split) + blocks * calls * rates->call + tiles * matmul->finish_cycles;
    const double packing = tiles * matmul->packing_cycles;
    if (schedule->block_tiles > LINEAR_HALF_DEST) {
        return math + packing + tiles * rates->most_unpack;
    }
    return fmax(math, packing) + fmin(math, packing) / blocks;
}

/* When the first and the last chunk of a group's operands have come. */
typedef struct {
    double first, last_x, last_weight;
    double starved; /* the share of its work that the unluckiest core has left by then */
} arrivals;

static arrivals arrivals_of(const tw_matmul *matmul, const linear_schedule *schedule, const stream *x,
                            const stream *weight, traffic busy) {
    /* Each merge in the NoC halves a flow's share, so the longer the queues at the banks, the longer some cores starve.
     */
    const double weight_queue = busy.weight / weight->strips / weight->ring->strip_chunks;
    const double queue = weight_queue + busy.x / x->strips / x->ring->strip_chunks;
    const double x_sends = tw_x_sends(schedule), trip = read_trip(x->rates);
    /* On two NoCs, the operands share only the banks, where each delays the other by its time at their full rate. */
    const double x_delay = matmul->x_in_dram * busy.x * (x->noc == 1 ? wrong_noc_share : read_share);
    const double weight_delay = matmul->x_in_dram * busy.weight * (x->noc == 0 ? wrong_noc_share : read_share);
    return (arrivals){fmax(first_chunk_cycles(x), first_chunk_cycles(weight)) + queue_share * queue,
                      fmax(x_sends * send_cycles(x), trip + x_sends * busy.x + weight_delay / weight->strips),
                      fmax(send_cycles(weight), trip + busy.weight + x_sends * x_delay),
                      fmin(weight_queue / (starving_trips * x->rates->dram_trip), 1)};
}

/* A group cannot end before each operand has come, and then the work that needs its last chunk. */
static double first_group_cycles(const linear_schedule *schedule, arrivals come, double work, double block_finish) {
    const double strip = work / schedule->weight_strips, block = strip / schedule->group_strips;
    const double sums = block - block_finish;
    const double after_x = (schedule->x_is_held ? work - strip : 0) + sums / schedule->x_ring.strip_chunks;
    const double after_weight = fmax(strip - block + sums / schedule->weight_ring.strip_chunks, come.starved * work);
    const double after_first_strip = work - block + sums / schedule->weight_ring.strip_chunks;
    const double first_strip = come.last_weight / schedule->weight_strips;
    const double last =
        fmax(fmax(come.last_x + after_x, come.last_weight + after_weight), first_strip + after_first_strip);
    return overlapped(come.first + work, last + block_finish);
}

double tw_matmul_estimate(const tw_matmul *matmul, const tw_matmul_split *split, const tw_target *target) {
    const tw_rates known = tw_rates_of(target), *rates = &known;
    const linear_schedule *schedule = &split->schedule;
    const double groups = tw_groups_of(schedule);
    const stream x = x_stream(rates, matmul, split), weight = weight_stream(rates, matmul, split);
    const traffic busy = traffic_of(matmul, split, &x, &weight, target->dram_banks);
    const arrivals come = arrivals_of(matmul, schedule, &x, &weight, busy);
    const double work = compute_cycles(rates, matmul, split) / groups, block_tiles = x.lines * weight.lines;
    const double x_and_out = matmul->x_in_dram * busy.x * tw_x_sends(schedule) + busy.out / groups;
    const double first =
        fmax(first_group_cycles(schedule, come, work, block_tiles * (matmul->finish_cycles + matmul->packing_cycles)),
             fmax(come.last_weight, come.last_x) + busy.out / groups);
    const double later =
        fmax(fmax(work, x_and_out), fmax(come.last_x, schedule->weight_is_held ? 0 : come.last_weight));
    const double last_block =
        fmax(block_tiles * tile_calls * rates->call, busy.out / schedule->x_strips / weight.strips);
    const double row = matmul->row_cycles + (double)matmul->row_part_cycles * tw_column_parts(&split->weight);
    /* The stages never overlap perfectly, so those that do not set the pace count a little. */
    return end_trips * rates->dram_trip + first + (groups - 1) * later + last_block + split->most_rows * row +
           friction * (work + come.last_x + come.last_weight);
}
