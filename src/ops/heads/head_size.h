#pragma once

#include "ops/operands.h"

/* D of a tensor that is parts * heads * D wide. Fails the plan unless D is a multiple of 32. */
static inline uint32_t tw_head_size(tw_builder *builder, const tw_operand *qkv, uint32_t parts, uint32_t heads) {
    const uint32_t width = tw_dimension(qkv, 0);
    const bool splits = heads > 0 && width % ((uint64_t)heads * parts * TW_TILE) == 0;
    tw_require(builder, heads > 0, "heads is 0; it must be at least 1");
    tw_require(builder, splits,
               "qkv is %u wide; with heads = %u it must be %u * heads * D, where D is a multiple of 32", width, heads,
               parts);
    return splits ? width / parts / heads : 0;
}
