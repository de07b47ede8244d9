/* Writing a file of JSON a value at a time, so that a long trace never lies in memory whole. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "finding/json_text.h"
#include "tilewright/status.h"

typedef struct {
    FILE *out;
    char target[PATH_MAX];
    char draft[PATH_MAX + 32]; /* its name until it is complete */
    bool failed;               /* for want of memory */
    bool has_items;
} tw_json_file;

tw_status tw_json_open(tw_json_file *file, const char *path, tw_error *error);
/* Gives the file its name, or removes it if anything failed. */
tw_status tw_json_close(tw_json_file *file, const char *path, tw_error *error);

/* Writes text as it is. The next item is then the first of an array. */
void tw_json_raw(tw_json_file *file, const char *text);
/* Takes the reference. `<` is escaped, so the result is safe inside a page's script element too. */
void tw_json_item(tw_json_file *file, json_t *value);
