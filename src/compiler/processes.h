/* Runs commands side by side, one for each CPU. No shell is involved. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "tilewright/status.h"

enum { TW_PROCESS_SECONDS = 120, TW_PROCESS_OUTPUT_BYTES = 32768 };

typedef enum { TW_PROCESS_SUCCEEDED, TW_PROCESS_FAILED, TW_PROCESS_KILLED, TW_PROCESS_TIMED_OUT } tw_process_end;

typedef struct {
    char **command;
    tw_process_end end;
    char output[TW_PROCESS_OUTPUT_BYTES]; /* the start of what it wrote, with a zero after it */
    size_t output_bytes;
    pid_t id;
    int pipe;
    int64_t deadline_nanoseconds;
} tw_process;

/* Runs all to their end, with `directory` for their temporary files. Fails only if one cannot be started, or if
 * `interrupted`, which may be NULL, turns non-zero. */
tw_status tw_processes_run(tw_process *const *processes, size_t count, const char *directory,
                           const volatile sig_atomic_t *interrupted, tw_error *error);
