/* Deferred arithmetic, shared among host threads.
 *
 * An operation's cost never depends on its data, so the run loop only queues it, as a record of the front end's own.
 * Each core has one queue, which runs in order. Whoever touches L1 first waits for the records that use those bytes, so
 * an unpack sees its page as it was when it was queued. Running a core's records in batches also keeps its registers
 * in the cache. */
#pragma once

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

#include "base/pool.h"
#include "tw_abi/hardware.h"

enum { TW_QUEUE_RECORDS = 512, TW_GRANULE_BYTES = 1024, TW_MAX_THREADS = 64 };
enum { TW_RECORDS_AHEAD = 6 }; /* that are prefetched */

typedef struct {
    /* Any host thread may call it, one at a time for each queue. */
    void (*run)(void *context, const void *records, uint32_t count);
    void *context;
    uint32_t record_bytes; /* no fewer than a tw_copy_record has; and the first is never TW_COPY_KIND */
    uint32_t most_in_batch;
} tw_work_runner;

enum { TW_COPY_KIND = 0xFF };

/* A record of the queue's own, which no runner sees. */
typedef struct {
    uint8_t kind;
    bool fills_l1;
    bool has_steady_source;  /* nothing writes there until the run loop knows that the copy has run */
    bool awaits_target;      /* it is a write that has yet to land; only the run loop looks */
    uint32_t address, bytes; /* in L1 */
    uint8_t *_Atomic to;     /* NULL once a thread has begun it */
    const uint8_t *from;
} tw_copy_record;

/* Records are numbered from 1. */
typedef struct {
    tw_work_runner runner;
    alignas(64) uint64_t known_done; /* the run loop's copy of `done`, which may lag */
    uint64_t last_published;         /* and of `published` */
    uint64_t last_added;
    uint64_t last_write;      /* no later record awaits its target */
    uint32_t record_bytes;    /* the runner's, whose cache line the run loop can then do without */
    bool is_heavy;            /* set by the front end: another thread could do its work with profit */
    bool write_stalled;       /* a write to L1 has had to wait for it while it was heavy */
    bool needs_reads_at_once; /* the run loop has had to wait for a copy into L1 */
    uint32_t unshared_copies;
    uint64_t offer;                         /* the number of its latest, or 0 */
    alignas(64) _Atomic uint64_t published; /* the later records are the run loop's alone */
    alignas(64) _Atomic uint64_t done;
    atomic_bool running;
    struct {
        uint64_t use, write;
    } last[TW_L1_BYTES / TW_GRANULE_BYTES];
    alignas(64) uint8_t records[];
} tw_work_queue;

enum { TW_OFFER_SLOTS = 256 };
_Static_assert((int)TW_MAX_TENSIX_CORES <= (int)TW_OFFER_SLOTS, "every queue can be on offer");

/* The threads start when there is first enough work for them. The run loop offers them queues, numbered from 1, through
 * a ring. It takes no lock for that and seldom reads what they write, since a cache line may take a quarter of a
 * microsecond to come from another core. */
typedef struct tw_host_threads {
    uint32_t wanted, started;
    bool is_resting;
    LIST_ENTRY(tw_host_threads) link; /* among those that are */
    uint64_t last_offer, known_taken; /* the run loop's copies of `offered` and `taken`; the second may lag */
    pthread_t threads[TW_MAX_THREADS];
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    alignas(64) _Atomic uint32_t sleeping;
    atomic_bool ending;
    alignas(64) _Atomic uint64_t offered;
    alignas(64) _Atomic uint64_t taken;
    alignas(64) tw_work_queue *_Atomic offers[TW_OFFER_SLOTS];
} tw_host_threads;

/* `count` includes the caller's thread. */
void tw_host_threads_init(tw_host_threads *threads, uint32_t count);
void tw_host_threads_destroy(tw_host_threads *threads);
/* When all work is done. The threads sleep until there is more, which is quicker than starting them again. A fork ends
 * them meanwhile. */
void tw_host_threads_rest(tw_host_threads *threads);
/* Ends them, as must be done before a queue that they were offered is freed. */
void tw_host_threads_stop(tw_host_threads *threads);
/* For a run loop that waits for a thread: runs a little of the queue that the threads would come to last. */
void tw_host_threads_help(tw_host_threads *threads);

/* tw_work_queue_init makes zeroed memory of this size an empty queue. */
static inline size_t tw_work_queue_bytes(uint32_t record_bytes) {
    return sizeof(tw_work_queue) + (size_t)TW_QUEUE_RECORDS * record_bytes;
}

void tw_work_queue_init(tw_work_queue *queue, tw_work_runner runner);

/* Up to record `least`, and on up to the first write that has yet to land, which a thread could only stage. */
void tw_work_publish(tw_work_queue *queue, uint64_t least);

/* Runs the queue to the end of the batch with record `last`, or as far as it is published. False if another thread is
 * running it. */
bool tw_work_try_to_run(tw_work_queue *queue, uint64_t last);

/* Waits until record `number` has run. The caller runs the queue itself unless another thread has it. */
void tw_work_wait_for(tw_host_threads *threads, tw_work_queue *queue, uint64_t number);

static inline void *tw_work_record(tw_work_queue *queue, uint64_t number) {
    return queue->records + (number - 1) % TW_QUEUE_RECORDS * queue->record_bytes;
}

/* Room for the next record, which tw_work_add then queues. */
static inline void *tw_work_next_record(tw_host_threads *threads, tw_work_queue *queue) {
    if (queue->last_added - queue->known_done >= TW_QUEUE_RECORDS) {
        tw_work_wait_for(threads, queue, queue->last_added + 1 - TW_QUEUE_RECORDS * 3 / 4);
    }
    tw_prefetch_to_write(tw_work_record(queue, queue->last_added + 1 + TW_RECORDS_AHEAD), 0);
    return tw_work_record(queue, queue->last_added + 1);
}

/* `address` and `bytes` are the L1 that the record reads or writes. */
static inline void tw_work_add(tw_work_queue *queue, uint32_t address, uint32_t bytes, bool writes) {
    const uint64_t number = ++queue->last_added;
    tw_prefetch_to_write(&queue->last[address / TW_GRANULE_BYTES], 2 * (size_t)TW_CACHE_LINE); /* for the next pages */
    for (uint32_t granule = address / TW_GRANULE_BYTES; bytes && granule * TW_GRANULE_BYTES < address + bytes;
         ++granule) {
        queue->last[granule].use = number;
        if (writes) {
            queue->last[granule].write = number;
        }
    }
}

/* Gives a copy another target. False if it is too late. */
bool tw_work_redirect_copy(tw_work_queue *queue, uint64_t number, uint8_t *to);

/* Offers the queue to the other threads, if any are wanted. */
void tw_work_share(tw_host_threads *threads, tw_work_queue *queue);

/* The last record that must run before these bytes are read or written. */
uint64_t tw_work_last_conflict(const tw_work_queue *queue, uint32_t address, uint32_t bytes, bool writes);

/* Where these bytes of L1 can be read without waiting for the copy that brings them, or NULL. */
const uint8_t *tw_work_find_source(tw_work_queue *queue, uint32_t address, uint32_t bytes);

/* Waits for those records. */
void tw_work_before_access(tw_host_threads *threads, tw_work_queue *queue, uint32_t address, uint32_t bytes,
                           bool writes);

static inline bool tw_work_has_run(tw_work_queue *queue, uint64_t number) {
    if (number > queue->known_done) {
        queue->known_done = atomic_load_explicit(&queue->done, memory_order_acquire);
    }
    return number <= queue->known_done;
}

/* These accept a NULL queue. */
static inline bool tw_work_is_pending(const tw_work_queue *queue) {
    return queue && queue->known_done != queue->last_added;
}

void tw_work_finish(tw_host_threads *threads, tw_work_queue *queue);
