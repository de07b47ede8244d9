/* A temporary folder with kernel sources, a cache, and a compiler that counts its runs. */
#pragma once

#include <limits.h>

#include "compiler/compiler.h"

typedef struct {
    char folder[64];
    tw_compiler *compiler;
    tw_kernel kernel;
    tw_cb_format format;
    tw_built_kernel built;
    tw_error error;
    char paths[4][PATH_MAX]; /* the last few that workshop_path made */
    unsigned next_path;
} workshop;

/* A kernel whose only data is one word. */
#define KERNEL_WITH(value) "volatile uint32_t word = " value ";\nvoid kernel_main() { word = word + 1; }\n"

/* cmocka's set-up and tear-down. */
int workshop_open(void **state);
int workshop_close(void **state);

const char *workshop_path(workshop *shop, const char *name);
/* Makes the file's folder too. Returns its path. */
const char *workshop_write(workshop *shop, const char *name, const char *text);
/* Replaces the compiler, as a new process would. `script` stands in for the real one if it is not NULL. */
void workshop_restart(workshop *shop, const char *script);
/* Builds `kernel`, with CB 0 in `format`. */
tw_status workshop_build(workshop *shop);
tw_status workshop_build_text(workshop *shop, const char *text);
/* Builds a KERNEL_WITH and returns its word. */
uint32_t workshop_word(workshop *shop);
/* How often the compiler has run since this was last asked. */
unsigned workshop_runs(workshop *shop);
void assert_contains(const char *text, const char *part);
