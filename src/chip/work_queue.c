#include "chip/work_queue.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { YIELDS_BEFORE_SLEEP = 200 };

void tw_host_threads_init(tw_host_threads *threads, uint32_t count) {
    *threads = (tw_host_threads){.wanted = tw_min(tw_max(count, 1), TW_MAX_THREADS) - 1};
    pthread_mutex_init(&threads->lock, NULL);
    pthread_cond_init(&threads->has_work, NULL);
}

void tw_host_threads_destroy(tw_host_threads *threads) {
    pthread_mutex_destroy(&threads->lock);
    pthread_cond_destroy(&threads->has_work);
}

tw_work_queue *tw_work_queue_create(tw_work_runner runner) {
    tw_work_queue *queue = aligned_alloc(alignof(tw_work_queue), tw_work_queue_bytes(runner.record_bytes));
    if (queue) {
        memset(queue, 0, sizeof *queue);
        queue->runner = runner;
    }
    return queue;
}

static tw_copy_record *copy_at(tw_work_queue *queue, uint32_t slot) {
    return (tw_copy_record *)(queue->records + (size_t)slot * queue->runner.record_bytes);
}

/* Runs a copy, or at most `count` records up to the next copy. Returns how many. */
static uint32_t run_batch(tw_work_queue *queue, uint32_t first, uint32_t count) {
    if (queue->is_copy[first]) {
        tw_copy_record *copy = copy_at(queue, first);
        memcpy(atomic_exchange_explicit(&copy->to, NULL, memory_order_acquire), copy->from, copy->bytes);
        return 1;
    }
    uint32_t taken = 1;
    while (taken < count && !queue->is_copy[first + taken]) {
        ++taken;
    }
    queue->runner.run(queue->runner.context, copy_at(queue, first), taken);
    return taken;
}

/* Runs the queue to the end of the batch with record `last`, or as far as it is filled. False if another thread is
 * running it. */
static bool try_to_run(tw_work_queue *queue, uint64_t last) {
    if (atomic_exchange_explicit(&queue->running, true, memory_order_acquire)) {
        return false;
    }
    const tw_work_runner *runner = &queue->runner;
    uint64_t done = atomic_load_explicit(&queue->done, memory_order_relaxed);
    for (uint64_t queued;
         done < last && done < (queued = atomic_load_explicit(&queue->queued, memory_order_acquire));) {
        const uint32_t first = done % TW_QUEUE_RECORDS;
        const uint32_t count =
            tw_min(tw_min((uint32_t)(queued - done), TW_QUEUE_RECORDS - first), runner->most_in_batch);
        done += run_batch(queue, first, count);
        atomic_store_explicit(&queue->done, done, memory_order_release);
    }
    atomic_store_explicit(&queue->running, false, memory_order_release);
    return true;
}

static tw_work_queue *offer_at(tw_host_threads *threads, uint64_t number) {
    return atomic_load_explicit(&threads->offers[number % TW_OFFER_SLOTS], memory_order_relaxed);
}

static tw_work_queue *take_offer(tw_host_threads *threads) {
    for (uint64_t taken = threads->taken; taken < threads->offered;) {
        tw_work_queue *queue = offer_at(threads, taken + 1);
        if (atomic_compare_exchange_weak(&threads->taken, &taken, taken + 1)) {
            return queue;
        }
    }
    return NULL;
}

static bool is_idle(tw_host_threads *threads) { return threads->taken == threads->offered && !threads->ending; }

/* An offer that is made just as the thread falls asleep may not wake it. The next one does, and the run loop does what
 * it needs itself meanwhile. */
static void wait_for_work(tw_host_threads *threads) {
    for (uint32_t i = 0; i < YIELDS_BEFORE_SLEEP; ++i) {
        if (!is_idle(threads)) {
            return;
        }
        sched_yield();
    }
    pthread_mutex_lock(&threads->lock);
    ++threads->sleeping;
    while (is_idle(threads)) {
        pthread_cond_wait(&threads->has_work, &threads->lock);
    }
    --threads->sleeping;
    pthread_mutex_unlock(&threads->lock);
}

static void *work(void *argument) {
    tw_host_threads *threads = argument;
    while (!threads->ending) {
        tw_work_queue *queue = take_offer(threads);
        if (queue) {
            try_to_run(queue, UINT64_MAX);
        } else {
            wait_for_work(threads);
        }
    }
    return NULL;
}

/* For a while after kernels have compiled, the system takes the idle CPUs for busy, and would start the thread on the
 * run loop's. So it starts elsewhere, and may then go anywhere. */
static bool start_thread(tw_host_threads *threads, pthread_t *thread) {
    if (pthread_create(thread, NULL, work, threads)) {
        return false;
    }
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1) {
        cpu_set_t others = allowed;
        CPU_CLR(sched_getcpu(), &others);
        pthread_setaffinity_np(*thread, sizeof others, &others);
        pthread_setaffinity_np(*thread, sizeof allowed, &allowed);
    }
    return true;
}

static bool is_on_offer(tw_host_threads *threads, const tw_work_queue *queue) {
    if (queue->offer > threads->known_taken) {
        threads->known_taken = threads->taken;
    }
    return queue->offer > threads->known_taken;
}

void tw_work_share(tw_host_threads *threads, tw_work_queue *queue) {
    queue->unshared_copies = 0;
    if (!threads->wanted || is_on_offer(threads, queue)) {
        return;
    }
    queue->offer = ++threads->last_offer;
    atomic_store_explicit(&threads->offers[queue->offer % TW_OFFER_SLOTS], queue, memory_order_relaxed);
    atomic_store_explicit(&threads->offered, queue->offer, memory_order_release);
    if (threads->sleeping) {
        pthread_mutex_lock(&threads->lock);
        pthread_mutex_unlock(&threads->lock);
        pthread_cond_signal(&threads->has_work);
    } else if (threads->started < threads->wanted && queue->offer - threads->taken > threads->started) {
        /* If no thread can be had, the run loop does the work itself. */
        threads->started += start_thread(threads, &threads->threads[threads->started]);
    }
}

void tw_host_threads_stop(tw_host_threads *threads) {
    pthread_mutex_lock(&threads->lock);
    threads->ending = true;
    pthread_cond_broadcast(&threads->has_work);
    pthread_mutex_unlock(&threads->lock);
    while (threads->started) {
        pthread_join(threads->threads[--threads->started], NULL);
    }
    threads->taken = threads->known_taken = threads->last_offer;
    threads->ending = false;
}

/* While another thread has the queue, the caller runs a little of the one that the threads would come to last. */
static void help_elsewhere(tw_host_threads *threads) {
    threads->known_taken = threads->taken;
    for (uint64_t number = threads->last_offer; number > threads->known_taken; --number) {
        tw_work_queue *other = offer_at(threads, number);
        if (!tw_work_has_run(other, other->last_added) && try_to_run(other, other->known_done + 1)) {
            return;
        }
    }
    sched_yield();
}

void tw_work_wait_for(tw_host_threads *threads, tw_work_queue *queue, uint64_t number) {
    while (queue->known_done < number) {
        if (atomic_load_explicit(&queue->done, memory_order_relaxed) < number && !try_to_run(queue, number)) {
            help_elsewhere(threads);
        }
        queue->known_done = atomic_load_explicit(&queue->done, memory_order_acquire);
    }
}

void tw_work_next_copy(tw_host_threads *threads, tw_work_queue *queue, uint8_t *to, const uint8_t *from, uint32_t bytes,
                       bool fills_l1) {
    tw_copy_record *copy = tw_work_next_record(threads, queue);
    atomic_init(&copy->to, to);
    copy->from = from;
    copy->bytes = bytes;
    copy->fills_l1 = fills_l1;
    queue->is_copy[queue->last_added % TW_QUEUE_RECORDS] = true;
}

bool tw_work_redirect_copy(tw_work_queue *queue, uint64_t number, uint8_t *to) {
    if (number <= queue->known_done) { /* so its slot may hold another record */
        return false;
    }
    tw_copy_record *copy = copy_at(queue, (number - 1) % TW_QUEUE_RECORDS);
    uint8_t *old = atomic_load_explicit(&copy->to, memory_order_relaxed);
    return old &&
           atomic_compare_exchange_strong_explicit(&copy->to, &old, to, memory_order_release, memory_order_relaxed);
}

uint64_t tw_work_last_conflict(const tw_work_queue *queue, uint32_t address, uint32_t bytes, bool writes) {
    uint64_t number = 0;
    for (uint32_t granule = address / TW_GRANULE_BYTES; granule * TW_GRANULE_BYTES < address + bytes; ++granule) {
        number = tw_max64(number, writes ? queue->last[granule].use : queue->last[granule].write);
    }
    return number;
}

void tw_work_finish(tw_host_threads *threads, tw_work_queue *queue) {
    if (queue) {
        tw_work_wait_for(threads, queue, queue->last_added);
    }
}

void tw_work_before_access(tw_host_threads *threads, tw_work_queue *queue, uint32_t address, uint32_t bytes,
                           bool writes) {
    const uint64_t needed = tw_work_last_conflict(queue, address, bytes, writes);
    if (!tw_work_has_run(queue, needed)) {
        const uint32_t slot = (needed - 1) % TW_QUEUE_RECORDS;
        queue->needs_reads_at_once |= queue->is_copy[slot] && copy_at(queue, slot)->fills_l1;
        queue->write_stalled |= writes && queue->is_heavy;
        tw_work_wait_for(threads, queue, needed);
    }
}
