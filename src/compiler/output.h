/* Reads what the compiler printed: its errors, and the uses of names and includes that device/compat/ marks. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* A use of something that the vendor has dropped. */
typedef struct {
    const char *file;
    uint32_t line;
    const char *name;
    const char *release; /* that dropped it, or empty if none ever had it */
    const char *advice;
} tw_dropped_use;

/* A warning counts if the vendor's compiler makes it an error. */
bool tw_output_has_errors(const char *output);
/* Those, with their context and notes, and nothing else. NULL if out of memory. */
char *tw_output_errors(const char *output, tw_arena *arena);

/* Lists the first use of each dropped name outside device/. Returns how many; check `arena->failed`. */
size_t tw_output_dropped_uses(const char *output, tw_arena *arena, tw_dropped_use **uses);

/* A copy for `free`, or NULL, that reads the same on any run: `directory` becomes TW_TEXT_DIRECTORY, which is no
 * longer, and the precompiled headers get their true paths. */
char *tw_output_renamed(const char *output, const char *directory);
