/* Every routine of a tw_form, compiled for the including file's TW_WIDTH. */
#pragma once

#include "tensix/form/eltwise.h"
#include "tensix/form/matmul.h"
#include "tensix/form/move.h"
#include "tensix/form/pack.h"
#include "tensix/form/reduce.h"
#include "tensix/form/unpack.h"

#define TW_FORM_ROUTINES                                                                                          \
    {                                                                                                             \
        .unpack = unpack_tile, .pack = pack_tile, .cut = cut_tile, .add_zero = add_zero_to_tile,                  \
        .transpose = transpose_tile, .broadcast = broadcast_tile, .find_nonzero = find_nonzero, .add = add_tiles, \
        .multiply = multiply_tiles, .prepare_factor = prepare_factor, .matmul = matmul_tiles, .sum = sum_tile,    \
        .max = max_tile                                                                                           \
    }
