#include "host/validate.h"

#include <stdio.h>

#include "base/error.h"
#include "spec/core_sets.h"
#include "tw_abi/memory_map.h"

enum { MAX_KERNELS = 3 * TW_MAX_TENSIX_CORES, MAX_COMPILE_ARGS = 65536, MAX_ENTRIES = 65536, NAME_BYTES = 256 };
/* ttnn's limits. A CB's counters have 16 bits. */
enum { MAX_OWN_AND_COMMON_ARGUMENTS = 4094, MAX_CB_PAGES = 65535, CB_OFFSET_ALIGNMENT = 16 };

static tw_status check_array(const void *items, uint32_t count, uint32_t limit, const char *owner, const char *what,
                             tw_error *error) {
    if (count > limit) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s has %u %s; the limit is %u", owner, count, what, limit);
    }
    if (count > 0 && !items) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s has %u %s and a NULL pointer to them", owner, count, what);
    }
    return TW_OK;
}

static tw_status check_kernel_config(const tw_kernel *kernel, const char *name, tw_error *error) {
    if ((uint32_t)kernel->kind > TW_KERNEL_COMPUTE) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the kind of %s is not a value of tw_kernel_kind", name);
    }
    if (kernel->noc >= TW_NOCS) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s is on NoC %u; there are NoC 0 and NoC 1", name, kernel->noc);
    }
    if ((uint32_t)kernel->compute.fidelity > TW_HIFI4) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the fidelity of %s is not a value of tw_fidelity", name);
    }
    return TW_OK;
}

static tw_status check_build_inputs(const tw_kernel *kernel, const char *name, tw_error *error) {
    const tw_words *args = &kernel->compile_args;
    TW_TRY(check_array(args->words, args->count, MAX_COMPILE_ARGS, name, "compile-time arguments", error));
    TW_TRY(check_array(kernel->named_args, kernel->named_args_count, MAX_ENTRIES, name, "named arguments", error));
    TW_TRY(check_array(kernel->defines, kernel->defines_count, MAX_ENTRIES, name, "defines", error));
    TW_TRY(check_array(kernel->include_paths, kernel->include_paths_count, MAX_ENTRIES, name, "include paths", error));
    bool whole = true;
    for (uint32_t i = 0; i < kernel->named_args_count; i++) {
        whole = whole && kernel->named_args[i].name;
    }
    for (uint32_t i = 0; i < kernel->defines_count; i++) {
        whole = whole && kernel->defines[i].name && kernel->defines[i].value;
    }
    for (uint32_t i = 0; i < kernel->include_paths_count; i++) {
        whole = whole && kernel->include_paths[i];
    }
    return whole ? TW_OK : tw_fail(error, TW_ERROR_ARGUMENT, "%s has a NULL name, value or include path", name);
}

/* ttnn keeps arguments in a table that ends at the kernel's last column and last row, and does not check the index. */
static tw_core last_column_and_row(const tw_core_set *cores) {
    tw_core last = {0};
    for (uint32_t i = 0; i < cores->count; i++) {
        last.x = cores->ranges[i].end.x > last.x ? cores->ranges[i].end.x : last.x;
        last.y = cores->ranges[i].end.y > last.y ? cores->ranges[i].end.y : last.y;
    }
    return last;
}

static tw_status check_runtime_args(const tw_kernel *kernel, const char *name, const tw_chip_spec *chip,
                                    tw_error *error) {
    const tw_words *common = &kernel->common_args;
    TW_TRY(check_array(common->words, common->count, TW_MAX_COMMON_ARGUMENTS, name, "common runtime arguments", error));
    TW_TRY(check_array(kernel->core_args, kernel->core_args_count, MAX_ENTRIES, name, "cores with arguments", error));
    const tw_core last = last_column_and_row(&kernel->cores);
    for (uint32_t i = 0; i < kernel->core_args_count; i++) {
        const tw_core_args *own = &kernel->core_args[i];
        if (own->core.x >= chip->grid_x || own->core.y >= chip->grid_y) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "%s has arguments for core (%u, %u), outside the %u x %u grid",
                           name, own->core.x, own->core.y, chip->grid_x, chip->grid_y);
        }
        if (own->args.count > 0 && (own->core.x > last.x || own->core.y > last.y)) {
            return tw_fail(error, TW_ERROR_ARGUMENT,
                           "%s has arguments for core (%u, %u), beyond its own last column or row, which crashes ttnn",
                           name, own->core.x, own->core.y);
        }
        TW_TRY(check_array(own->args.words, own->args.count, MAX_OWN_AND_COMMON_ARGUMENTS - common->count, name,
                           "runtime arguments beside its common ones", error));
    }
    return TW_OK;
}

static tw_status check_kernel(const tw_kernel *kernel, uint32_t index, const tw_chip_spec *chip, tw_error *error) {
    if (!kernel->source || !*kernel->source) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "kernel %u has no source", index);
    }
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "kernel %u (%.200s)", index, kernel->source_is_text ? "given as text" : kernel->source);
    TW_TRY(check_kernel_config(kernel, name, error));
    TW_TRY(tw_core_set_check(&kernel->cores, chip->grid_x, chip->grid_y, name, error));
    TW_TRY(check_build_inputs(kernel, name, error));
    return check_runtime_args(kernel, name, chip, error);
}

static tw_status check_format(const tw_cb_format *format, uint32_t bytes, tw_error *error) {
    if (format->index >= TW_CBS) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "there is no CB %u; the last is %u", format->index, TW_CBS - 1);
    }
    if (!tw_tile_bytes(format->dtype)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the type of CB %u is not a value of tw_dtype", format->index);
    }
    if (bytes == 0 || format->page_bytes == 0 || bytes % format->page_bytes != 0) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "CB %u has %u B, which is not one or more whole pages of %u B",
                       format->index, bytes, format->page_bytes);
    }
    if (bytes / format->page_bytes > MAX_CB_PAGES) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "CB %u has %u pages; the limit is %d", format->index,
                       bytes / format->page_bytes, MAX_CB_PAGES);
    }
    return TW_OK;
}

static tw_status check_cb(const tw_circular_buffer *cb, const tw_chip_spec *chip, tw_error *error) {
    TW_TRY(check_array(cb->formats, cb->formats_count, TW_CBS, "a CB", "formats", error));
    if (cb->formats_count == 0) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a CB of %u B has no format, and so no number", cb->bytes);
    }
    for (uint32_t i = 0; i < cb->formats_count; i++) {
        TW_TRY(check_format(&cb->formats[i], cb->bytes, error));
    }
    if (cb->tensor_address && cb->tensor_offset % CB_OFFSET_ALIGNMENT != 0) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "CB %u starts %u B into its tensor, which is not a multiple of %d",
                       cb->formats[0].index, cb->tensor_offset, CB_OFFSET_ALIGNMENT);
    }
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "CB %u", cb->formats[0].index);
    return tw_core_set_check(&cb->cores, chip->grid_x, chip->grid_y, name, error);
}

static tw_status check_semaphore(const tw_semaphore *semaphore, const tw_chip_spec *chip, tw_error *error) {
    if (semaphore->id >= TW_SEMAPHORES) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "there is no semaphore %u; the last is %u", semaphore->id,
                       TW_SEMAPHORES - 1);
    }
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "semaphore %u", semaphore->id);
    return tw_core_set_check(&semaphore->cores, chip->grid_x, chip->grid_y, name, error);
}

tw_status tw_validate_program(const tw_program *program, const tw_chip_spec *chip, tw_error *error) {
    const char *name = "the program";
    TW_TRY(check_array(program->kernels, program->kernels_count, MAX_KERNELS, name, "kernels", error));
    TW_TRY(check_array(program->cbs, program->cbs_count, MAX_ENTRIES, name, "CBs", error));
    TW_TRY(check_array(program->semaphores, program->semaphores_count, MAX_ENTRIES, name, "semaphores", error));
    for (uint32_t i = 0; i < program->kernels_count; i++) {
        TW_TRY(check_kernel(&program->kernels[i], i, chip, error));
    }
    for (uint32_t i = 0; i < program->cbs_count; i++) {
        TW_TRY(check_cb(&program->cbs[i], chip, error));
    }
    for (uint32_t i = 0; i < program->semaphores_count; i++) {
        TW_TRY(check_semaphore(&program->semaphores[i], chip, error));
    }
    return TW_OK;
}
