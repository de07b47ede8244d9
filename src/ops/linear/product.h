/* What the ops that start with x @ weight + bias share: the checks, the split, and the CBs and arguments of
 * kernels/linear/{operands,product}.h. */
#pragma once

#include "base/numbers.h"
#include "ops/linear/teams.h"
#include "ops/operands.h"
#include "tilewright/ops/linear.h"

typedef struct {
    const tw_operand *x, *weight, *room, *bias;
    const tw_weight_split *fixed_split;
    tw_fidelity fidelity;
    tw_matmul_split split;
    tw_core_set cores;
} tw_product;

typedef struct {
    const char *weight_side, *x_side, *compute;
} tw_product_sources;

/* The product's tensors and arguments come first in each. */
typedef struct {
    tw_kernel_draft *weight_side, *x_side, *compute;
} tw_product_kernels;

/* Adds and checks the inputs x, weight, room and bias. */
tw_product tw_add_product_inputs(tw_builder *builder, const tw_linear_args *args);

/* The shape of the product, placed as x is; a shard of x becomes as much wider or narrower as the tensor. */
tw_tensor_spec tw_product_spec(const tw_product *product, tw_dtype dtype);

/* `costs` has the op's own needs; the rest of it is filled in here. Then adds the CBs and semaphores. */
bool tw_split_product(tw_builder *builder, tw_product *product, tw_matmul costs);
tw_compute_config tw_product_config(const tw_product *product);
/* `settings` are those of the side of x and of the compute kernel. */
tw_product_kernels tw_add_product_kernels(tw_builder *builder, const tw_product *product, tw_product_sources sources,
                                          tw_words weight_settings, tw_words settings, tw_compute_config config);
linear_part tw_product_part(const tw_product *product, tw_seat seat);
/* Appends each core's linear_part to a kernel's arguments. */
void tw_pass_parts(tw_builder *builder, const tw_product *product, tw_kernel_draft *kernel);
