/* What is known of each run of bytes: who wrote it last, who has read it since, and what is wrong with its contents.
 *
 * A memory is cut into buckets, each a short sorted array of spans, so that an access costs the same however large the
 * launch is. */
#pragma once

#include "check/order.h"

enum { TW_BUCKET_BYTES = 4096 };

/* Spans that were one share the tails of their lists. Increments are here too, as they do not race with each other. */
typedef struct tw_reader {
    struct tw_reader *next;
    tw_act *act;
    uint32_t references;
    bool any_increment, any_read; /* from here to the end */
} tw_reader;

/* See stains.h. */
typedef struct {
    uint16_t stain;  /* 0 for none */
    uint16_t anchor; /* where the stain's tile starts, modulo TW_BUCKET_BYTES */
} tw_paint;

typedef struct {
    tw_act *writer; /* NULL if the bytes are as the launch found them */
    tw_reader *readers;
    uint32_t end; /* within the bucket; it starts where the one before it ends */
    tw_paint paint;
} tw_span;

typedef struct tw_bucket {
    TW_ARRAY(tw_span) spans;
    struct tw_bucket *older;
    uint32_t memory, address;
    uint32_t hint; /* the span that was found last */
} tw_bucket;

typedef struct tw_shadow {
    tw_bucket **directories[TW_MEMORIES]; /* hash tables by address */
    uint32_t counts[TW_MEMORIES], capacities[TW_MEMORIES];
    tw_bucket *newest;
    tw_spare *spare_readers;
} tw_shadow;

/* Some spans of one bucket. */
typedef struct {
    tw_bucket *bucket;
    uint32_t first, count;
    uint32_t bytes; /* of those that were asked for */
} tw_stretch;

/* The spans that make up exactly these bytes, or their start as far as its bucket goes. */
tw_stretch tw_shadow_cut(tw_check *check, uint32_t memory, uint32_t address, uint32_t bytes);

static inline tw_span *tw_stretch_spans(const tw_stretch *stretch) {
    return &stretch->bucket->spans.items[stretch->first];
}

static inline uint32_t tw_span_address(const tw_bucket *bucket, const tw_span *span) {
    return bucket->address + (span == bucket->spans.items ? 0 : span[-1].end);
}

/* Each of these ends the use of a stretch. */
void tw_stretch_write(tw_check *check, const tw_stretch *stretch, tw_act *writer, tw_paint paint);
void tw_stretch_read(tw_check *check, const tw_stretch *stretch, tw_act *reader, const tw_clock *clock);

void tw_shadow_paint(tw_check *check, uint32_t memory, uint32_t address, uint32_t bytes, tw_paint paint);

/* The span that holds a byte, and in `end` the address after it. It holds until the shadow changes. */
const tw_span *tw_shadow_at(const tw_check *check, uint32_t memory, uint32_t address, uint32_t *end);
