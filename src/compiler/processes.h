/* Runs commands side by side, about one for each CPU. No shell reads them, and none outlives this process. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/list.h"
#include "tilewright/status.h"

enum { TW_PROCESS_SECONDS = 120, TW_PROCESS_OUTPUT_BYTES = 16 << 20 };

typedef enum {
    TW_PROCESS_SUCCEEDED,
    TW_PROCESS_FAILED,
    TW_PROCESS_KILLED,
    TW_PROCESS_TIMED_OUT,
    TW_PROCESS_OUTPUT_LOST
} tw_process_end;

typedef struct {
    char **command;
    tw_process_end end;
    TW_LIST(char) output; /* the start of what it wrote, with a zero after it; the caller frees the items */
    pid_t id, watchdog;
    int pipe, lifeline;
    int64_t deadline_nanoseconds;
} tw_process;

/* Runs all to their end, with `directory` for their temporary files. Fails only if one cannot be started, or if
 * `interrupted`, which may be NULL, turns non-zero. */
tw_status tw_processes_run(tw_process *const *processes, size_t count, const char *directory,
                           const volatile sig_atomic_t *interrupted, tw_error *error);
