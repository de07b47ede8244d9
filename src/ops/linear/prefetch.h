/* The planners' side of a prefetch. kernels/common/prefetch.h is the kernels'. */
#pragma once

#include "ops/linear/teams.h"
#include "ops/operands.h"

/* What an op fills. Without a prefetch, both tensors are absent. */
typedef struct {
    const tw_operand *weight, *room;
    const tw_weight_split *split;
} tw_prefetch_job;

/* Adds and checks two optional inputs: the weight, then the room. */
tw_prefetch_job tw_add_prefetch_inputs(tw_builder *builder, const tw_tensor_spec *weight, const tw_tensor_spec *room,
                                       const tw_weight_split *split);
/* Appends the weight and the room to the tensors of a data movement kernel, and a tw_prefetch_part to the arguments of
 * each of its cores. Cores that have a part but not that kernel get a kernel of their own. */
void tw_pass_prefetch(tw_builder *builder, tw_kernel_draft *kernel, const tw_prefetch_job *job);

bool tw_require_weight(tw_builder *builder, const tw_operand *weight);
/* Either may be absent, but a room needs its split. */
bool tw_require_room(tw_builder *builder, const tw_operand *weight, const tw_operand *room,
                     const tw_weight_split *split);
void tw_describe_weight(tw_matmul *matmul, const tw_operand *weight);
/* The room may be absent. */
tw_prefetch_part tw_prefetch_part_at(const tw_operand *weight, const tw_operand *room, const tw_weight_split *split,
                                     tw_seat seat);
