/* What comes after a product: the planners' side of kernels/linear/{activation,finisher,blocks}.h. */
#pragma once

#include "ops/linear/product.h"

typedef struct {
    tw_activation activation;
    const tw_operand *residual, *gate, *y;
} tw_epilogue;

linear_settings tw_epilogue_settings(const tw_product *product, const tw_epilogue *end);
/* For tw_split_product. */
tw_matmul tw_epilogue_costs(const tw_rates *rates, const tw_product *product, const tw_epilogue *end);
/* Adds its CBs to a product that has been split, and gives the config of their compute kernel. */
tw_compute_config tw_add_epilogue(tw_builder *builder, tw_product *product, const tw_epilogue *end);
/* Appends y, the residual and the gate to the tensors of the side of x, and a linear_output to its common arguments and
 * to those of the compute kernel. */
void tw_pass_epilogue(tw_builder *builder, const tw_product *product, const tw_epilogue *end,
                      tw_product_kernels kernels);
