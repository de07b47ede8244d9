/* Compiles the binaries that no cache holds, all at once. */
#pragma once

#include "compiler/cache/disk_cache.h"
#include "compiler/processes.h"
#include "compiler/toolchain.h"

/* One binary to build. */
typedef struct {
    const tw_request *request;
    tw_processor_kind thread;
    tw_cache_entry result; /* the ELF file, if it was built */
    bool can_be_kept;      /* every file behind it is known, and none changed meanwhile */
    tw_build_files files;
    tw_process process;
} tw_build;

typedef struct {
    const tw_toolchain *toolchain;
    tw_build *const *builds;
    size_t count;
    tw_files *files;
    tw_arena *arena;
    const volatile sig_atomic_t *interrupted; /* may be NULL */
    char *directory;                          /* made and removed by the run */
} tw_batch;

/* Returns the first failure. Other builds may have results even so. */
tw_status tw_batch_run(tw_batch *batch, tw_error *error);
