#include "check/memory/shadow.h"

#include <string.h>

#include "base/numbers.h"

enum { FIRST_BUCKETS = 32, READERS_PRUNED = 4 };

typedef struct tw_directory_entry entry;

/* Neighbouring buckets share a cache line of the directory. */
static inline entry *probe(const tw_directory *directory, uint32_t number) {
    enum { NEIGHBOURS = TW_CACHE_LINE / sizeof(entry) };
    for (uint32_t index = (number / NEIGHBOURS * 0x9E3779B1U >> 8) * NEIGHBOURS + number % NEIGHBOURS;;
         index += NEIGHBOURS + 1) {
        entry *found = &directory->entries[index & (directory->capacity - 1)];
        if (found->number == number || !found->bucket) {
            return found;
        }
    }
}

static inline tw_bucket *find_bucket(const tw_shadow *shadow, uint32_t memory, uint32_t address) {
    const tw_directory *directory = &shadow->directories[memory];
    tw_bucket *bucket = directory->capacity ? probe(directory, address / TW_BUCKET_BYTES)->bucket : NULL;
    tw_prefetch_lines(bucket, 3 * TW_CACHE_LINE); /* its first spans follow it */
    return bucket;
}

void tw_shadow_prefetch(const tw_check *check, uint32_t memory, uint32_t address) {
    const tw_bucket *bucket = find_bucket(check->shadow, memory, address);
    __asm__ volatile("" : : "r"(bucket)); /* or GCC would drop the calls */
}

static bool grow_directory(tw_check *check, tw_directory *directory) {
    tw_directory larger = {.count = directory->count, .capacity = tw_max(FIRST_BUCKETS, 2 * directory->capacity)};
    larger.entries = TW_ARENA_NEW(&check->arena, entry, larger.capacity);
    if (!larger.entries) {
        return false;
    }
    for (uint32_t i = 0; i < directory->capacity; i++) {
        if (directory->entries[i].bucket) {
            *probe(&larger, directory->entries[i].number) = directory->entries[i];
        }
    }
    *directory = larger;
    return true;
}

static tw_bucket *add_bucket(tw_check *check, uint32_t memory, uint32_t address) {
    tw_shadow *shadow = check->shadow;
    tw_directory *directory = &shadow->directories[memory];
    if (2 * directory->count++ >= directory->capacity && !grow_directory(check, directory)) {
        return NULL;
    }
    tw_bucket *bucket = TW_ARENA_NEW(&check->arena, tw_bucket, 1);
    if (!bucket || !TW_LIST_RESERVE_IN(&check->arena, &bucket->spans, 1)) {
        return NULL;
    }
    bucket->spans.items[bucket->spans.count++] = (tw_span){.end = TW_BUCKET_BYTES};
    bucket->memory = memory;
    bucket->address = address - address % TW_BUCKET_BYTES;
    *probe(directory, address / TW_BUCKET_BYTES) = (entry){bucket, address / TW_BUCKET_BYTES};
    TW_LIST_APPEND_IN(&check->arena, &shadow->buckets, bucket);
    return bucket;
}

static uint32_t bisect(const tw_span *spans, uint32_t count, uint32_t offset) {
    uint32_t first = 0;
    for (; count > 1; count -= count / 2) {
        first += spans[first + count / 2 - 1].end <= offset ? count / 2 : 0;
    }
    return first;
}

/* Accesses mostly come in order, so the span is the last one or the next. */
static inline uint32_t find_span(tw_bucket *bucket, uint32_t offset) {
    const tw_span *spans = bucket->spans.items;
    uint32_t index = tw_min(bucket->hint, bucket->spans.count - 1);
    index += spans[index].end <= offset;
    if (spans[index].end <= offset || (index && spans[index - 1].end > offset)) {
        index = bisect(spans, bucket->spans.count, offset);
    }
    bucket->hint = index;
    tw_prefetch_lines(spans[index].writer, sizeof(tw_access));
    __builtin_prefetch(spans[index].readers);
    return index;
}

static tw_reader *hold_readers(tw_reader *readers) {
    if (readers) {
        readers->references++;
    }
    return readers;
}

static void drop_readers(tw_check *check, tw_reader *readers) {
    while (readers && --readers->references == 0) {
        tw_reader *next = readers->next;
        tw_access_drop(check, readers->access);
        tw_free_list_give(&check->shadow->free_readers, readers);
        readers = next;
    }
}

static bool split(tw_check *check, tw_bucket *bucket, uint32_t index, uint32_t offset) {
    if (!TW_LIST_RESERVE_IN(&check->arena, &bucket->spans, bucket->spans.count + 1)) {
        return false;
    }
    tw_span *span = &bucket->spans.items[index];
    memmove(span + 1, span, (bucket->spans.count++ - index) * sizeof *span);
    span->end = offset;
    tw_access_hold(span->writer);
    hold_readers(span->readers);
    return true;
}

static void remove_spans(tw_check *check, tw_bucket *bucket, uint32_t first, uint32_t count) {
    tw_span *spans = &bucket->spans.items[first];
    for (uint32_t i = 0; i < count; i++) {
        tw_access_drop(check, spans[i].writer);
        drop_readers(check, spans[i].readers);
    }
    bucket->spans.count -= count;
    memmove(spans, spans + count, (bucket->spans.count - first) * sizeof *spans);
}

static void join_to_previous(tw_check *check, tw_bucket *bucket, uint32_t index) {
    const tw_span *span = &bucket->spans.items[index];
    if (index && span[-1].writer == span->writer && span[-1].readers == span->readers &&
        span[-1].label.taint == span->label.taint && span[-1].label.anchor == span->label.anchor) {
        remove_spans(check, bucket, index - 1, 1);
    }
}

tw_span_run tw_shadow_cut(tw_check *check, uint32_t memory, uint32_t address, uint32_t bytes) {
    tw_bucket *bucket = find_bucket(check->shadow, memory, address);
    const tw_span_run none = {.bytes = bytes};
    bucket = bucket ? bucket : add_bucket(check, memory, address);
    if (!bucket) {
        return none;
    }
    const uint32_t start = address % TW_BUCKET_BYTES;
    const uint32_t end = start + tw_min(bytes, TW_BUCKET_BYTES - start);
    uint32_t first = find_span(bucket, start);
    if (tw_span_address(bucket, &bucket->spans.items[first]) < address && !split(check, bucket, first++, start)) {
        return none;
    }
    uint32_t last = first;
    while (bucket->spans.items[last].end < end) {
        last++;
    }
    if (bucket->spans.items[last].end > end && !split(check, bucket, last, end)) {
        return none;
    }
    return (tw_span_run){bucket, first, last - first + 1, end - start};
}

void tw_spans_write(tw_check *check, const tw_span_run *run, tw_access *writer, tw_taint_label label) {
    if (run->count > 1) {
        remove_spans(check, run->bucket, run->first, run->count - 1);
    }
    tw_span *span = tw_spans_of(run);
    tw_access_hold(writer);
    tw_access_drop(check, span->writer);
    drop_readers(check, span->readers);
    *span = (tw_span){.writer = writer, .end = span->end, .label = label};
    join_to_previous(check, run->bucket, run->first);
}

/* Whether whatever races with an earlier reader races with the new one too. */
static bool is_superseded(const tw_access *earlier, const tw_access *reader, const tw_vector_clock *clock) {
    const bool increments = earlier->kind == TW_BY_INCREMENT;
    if (increments != (reader->kind == TW_BY_INCREMENT)) {
        return false;
    }
    return tw_completes_before(earlier, increments, clock) || (increments && earlier->channel == reader->channel);
}

static tw_reader *prepend(tw_check *check, tw_access *access, tw_reader *next) {
    tw_reader *reader = tw_free_list_take(&check->arena, &check->shadow->free_readers, sizeof *reader);
    if (!reader) {
        return NULL;
    }
    const bool increments = access->kind == TW_BY_INCREMENT;
    *reader = (tw_reader){.next = hold_readers(next),
                          .access = tw_access_hold(access),
                          .references = 1,
                          .any_increment = increments || (next && next->any_increment),
                          .any_read = !increments || (next && next->any_read)};
    return reader;
}

void tw_spans_read(tw_check *check, const tw_span_run *run, tw_access *reader, const tw_vector_clock *clock) {
    tw_span *spans = tw_spans_of(run);
    for (tw_span *span = spans; span < spans + run->count; span++) {
        tw_reader *old = span->readers;
        tw_reader *kept = old;
        for (uint32_t i = 0; i < READERS_PRUNED && kept && is_superseded(kept->access, reader, clock); i++) {
            kept = kept->next;
        }
        tw_reader *before = span == run->bucket->spans.items ? NULL : span[-1].readers;
        const bool is_same = before && before->access == reader && before->next == kept;
        span->readers = is_same ? hold_readers(before) : prepend(check, reader, kept);
        drop_readers(check, old);
    }
    join_to_previous(check, run->bucket, run->first);
}

void tw_shadow_taint(tw_check *check, uint32_t memory, uint32_t address, uint32_t bytes, tw_taint_label label) {
    for (uint32_t done = 0; done < bytes;) {
        const tw_span_run run = tw_shadow_cut(check, memory, address + done, bytes - done);
        for (uint32_t i = 0; i < run.count; i++) {
            tw_spans_of(&run)[i].label = label;
        }
        done += run.bytes;
    }
}

const tw_span *tw_shadow_at(const tw_check *check, uint32_t memory, uint32_t address, uint32_t *end) {
    static const tw_span untouched = {.end = TW_BUCKET_BYTES};
    tw_bucket *bucket = find_bucket(check->shadow, memory, address);
    const uint32_t offset = address % TW_BUCKET_BYTES;
    const tw_span *span = bucket ? &bucket->spans.items[find_span(bucket, offset)] : &untouched;
    *end = address - offset + span->end;
    return span;
}
