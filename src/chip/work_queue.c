#include "chip/work_queue.h"

#include <string.h>

#include "base/numbers.h"

void tw_work_queue_init(tw_work_queue *queue, tw_work_runner runner) {
    queue->runner = runner;
    queue->record_bytes = runner.record_bytes;
}

/* Runs a copy, or at most `count` records up to the next copy. Returns how many. */
static uint32_t run_batch(tw_work_queue *queue, uint32_t first, uint32_t count) {
    const size_t stride = queue->runner.record_bytes;
    uint8_t *records = queue->records + first * stride;
    if (*records == TW_COPY_KIND) {
        tw_copy_record *copy = (tw_copy_record *)records;
        memcpy(atomic_exchange_explicit(&copy->to, NULL, memory_order_acquire), copy->from, copy->bytes);
        return 1;
    }
    uint32_t taken = 1;
    while (taken < count && records[taken * stride] != TW_COPY_KIND) {
        ++taken;
    }
    queue->runner.run(queue->runner.context, records, taken);
    return taken;
}

bool tw_work_try_to_run(tw_work_queue *queue, uint64_t last) {
    if (atomic_exchange_explicit(&queue->running, true, memory_order_acquire)) {
        return false;
    }
    const tw_work_runner *runner = &queue->runner;
    uint64_t done = atomic_load_explicit(&queue->done, memory_order_relaxed);
    for (uint64_t end; done < last && done < (end = atomic_load_explicit(&queue->published, memory_order_acquire));) {
        const uint32_t first = done % TW_QUEUE_RECORDS;
        const uint32_t count = tw_min(tw_min((uint32_t)(end - done), TW_QUEUE_RECORDS - first), runner->most_in_batch);
        done += run_batch(queue, first, count);
        atomic_store_explicit(&queue->done, done, memory_order_release);
    }
    atomic_store_explicit(&queue->running, false, memory_order_release);
    return true;
}

void tw_work_publish(tw_work_queue *queue, uint64_t least) {
    uint64_t last = tw_max64(least, queue->last_published);
    for (; last < queue->last_write; ++last) {
        const tw_copy_record *next = tw_work_record(queue, last + 1);
        if (next->kind == TW_COPY_KIND && next->awaits_target) {
            break;
        }
    }
    queue->last_published = last < queue->last_write ? last : queue->last_added;
    atomic_store_explicit(&queue->published, queue->last_published, memory_order_release);
}

void tw_work_wait_for(tw_host_threads *threads, tw_work_queue *queue, uint64_t number) {
    if (number > queue->last_published) {
        tw_work_publish(queue, number);
    }
    while (queue->known_done < number) {
        if (atomic_load_explicit(&queue->done, memory_order_relaxed) < number && !tw_work_try_to_run(queue, number)) {
            tw_host_threads_help(threads);
        }
        queue->known_done = atomic_load_explicit(&queue->done, memory_order_acquire);
    }
}

bool tw_work_redirect_copy(tw_work_queue *queue, uint64_t number, uint8_t *to) {
    if (number <= queue->known_done) { /* so its slot may hold another record */
        return false;
    }
    tw_copy_record *copy = tw_work_record(queue, number);
    if (number > queue->last_published) {
        copy->awaits_target = false;
        atomic_store_explicit(&copy->to, to, memory_order_relaxed);
        return true;
    }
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
        const tw_copy_record *copy = tw_work_record(queue, needed);
        queue->needs_reads_at_once |= copy->kind == TW_COPY_KIND && copy->fills_l1;
        queue->write_stalled |= writes && queue->is_heavy;
        tw_work_wait_for(threads, queue, needed);
    }
}

const uint8_t *tw_work_find_source(tw_work_queue *queue, uint32_t address, uint32_t bytes) {
    const uint64_t needed = tw_work_is_pending(queue) ? tw_work_last_conflict(queue, address, bytes, false) : 0;
    const tw_copy_record *copy = needed && needed > queue->known_done ? tw_work_record(queue, needed) : NULL;
    const bool brings_all = copy && copy->kind == TW_COPY_KIND && copy->has_steady_source && address >= copy->address &&
                            address + bytes <= copy->address + copy->bytes;
    return brings_all ? copy->from + (address - copy->address) : NULL;
}
