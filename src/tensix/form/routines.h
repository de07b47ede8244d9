/* Every routine of a tw_form, compiled for the including file's TW_WIDTH. */
#pragma once

#include "tensix/form/eltwise.h"
#include "tensix/form/ideal.h"
#include "tensix/form/matmul.h"
#include "tensix/form/survey.h"
#include "tensix/form/unpack.h"

/* clang-format off */
#define SHARED_ROUTINES \
    .unpack = unpack_tile, .cut = cut_tile, .transpose = transpose_tile, .broadcast = broadcast_tile, \
    .find_nonzero = find_nonzero, .highest_magnitude = highest_magnitude, .prepare_factor = prepare_factor, \
    .max = max_tile

#define TW_FORM_ROUTINES { \
    .card = {SHARED_ROUTINES, .pack = pack_tile, .add_zero = add_zero_to_tile, .add = add_tiles, \
             .multiply = multiply_tiles, .matmul = matmul_tiles, .sum = sum_tile}, \
    .ideal = {SHARED_ROUTINES, .pack = ideal_pack, .add_zero = ideal_add_zero, .add = ideal_add, \
              .multiply = ideal_multiply, .matmul = ideal_matmul, .sum = ideal_sum}}
/* clang-format on */
