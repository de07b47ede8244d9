/* An op is planned in two pure steps. `tw_op_<name>` turns descriptions of the inputs and a target into a plan, which
 * describes the outputs. The caller allocates those; the addresses then give the program. Neither step needs a device,
 * so one plan serves the model and a card.
 *
 * An op's header lists its inputs and outputs in order. An absent input keeps its place, with any address. */
#pragma once

#include "tilewright/program.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_plan tw_plan;

TW_API uint32_t tw_plan_input_count(const tw_plan *plan);
TW_API uint32_t tw_plan_output_count(const tw_plan *plan);
/* NULL for an absent input. */
TW_API const tw_tensor_spec *tw_plan_input(const tw_plan *plan, uint32_t index);
TW_API const tw_tensor_spec *tw_plan_output(const tw_plan *plan, uint32_t index);

/* `addresses` are those of the inputs, then of the outputs. The program belongs to the plan and lasts until the next
 * call. A kernel's source is an absolute path under the directory of the library's kernels. */
TW_API tw_status tw_plan_program(tw_plan *plan, const uint32_t *addresses, const tw_program **program, tw_error *error);
TW_API void tw_plan_destroy(tw_plan *plan);

#ifdef __cplusplus
}
#endif
