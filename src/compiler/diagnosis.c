#include "compiler/diagnosis.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "compiler/toolchain.h"

enum { MAX_PLACES = 32 };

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
    "undefined reference to `((sqrt|exp|log|pow|floor|ceil|trunc|round|fmod|sin|cos|tanh?)f?|malloc|operator new)[('[]",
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

/* Appends the compiler's words, without the folder that it worked in and the lines that tell of the command line. */
static tw_status append_output(const char *output, const char *directory, tw_status status, tw_error *error) {
    static const char NOISE[] = "In file included from <command-line>";
    if (!error) {
        return status;
    }
    char *to = error->message + strlen(error->message);
    const char *end = error->message + sizeof error->message - sizeof TW_TEXT_DIRECTORY;
    while (*output && to < end) {
        if (strncmp(output, NOISE, strlen(NOISE)) == 0) {
            output = strchrnul(output, '\n');
            output += *output != '\0';
        } else if (tw_is_under(output, directory)) {
            to = stpcpy(to, TW_TEXT_DIRECTORY);
            output += strlen(directory);
        } else {
            *to++ = *output++;
        }
    }
    to[to[-1] == '\n' ? -1 : 0] = '\0';
    return status;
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
    return tw_fail(error, TW_ERROR_COMPILE, "%s does not compile%s:\n", request->path, THREADS[thread]);
}

tw_status tw_diagnose_failure(const tw_request *request, tw_processor_kind thread, const tw_process *process,
                              const char *directory, tw_error *error) {
    if (process->end == TW_PROCESS_TIMED_OUT) {
        return tw_fail(error, TW_ERROR_COMPILE, "%s took over %d seconds to compile", request->path,
                       TW_PROCESS_SECONDS);
    }
    if (process->end == TW_PROCESS_KILLED) {
        return tw_fail(error, TW_ERROR_SYSTEM, "the compiler was killed while it built %s", request->path);
    }
    return append_output(process->output, directory, headline(request, thread, process->output, error), error);
}

static void describe_use(tw_source_lines *lines, uint32_t pc, const char *name, char *text, size_t capacity) {
    tw_source_place places[MAX_PLACES];
    const size_t count = tw_source_lines_find(lines, pc, places, MAX_PLACES);
    size_t used = (size_t)snprintf(text, capacity, "%s is not modelled", name);
    const char *link = "used at";
    for (size_t i = 0; i < count && used < capacity; i++) {
        if (!places[i].is_api) {
            used +=
                (size_t)snprintf(text + used, capacity - used, "\n    %s %s:%u", link, places[i].file, places[i].line);
            link = "called from";
        }
    }
}

tw_status tw_diagnose_refusals(const tw_elf_image *elf, tw_source_lines *lines, tw_error *error) {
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
        describe_use(lines, pc, name, use, sizeof use);
        const size_t used = strlen(message);
        if (!strstr(message, use) && used + strlen(use) + 1 < sizeof message) {
            stpcpy(stpcpy(message + used, used ? "\n" : ""), use);
        }
        at = zero + 1;
    }
    return message[0] ? tw_fail(error, TW_ERROR_NOT_MODELLED, "%s", message) : TW_OK;
}
