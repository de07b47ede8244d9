/* The tile matmul. */
#pragma once

#include "tensix/form/instruction.h"

static void matmul_tiles(const tw_operands *op) {
    for (size_t row = 0; row < TW_TILE; row++) {
        for (size_t column = 0; column < TW_TILE; column += TW_WIDTH) {
            const strand right = {&op->a->at[0][column], false};
            const strand left = {op->b->at[row], true};
            v_store(&op->after->at[row][column], dot(v_load(&op->before->at[row][column]), right, left, 2, op->mode));
        }
    }
}
