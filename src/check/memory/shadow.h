/* Shadow memory. For each span of bytes: who wrote it last, who has read it since, and its taint.
 *
 * A memory is cut into buckets, each a short sorted array of spans, so that an access costs the same however large the
 * launch is. */
#pragma once

#include "check/order/access.h"

enum { TW_BUCKET_BYTES = 4096, TW_CHUNK_BUCKETS = 8 };

/* Spans that were one share the tails of their lists. Increments are here too, as they do not race with each other. */
typedef struct tw_reader {
    struct tw_reader *next;
    tw_access *access;
    uint32_t references;
    bool any_increment, any_read; /* from here to the end */
} tw_reader;

/* See taint.h. */
typedef struct {
    uint16_t taint;  /* 0 for none */
    uint16_t anchor; /* where the taint's tile starts, modulo TW_BUCKET_BYTES */
} tw_taint_label;

typedef struct {
    tw_access *writer; /* NULL if the bytes are as the launch found them */
    tw_reader *readers;
    uint32_t end; /* within the bucket; it starts where the one before it ends */
    tw_taint_label label;
} tw_span;

/* A tile or two fit its own cache line. A zeroed one is untouched. */
typedef struct tw_bucket {
    alignas(TW_CACHE_LINE) tw_span *spans;
    uint32_t number : 20; /* its address over TW_BUCKET_BYTES */
    uint32_t memory : 8;
    uint32_t doublings : 4; /* of its room for spans */
    uint16_t count;
    uint16_t hint; /* the span that was found last */
    tw_span first_spans[2];
} tw_bucket;

typedef struct tw_shadow {
    /* By memory and address. A chunk is some neighbouring buckets, or NULL. All of a list's room is in use. */
    TW_LIST(tw_bucket *) chunks[TW_MEMORIES];
    TW_LIST(tw_bucket *) buckets; /* oldest first */
    tw_free_block *free_readers;
} tw_shadow;

/* Some spans of one bucket. */
typedef struct {
    tw_bucket *bucket;
    uint32_t first, count;
    uint32_t bytes; /* of those that were asked for */
} tw_span_run;

/* The spans that make up exactly these bytes, or their start as far as its bucket goes. With no memory, the
 * result has no bucket. */
tw_span_run tw_shadow_cut(tw_check *check, uint32_t memory, uint32_t address, uint32_t bytes);

static inline tw_span *tw_spans_of(const tw_span_run *run) { return &run->bucket->spans[run->first]; }

static inline uint32_t tw_bucket_address(const tw_bucket *bucket) { return (uint32_t)bucket->number * TW_BUCKET_BYTES; }

static inline uint32_t tw_span_address(const tw_bucket *bucket, const tw_span *span) {
    return tw_bucket_address(bucket) + (span == bucket->spans ? 0 : span[-1].end);
}

/* Each of these ends the use of a run of spans. */
void tw_spans_write(tw_check *check, const tw_span_run *run, tw_access *writer, tw_taint_label label);
void tw_spans_read(tw_check *check, const tw_span_run *run, tw_access *reader, const tw_vector_clock *clock);

void tw_shadow_taint(tw_check *check, uint32_t memory, uint32_t address, uint32_t bytes, tw_taint_label label);

/* NULL if its whole chunk is untouched. */
static inline tw_bucket *tw_bucket_at(const tw_shadow *shadow, uint32_t memory, uint32_t address) {
    const uint32_t number = address / TW_BUCKET_BYTES;
    const uint32_t index = number / TW_CHUNK_BUCKETS;
    tw_bucket *chunk = index < shadow->chunks[memory].capacity ? shadow->chunks[memory].items[index] : NULL;
    return chunk ? chunk + number % TW_CHUNK_BUCKETS : NULL;
}

/* For an access that is about to be checked. The way to a span is a chain of cache misses, best begun early. */
static inline __attribute__((always_inline)) void tw_shadow_prefetch(const tw_check *check, uint32_t memory,
                                                                     uint32_t address) {
    __builtin_prefetch(tw_bucket_at(check->shadow, memory, address));
}

/* The span that holds a byte, and in `end` the address after it. It holds until the shadow changes. */
const tw_span *tw_shadow_at(const tw_check *check, uint32_t memory, uint32_t address, uint32_t *end);
