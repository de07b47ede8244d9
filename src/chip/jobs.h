/* Tile arithmetic, put off and shared among threads.
 *
 * A job's cost never depends on its data, so the engine only queues it. Each core has one queue, which runs in order.
 * Whoever touches L1 first waits for the jobs that use those bytes, so an unpack sees its page as it was at the call.
 * Where that wait would leave the engine to do matmuls that a worker could, unpacks take copies of their tiles instead.
 * Running a core's jobs in a batch also keeps its registers in the cache. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "tile/job.h"
#include "tw_abi/memory_map.h"

enum { TW_QUEUE_JOBS = 512, TW_GRANULE_BYTES = 1024, TW_MAX_THREADS = 64, TW_TILE_COPIES = 8 };

/* Jobs are numbered from 1. */
typedef struct {
    tw_tile_regs *regs;
    uint8_t *l1;
    uint64_t known_done; /* the engine's copy of `done`, which may lag */
    uint32_t weight;     /* of the jobs that the workers have not been told of */
    bool multiplies;     /* its latest matrix job is a matmul */
    bool copies_tiles;
    uint32_t next_copy;
    tw_tile *copies;
    uint64_t copy_readers[TW_TILE_COPIES];
    uint64_t last_added; /* the engine's copy of `queued` */
    alignas(64) _Atomic uint64_t queued;
    alignas(64) _Atomic uint64_t done;
    atomic_bool running, listed;
    alignas(64) tw_batch_job jobs[TW_QUEUE_JOBS];
    uint64_t last_use[TW_L1_BYTES / TW_GRANULE_BYTES], last_write[TW_L1_BYTES / TW_GRANULE_BYTES];
} tw_job_queue;

/* The threads start when a launch first has enough work for them and end with it, so none is alive at a fork. */
typedef struct {
    uint32_t wanted, started, sleeping;
    pthread_t threads[TW_MAX_THREADS];
    pthread_mutex_t lock;
    pthread_cond_t news;
    tw_job_queue *list[TW_MAX_WORKERS];
    uint32_t first;
    _Atomic uint32_t count;
    atomic_bool ending;
} tw_workers;

/* `threads` includes the caller's. */
void tw_workers_init(tw_workers *workers, uint32_t threads);
void tw_workers_destroy(tw_workers *workers);
void tw_workers_stop(tw_workers *workers);

/* The queue takes over the registers. NULL if there is no memory. */
tw_job_queue *tw_job_queue_create(tw_tile_regs *regs, uint8_t *l1);
void tw_job_queue_destroy(tw_job_queue *queue);

/* `address` and `bytes` are the L1 that an unpack reads or a pack writes. */
void tw_jobs_add(tw_workers *workers, tw_job_queue *queue, const tw_job *job, uint32_t address, uint32_t bytes);

static inline bool tw_jobs_pending(const tw_job_queue *queue) {
    return queue && queue->known_done != queue->last_added;
}

/* These accept a NULL queue. */
void tw_jobs_finish(tw_workers *workers, tw_job_queue *queue);
void tw_jobs_before_access(tw_workers *workers, tw_job_queue *queue, uint32_t address, uint32_t bytes, bool writes);
