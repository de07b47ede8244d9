#include "chip/jobs.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* A weight is roughly a tenth of a microsecond of this computer's time. Less is worth sharing after a pack, whose tile
 * the engine will soon need. */
enum {
    MATMUL_PHASE_WEIGHT = 8,
    WEIGHT_WORTH_SHARING = 50,
    WEIGHT_WORTH_SHARING_AFTER_PACK = 12,
    YIELDS_BEFORE_SLEEP = 200
};

void tw_workers_init(tw_workers *workers, uint32_t threads) {
    *workers = (tw_workers){.wanted = tw_min(tw_max(threads, 1), TW_MAX_THREADS) - 1};
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->news, NULL);
}

void tw_workers_destroy(tw_workers *workers) {
    pthread_mutex_destroy(&workers->lock);
    pthread_cond_destroy(&workers->news);
}

tw_job_queue *tw_job_queue_create(tw_tile_regs *regs, uint8_t *l1) {
    tw_job_queue *queue = regs ? aligned_alloc(alignof(tw_job_queue), sizeof *queue) : NULL;
    if (!queue) {
        tw_tile_regs_destroy(regs);
        return NULL;
    }
    memset(queue, 0, sizeof *queue);
    queue->regs = regs;
    queue->l1 = l1;
    return queue;
}

void tw_job_queue_destroy(tw_job_queue *queue) {
    if (queue) {
        tw_tile_regs_destroy(queue->regs);
        free(queue->copies);
        free(queue);
    }
}

/* Runs the queue to the end of the batch with job `last`, or as far as it is filled. False if another thread is running
 * it. */
static bool try_to_run(tw_job_queue *queue, uint64_t last) {
    if (atomic_exchange_explicit(&queue->running, true, memory_order_acquire)) {
        return false;
    }
    uint64_t done = atomic_load_explicit(&queue->done, memory_order_relaxed);
    for (uint64_t queued;
         done < last && done < (queued = atomic_load_explicit(&queue->queued, memory_order_acquire));) {
        const uint32_t first = done % TW_QUEUE_JOBS;
        const uint32_t count = tw_min(tw_min((uint32_t)(queued - done), TW_QUEUE_JOBS - first), TW_MOST_BATCH_JOBS);
        tw_tile_regs_run_batch(queue->regs, &queue->jobs[first], count);
        done += count;
        atomic_store_explicit(&queue->done, done, memory_order_release);
    }
    atomic_store_explicit(&queue->running, false, memory_order_release);
    return true;
}

static tw_job_queue *take_listed(tw_workers *workers) {
    tw_job_queue *queue = NULL;
    pthread_mutex_lock(&workers->lock);
    if (workers->count) {
        queue = workers->list[workers->first];
        workers->first = (workers->first + 1) % TW_MAX_WORKERS;
        --workers->count;
        queue->listed = false;
    }
    pthread_mutex_unlock(&workers->lock);
    return queue;
}

static void wait_for_news(tw_workers *workers) {
    for (uint32_t i = 0; i < YIELDS_BEFORE_SLEEP; ++i) {
        if (workers->count || workers->ending) {
            return;
        }
        sched_yield();
    }
    pthread_mutex_lock(&workers->lock);
    ++workers->sleeping;
    while (!workers->count && !workers->ending) {
        pthread_cond_wait(&workers->news, &workers->lock);
    }
    --workers->sleeping;
    pthread_mutex_unlock(&workers->lock);
}

static void *work(void *argument) {
    tw_workers *workers = argument;
    while (!workers->ending) {
        tw_job_queue *queue = take_listed(workers);
        if (queue) {
            try_to_run(queue, UINT64_MAX);
        } else {
            wait_for_news(workers);
        }
    }
    return NULL;
}

static void share(tw_workers *workers, tw_job_queue *queue) {
    queue->weight = 0;
    if (queue->listed) {
        return;
    }
    pthread_mutex_lock(&workers->lock);
    queue->listed = true;
    workers->list[(workers->first + workers->count) % TW_MAX_WORKERS] = queue;
    ++workers->count;
    const bool wake = workers->sleeping > 0;
    pthread_mutex_unlock(&workers->lock);
    if (wake) {
        pthread_cond_signal(&workers->news);
    } else if (workers->started < workers->wanted && workers->count > workers->started) {
        /* If no thread can be had, the engine does the work itself. */
        workers->started += pthread_create(&workers->threads[workers->started], NULL, work, workers) == 0;
    }
}

void tw_workers_stop(tw_workers *workers) {
    pthread_mutex_lock(&workers->lock);
    workers->ending = true;
    pthread_cond_broadcast(&workers->news);
    pthread_mutex_unlock(&workers->lock);
    while (workers->started) {
        pthread_join(workers->threads[--workers->started], NULL);
    }
    while (take_listed(workers)) {
    }
    workers->ending = false;
}

/* While a worker has the queue, the engine runs a little of the queue that was listed last. */
static void help_elsewhere(tw_workers *workers) {
    pthread_mutex_lock(&workers->lock);
    const uint32_t count = workers->count;
    tw_job_queue *other = count ? workers->list[(workers->first + count - 1) % TW_MAX_WORKERS] : NULL;
    if (other && other->done == other->queued) {
        --workers->count;
        other->listed = false;
    }
    pthread_mutex_unlock(&workers->lock);
    if (!other || !try_to_run(other, other->done + 1)) {
        sched_yield();
    }
}

static void wait_for(tw_workers *workers, tw_job_queue *queue, uint64_t job) {
    while (queue->known_done < job) {
        if (atomic_load_explicit(&queue->done, memory_order_relaxed) < job && !try_to_run(queue, job)) {
            help_elsewhere(workers);
        }
        queue->known_done = atomic_load_explicit(&queue->done, memory_order_acquire);
    }
}

static uint32_t weight_of(const tw_job *job) {
    const uint32_t word = job->kind == TW_JOB_MATRIX ? job->matrix.word : 0;
    return TW_MATRIX_OP_OF(word) == TW_MATRIX_MATMUL ? MATMUL_PHASE_WEIGHT * TW_MATRIX_PHASES_OF(word) : 2;
}

static uint64_t last_to_touch(const uint64_t *last, uint32_t address, uint32_t bytes) {
    uint64_t job = 0;
    for (uint32_t granule = address / TW_GRANULE_BYTES; granule * TW_GRANULE_BYTES < address + bytes; ++granule) {
        job = tw_max64(job, last[granule]);
    }
    return job;
}

/* NULL if every copy is still in use. */
static uint8_t *copy_tile(tw_job_queue *queue, uint64_t reader, uint32_t address, uint32_t bytes) {
    uint64_t *last_reader = &queue->copy_readers[queue->next_copy];
    if (*last_reader > queue->known_done) {
        queue->known_done = atomic_load_explicit(&queue->done, memory_order_acquire);
    }
    if (*last_reader > queue->known_done || last_to_touch(queue->last_write, address, bytes) > queue->known_done) {
        return NULL;
    }
    *last_reader = reader;
    void *copy = memcpy(&queue->copies[queue->next_copy], queue->l1 + address, bytes);
    queue->next_copy = (queue->next_copy + 1) % TW_TILE_COPIES;
    return copy;
}

void tw_jobs_add(tw_workers *workers, tw_job_queue *queue, const tw_job *job, uint32_t address, uint32_t bytes) {
    const uint64_t number = queue->last_added + 1;
    if (number - queue->known_done > TW_QUEUE_JOBS) {
        wait_for(workers, queue, number - TW_QUEUE_JOBS * 3 / 4);
    }
    tw_batch_job *added = &queue->jobs[(number - 1) % TW_QUEUE_JOBS];
    const bool may_copy = queue->copies_tiles && job->kind == TW_JOB_UNPACK && !job->unpack.row_bytes;
    uint8_t *copy = may_copy ? copy_tile(queue, number, address, bytes) : NULL;
    *added = (tw_batch_job){*job, copy ? copy : queue->l1};
    if (copy) {
        added->job.unpack.address = 0;
        bytes = 0;
    }
    queue->last_added = number;
    atomic_store_explicit(&queue->queued, number, memory_order_release);
    for (uint32_t granule = address / TW_GRANULE_BYTES; bytes && granule * TW_GRANULE_BYTES < address + bytes;
         ++granule) {
        queue->last_use[granule] = number;
        if (job->kind == TW_JOB_PACK) {
            queue->last_write[granule] = number;
        }
    }
    if (workers->wanted) {
        queue->weight += weight_of(job);
        queue->multiplies =
            job->kind == TW_JOB_MATRIX ? TW_MATRIX_OP_OF(job->matrix.word) == TW_MATRIX_MATMUL : queue->multiplies;
        const uint32_t enough = job->kind == TW_JOB_PACK ? WEIGHT_WORTH_SHARING_AFTER_PACK : WEIGHT_WORTH_SHARING;
        if (queue->weight >= enough && job->kind != TW_JOB_UNPACK) {
            share(workers, queue);
        }
    }
}

void tw_jobs_finish(tw_workers *workers, tw_job_queue *queue) {
    if (queue) {
        wait_for(workers, queue, queue->last_added);
        queue->weight = 0;
    }
}

void tw_jobs_before_access(tw_workers *workers, tw_job_queue *queue, uint32_t address, uint32_t bytes, bool writes) {
    if (!tw_jobs_pending(queue)) {
        return;
    }
    const uint64_t needed = last_to_touch(writes ? queue->last_use : queue->last_write, address, bytes);
    if (needed > queue->known_done && writes && queue->multiplies && !queue->copies_tiles && needed > queue->done) {
        queue->copies =
            queue->copies ? queue->copies : aligned_alloc(alignof(tw_tile), TW_TILE_COPIES * sizeof(tw_tile));
        queue->copies_tiles = queue->copies != NULL;
    }
    wait_for(workers, queue, needed);
}
