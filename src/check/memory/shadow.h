/* Shadow memory. For each span of bytes: who wrote it last, who has read it since, and its taint.
 *
 * A memory is cut into buckets, each a short sorted array of spans, so that an access costs the same however large the
 * launch is. */
#pragma once

#include "check/order/access.h"

enum { TW_BUCKET_BYTES = 4096 };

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

typedef struct tw_bucket {
    TW_LIST(tw_span) spans;
    uint32_t memory, address;
    uint32_t hint; /* the span that was found last */
} tw_bucket;

/* A memory's buckets, as a hash table. A search looks at no bucket but the one that it finds. */
typedef struct {
    struct tw_directory_entry {
        tw_bucket *bucket;
        uint32_t number; /* its address over TW_BUCKET_BYTES */
    } * entries;
    uint32_t count, capacity;
} tw_directory;

typedef struct tw_shadow {
    tw_directory directories[TW_MEMORIES];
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

static inline tw_span *tw_spans_of(const tw_span_run *run) { return &run->bucket->spans.items[run->first]; }

static inline uint32_t tw_span_address(const tw_bucket *bucket, const tw_span *span) {
    return bucket->address + (span == bucket->spans.items ? 0 : span[-1].end);
}

/* Each of these ends the use of a run of spans. */
void tw_spans_write(tw_check *check, const tw_span_run *run, tw_access *writer, tw_taint_label label);
void tw_spans_read(tw_check *check, const tw_span_run *run, tw_access *reader, const tw_vector_clock *clock);

void tw_shadow_taint(tw_check *check, uint32_t memory, uint32_t address, uint32_t bytes, tw_taint_label label);

/* For an access that is about to be checked. The way to a span is a chain of cache misses, best begun early. */
void tw_shadow_prefetch(const tw_check *check, uint32_t memory, uint32_t address);

/* The span that holds a byte, and in `end` the address after it. It holds until the shadow changes. */
const tw_span *tw_shadow_at(const tw_check *check, uint32_t memory, uint32_t address, uint32_t *end);
