#include "check/memory/shadow.h"

#include <string.h>

#include "base/numbers.h"

enum { READERS_PRUNED = 4 };

_Static_assert(sizeof(tw_bucket) == TW_CACHE_LINE && TW_MEMORIES <= 1 << 8, "a bucket's fields fit");

static bool add_chunk(tw_check *check, uint32_t memory, uint32_t index) {
    if (!TW_LIST_RESERVE_IN(&check->arena, &check->shadow->chunks[memory], index + 1)) {
        return false;
    }
    tw_bucket *chunk = tw_arena_take_aligned(&check->arena, TW_CHUNK_BUCKETS * sizeof *chunk, alignof(tw_bucket));
    check->shadow->chunks[memory].items[index] = chunk;
    return chunk != NULL;
}

static tw_bucket *add_bucket(tw_check *check, uint32_t memory, uint32_t address) {
    const uint32_t number = address / TW_BUCKET_BYTES;
    if (!tw_bucket_at(check->shadow, memory, address) && !add_chunk(check, memory, number / TW_CHUNK_BUCKETS)) {
        return NULL;
    }
    tw_bucket *bucket = tw_bucket_at(check->shadow, memory, address);
    *bucket = (tw_bucket){bucket->first_spans, number, memory, .count = 1, .first_spans = {{.end = TW_BUCKET_BYTES}}};
    TW_LIST_APPEND_IN(&check->arena, &check->shadow->buckets, bucket);
    return bucket;
}

static uint32_t bisect(const tw_span *spans, uint32_t count, uint32_t offset) {
    uint32_t first = 0;
    for (; count > 1; count -= count / 2) {
        first += spans[first + count / 2 - 1].end <= offset ? count / 2 : 0;
    }
    return first;
}

static inline __attribute__((always_inline)) void prefetch_users(const tw_span *span) {
    tw_prefetch_lines(span->writer, sizeof(tw_access));
    __builtin_prefetch(span->readers);
}

/* Accesses mostly come in order, so the span is the last one or the next. */
static inline uint32_t find_span(tw_bucket *bucket, uint32_t offset) {
    const tw_span *spans = bucket->spans;
    uint32_t index = tw_min(bucket->hint, bucket->count - 1);
    index += spans[index].end <= offset;
    if (spans[index].end <= offset || (index && spans[index - 1].end > offset)) {
        index = bisect(spans, bucket->count, offset);
    }
    bucket->hint = (uint16_t)index;
    prefetch_users(&spans[index]);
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
    size_t capacity = TW_COUNT_OF(bucket->first_spans) << bucket->doublings;
    if (bucket->count == capacity) {
        if (!tw_list_grow(&check->arena, (void *)&bucket->spans, &capacity, 2 * capacity, sizeof(tw_span))) {
            return false;
        }
        ++bucket->doublings;
    }
    tw_span *span = &bucket->spans[index];
    memmove(span + 1, span, (bucket->count++ - index) * sizeof *span);
    span->end = offset;
    tw_access_hold(span->writer);
    hold_readers(span->readers);
    return true;
}

static void remove_spans(tw_check *check, tw_bucket *bucket, uint32_t first, uint32_t count) {
    tw_span *spans = &bucket->spans[first];
    for (uint32_t i = 0; i < count; i++) {
        tw_access_drop(check, spans[i].writer);
        drop_readers(check, spans[i].readers);
    }
    bucket->count -= (uint16_t)count;
    memmove(spans, spans + count, (bucket->count - first) * sizeof *spans);
}

static void join_to_previous(tw_check *check, tw_bucket *bucket, uint32_t index) {
    const tw_span *span = &bucket->spans[index];
    if (index && span[-1].writer == span->writer && span[-1].readers == span->readers &&
        span[-1].label.taint == span->label.taint && span[-1].label.anchor == span->label.anchor) {
        remove_spans(check, bucket, index - 1, 1);
    }
}

tw_span_run tw_shadow_cut(tw_check *check, uint32_t memory, uint32_t address, uint32_t bytes) {
    tw_bucket *bucket = tw_bucket_at(check->shadow, memory, address);
    const tw_span_run none = {.bytes = bytes};
    bucket = bucket && bucket->count ? bucket : add_bucket(check, memory, address);
    if (!bucket) {
        return none;
    }
    const uint32_t start = address % TW_BUCKET_BYTES;
    const uint32_t end = start + tw_min(bytes, TW_BUCKET_BYTES - start);
    uint32_t first = find_span(bucket, start);
    if (tw_span_address(bucket, &bucket->spans[first]) < address && !split(check, bucket, first++, start)) {
        return none;
    }
    uint32_t last = first;
    while (bucket->spans[last].end < end) {
        last++;
    }
    if (bucket->spans[last].end > end && !split(check, bucket, last, end)) {
        return none;
    }
    if (last + 1 < bucket->count) { /* the next access is likely to start where this one ends */
        prefetch_users(&bucket->spans[last + 1]);
    } else {
        __builtin_prefetch(bucket + 1);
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
        tw_reader *before = span == run->bucket->spans ? NULL : span[-1].readers;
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
    tw_bucket *bucket = tw_bucket_at(check->shadow, memory, address);
    const uint32_t offset = address % TW_BUCKET_BYTES;
    const tw_span *span = bucket && bucket->count ? &bucket->spans[find_span(bucket, offset)] : &untouched;
    *end = address - offset + span->end;
    return span;
}
