#include "chip/work_queue.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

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

bool tw_work_try_to_run(tw_work_queue *queue, uint64_t last) {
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

void tw_work_wait_for(tw_host_threads *threads, tw_work_queue *queue, uint64_t number) {
    while (queue->known_done < number) {
        if (atomic_load_explicit(&queue->done, memory_order_relaxed) < number && !tw_work_try_to_run(queue, number)) {
            tw_host_threads_help(threads);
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
