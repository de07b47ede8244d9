#include "base/text_stream.h"

#include <string.h>

static ssize_t append(void *cookie, const char *bytes, size_t count) {
    tw_text_stream *stream = cookie;
    if (!TW_LIST_RESERVE(&stream->text, stream->text.count + count)) {
        return 0;
    }
    memcpy(stream->text.items + stream->text.count, bytes, count);
    stream->text.count += count;
    return (ssize_t)count;
}

FILE *tw_text_open(tw_text_stream *stream) {
    *stream = (tw_text_stream){0};
    stream->out = fopencookie(stream, "w", (cookie_io_functions_t){.write = append});
    return stream->out;
}

char *tw_text_close(tw_text_stream *stream) {
    fputc('\0', stream->out);
    const bool failed = ferror(stream->out);
    if (fclose(stream->out) != 0 || failed) {
        free(stream->text.items);
        return NULL;
    }
    return stream->text.items;
}
