#include "chip/jobs.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* A weight is roughly a tenth of a microsecond of this computer's time. */
enum { MATMUL_PHASE_WEIGHT = 8, WEIGHT_WORTH_SHARING = 200, JOBS_WHILE_WAITING = 8, YIELDS_BEFORE_SLEEP = 200 };

void tw_workers_init(tw_workers *workers, uint32_t threads) {
    *workers = (tw_workers){.wanted = tw_min(tw_max(threads, 1), TW_MAX_THREADS) - 1};
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->news, NULL);
}

void tw_workers_destroy(tw_workers *workers) {
    pthread_mutex_destroy(&workers->lock);
    pthread_cond_destroy(&workers->news);
}

tw_job_queue *tw_job_queue_create(tw_tensix *tensix, uint8_t *l1) {
    tw_job_queue *queue = tensix ? aligned_alloc(alignof(tw_job_queue), sizeof *queue) : NULL;
    if (!queue) {
        tw_tensix_destroy(tensix);
        return NULL;
    }
    memset(queue, 0, sizeof *queue);
    queue->tensix = tensix;
    queue->l1 = l1;
    return queue;
}

void tw_job_queue_destroy(tw_job_queue *queue) {
    if (queue) {
        tw_tensix_destroy(queue->tensix);
        free(queue);
    }
}

/* Runs the queue up to job `last`, or as far as it is filled. False if another thread is running it. */
static bool try_to_run(tw_job_queue *queue, uint64_t last) {
    if (atomic_exchange_explicit(&queue->running, true, memory_order_acquire)) {
        return false;
    }
    uint64_t done = atomic_load_explicit(&queue->done, memory_order_relaxed);
    while (done < last && done < atomic_load_explicit(&queue->queued, memory_order_acquire)) {
        tw_tensix_run(queue->tensix, &queue->jobs[done % TW_QUEUE_JOBS], queue->l1);
        atomic_store_explicit(&queue->done, ++done, memory_order_release);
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
    if (!other || !try_to_run(other, other->done + JOBS_WHILE_WAITING)) {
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

void tw_jobs_add(tw_workers *workers, tw_job_queue *queue, const tw_job *job, uint32_t address, uint32_t bytes) {
    const uint64_t number = atomic_load_explicit(&queue->queued, memory_order_relaxed) + 1;
    if (number - queue->known_done > TW_QUEUE_JOBS) {
        wait_for(workers, queue, number - TW_QUEUE_JOBS * 3 / 4);
    }
    queue->jobs[(number - 1) % TW_QUEUE_JOBS] = *job;
    atomic_store_explicit(&queue->queued, number, memory_order_release);
    for (uint32_t granule = address / TW_GRANULE_BYTES; granule * TW_GRANULE_BYTES < address + bytes; ++granule) {
        queue->last_use[granule] = number;
        if (job->kind == TW_JOB_PACK) {
            queue->last_write[granule] = number;
        }
    }
    queue->weight += weight_of(job);
    if (workers->wanted && queue->weight >= WEIGHT_WORTH_SHARING) {
        share(workers, queue);
    }
}

void tw_jobs_finish(tw_workers *workers, tw_job_queue *queue) {
    if (queue) {
        wait_for(workers, queue, atomic_load_explicit(&queue->queued, memory_order_relaxed));
        queue->weight = 0;
    }
}

void tw_jobs_before_access(tw_workers *workers, tw_job_queue *queue, uint32_t address, uint32_t bytes, bool writes) {
    if (!tw_jobs_pending(queue)) {
        return;
    }
    const uint64_t *last = writes ? queue->last_use : queue->last_write;
    uint64_t needed = 0;
    for (uint32_t granule = address / TW_GRANULE_BYTES; granule * TW_GRANULE_BYTES < address + bytes; ++granule) {
        needed = tw_max64(needed, last[granule]);
    }
    wait_for(workers, queue, needed);
}
