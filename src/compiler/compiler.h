/* Turns a program's kernels into binaries, in parallel, through a cache in memory and one on disk. */
#pragma once

#include <signal.h>

#include "compiler/output.h"
#include "debuginfo/source_lines.h"
#include "front/api/binary.h"
#include "spec/chips.h"
#include "tilewright/program.h"

typedef struct tw_compiler tw_compiler;

/* One binary for a data-movement kernel; for a compute kernel, those of unpack, math and pack. */
typedef struct {
    uint32_t count;
    const tw_binary *binaries[3];
    const tw_dropped_use *dropped[3]; /* of each binary */
    size_t dropped_counts[3];
} tw_built_kernel;

/* `cxx` may be NULL for the default. Nothing is run or looked for until the first build. */
tw_status tw_compiler_create(const tw_chip_spec *chip, const char *cxx, tw_compiler **compiler, tw_error *error);
void tw_compiler_destroy(tw_compiler *compiler);

/* A build ends at once with TW_ERROR_INTERRUPTED when `*interrupted` turns non-zero. */
void tw_compiler_watch(tw_compiler *compiler, const volatile sig_atomic_t *interrupted);

/* Fills one entry of `built` for each kernel. What they point to lasts as long as the compiler. */
tw_status tw_compiler_build(tw_compiler *compiler, const tw_program *program, tw_built_kernel *built, tw_error *error);
