#include "front/api/tile_queue.h"

#include <stdlib.h>
#include <string.h>

/* A weight is roughly a tenth of a microsecond of this computer's time. Less is worth sharing after a pack, whose tile
 * the run loop will soon need. */
enum { MATMUL_PHASE_WEIGHT = 8, WEIGHT_WORTH_SHARING = 25, WEIGHT_WORTH_SHARING_AFTER_PACK = 4 };

static void run_batch(void *regs, const void *jobs, uint32_t count) { tw_tile_regs_run_batch(regs, jobs, count); }

static size_t work_bytes(void) { return tw_work_queue_bytes(sizeof(tw_batch_job)); }

size_t tw_tile_queue_bytes(void) { return work_bytes() + tw_tile_regs_bytes(); }

void tw_tile_queue_open(tw_tile_queue *queue, void *memory) {
    if (!queue->work) {
        queue->work = memory;
        tw_work_queue_init(queue->work, (tw_work_runner){run_batch, NULL, sizeof(tw_batch_job), TW_MOST_BATCH_JOBS});
    }
}

bool tw_tile_queue_begin(tw_tile_queue *queue, tw_simd simd, tw_arithmetic arithmetic, bool notes_nonfinite) {
    if (!queue->regs) {
        queue->regs = queue->work->runner.context = (uint8_t *)queue->work + work_bytes();
        tw_tile_regs_init(queue->regs, simd);
    }
    queue->weight = 0;
    queue->work->write_stalled = false;
    return tw_tile_regs_begin(queue->regs, arithmetic, notes_nonfinite);
}

void tw_tile_queue_free(tw_tile_queue *queue) {
    if (queue->regs) {
        tw_tile_regs_end(queue->regs);
    }
    free(queue->copies);
}

/* NULL if every copy is still in use, or a pack has yet to write the tile. */
static uint8_t *copy_tile(tw_tile_queue *queue, const uint8_t *l1, uint32_t address, uint32_t bytes) {
    tw_work_queue *work = queue->work;
    uint64_t *last_reader = &queue->copy_readers[queue->next_copy];
    if (!queue->copies) {
        queue->copies = aligned_alloc(alignof(tw_tile), TW_TILE_COPIES * sizeof(tw_tile));
    }
    if (!queue->copies || !tw_work_has_run(work, *last_reader) ||
        tw_work_last_conflict(work, address, bytes, false) > work->known_done) {
        return NULL;
    }
    *last_reader = work->last_added + 1;
    void *copy = memcpy(&queue->copies[queue->next_copy], l1 + address, bytes);
    queue->next_copy = (queue->next_copy + 1) % TW_TILE_COPIES;
    return copy;
}

static void share_if_worth_it(tw_host_threads *threads, tw_tile_queue *queue, const tw_job *job) {
    const bool is_matmul = job->kind == TW_JOB_MATRIX && TW_MATRIX_OP_OF(job->matrix.word) == TW_MATRIX_MATMUL;
    queue->weight += is_matmul ? MATMUL_PHASE_WEIGHT * TW_MATRIX_PHASES_OF(job->matrix.word) : 2;
    queue->work->is_heavy = job->kind == TW_JOB_MATRIX ? is_matmul : queue->work->is_heavy;
    const uint32_t enough = job->kind == TW_JOB_PACK ? WEIGHT_WORTH_SHARING_AFTER_PACK : WEIGHT_WORTH_SHARING;
    if (queue->weight >= enough && job->kind != TW_JOB_UNPACK) {
        queue->weight = 0;
        tw_work_share(threads, queue->work);
    }
}

void tw_tile_queue_add(tw_chip *chip, tw_tile_queue *queue, tw_tensix_core *core, const tw_job *job, uint32_t address,
                       uint32_t bytes) {
    tw_host_threads *threads = &chip->threads;
    queue->weight = tw_work_is_pending(queue->work) ? queue->weight : 0;
    tw_batch_job *added = tw_work_next_record(threads, queue->work);
    const bool may_copy = queue->work->write_stalled && job->kind == TW_JOB_UNPACK && !job->unpack.row_bytes;
    if (may_copy) {
        tw_await_others_work(chip, core, address, bytes, false);
    }
    uint8_t *copy = may_copy ? copy_tile(queue, core->l1, address, bytes) : NULL;
    added->job = *job;
    added->memory = copy ? copy : core->l1;
    if (copy) {
        added->job.unpack.address = 0;
    }
    tw_add_work(chip, core, address, copy ? 0 : bytes, job->kind == TW_JOB_PACK);
    if (threads->wanted) {
        share_if_worth_it(threads, queue, job);
    }
}
