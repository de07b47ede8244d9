#include "ops/linear/estimate.h"

#include <math.h>

#include "base/numbers.h"

/* Round figures, read off the kernels' traces. Rates are in bytes a cycle, and the rest in cycles. */
enum {
    PHASE = 17,
    BLOCK_CALL = 18,
    UNPACK_X = 32,
    BLOCK = 250,
    FIRST_READ = 650,
    READ_TRIP = 500,
    LAST_WRITE = 700,
    READ_ISSUE = 34,
    CHUNK = 370,
    RESERVE = 40,
    RESERVE_HOP = 16,
    ROW_RING_HOPS = 16,
    COLUMN_RING_HOPS = 11,
    LINK_RATE = 60,
    LEAST_BANK_READ = 17,
    SHARDED_BANK_RATE = 40,
    INTERLEAVED_BANK_RATE = 30,
    BANK_WRITE_RATE = 35,
};

/* An operand as the busiest team sees it. */
typedef struct {
    const linear_ring *ring;
    double strips, lines; /* in one send; in an average strip */
    double step_reads, tile_bytes;
    uint32_t senders, width, height;
} stream;

static double chunk_bytes(const stream *s) { return s->ring->chunk_steps * s->lines * s->tile_bytes; }

static double issue_cycles(const stream *s) {
    return tw_divide_up(s->ring->chunk_steps, s->senders) * s->step_reads * READ_ISSUE;
}

/* Multicasts to one team take turns, and those of all but the first sender go round the ring. */
static double multicast_cycles(const stream *s) {
    if (s->width * s->height == 1) {
        return 0;
    }
    const double direct = s->width + s->height - 2;
    const double around = s->width > 1 ? ROW_RING_HOPS + s->height - 1 : COLUMN_RING_HOPS;
    return chunk_bytes(s) / LINK_RATE + s->senders * (RESERVE + s->width * s->height) +
           (direct + (s->senders - 1) * around) * RESERVE_HOP;
}

static double first_chunk_cycles(const stream *s) {
    const double share = chunk_bytes(s) / s->senders / LINK_RATE;
    return issue_cycles(s) + fmax(issue_cycles(s), READ_TRIP + share) + multicast_cycles(s);
}

static double send_cycles(const stream *s) {
    const double reading = chunk_bytes(s) / s->senders / LINK_RATE;
    const double each = fmax(fmax(issue_cycles(s), reading) + CHUNK, multicast_cycles(s) + reading);
    return first_chunk_cycles(s) + (s->strips * s->ring->strip_chunks - 1) * each;
}

static double compute_cycles(const tw_matmul *matmul, const tw_matmul_split *split) {
    const linear_schedule *schedule = &split->schedule;
    const double tiles = (double)split->most_rows * split->most_columns;
    const double blocks = (double)schedule->x_strips * schedule->weight_strips;
    const double math = tiles * PHASE * matmul->phases + blocks * BLOCK_CALL;
    const double unpack_x = (double)split->most_rows * schedule->weight_strips * UNPACK_X;
    const double unpack_weight =
        (double)split->most_columns * schedule->x_strips * (matmul->weight_tile_bytes > 1088 ? 32 : 17);
    return matmul->steps * fmax(math, fmax(unpack_x, unpack_weight)) + blocks * BLOCK + tiles * matmul->finish_cycles;
}

/* For all banks to deliver one tile. */
static double dram_cycles(const tw_target *target, uint32_t tile_bytes, double tiles_in_a_read, bool sharded) {
    const double rate = sharded ? SHARDED_BANK_RATE : INTERLEAVED_BANK_RATE;
    return fmax(tile_bytes / rate, LEAST_BANK_READ / tiles_in_a_read) / target->dram_banks;
}

double tw_matmul_estimate(const tw_matmul *matmul, const tw_matmul_split *split, const tw_target *target) {
    const linear_schedule *schedule = &split->schedule;
    const tw_weight_split *layout = &split->weight;
    const double groups = tw_groups_of(schedule), x_sends = tw_x_sends(schedule);
    const double height = (double)split->most_rows / schedule->x_strips;
    const double width = (double)split->most_columns / schedule->weight_strips;
    const double weight_reads = matmul->shard_lines ? fmin(width, 1 + (width - 1) / matmul->shard_lines) : width;
    const stream x = {&schedule->x_ring,    schedule->group_strips, height,        height,
                      matmul->x_tile_bytes, split->x_senders,       layout->width, layout->height};
    const stream weight = {&schedule->weight_ring,    schedule->weight_strips, width,          weight_reads,
                           matmul->weight_tile_bytes, layout->senders,         layout->across, layout->down};

    const double weight_tile = matmul->weight_in_dram ? dram_cycles(target, matmul->weight_tile_bytes,
                                                                    width / weight_reads, matmul->shard_lines)
                                                      : 0;
    const double x_tile = matmul->x_in_dram ? dram_cycles(target, matmul->x_tile_bytes, 1, false) : 0;
    /* Replies reach the weight's senders down their columns, and share them or the banks' rows with its multicasts. */
    const double sender_columns = layout->across > 1 ? tw_min(layout->senders, layout->across) : layout->width;
    const double on_links =
        matmul->weight_tile_bytes / (double)LINK_RATE * (layout->across > 1 ? 2 : 1) / sender_columns;
    const double weight_dram = fmax(weight_tile, on_links) * matmul->steps * matmul->columns;
    const double x_dram = x_tile * matmul->steps * matmul->rows * layout->bands / groups;
    const double out_dram = matmul->out_in_dram ? (double)matmul->rows * matmul->columns * matmul->out_tile_bytes /
                                                      BANK_WRITE_RATE / target->dram_banks
                                                : 0;

    /* A group cannot end sooner than any of its operands has come, and then the work that needs its last chunk. */
    const double group = compute_cycles(matmul, split) / groups;
    const double strip_work = group / schedule->weight_strips, block = strip_work / schedule->group_strips;
    const double queue = weight_dram / schedule->weight_strips / schedule->weight_ring.strip_chunks +
                         x_dram / schedule->group_strips / schedule->x_ring.strip_chunks;
    const double start = fmax(first_chunk_cycles(&x), first_chunk_cycles(&weight)) + queue;
    const double all_dram = READ_TRIP + weight_dram + x_dram * x_sends;
    const double x_end = fmax(x_sends * send_cycles(&x), x_dram + weight_dram / schedule->weight_strips);
    const double weight_end = fmax(send_cycles(&weight), all_dram);
    const double finish = width * height * matmul->finish_cycles;
    const double after_x =
        (schedule->x_is_held ? group - strip_work : 0) + finish + block / schedule->x_ring.strip_chunks;
    const double after_weight = strip_work - block + finish + block / schedule->weight_ring.strip_chunks;
    const double first =
        fmax(fmax(start + group, all_dram + out_dram / groups), fmax(x_end + after_x, weight_end + after_weight));
    const double later = fmax(fmax(group, x_dram * x_sends + out_dram / groups),
                              fmax(x_sends * send_cycles(&x), schedule->weight_is_held ? 0 : weight_end));
    const double rows =
        split->most_rows * (matmul->row_cycles + (double)matmul->row_part_cycles * tw_column_parts(layout));
    const double last_write = LAST_WRITE + out_dram / schedule->x_strips / schedule->weight_strips;
    /* The stages never overlap perfectly, so those that do not set the pace count a little. */
    return FIRST_READ + first + (groups - 1) * later + rows + last_write + (group + x_end + weight_end) / 16;
}
