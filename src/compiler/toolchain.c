#include "compiler/toolchain.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/list.h"
#include "base/numbers.h"
#include "base/paths.h"
#include "base/read_file.h"
#include "debuginfo/source_lines.h"
#include "tw_abi/math_functions.h"
#include "tw_abi/memory_map.h"

#define DEFAULT_COMPILER "riscv64-unknown-elf-g++"

/* What each processor starts from. The build precompiles them. */
#define DATAFLOW_HEADER "tw_device/dataflow/standard.h"
#define UNPACK_HEADER "tw_device/compute/standard.h"
#define VECTOR_HEADER "tw_device/vector/standard.h"

/* Raise this when the prelude, the rest of the command or the form of a cache entry changes. */
enum { BUILD_VERSION = 6, MAX_OTHER_ARGUMENTS = 32 };

#define WRAP(name, ...) ",--wrap=" #name ",--wrap=" #name "f"

static const char *const OPTIONS[] = {
    "-march=rv32ima_zba_zbb", "-mabi=ilp32", "-msmall-data-limit=0", "-std=c++20", "-O2", "-g1", "-fwhole-program",
    "-fno-exceptions", "-fno-rtti", "-fno-asynchronous-unwind-tables", "-fno-delete-null-pointer-checks",
    /* The vendor's float arithmetic and warnings. Its -Werror is applied by output.c. */
    "-ffast-math", "-fno-finite-math-only", "-fsigned-zeros", "-fno-associative-math", "-Wall",
    "-Wno-multistatement-macros", "-Wno-parentheses", "-Wno-unused-but-set-variable", "-Wno-unused-variable",
    "-Wno-unused-function",
    /* C++20 warns of these, and the vendor's C++17 does not. */
    "-Wno-volatile", "-Wno-deprecated", "-Wno-deprecated-enum-enum-conversion", "-Wno-deprecated-enum-float-conversion",
    "-Wno-comma-subscript",
    /* Late passes of the optimiser give these. The vendor's run at link time, where warnings are off. */
    "-Wno-maybe-uninitialized", "-Wno-array-bounds", "-Wno-stringop-overflow", "-Wno-stringop-overread",
    /* Each call keeps an instruction of its own, so that a finding names the right line and the right callers. */
    "-fno-crossjumping", "-fno-tree-tail-merge", "-fno-optimize-sibling-calls", "-fno-ipa-icf",
    /* Only the sources of a precompiled header have relative paths, since an installation can be moved. */
    ("-ffile-prefix-map=" TW_PRECOMPILED_FOLDER "/=/" TW_PRECOMPILED_FOLDER "/"),
    /* device/header.gcc gives the other names of headers. */
    "-remap", "-fmax-errors=4", "-fdiagnostics-color=never", "-pipe", "-nostdlib", "-fno-use-linker-plugin",
    /* Calls of <cmath> that the kernel does not define itself go to device/tw_device/start.cpp. */
    ("-Wl,-n,--gc-sections,--emit-relocs" TW_MATH_FUNCTIONS(WRAP))};

static const char *on_path(const char *name, tw_arena *arena) {
    if (strchr(name, '/')) {
        return access(name, X_OK) ? NULL : name;
    }
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/usr/bin"; *folders; folders += *folders == ':') {
        const size_t length = strcspn(folders, ":");
        const char *path = tw_arena_format(arena, "%.*s/%s", (int)length, folders, name);
        if (path && access(path, X_OK) == 0) {
            return path;
        }
        folders += length;
    }
    return NULL;
}

/* The oldest version installed, as headers newer than the compiler do not compile. */
static const char *find_headers(tw_arena *arena) {
    glob_t found;
    errno = 0;
    const int result = glob(TW_CROSS_HEADERS "/c++/[1-9][0-9]", 0, NULL, &found);
    const char *folder = result == 0 ? tw_arena_format(arena, "%s", found.gl_pathv[0]) : NULL;
    arena->failed |= result != 0 && errno == ENOMEM;
    globfree(&found);
    return folder;
}

/* Of the precompiled headers and all that they include from device/, which GCC does not list. */
static tw_key precompiled_key(tw_arena *arena) {
    static const char INCLUDE[] = "\n#include \"";
    TW_LIST(const char *) names = {0};
    TW_LIST_APPEND_IN(arena, &names, DATAFLOW_HEADER);
    TW_LIST_APPEND_IN(arena, &names, VECTOR_HEADER);
    tw_key key = {0};
    for (size_t i = 0; i < names.count && !arena->failed; i++) {
        const char *path = tw_arena_format(arena, "%s/%s", tw_device_directory(), names.items[i]);
        errno = 0;
        char *text = path ? tw_read_file(path, NULL) : NULL;
        arena->failed |= !text && errno == ENOMEM;
        key = tw_key_add_text(key, text);
        for (const char *at = text; at && (at = strstr(at, INCLUDE));) {
            at += strlen(INCLUDE);
            const char *name = tw_arena_format(arena, "%.*s", (int)strcspn(at, "\""), at);
            bool is_new = name;
            for (size_t known = 0; is_new && known < names.count; known++) {
                is_new = strcmp(names.items[known], name) != 0;
            }
            if (is_new) {
                TW_LIST_APPEND_IN(arena, &names, name);
            }
        }
        free(text);
    }
    return key;
}

tw_status tw_toolchain_find(const char *cxx, tw_arena *arena, tw_toolchain *toolchain, tw_error *error) {
    const char *name = cxx ? cxx : DEFAULT_COMPILER;
    arena->failed = false;
    const char *program = on_path(name, arena);
    const char *headers = find_headers(arena);
    const tw_key precompiled = precompiled_key(arena);
    struct stat status;
    if (arena->failed) {
        return tw_out_of_memory(error);
    }
    if (!program || stat(program, &status)) {
        return tw_fail(error, TW_ERROR_SYSTEM,
                       "the kernel compiler %s was not found. On Debian or Ubuntu:\n    " TW_INSTALL_COMMAND
                       "\nElsewhere, set TILEWRIGHT_CXX to a g++ for bare RISC-V, version 12 or later",
                       name);
    }
    const int64_t identity[] = {BUILD_VERSION, status.st_size, tw_nanoseconds(status.st_mtim)};
    tw_key key = tw_key_add(precompiled, identity, sizeof identity);
    for (size_t i = 0; i < TW_COUNT_OF(OPTIONS); i++) {
        key = tw_key_add_text(key, OPTIONS[i]);
    }
    *toolchain = (tw_toolchain){program, headers, tw_key_add_text(key, headers), precompiled.low64};
    return TW_OK;
}

/* Starts a command with all that the precompiled header and the kernels have in common. Returns where it goes on. */
static const char **begin_command(const tw_toolchain *toolchain, const char **next, tw_arena *arena) {
    *next++ = toolchain->program;
    next = mempcpy(next, OPTIONS, sizeof OPTIONS);
    /* GCC passes over a precompiled header that was made with another value, and so from older sources. */
    *next++ = tw_arena_format(arena, "-DTW_PRECOMPILED_FROM=%" PRIu64, toolchain->precompiled_hash);
    *next++ = tw_arena_format(arena, "-isystem%s/tw_device/system", tw_device_directory());
    if (toolchain->headers) {
        *next++ = tw_arena_format(arena, "-idirafter%s", toolchain->headers);
        *next++ = tw_arena_format(arena, "-idirafter%s/riscv64-linux-gnu", toolchain->headers);
        *next++ = "-idirafter" TW_CROSS_HEADERS;
    }
    return next;
}

char **tw_toolchain_precompile_command(const tw_toolchain *toolchain, const char *header, const char *output,
                                       tw_arena *arena) {
    const char **command = TW_ARENA_NEW(arena, const char *, TW_COUNT_OF(OPTIONS) + MAX_OTHER_ARGUMENTS);
    const char *const rest[] = {"-c",           ("-I" TW_PRECOMPILED_FOLDER),
                                "-xc++-header", tw_arena_format(arena, TW_PRECOMPILED_FOLDER "/%s", header),
                                "-o",           output};
    if (command) {
        memcpy(begin_command(toolchain, command, arena), rest, sizeof rest);
    }
    return (char **)command;
}

static bool has_odd_path(const tw_request *request) {
    static const char ODD[] = "\"\\";
    bool found = strpbrk(request->path, ODD);
    for (uint32_t i = 0; i < request->folders_count; i++) {
        found = found || strpbrk(request->folders[i], ODD);
    }
    return found;
}

char **tw_toolchain_command(const tw_toolchain *toolchain, const tw_request *request, tw_processor_kind thread,
                            const tw_build_files *files, tw_arena *arena) {
    const char **command =
        TW_ARENA_NEW(arena, const char *, TW_COUNT_OF(OPTIONS) + request->folders_count + MAX_OTHER_ARGUMENTS);
    if (!command) {
        return NULL;
    }
    const char **next = begin_command(toolchain, command, arena);
    const bool runs_vector_code = thread == TW_MATH || thread == TW_PACK;
    /* Scheduling before register allocation takes time by the square of the length of unrolled vector code, and can
     * move nothing across its calls. */
    if (runs_vector_code) {
        *next++ = "-fno-schedule-insns";
    }
    *next++ = tw_arena_format(arena, "-specs=%s/tw_device/plain_link.specs", tw_device_directory());
    /* GCC names the file of each asm statement to the assembler, and escapes nothing. */
    if (has_odd_path(request)) {
        *next++ = tw_arena_format(arena, "-specs=%s/tw_device/no_line_marks.specs", tw_device_directory());
    }
    /* GCC takes the precompiled form from here if it made it with these options, and else reads the header itself. */
    *next++ = tw_arena_format(arena, "-I%s/precompiled", tw_data_directory());
    for (uint32_t i = 0; i < request->folders_count; i++) {
        *next++ = tw_arena_format(arena, "-I%s/", request->folders[i]);
    }
    /* The kernel is included by an option, which takes any path as it is. */
    const char *const rest[] = {
        tw_arena_format(arena, "-ffile-prefix-map=%s=" TW_TEXT_DIRECTORY, files->directory),
        tw_arena_format(arena, "-Wl,--defsym=TW_CODE_BASE=%#x,--defsym=TW_DATA_BASE=%#x", TW_CODE_BASE, TW_DATA_BASE),
        "-include",
        runs_vector_code      ? VECTOR_HEADER
        : thread == TW_UNPACK ? UNPACK_HEADER
                              : DATAFLOW_HEADER,
        "-include",
        files->prelude,
        "-include",
        files->source,
        tw_arena_format(arena, "%s/tw_device/start.cpp", tw_device_directory()),
        "-MD",
        "-MF",
        files->rules,
        "-MT",
        "kernel",
        "-T",
        tw_arena_format(arena, "%s" TW_LAYOUT_FILE, tw_device_directory()),
        "-l:rv32im/ilp32/libgcc.a",
        "-o",
        files->elf};
    memcpy(next, rest, sizeof rest);
    return (char **)command;
}
