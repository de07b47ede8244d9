/* A finished plan: the builder's drafts laid out as a program, and the words of it that are addresses. */
#include "tilewright/plan.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "common/argument_layout.h"
#include "ops/builder.h"
#include "ops/operands.h"
#include "tilewright/paths.h"

enum { MAX_RUNTIME_ARGS = 341 };

typedef struct {
    uint32_t *word;
    uint32_t place;
    bool in_l1;
} address_patch;

struct tw_plan {
    tw_arena arena; /* holds the plan itself too */
    uint32_t input_count, output_count;
    const tw_tensor_spec *specs[TW_MAX_OPERANDS]; /* of the inputs, then the outputs; NULL if absent */
    tw_kernel kernels[TW_PLAN_KERNELS];
    tw_program program;
    address_patch patches[TW_PLAN_KERNELS * TW_MAX_OPERANDS + TW_PLAN_CBS];
    uint32_t patches_count;
};

static void put_words(uint32_t *to, tw_words words) {
    if (words.count) {
        memcpy(to, words.words, words.count * sizeof *to);
    }
}

static void add_patch(tw_plan *plan, uint32_t *word, const tw_operand *tensor) {
    if (tensor && tensor->present) {
        plan->patches[plan->patches_count++] =
            (address_patch){word, tensor->place, tensor->spec.memory.buffer == TW_L1};
    }
}

static void lay_out_common_args(tw_builder *builder, tw_plan *plan, const tw_kernel_draft *draft, tw_kernel *kernel) {
    const uint32_t count = draft->tensors_count + draft->shared.count;
    uint32_t *words = TW_ARENA_NEW(&builder->arena, uint32_t, count);
    if (!words) {
        return;
    }
    for (uint32_t i = 0; i < draft->tensors_count; ++i) {
        add_patch(plan, &words[i], draft->tensors[i]);
    }
    put_words(words + draft->tensors_count, draft->shared);
    kernel->common_args = (tw_words){words, count};
}

/* Returns how many each core has. */
static uint32_t lay_out_core_args(tw_builder *builder, const tw_kernel_draft *draft, tw_kernel *kernel) {
    uint32_t longest = 0;
    for (uint32_t i = 0; i < TW_GRID_SIDE * TW_GRID_SIDE; ++i) {
        longest = tw_max(longest, draft->core_words[i].count);
    }
    tw_core cores[TW_MAX_CORES];
    const uint32_t count = longest ? tw_core_set_list(&kernel->cores, true, cores) : 0;
    tw_core_args *args = TW_ARENA_NEW(&builder->arena, tw_core_args, count);
    uint32_t *words = TW_ARENA_NEW(&builder->arena, uint32_t, count * longest);
    for (uint32_t i = 0; args && words && i < count; ++i, words += longest) {
        put_words(words, draft->core_words[cores[i].y * TW_GRID_SIDE + cores[i].x]);
        args[i] = (tw_core_args){cores[i], {words, longest}};
    }
    kernel->core_args = args;
    kernel->core_args_count = count;
    return longest;
}

static void lay_out_compile_args(tw_builder *builder, const tw_kernel_draft *draft, uint32_t core_words,
                                 tw_kernel *kernel) {
    uint32_t count = TW_ARG_SETTINGS + draft->settings.count;
    uint32_t *words = TW_ARENA_NEW(&builder->arena, uint32_t, count + draft->tensors_count * TW_MAX_ACCESSOR_ARGS);
    if (!words) {
        return;
    }
    words[TW_ARG_TENSOR_COUNT] = draft->tensors_count;
    words[TW_ARG_FIRST_ACCESSOR] = count;
    words[TW_ARG_COMMON_COUNT] = kernel->common_args.count;
    words[TW_ARG_CORE_COUNT] = core_words;
    put_words(words + TW_ARG_SETTINGS, draft->settings);
    for (uint32_t i = 0; i < draft->tensors_count && kernel->kind != TW_KERNEL_COMPUTE; ++i) {
        const tw_operand *tensor = draft->tensors[i];
        count += tw_spec_accessor_args(tensor->present ? &tensor->spec : NULL, builder->target, words + count);
    }
    kernel->compile_args = (tw_words){words, count};
}

static void lay_out_kernel(tw_builder *builder, tw_plan *plan, const tw_kernel_draft *draft, tw_kernel *kernel) {
    const char *directory = tw_kernels_directory();
    if (!directory) {
        builder->status = tw_fail(builder->error, TW_ERROR_SYSTEM, "the kernels are not installed beside the library");
        return;
    }
    *kernel = draft->kernel;
    kernel->source = tw_text(builder, "%s/%s", directory, draft->kernel.source);
    kernel->include_paths = tw_arena_copy(&builder->arena, &directory, sizeof directory);
    kernel->include_paths_count = 1;
    lay_out_common_args(builder, plan, draft, kernel);
    const uint32_t core_words = lay_out_core_args(builder, draft, kernel);
    lay_out_compile_args(builder, draft, core_words, kernel);
    tw_require(builder, core_words + kernel->common_args.count <= MAX_RUNTIME_ARGS,
               "%s needs %u runtime arguments and the limit is %d", draft->kernel.source,
               core_words + kernel->common_args.count, MAX_RUNTIME_ARGS);
}

static void lay_out(tw_builder *builder, tw_plan *plan) {
    plan->input_count = builder->input_count;
    plan->output_count = builder->output_count;
    for (uint32_t i = 0; i < builder->input_count + builder->output_count; ++i) {
        const tw_operand *operand = &builder->operands[i];
        plan->specs[i] = operand->present ? tw_arena_copy(&builder->arena, &operand->spec, sizeof operand->spec) : NULL;
    }
    for (uint32_t i = 0; i < builder->kernels_count; ++i) {
        lay_out_kernel(builder, plan, &builder->kernels[i], &plan->kernels[i]);
    }
    tw_circular_buffer *cbs = tw_arena_copy(&builder->arena, builder->cbs, builder->cbs_count * sizeof *cbs);
    for (uint32_t i = 0; cbs && i < builder->cbs_count; ++i) {
        add_patch(plan, &cbs[i].tensor_address, builder->cb_tensors[i]);
    }
    const size_t semaphore_bytes = builder->semaphores_count * sizeof *builder->semaphores;
    plan->program = (tw_program){.kernels = plan->kernels,
                                 .kernels_count = builder->kernels_count,
                                 .cbs = cbs,
                                 .cbs_count = builder->cbs_count,
                                 .semaphores = tw_arena_copy(&builder->arena, builder->semaphores, semaphore_bytes),
                                 .semaphores_count = builder->semaphores_count};
}

tw_status tw_finish_plan(tw_builder *builder, tw_plan **plan) {
    *plan = tw_require_l1(builder, 0, "its circular buffers") ? TW_ARENA_NEW(&builder->arena, tw_plan, 1) : NULL;
    if (*plan) {
        lay_out(builder, *plan);
    }
    tw_restore_modes(&builder->callers_modes);
    if (*plan && tw_planning(builder)) {
        (*plan)->arena = builder->arena;
        return TW_OK;
    }
    *plan = NULL;
    tw_arena_free(&builder->arena);
    return builder->status == TW_OK ? tw_out_of_memory(builder->error) : builder->status;
}

uint32_t tw_plan_input_count(const tw_plan *plan) { return plan->input_count; }

uint32_t tw_plan_output_count(const tw_plan *plan) { return plan->output_count; }

const tw_tensor_spec *tw_plan_input(const tw_plan *plan, uint32_t index) {
    return index < plan->input_count ? plan->specs[index] : NULL;
}

const tw_tensor_spec *tw_plan_output(const tw_plan *plan, uint32_t index) {
    return index < plan->output_count ? plan->specs[plan->input_count + index] : NULL;
}

tw_status tw_plan_program(tw_plan *plan, const uint32_t *addresses, const tw_program **program, tw_error *error) {
    for (uint32_t i = 0; i < plan->patches_count; ++i) {
        const address_patch patch = plan->patches[i];
        if (patch.in_l1 && addresses[patch.place] == 0) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "address %u is 0, which no tensor in L1 has", patch.place);
        }
        *patch.word = addresses[patch.place];
    }
    *program = &plan->program;
    return TW_OK;
}

void tw_plan_destroy(tw_plan *plan) {
    if (plan) {
        tw_arena arena = plan->arena;
        tw_arena_free(&arena);
    }
}
