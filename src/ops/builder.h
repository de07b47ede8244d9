/* What planners build a plan with.
 *
 * The first failure sticks: later calls do nothing, and tw_finish_plan reports it. So a planner checks its arguments,
 * tests `tw_planning` once before it computes with them, and then describes its program with no further tests.
 * kernels/common/arguments.h is the kernels' side of the argument layout. */
#pragma once

#include "base/arena.h"
#include "base/modes.h"
#include "ops/grid.h"
#include "tilewright/ops/destination.h"

enum { TW_MAX_OPERANDS = 16, TW_PLAN_KERNELS = 12, TW_PLAN_CBS = 64, TW_PLAN_SEMAPHORES = 16, TW_GRID_SIDE = 16 };

/* An input or an output. If it is absent, all but its name and place is zero. */
typedef struct {
    const char *name;
    uint32_t place; /* among the plan's addresses */
    bool present;
    tw_tensor_spec spec;
    tw_paging paging; /* for tiles, page_rows and page_columns count them */
} tw_operand;

typedef struct {
    tw_kernel kernel;
    tw_words settings, shared;
    const tw_operand *tensors[TW_MAX_OPERANDS];
    uint32_t tensors_count;
    tw_words *core_words; /* by y * TW_GRID_SIDE + x */
} tw_kernel_draft;

typedef struct {
    const char *op;
    const tw_target *target;
    tw_rates rates; /* the target's */
    tw_error *error;
    tw_status status;
    tw_modes callers_modes;
    tw_arena arena; /* lasts as long as the plan; planners may use it */
    tw_operand operands[TW_MAX_OPERANDS];
    uint32_t input_count, output_count;
    tw_kernel_draft kernels[TW_PLAN_KERNELS];
    uint32_t kernels_count;
    tw_circular_buffer cbs[TW_PLAN_CBS];
    const tw_operand *cb_tensors[TW_PLAN_CBS];
    uint32_t cbs_count;
    tw_semaphore semaphores[TW_PLAN_SEMAPHORES];
    uint32_t semaphores_count;
    uint64_t output_l1_bytes, cb_ends[TW_GRID_SIDE][TW_GRID_SIDE];
} tw_builder;

/* A struct of uint32_t, or an array of them, as words. They are copied by the call that gets them. */
#define TW_WORDS(value) ((tw_words){(const uint32_t *)&(value), sizeof(value) / (sizeof(uint32_t))})

void tw_begin_plan(tw_builder *builder, const char *op, const tw_target *target, tw_error *error);
/* Ends every builder, failed or not. */
tw_status tw_finish_plan(tw_builder *builder, tw_plan **plan);
static inline bool tw_planning(const tw_builder *builder) { return builder->status == TW_OK && !builder->arena.failed; }

/* Unless `holds`, fails with "<op>: <message>". The message names the argument and the limit. Returns tw_planning. */
bool tw_require(tw_builder *builder, bool holds, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* The same for a lack of L1: `what` needs `bytes` more on each core. */
bool tw_require_l1(tw_builder *builder, uint64_t bytes, const char *what);

/* Operands, in the order of the op's header: all inputs, then the outputs. These never return NULL. */
const tw_operand *tw_add_input(tw_builder *builder, const char *name, const tw_tensor_spec *spec);
const tw_operand *tw_add_optional_input(tw_builder *builder, const char *name, const tw_tensor_spec *spec);
/* `spec` has the output's shape and type, and the placement that it gets if `destination` names none. */
const tw_operand *tw_add_output(tw_builder *builder, const char *name, const tw_tensor_spec *spec,
                                tw_destination destination);
/* Stands for an output that is not asked for among a kernel's tensors. */
extern const tw_operand tw_no_operand;

/* What CBs may still take on the fullest core, beside the CBs so far and the plan's new outputs. */
uint32_t tw_l1_left(const tw_builder *builder);
/* A CB of tiles; of none, no CB. CBs on the same cores have the same address on all of them. */
void tw_add_cb(tw_builder *builder, const tw_core_set *cores, uint32_t index, tw_dtype dtype, uint32_t tiles);
void tw_add_cb_of_pages(tw_builder *builder, const tw_core_set *cores, tw_cb_format format, uint32_t pages);
/* A CB over each core's shard of a tensor in L1. */
void tw_add_tensor_cb(tw_builder *builder, const tw_core_set *cores, uint32_t index, const tw_operand *tensor);
void tw_add_semaphore(tw_builder *builder, const tw_core_set *cores, uint32_t id, uint32_t initial_value);

/* `source` is relative to kernels/, which is on the include path. `settings` are the compile-time arguments.
 * A reader is RISCV_1 on NoC 0 and a writer RISCV_0 on NoC 1; change `->kernel` for anything else. Never NULL. */
tw_kernel_draft *tw_add_reader(tw_builder *builder, const char *source, const tw_core_set *cores, tw_words settings);
tw_kernel_draft *tw_add_writer(tw_builder *builder, const char *source, const tw_core_set *cores, tw_words settings);
tw_kernel_draft *tw_add_compute(tw_builder *builder, const char *source, const tw_core_set *cores, tw_words settings,
                                tw_compute_config config);
/* The nth call gives the kernel `tw::tensor<n>()` and `tw::address<n>()`. The tensor may be absent. */
void tw_pass_tensor(tw_builder *builder, tw_kernel_draft *kernel, const tw_operand *tensor);
/* These append runtime arguments: for all cores, and for one. Short lists are padded with zeros to the longest. */
void tw_pass_common(tw_builder *builder, tw_kernel_draft *kernel, tw_words words);
void tw_pass_to_core(tw_builder *builder, tw_kernel_draft *kernel, tw_core core, tw_words words);

uint32_t tw_float_bits(float value);
