/* The tables of tile/routines.h in one SIMD back end. */
#include "tile/matrix/eltwise.h"
#include "tile/matrix/ideal.h"
#include "tile/matrix/matmul.h"
#include "tile/pack/unpack.h"
#include "tile/survey.h"

/* clang-format off */
#define SHARED_ROUTINES \
    .unpack = unpack_tile, .cut = cut_tile, .transpose = transpose_tile, .broadcast = broadcast_tile, \
    .find_nonzero = find_nonzero, .highest_magnitude = highest_magnitude, .prepare_factor = prepare_factor, \
    .max = max_tile

const tw_routine_sets TW_BACKEND(tw_routines) = {
    .card = {SHARED_ROUTINES, .pack = pack_tile, .add_zero = add_zero_to_tile, .add = add_tiles,
             .multiply = multiply_tiles, .matmul = matmul_tiles, .sum = sum_tile},
    .ideal = {SHARED_ROUTINES, .pack = ideal_pack, .add_zero = ideal_add_zero, .add = ideal_add,
              .multiply = ideal_multiply, .matmul = ideal_matmul, .sum = ideal_sum}};
/* clang-format on */
