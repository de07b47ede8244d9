#include "compiler/request.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/paths.h"

enum { MAX_OWN_FOLDERS = 8 };

tw_key tw_key_add(tw_key key, const void *bytes, size_t count) {
    const tw_key both[] = {key, XXH3_128bits(bytes, count)};
    return XXH3_128bits(both, sizeof both);
}

tw_key tw_key_add_text(tw_key key, const char *text) { return tw_key_add(key, text, text ? strlen(text) : 0); }

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static bool is_on(const char *name) { return setting(name) && strcmp(setting(name), "0") != 0; }

/* NULL if out of memory. */
static const char *absolute(tw_arena *arena, const char *path) {
    char here[PATH_MAX];
    return path[0] == '/' || !getcwd(here, sizeof here) ? path : tw_arena_format(arena, "%s/%s", here, path);
}

static const char *vendor_root(void) {
    return setting("TT_METAL_RUNTIME_ROOT") ? setting("TT_METAL_RUNTIME_ROOT") : setting("TT_METAL_HOME");
}

static tw_status find_source(const char *name, tw_files *files, tw_arena *arena, tw_request *request, tw_error *error) {
    const char *const folders[] = {"", setting("TT_METAL_KERNEL_PATH"), vendor_root()};
    for (size_t i = 0; i < (name[0] == '/' ? 1 : TW_COUNT_OF(folders)); i++) {
        if (!folders[i]) {
            continue;
        }
        const char *joined = i ? tw_arena_format(arena, "%s/%s", folders[i], name) : name;
        const char *candidate = joined ? absolute(arena, joined) : NULL;
        const tw_file *file = candidate ? tw_files_look(files, candidate) : NULL;
        if (!file) {
            return tw_out_of_memory(error);
        }
        if (file->seen.st_size > TW_MAX_SOURCE_BYTES) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "the kernel %s is over %d MiB", name, TW_MAX_SOURCE_BYTES >> 20);
        }
        if (file->hash) {
            request->path = file->path;
            request->source_hash = file->hash;
            return TW_OK;
        }
    }
    return tw_fail(error, TW_ERROR_ARGUMENT, "the kernel file %s does not exist or cannot be read%s", name,
                   name[0] == '/' ? "" : " in the working directory, TT_METAL_KERNEL_PATH or TT_METAL_HOME");
}

static tw_status name_text(const char *text, tw_arena *arena, const char **path, tw_error *error) {
    const size_t bytes = strlen(text);
    if (bytes > TW_MAX_SOURCE_BYTES) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a kernel's text is over %d MiB", TW_MAX_SOURCE_BYTES >> 20);
    }
    *path = tw_arena_format(arena, TW_TEXT_DIRECTORY "/kernel_%016" PRIx64 ".cpp", XXH3_64bits(text, bytes));
    return *path ? TW_OK : tw_out_of_memory(error);
}

static const char *folder_of(tw_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return tw_arena_format(arena, "%.*s", slash ? (int)(slash - path) : 0, path);
}

/* The vendor's order, except that the API comes first: a vendor's root holds the real one. */
static void list_folders(tw_request *request, tw_arena *arena) {
    const tw_kernel *kernel = request->kernel;
    const char **next = TW_ARENA_NEW(arena, const char *, MAX_OWN_FOLDERS + kernel->include_paths_count);
    if (!next) {
        return;
    }
    request->folders = next;
    *next++ = tw_device_directory();
    *next++ = request->forwards = tw_arena_format(arena, "%s/forwards", tw_data_directory());
    const char *root = vendor_root() ? absolute(arena, vendor_root()) : NULL;
    if (root) {
        *next++ = root;
        *next++ = tw_arena_format(arena, "%s/ttnn", root);
        *next++ = tw_arena_format(arena, "%s/ttnn/cpp", root);
    }
    if (!kernel->source_is_text) {
        *next++ = folder_of(arena, request->path);
    }
    for (uint32_t i = 0; i < kernel->include_paths_count; i++) {
        *next++ = absolute(arena, kernel->include_paths[i]);
    }
    *next++ = tw_kernels_directory();
    *next++ = folder_of(arena, tw_kernels_directory());
    request->folders_count = (uint32_t)(next - request->folders);
}

static bool share_a_core(const tw_core_set *first, const tw_core_set *second) {
    for (const tw_core_range *a = first->ranges; a < first->ranges + first->count; a++) {
        for (const tw_core_range *b = second->ranges; b < second->ranges + second->count; b++) {
            if (a->start.x <= b->end.x && b->start.x <= a->end.x && a->start.y <= b->end.y && b->start.y <= a->end.y) {
                return true;
            }
        }
    }
    return false;
}

static void list_formats(tw_request *request, const tw_program *program) {
    memset(request->formats, TW_UNUSED_CB, sizeof request->formats);
    for (uint32_t number = 0; number < program->cbs_count; number++) {
        const tw_circular_buffer *cb = &program->cbs[number];
        const uint32_t count = share_a_core(&cb->cores, &request->kernel->cores) ? cb->formats_count : 0;
        for (uint32_t i = 0; i < count; i++) {
            if (cb->formats[i].index < TW_CBS) {
                request->formats[cb->formats[i].index] = (uint8_t)cb->formats[i].dtype;
            }
        }
    }
}

static tw_status check_names(const tw_kernel *kernel, tw_error *error) {
    for (uint32_t i = 0; i < kernel->defines_count; i++) {
        const char *name = kernel->defines[i].name;
        const char *end = name;
        while (isalnum((unsigned char)*end) || *end == '_') {
            end++;
        }
        const bool has_parameters = *end == '(' && strcspn(end, ")\r\n") + 1 == strlen(end) && strchr(end, ')');
        if (end == name || isdigit((unsigned char)name[0]) || (*end && !has_parameters)) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "the define \"%s\" is not a macro's name", name);
        }
    }
    return TW_OK;
}

static tw_key settings_key(const tw_request *request) {
    const tw_kernel *kernel = request->kernel;
    const bool computes = kernel->kind == TW_KERNEL_COMPUTE;
    const uint32_t words[] = {request->chip->dram_banks,
                              tw_chip_cores(request->chip),
                              request->asserts,
                              request->prints,
                              computes ? kernel->compute.fp32_dest : kernel->noc,
                              computes ? kernel->compute.full_sync : kernel->dynamic_noc,
                              kernel->defines_count,
                              kernel->named_args_count};
    tw_key key = tw_key_add(tw_key_add_text((tw_key){0}, request->path), words, sizeof words);
    key = tw_key_add(key, kernel->compile_args.words, kernel->compile_args.count * sizeof(uint32_t));
    for (uint32_t i = 0; i < kernel->defines_count; i++) {
        key = tw_key_add_text(tw_key_add_text(key, kernel->defines[i].name), kernel->defines[i].value);
    }
    for (uint32_t i = 0; i < kernel->named_args_count; i++) {
        const tw_named_arg *arg = &kernel->named_args[i];
        key = tw_key_add(tw_key_add_text(key, arg->name), &arg->value, sizeof arg->value);
    }
    for (uint32_t i = 0; i < request->folders_count; i++) {
        key = tw_key_add_text(key, request->folders[i]);
    }
    return key;
}

tw_status tw_request_make(const tw_chip_spec *chip, const tw_program *program, const tw_kernel *kernel, tw_files *files,
                          tw_arena *arena, tw_request *request, tw_error *error) {
    *request = (tw_request){
        .kernel = kernel,
        .chip = chip,
        .asserts = is_on("TT_METAL_WATCHER") || is_on("TT_METAL_LIGHTWEIGHT_KERNEL_ASSERTS"),
        .prints = setting("TT_METAL_DPRINT_CORES") != NULL,
    };
    TW_TRY(check_names(kernel, error));
    TW_TRY(kernel->source_is_text ? name_text(kernel->source, arena, &request->path, error)
                                  : find_source(kernel->source, files, arena, request, error));
    list_folders(request, arena);
    if (arena->failed) {
        return tw_out_of_memory(error);
    }
    list_formats(request, program);
    request->settings_key = settings_key(request);
    return TW_OK;
}

tw_key tw_request_key(const tw_request *request, tw_processor_kind thread) {
    const tw_compute_config *config = &request->kernel->compute;
    const bool sees_fidelity = thread == TW_MATH || thread == TW_PACK;
    const uint32_t words[] = {thread, sees_fidelity ? config->fidelity : 0, sees_fidelity && config->approximate};
    const tw_key key = tw_key_add(request->settings_key, words, sizeof words);
    const uint64_t modes[] = {config->unpack_to_dest, config->bfp8_pack_precise};
    return tw_key_add(tw_key_add(key, request->formats, sizeof request->formats), modes, sizeof modes);
}
