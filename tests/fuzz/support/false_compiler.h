/* Takes the place of g++ alone: requests, preludes, the cache and the loading of binaries are the library's own. */
#pragma once

#include <stddef.h>

typedef struct {
    char *bytes;
    size_t count;
} elf_file;

/* What every build gives from now on. */
extern elf_file compiler_output;

/* A data-movement kernel, built by the real compiler. */
elf_file really_compile(const char *text);
