#include "compiler/diagnosis.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "compiler/output.h"
#include "compiler/toolchain.h"

enum { MAX_PLACES = 32, RETURN = 0x00008067, LOAD_RESERVED = 0x1000202F };
#define LOAD_RESERVED_MASK 0xF800707FU

/* How the compiler complains of the vendor's names and headers that Tilewright does not offer. Group 1 is the name. */
static const char *const UNMODELLED[] = {
    "'(TTI?_[A-Z0-9_]+|__builtin_rvtt_\\w+|_?llk_\\w+|ncrisc_\\w+|NOC_(CMD|STATUS)_\\w+|cfg_reg_rmw_tensix|"
    "t6_semaphore_\\w+|addr_mod_t|eth_\\w+|fabric_\\w+|socket_\\w+|remote_cb_\\w+|noc_\\w+_pcie\\w*)' "
    "(was not declared|has not been declared|does not name a type|is not a member|that depend on a template)",
    "error: '(lltt|dfb|args|tensor|sem)' has not been declared",
    "fatal error: "
    "((api|internal|experimental|hostdev|tt_metal|fabric|sfpu)/[^:]*|(llk_|ckernel_|lltt|noc_overlay|eth_)[^:/]*): No "
    "such",
    "error: static assertion failed: ([^\n]*) is not modelled",
    /* Kernels get no C library beyond the routines of device/tw_device/start.cpp. */
    "undefined reference to `(malloc|operator new|str[a-z]+|memchr)[('[]",
    "undefined reference to `(remquof?|nexttowardf?|nanf?|(sqrt|exp|log|pow|floor|ceil|sin|cos)l)'",
};

#define NO_DYNAMIC_INITIALISATION                                                                              \
    "the vendor's compiler refuses a global or static variable that is set or destroyed at run time. Make it " \
    "constexpr, or assign it in kernel_main()"
#define NO_STORED_FUNCTIONS                                                                                       \
    "the vendor's loader moves a kernel's code, so it refuses static data that holds a function's address, as a " \
    "table of pointers or a class with virtual functions does. Choose the function with a switch or a template"
#define ONLY_ZAAMO \
    "the cores' atomics are 32-bit add, exchange, and, or, xor, min and max; they cannot compare and exchange"

/* Failures that the vendor's compiler shares, and whose own words do not say why. */
static const struct {
    const char *pattern, *reason;
} REASONS[] = {
    {"undefined reference to `(__cxa_guard_acquire|__cxa_atexit|__dso_handle)", NO_DYNAMIC_INITIALISATION},
    {"discarded section `.t(data|bss)", "a kernel has no thread_local variables; each processor has its own statics"},
    {"undefined reference to `__(atomic|sync)_", ONLY_ZAAMO},
    {"'Device(Zone|Timestamped|Record)\\w+'", "a compute kernel needs #include \"api/debug/kernel_profiler.hpp\""},
    {"'(cb_wait_front|pack_tile|cb_reserve_back|tile_regs_acquire|compute_kernel_hw_startup)' was not declared",
     "a compute kernel needs #include \"api/compute/common.h\""},
    {"is not a member of 'std'|'std::\\w+' has not been declared",
     "the standard library is that of C++17, as it is for the vendor's compiler, and a name needs its header"},
    {"[0-9]: warning: ", "warnings are errors, as they are for the vendor's compiler"},
};

static bool find_match(const char *pattern, const char *text, regmatch_t found[2]) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED)) {
        return false;
    }
    const bool matched = regexec(&compiled, text, 2, found, 0) == 0;
    regfree(&compiled);
    return matched;
}

static tw_status headline(const tw_request *request, tw_processor_kind thread, const char *output, tw_error *error) {
    static const char *const THREADS[] = {"", "", " for the unpack thread", " for the math thread",
                                          " for the pack thread"};
    regmatch_t found[2];
    if (find_match("fatal error: (algorithm|features.h|bits/c\\+\\+config.h): No such|cannot find -l:", output,
                   found)) {
        return tw_fail(error, TW_ERROR_SYSTEM,
                       "the kernel compiler lacks its libraries. On Debian or Ubuntu:\n    " TW_INSTALL_COMMAND "\n");
    }
    if (find_match("error: unrecognized [a-z -]*option '-m", output, found)) {
        return tw_fail(error, TW_ERROR_SYSTEM,
                       "the kernel compiler is no g++ for RISC-V. On Debian or Ubuntu, unset TILEWRIGHT_CXX and:\n"
                       "    " TW_INSTALL_COMMAND "\n");
    }
    if (find_match("No space left|quota exceeded|File (too large|size limit)|out of memory|Killed signal", output,
                   found)) {
        return tw_fail(error, TW_ERROR_SYSTEM, "this computer lacks the room to compile %s:\n", request->path);
    }
    if (find_match("internal compiler error", output, found)) {
        return tw_fail(error, TW_ERROR_SYSTEM, "the compiler crashed on %s; TILEWRIGHT_CXX can name a newer one:\n",
                       request->path);
    }
    for (size_t i = 0; i < TW_COUNT_OF(UNMODELLED); i++) {
        if (find_match(UNMODELLED[i], output, found)) {
            return tw_fail(error, TW_ERROR_NOT_MODELLED, "%s uses %.*s, which is not modelled:\n", request->path,
                           (int)(found[1].rm_eo - found[1].rm_so), output + found[1].rm_so);
        }
    }
    for (size_t i = 0; i < TW_COUNT_OF(REASONS); i++) {
        if (find_match(REASONS[i].pattern, output, found)) {
            return tw_fail(error, TW_ERROR_COMPILE, "%s does not compile%s: %s\n", request->path, THREADS[thread],
                           REASONS[i].reason);
        }
    }
    return tw_fail(error, TW_ERROR_COMPILE, "%s does not compile%s:\n", request->path, THREADS[thread]);
}

tw_status tw_diagnose_failure(const tw_request *request, tw_processor_kind thread, const tw_process *process,
                              tw_error *error) {
    if (process->end == TW_PROCESS_TIMED_OUT) {
        return tw_fail(error, TW_ERROR_COMPILE, "%s took over %d seconds to compile", request->path,
                       TW_PROCESS_SECONDS);
    }
    if (process->end == TW_PROCESS_KILLED) {
        return tw_fail(error, TW_ERROR_SYSTEM, "the compiler was killed while it built %s", request->path);
    }
    tw_arena arena = {0};
    const char *errors =
        process->end == TW_PROCESS_OUTPUT_LOST ? NULL : tw_output_errors(process->output.items, &arena);
    const tw_status status = errors ? headline(request, thread, errors, error) : tw_out_of_memory(error);
    if (errors && error) {
        const size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, "%s", errors);
    }
    tw_arena_free(&arena);
    return status;
}

static void describe_use(tw_source_lines *lines, uint32_t pc, const char *name, const char *verdict, char *text,
                         size_t capacity) {
    tw_source_place places[MAX_PLACES];
    const size_t count = tw_source_lines_find(lines, pc, places, MAX_PLACES);
    size_t used = (size_t)snprintf(text, capacity, "%s%s", name, verdict);
    const char *link = "used at";
    for (size_t i = 0; i < count && used < capacity; i++) {
        if (!places[i].is_api) {
            used +=
                (size_t)snprintf(text + used, capacity - used, "\n    %s %s:%u", link, places[i].file, places[i].line);
            link = "called from";
        }
    }
}

static tw_status diagnose_refusals(const tw_elf_image *elf, tw_source_lines *lines, tw_error *error) {
    char message[sizeof error->message / 2] = "";
    const char *end = elf->refusals + elf->refusals_bytes;
    for (const char *at = elf->refusals; end - at > (ptrdiff_t)sizeof(uint32_t);) {
        uint32_t pc = 0;
        memcpy(&pc, at, sizeof pc);
        const char *name = at + sizeof pc;
        const char *zero = memchr(name, '\0', (size_t)(end - name));
        if (!zero) {
            break;
        }
        char use[sizeof message / 2];
        describe_use(lines, pc, name, " is not modelled", use, sizeof use);
        const size_t used = strlen(message);
        if (!strstr(message, use) && used + strlen(use) + 1 < sizeof message) {
            stpcpy(stpcpy(message + used, used ? "\n" : ""), use);
        }
        at = zero + 1;
    }
    return message[0] ? tw_fail(error, TW_ERROR_NOT_MODELLED, "%s", message) : TW_OK;
}

static uint32_t instruction_at(const tw_image *image, uint32_t offset) {
    uint32_t word = 0;
    memcpy(&word, image->code + offset, sizeof word);
    return word;
}

/* The variable is declared at the outermost of the author's lines that the constructor's code comes from. */
static tw_status refuse_constructor(const char *kernel, const tw_elf_image *elf, tw_source_lines *lines,
                                    tw_error *error) {
    const tw_image *image = &elf->image;
    for (uint64_t at = elf->constructor - TW_CODE_BASE;
         at + 4 <= image->instruction_bytes && instruction_at(image, (uint32_t)at) != RETURN; at += 4) {
        tw_source_place places[MAX_PLACES];
        for (size_t i = tw_source_lines_find(lines, TW_CODE_BASE + (uint32_t)at, places, MAX_PLACES); i-- > 0;) {
            if (!places[i].is_api) {
                const char *text = tw_source_lines_text(lines, places[i].file, places[i].line);
                return tw_fail(error, TW_ERROR_COMPILE, "%s:%u: " NO_DYNAMIC_INITIALISATION "\n    %s", places[i].file,
                               places[i].line, text ? text : "");
            }
        }
    }
    return tw_fail(error, TW_ERROR_COMPILE, "%s: " NO_DYNAMIC_INITIALISATION, kernel);
}

tw_status tw_diagnose_binary(const char *kernel, const tw_elf_image *elf, tw_source_lines *lines, tw_error *error) {
    if (elf->constructor) {
        return refuse_constructor(kernel, elf, lines, error);
    }
    if (elf->stored_function) {
        char use[sizeof error->message / 2];
        describe_use(lines, elf->stored_function, NO_STORED_FUNCTIONS, "", use, sizeof use);
        return tw_fail(error, TW_ERROR_COMPILE, "%s: %s", kernel, use);
    }
    /* This compiler has no way to ask for the atomic instructions without lr.w and sc.w. */
    for (uint32_t at = 0; at + 4 <= elf->image.instruction_bytes; at += 4) {
        if ((instruction_at(&elf->image, at) & LOAD_RESERVED_MASK) == LOAD_RESERVED) {
            char use[sizeof error->message / 2];
            describe_use(lines, TW_CODE_BASE + at, ONLY_ZAAMO, "", use, sizeof use);
            return tw_fail(error, TW_ERROR_COMPILE, "%s", use);
        }
    }
    return diagnose_refusals(elf, lines, error);
}
