/* Printing into a string for tw_text_free. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    FILE *out;
    char *text;
    size_t bytes;
} tw_text_stream;

/* Each gives NULL if there is no memory. */
static inline FILE *tw_text_open(tw_text_stream *stream) {
    *stream = (tw_text_stream){0};
    stream->out = open_memstream(&stream->text, &stream->bytes);
    return stream->out;
}

static inline char *tw_text_close(tw_text_stream *stream) {
    const bool failed = ferror(stream->out);
    if (fclose(stream->out) != 0 || failed) {
        free(stream->text);
        return NULL;
    }
    return stream->text;
}
