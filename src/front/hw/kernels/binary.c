#include "front/hw/kernels/binary.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/read_file.h"
#include "debuginfo/source_lines.h"

enum { MOST_FILE_BYTES = 256 << 20 };

static void forget_binaries(tw_binary_cache *cache) {
    for (size_t i = 0; i < cache->binaries.count; i++) {
        tw_source_lines_destroy(cache->binaries.items[i]->info.lines);
    }
    tw_arena_free(&cache->arena);
    *cache = (tw_binary_cache){.list = cache->list};
}

void tw_binary_cache_clear(tw_binary_cache *cache) {
    forget_binaries(cache);
    tw_kernel_list_clear(&cache->list);
}

void tw_binary_cache_prepare(tw_binary_cache *cache) {
    if (cache->file_bytes > MOST_FILE_BYTES || cache->arena.failed) {
        forget_binaries(cache);
    }
    cache->has_reread = false;
    tw_kernel_list_update(&cache->list);
}

/* ttnn numbers LoFi 0, the others by their phases, and a fidelity that was left out 255. */
static uint8_t matmul_phases(const char *settings) {
    static const char before[] = "MathFidelity>(";
    const char *at = settings ? strstr(settings, before) : NULL;
    const unsigned long code = at ? strtoul(at + strlen(before), NULL, 10) : ULONG_MAX;
    return code > 4 ? 0 : (uint8_t)tw_max64(code, 1);
}

/* The code that tt-metal generates for a kernel lies one folder above its binaries, and has its settings. */
static void read_settings(tw_kernel_binary *binary, const char *directory) {
    static const char table[] = "unpack_src_format[64] = {";
    char header[PATH_MAX];
    snprintf(header, sizeof header, "%s/../chlkc_descriptors.h", directory);
    char *text = tw_read_file(header, NULL);
    char *at = text ? strstr(text, table) : NULL;
    at = at ? at + strlen(table) - 1 : NULL;
    for (size_t cb = 0; cb < TW_CBS; cb++) {
        const unsigned long code = at && (*at == '{' || *at == ',') ? strtoul(at + 1, &at, 10) : TW_UNKNOWN_DTYPE;
        binary->cb_dtypes[cb] = code < TW_UNKNOWN_DTYPE && tw_tile_bytes((tw_dtype)code) ? code : TW_UNKNOWN_DTYPE;
    }
    binary->approximates = text && strstr(text, "APPROX = true");
    binary->info.matmul_phases = matmul_phases(text);
    binary->has_fp32_dest = text && strstr(text, "DST_ACCUM_MODE = true");
    free(text);
}

static void mark_relocation(void *context, uint32_t address) {
    const tw_kernel_binary *binary = context;
    if ((address - binary->address) / 4 < binary->count) {
        binary->marks[(address - binary->address) / 4].is_relocated = true;
    }
}

/* The host changes relocated instructions as it loads a kernel, so that it can run at any address. */
static bool is_loaded_at(const tw_kernel_binary *binary, const uint8_t *text, uint32_t bytes) {
    bool is_same = binary->count && binary->count <= bytes / 4;
    for (size_t i = 0; is_same && i < binary->count; i++) {
        is_same = binary->marks[i].is_relocated || memcmp(&binary->words[i], text + 4 * i, 4) == 0;
    }
    return is_same;
}

/* It takes no memory from the cache unless L1 holds the file's code. */
static tw_kernel_binary *analyse(tw_binary_cache *cache, const tw_elf_file *file, const uint8_t *text, uint32_t bytes) {
    static const char *const symbols[TW_SYMBOLS] = {"cb_interface", "rta_l1_base", "crta_l1_base", "__stack_base"};
    const tw_elf_text code = tw_elf_text_of(file);
    tw_kernel_binary trial = {.address = code.address, .count = code.bytes / 4, .words = code.data};
    tw_instruction_mark *marks = trial.marks = calloc(trial.count + 1, sizeof *marks);
    tw_kernel_binary *binary = NULL;
    if (marks) {
        tw_elf_visit_relocations(file, mark_relocation, &trial);
    }
    if (marks && is_loaded_at(&trial, text, bytes)) {
        trial.words = tw_arena_copy(&cache->arena, code.data, code.bytes);
        trial.marks = tw_arena_copy(&cache->arena, marks, trial.count * sizeof *marks);
        binary = cache->arena.failed ? NULL : tw_arena_copy(&cache->arena, &trial, sizeof trial);
    }
    free(marks);
    if (binary) {
        tw_elf_find_symbols(file, symbols, binary->symbols, TW_SYMBOLS);
    }
    return binary;
}

static tw_kernel_binary *load(tw_binary_cache *cache, const char *path, const char *source, const uint8_t *text,
                              uint32_t bytes) {
    size_t file_bytes = 0;
    char *contents = tw_read_file(path, &file_bytes);
    tw_elf_file file = {0};
    const bool is_open = contents && tw_has_room_to_parse(file_bytes) && tw_elf_open(&file, contents, file_bytes);
    tw_kernel_binary *binary = is_open && file.dwarf ? analyse(cache, &file, text, bytes) : NULL;
    const char *name = strrchr(path, '/');
    const char *directory = binary ? tw_arena_format(&cache->arena, "%.*s", name ? (int)(name - path) : 0, path) : NULL;
    if (directory) {
        read_settings(binary, directory);
        tw_mark_calls(binary, &file, &cache->arena);
        binary->info.kernel = tw_arena_format(&cache->arena, "%s", source ? source : path);
    }
    tw_elf_close(&file);
    const bool has_room = binary && TW_LIST_RESERVE_IN(&cache->arena, &cache->binaries, cache->binaries.count + 1);
    if (has_room && !cache->arena.failed &&
        (binary->info.lines = tw_source_lines_of_vendor(contents, file_bytes, directory))) {
        cache->binaries.items[cache->binaries.count++] = binary;
        cache->file_bytes += file_bytes;
    }
    free(contents);
    return binary && binary->info.lines ? binary : NULL;
}

static tw_kernel_binary *find_listed(tw_binary_cache *cache, uint32_t id, tw_processor_kind kind, const uint8_t *text,
                                     uint32_t bytes) {
    const char *paths = tw_listed_for(&cache->list.binaries, id);
    for (uint32_t thread = TW_UNPACK; paths && thread < kind; thread++) {
        paths = strchr(paths, ':');
        paths += paths != NULL;
    }
    if (!paths) {
        return NULL;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)(kind < TW_UNPACK ? strlen(paths) : strcspn(paths, ":")), paths);
    uint32_t *number = tw_map_at(&cache->arena, &cache->numbers, tw_mix_text(0, path));
    tw_kernel_binary *binary = number && *number ? cache->binaries.items[*number - 1] : NULL;
    if (binary && is_loaded_at(binary, text, bytes)) {
        return binary;
    }
    binary = number ? load(cache, path, tw_listed_for(&cache->list.sources, id), text, bytes) : NULL;
    if (binary) {
        *number = (uint32_t)cache->binaries.count;
    }
    return binary;
}

tw_kernel_binary *tw_find_binary(tw_binary_cache *cache, uint32_t id, tw_processor_kind kind, const uint8_t *text,
                                 uint32_t bytes) {
    tw_kernel_binary *binary = find_listed(cache, id, kind, text, bytes);
    if (!binary && !cache->has_reread) { /* tt-metal may have started its lists again */
        cache->has_reread = true;
        tw_kernel_list_clear(&cache->list);
        tw_kernel_list_update(&cache->list);
        binary = find_listed(cache, id, kind, text, bytes);
    }
    return binary;
}
