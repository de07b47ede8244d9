#include "ops/builder.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "ops/operands.h"
#include "spec/rates.h"

enum { CB_ALIGNMENT = 64 };

const tw_operand tw_no_operand = {.name = "nothing"};

void tw_begin_plan(tw_builder *builder, const char *op, const tw_target *target, tw_error *error) {
    memset(builder, 0, sizeof *builder);
    builder->callers_modes = tw_set_standard_modes();
    builder->op = op;
    builder->target = target;
    builder->rates = tw_rates_of(target);
    builder->error = error;
    const bool sound = target->grid_x - 1 < TW_GRID_SIDE && target->grid_y - 1 < TW_GRID_SIDE &&
                       target->grid_x * target->grid_y <= TW_MAX_CORES && target->dram_banks > 0;
    tw_require(builder, sound, "target has %u x %u cores and %u DRAM banks; it needs 1 to %d cores and a bank",
               target->grid_x, target->grid_y, target->dram_banks, TW_MAX_CORES);
}

bool tw_require(tw_builder *builder, bool holds, const char *format, ...) {
    if (!holds && tw_planning(builder)) {
        va_list arguments;
        va_start(arguments, format);
        const char *message = tw_arena_vformat(&builder->arena, format, arguments);
        va_end(arguments);
        if (message) {
            builder->status = tw_fail(builder->error, TW_ERROR_ARGUMENT, "%s: %s", builder->op, message);
        }
    }
    return tw_planning(builder);
}

static uint64_t l1_used(const tw_builder *builder) {
    uint64_t fullest = 0;
    for (uint32_t y = 0; y < TW_GRID_SIDE; ++y) {
        for (uint32_t x = 0; x < TW_GRID_SIDE; ++x) {
            fullest = tw_max64(fullest, builder->cb_ends[y][x]);
        }
    }
    return fullest + builder->output_l1_bytes;
}

uint32_t tw_l1_left(const tw_builder *builder) {
    const uint32_t free_bytes = builder->target->l1_free_bytes;
    return free_bytes - (uint32_t)tw_min64(l1_used(builder), free_bytes);
}

bool tw_require_l1(tw_builder *builder, uint64_t bytes, const char *what) {
    const uint64_t needed = l1_used(builder) + bytes;
    if (tw_planning(builder) && needed > builder->target->l1_free_bytes) {
        builder->status = tw_fail(builder->error, TW_ERROR_DEVICE_FULL,
                                  "%s: %s would take L1 to %llu bytes a core, and the limit is the %u that are free; "
                                  "move tensors to DRAM or deallocate some",
                                  builder->op, what, (unsigned long long)needed, builder->target->l1_free_bytes);
    }
    return tw_planning(builder);
}

static const tw_operand *add_operand(tw_builder *builder, const char *name, const tw_tensor_spec *spec,
                                     uint32_t *count) {
    const uint32_t place = builder->input_count + builder->output_count;
    if (!tw_require(builder, place < TW_MAX_OPERANDS, "%s is past the limit of %d tensors", name, TW_MAX_OPERANDS)) {
        return &tw_no_operand;
    }
    ++*count;
    tw_operand *operand = &builder->operands[place];
    *operand = (tw_operand){.name = name, .place = place};
    if (!spec || !tw_require(builder, spec->layout == TW_TILE_LAYOUT, "%s must be in tile layout", name)) {
        return operand;
    }
    tw_error why = {0};
    const bool valid = tw_spec_paging(spec, builder->target, &operand->paging, &why) == TW_OK;
    tw_require(builder, valid, "%s: %s", name, why.message);
    const bool filled = operand->paging.page_rows > 0 && operand->paging.page_columns > 0;
    if (tw_require(builder, filled, "%s is empty; it needs at least 1 element", name)) {
        operand->present = true;
        operand->spec = *spec;
    }
    return operand;
}

const tw_operand *tw_add_optional_input(tw_builder *builder, const char *name, const tw_tensor_spec *spec) {
    return add_operand(builder, name, spec, &builder->input_count);
}

const tw_operand *tw_add_input(tw_builder *builder, const char *name, const tw_tensor_spec *spec) {
    tw_require(builder, spec != NULL, "%s is required", name);
    return tw_add_optional_input(builder, name, spec);
}

const tw_operand *tw_add_output(tw_builder *builder, const char *name, const tw_tensor_spec *spec,
                                tw_destination destination) {
    tw_require(builder, !(destination.existing && destination.memory), "give out or memory_config, not both");
    if (destination.existing) {
        const tw_operand *out =
            add_operand(builder, tw_text(builder, "out (%s)", name), destination.existing, &builder->output_count);
        tw_require_shape(builder, out, spec->shape, spec->rank);
        tw_require_dtype(builder, out, TW_DTYPE(spec->dtype));
        return out;
    }
    tw_tensor_spec placed = *spec;
    if (destination.memory) {
        placed.memory = *destination.memory;
    }
    const char *label = tw_text(builder, "memory_config (of %s)", name);
    const tw_operand *output = add_operand(builder, label, &placed, &builder->output_count);
    if (output->present && placed.memory.buffer == TW_L1) {
        builder->output_l1_bytes += tw_round_up(output->paging.bank_bytes, CB_ALIGNMENT);
        tw_require_l1(builder, 0, label);
    }
    return output;
}

static bool append_cb(tw_builder *builder, const tw_core_set *cores, tw_cb_format format, uint64_t bytes) {
    const tw_cb_format *formats = tw_arena_copy(&builder->arena, &format, sizeof format);
    if (!tw_require(builder, builder->cbs_count < TW_PLAN_CBS, "the program is past the limit of %d CBs",
                    TW_PLAN_CBS)) {
        return false;
    }
    builder->cbs[builder->cbs_count++] =
        (tw_circular_buffer){.cores = *cores, .bytes = (uint32_t)bytes, .formats = formats, .formats_count = 1};
    return true;
}

void tw_add_cb_of_pages(tw_builder *builder, const tw_core_set *cores, tw_cb_format format, uint32_t pages) {
    const uint64_t bytes = (uint64_t)format.page_bytes * pages;
    if (pages == 0 || !append_cb(builder, cores, format, bytes)) {
        return;
    }
    /* As at launch, a CB starts after the last one on any of its cores. */
    tw_core listed[TW_MAX_CORES];
    const uint32_t count = tw_core_set_list(cores, true, listed);
    uint64_t start = 0;
    for (uint32_t i = 0; i < count; ++i) {
        start = tw_max64(start, builder->cb_ends[listed[i].y][listed[i].x]);
    }
    for (uint32_t i = 0; i < count; ++i) {
        builder->cb_ends[listed[i].y][listed[i].x] = start + (bytes + CB_ALIGNMENT - 1) / CB_ALIGNMENT * CB_ALIGNMENT;
    }
}

void tw_add_cb(tw_builder *builder, const tw_core_set *cores, uint32_t index, tw_dtype dtype, uint32_t tiles) {
    tw_add_cb_of_pages(builder, cores, (tw_cb_format){index, dtype, tw_tile_bytes(dtype)}, tiles);
}

void tw_add_tensor_cb(tw_builder *builder, const tw_core_set *cores, uint32_t index, const tw_operand *tensor) {
    const tw_paging *paging = &tensor->paging;
    const uint64_t bytes = (uint64_t)paging->shard_page_rows * paging->shard_page_columns * paging->page_bytes;
    tw_require(builder, tw_is_sharded_in_l1(tensor), "%s must be sharded in L1", tensor->name);
    if (append_cb(builder, cores, (tw_cb_format){index, tensor->spec.dtype, paging->page_bytes}, bytes)) {
        builder->cb_tensors[builder->cbs_count - 1] = tensor;
    }
}

void tw_add_semaphore(tw_builder *builder, const tw_core_set *cores, uint32_t id, uint32_t initial_value) {
    if (tw_require(builder, builder->semaphores_count < TW_PLAN_SEMAPHORES,
                   "the program is past the limit of %d semaphores", TW_PLAN_SEMAPHORES)) {
        builder->semaphores[builder->semaphores_count++] = (tw_semaphore){id, initial_value, *cores};
    }
}

static void append_words(tw_builder *builder, tw_words *list, tw_words more) {
    uint32_t *words = TW_ARENA_NEW(&builder->arena, uint32_t, list->count + more.count);
    if (!words) {
        return;
    }
    if (list->count) {
        memcpy(words, list->words, list->count * sizeof *words);
    }
    if (more.count) {
        memcpy(words + list->count, more.words, more.count * sizeof *words);
    }
    *list = (tw_words){words, list->count + more.count};
}

static tw_kernel_draft *add_kernel(tw_builder *builder, tw_kernel kernel, tw_words settings) {
    if (!tw_require(builder, builder->kernels_count < TW_PLAN_KERNELS, "the program is past the limit of %d kernels",
                    TW_PLAN_KERNELS)) {
        return &builder->kernels[0];
    }
    tw_kernel_draft *draft = &builder->kernels[builder->kernels_count++];
    draft->kernel = kernel;
    draft->core_words = TW_ARENA_NEW(&builder->arena, tw_words, TW_GRID_SIDE * TW_GRID_SIDE);
    append_words(builder, &draft->settings, settings);
    return draft;
}

tw_kernel_draft *tw_add_reader(tw_builder *builder, const char *source, const tw_core_set *cores, tw_words settings) {
    const tw_kernel kernel = {.source = source, .kind = TW_KERNEL_RISCV_1, .noc = 0, .cores = *cores};
    return add_kernel(builder, kernel, settings);
}

tw_kernel_draft *tw_add_writer(tw_builder *builder, const char *source, const tw_core_set *cores, tw_words settings) {
    const tw_kernel kernel = {.source = source, .kind = TW_KERNEL_RISCV_0, .noc = 1, .cores = *cores};
    return add_kernel(builder, kernel, settings);
}

tw_kernel_draft *tw_add_compute(tw_builder *builder, const char *source, const tw_core_set *cores, tw_words settings,
                                tw_compute_config config) {
    const tw_kernel kernel = {.source = source, .kind = TW_KERNEL_COMPUTE, .compute = config, .cores = *cores};
    return add_kernel(builder, kernel, settings);
}

void tw_pass_tensor(tw_builder *builder, tw_kernel_draft *kernel, const tw_operand *tensor) {
    if (tw_require(builder, kernel->tensors_count < TW_MAX_OPERANDS, "a kernel is past the limit of %d tensors",
                   TW_MAX_OPERANDS)) {
        kernel->tensors[kernel->tensors_count++] = tensor;
    }
}

void tw_pass_common(tw_builder *builder, tw_kernel_draft *kernel, tw_words words) {
    if (tw_planning(builder)) {
        append_words(builder, &kernel->shared, words);
    }
}

void tw_pass_to_core(tw_builder *builder, tw_kernel_draft *kernel, tw_core core, tw_words words) {
    if (tw_planning(builder)) {
        append_words(builder, &kernel->core_words[core.y * TW_GRID_SIDE + core.x], words);
    }
}

uint32_t tw_float_bits(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
