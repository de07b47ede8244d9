/* Printing into a string for tw_text_free. open_memstream would drop text in silence when it cannot grow. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/list.h"

/* It must stay where it is while it is open. */
typedef struct {
    FILE *out;
    TW_LIST(char) text; /* what has been flushed, with no zero after it */
} tw_text_stream;

/* Each gives NULL if there is no memory. */
FILE *tw_text_open(tw_text_stream *stream);
char *tw_text_close(tw_text_stream *stream);
