/* The RV32 compiler and its command line. */
#pragma once

#include "compiler/request.h"

typedef struct {
    const char *program;
    const char *headers;       /* the folder of the C++ standard library's headers, or NULL */
    tw_key key;                /* changes with the compiler and with its options */
    uint64_t precompiled_hash; /* of the sources of the precompiled headers */
} tw_toolchain;

/* The files of one run of the compiler. */
typedef struct {
    const char *directory, *prelude, *source, *rules, *elf;
} tw_build_files;

/* Under device/. The compiler reads both, and lists neither among the files that it read. */
#define TW_LAYOUT_FILE "/tw_device/layout.ld"
#define TW_ALIASES_FILE "/header.gcc"

/* The standard headers, borrowed from a cross compiler for Linux. */
#define TW_CROSS_HEADERS "/usr/riscv64-linux-gnu/include"

#define TW_INSTALL_COMMAND \
    "sudo apt-get install gcc-riscv64-unknown-elf libstdc++-12-dev-riscv64-cross libc6-dev-riscv64-cross"

/* `cxx` is a path, a name on PATH, or NULL for the default. Runs nothing. */
tw_status tw_toolchain_find(const char *cxx, tw_arena *arena, tw_toolchain *toolchain, tw_error *error);
/* An argument vector that ends in NULL. Check `arena->failed`. */
char **tw_toolchain_command(const tw_toolchain *toolchain, const tw_request *request, tw_processor_kind thread,
                            const tw_build_files *files, tw_arena *arena);
/* The same for precompiling a header, to be run where TW_PRECOMPILED_FOLDER leads to device/. */
char **tw_toolchain_precompile_command(const tw_toolchain *toolchain, const char *header, const char *output,
                                       tw_arena *arena);
