#include "compiler/compiler.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/paths.h"
#include "compiler/batch.h"
#include "compiler/diagnosis.h"

enum { BUCKETS = 1024 };

/* A loaded binary. One whose files have changed stays, behind its successor, as callers may still point to it. */
typedef struct unit {
    struct unit *next;
    tw_key key;
    bool can_be_reused;
    char *path;
    tw_binary *binary;
    tw_source_lines *lines;
    tw_dependencies watched; /* the author's files */
    tw_arena arena;          /* of `dropped` */
    tw_dropped_use *dropped;
    size_t dropped_count;
} unit;

struct tw_compiler {
    const tw_chip_spec *chip;
    const char *cxx;
    const volatile sig_atomic_t *interrupted;
    tw_arena arena;
    tw_toolchain toolchain; /* zero until a binary is not in memory */
    const char *cache_directory;
    tw_files files;
    unit *buckets[BUCKETS];
};

/* One thread of one kernel of the program. */
typedef struct {
    const tw_request *request;
    tw_processor_kind thread;
    tw_built_kernel *kernel;
    uint32_t index;  /* among the kernel's binaries */
    tw_build *build; /* if it has to be compiled; several slots may share one */
} slot;

/* What one call has to do. */
typedef struct {
    tw_arena arena;
    slot *slots;
    tw_build **builds;
    size_t slots_count, builds_count;
} order;

tw_status tw_compiler_create(const tw_chip_spec *chip, const char *cxx, tw_compiler **compiler, tw_error *error) {
    tw_compiler *self = calloc(1, sizeof *self);
    if (!self) {
        return tw_out_of_memory(error);
    }
    self->chip = chip;
    self->cxx = cxx && cxx[0] ? tw_arena_format(&self->arena, "%s", cxx) : NULL;
    self->cache_directory = tw_disk_cache_directory(&self->arena);
    if (self->arena.failed) {
        tw_compiler_destroy(self);
        return tw_out_of_memory(error);
    }
    *compiler = self;
    return TW_OK;
}

void tw_compiler_watch(tw_compiler *compiler, const volatile sig_atomic_t *interrupted) {
    compiler->interrupted = interrupted;
}

static void destroy_unit(unit *self) {
    if (self->binary) {
        tw_binary_destroy(self->binary);
    }
    tw_source_lines_destroy(self->lines);
    free(self->watched.items);
    tw_arena_free(&self->arena);
    free(self->path);
    free(self);
}

void tw_compiler_destroy(tw_compiler *compiler) {
    if (!compiler) {
        return;
    }
    for (size_t i = 0; i < BUCKETS; i++) {
        for (unit *each = compiler->buckets[i], *next = NULL; each; each = next) {
            next = each->next;
            destroy_unit(each);
        }
    }
    tw_arena_free(&compiler->files.arena);
    tw_arena_free(&compiler->arena);
    free(compiler);
}

static void fill(const slot *place, const unit *found) {
    place->kernel->binaries[place->index] = found->binary;
    place->kernel->dropped[place->index] = found->dropped;
    place->kernel->dropped_counts[place->index] = found->dropped_count;
}

static bool find_in_memory(tw_compiler *self, const slot *place) {
    const tw_key key = tw_request_key(place->request, place->thread);
    for (const unit *each = self->buckets[key.low64 % BUCKETS]; each; each = each->next) {
        if (XXH128_isEqual(each->key, key) && each->can_be_reused &&
            tw_dependencies_hold(&self->files, &each->watched)) {
            fill(place, each);
            return true;
        }
    }
    return false;
}

static tw_status load_unit(unit *loaded, const tw_request *request, const tw_cache_entry *entry, tw_error *error) {
    tw_elf_image elf;
    TW_TRY(tw_elf_image_read(entry->contents, entry->bytes, &elf, error));
    loaded->path = strdup(request->path);
    loaded->lines = tw_source_lines_create(entry->contents, entry->bytes, tw_device_directory());
    bool sound = loaded->path && loaded->lines &&
                 (!request->kernel->source_is_text ||
                  tw_source_lines_give_text(loaded->lines, request->path, request->kernel->source));
    for (size_t i = 0; i < entry->dependencies.count; i++) {
        tw_file *file = entry->dependencies.items[i].file;
        sound &= tw_is_under(file->path, tw_device_directory()) || tw_dependencies_add(&loaded->watched, file);
    }
    loaded->dropped_count = tw_output_dropped_uses(entry->output, &loaded->arena, &loaded->dropped);
    if (!sound || loaded->arena.failed) {
        return tw_out_of_memory(error);
    }
    TW_TRY(tw_diagnose_binary(loaded->path, &elf, loaded->lines, error));
    return tw_binary_create(&elf.image, loaded->path, loaded->lines, &loaded->binary, error);
}

static tw_status adopt(tw_compiler *self, const slot *place, const tw_cache_entry *entry, bool can_be_reused,
                       tw_error *error) {
    unit *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        return tw_out_of_memory(error);
    }
    const tw_status status = load_unit(loaded, place->request, entry, error);
    if (status != TW_OK) {
        destroy_unit(loaded);
        return status;
    }
    const tw_fidelity fidelity = place->request->kernel->compute.fidelity;
    if (place->thread == TW_MATH) {
        loaded->binary->info.matmul_phases = fidelity == TW_FIDELITY_DEFAULT ? TW_HIFI4 : fidelity;
    }
    loaded->key = tw_request_key(place->request, place->thread);
    loaded->can_be_reused = can_be_reused;
    unit **bucket = &self->buckets[loaded->key.low64 % BUCKETS];
    loaded->next = *bucket;
    *bucket = loaded;
    fill(place, loaded);
    return TW_OK;
}

static tw_key disk_key(const tw_compiler *self, const tw_request *request, tw_processor_kind thread) {
    const tw_key key = tw_request_key(request, thread);
    return tw_key_add(self->toolchain.key, &key, sizeof key);
}

static void keep_on_disk(const tw_compiler *self, const tw_build *build) {
    if (build->can_be_kept) {
        tw_disk_cache_store(self->cache_directory, disk_key(self, build->request, build->thread), &build->result);
    }
}

static tw_status schedule(order *work, slot *place, tw_error *error) {
    const tw_key key = tw_request_key(place->request, place->thread);
    for (size_t i = 0; i < work->builds_count; i++) {
        if (XXH128_isEqual(key, tw_request_key(work->builds[i]->request, work->builds[i]->thread))) {
            place->build = work->builds[i];
            return TW_OK;
        }
    }
    place->build = TW_ARENA_NEW(&work->arena, tw_build, 1);
    if (!place->build) {
        return tw_out_of_memory(error);
    }
    place->build->request = place->request;
    place->build->thread = place->thread;
    work->builds[work->builds_count++] = place->build;
    return TW_OK;
}

static tw_status find_or_schedule(tw_compiler *self, order *work, slot *place, tw_error *error) {
    if (find_in_memory(self, place)) {
        return TW_OK;
    }
    if (!self->toolchain.program) {
        TW_TRY(tw_toolchain_find(self->cxx, &self->arena, &self->toolchain, error));
    }
    tw_cache_entry entry;
    if (!tw_disk_cache_load(self->cache_directory, disk_key(self, place->request, place->thread), &self->files,
                            &entry)) {
        return schedule(work, place, error);
    }
    const tw_status status = adopt(self, place, &entry, true, error);
    tw_cache_entry_free(&entry);
    return status;
}

static tw_status order_kernel(tw_compiler *self, order *work, const tw_program *program, const tw_kernel *kernel,
                              tw_built_kernel *built, tw_error *error) {
    tw_request *request = TW_ARENA_NEW(&work->arena, tw_request, 1);
    if (!request) {
        return tw_out_of_memory(error);
    }
    TW_TRY(tw_request_make(self->chip, program, kernel, &self->files, &work->arena, request, error));
    const bool computes = kernel->kind == TW_KERNEL_COMPUTE;
    const tw_processor_kind first = computes ? TW_UNPACK : kernel->kind == TW_KERNEL_RISCV_0 ? TW_BRISC : TW_NCRISC;
    *built = (tw_built_kernel){.count = computes ? 3 : 1};
    for (uint32_t i = 0; i < built->count; i++) {
        slot *place = &work->slots[work->slots_count++];
        *place = (slot){.request = request, .thread = first + i, .kernel = built, .index = i};
        TW_TRY(find_or_schedule(self, work, place, error));
    }
    return TW_OK;
}

static tw_status compile_missing(tw_compiler *self, order *work, tw_error *error) {
    tw_batch batch = {&self->toolchain,  work->builds, work->builds_count, &self->files, &work->arena,
                      self->interrupted, NULL};
    const tw_status status = tw_batch_run(&batch, error);
    for (size_t i = 0; i < work->builds_count; i++) {
        keep_on_disk(self, work->builds[i]);
    }
    TW_TRY(status);
    for (const slot *place = work->slots; place < work->slots + work->slots_count; place++) {
        const tw_build *build = place->build;
        if (build && !find_in_memory(self, place)) {
            TW_TRY(adopt(self, place, &build->result, build->can_be_kept, error));
        }
    }
    return TW_OK;
}

static tw_status carry_out(tw_compiler *self, order *work, const tw_program *program, tw_built_kernel *built,
                           tw_error *error) {
    work->slots = TW_ARENA_NEW(&work->arena, slot, 3 * (size_t)program->kernels_count);
    work->builds = TW_ARENA_NEW(&work->arena, tw_build *, 3 * (size_t)program->kernels_count);
    if (!work->slots || !work->builds) {
        return tw_out_of_memory(error);
    }
    for (uint32_t i = 0; i < program->kernels_count; i++) {
        TW_TRY(order_kernel(self, work, program, &program->kernels[i], &built[i], error));
    }
    return work->builds_count ? compile_missing(self, work, error) : TW_OK;
}

tw_status tw_compiler_build(tw_compiler *compiler, const tw_program *program, tw_built_kernel *built, tw_error *error) {
    if (!tw_device_directory()) {
        return tw_fail(error, TW_ERROR_SYSTEM, "the library's device/ folder is missing: install Tilewright again");
    }
    order work = {0};
    compiler->files.round++;
    const tw_status status = carry_out(compiler, &work, program, built, error);
    for (size_t i = 0; i < work.builds_count; i++) {
        tw_cache_entry_free(&work.builds[i]->result);
    }
    tw_arena_free(&work.arena);
    return status;
}
