/* How each operation of tw_abi/vector_ops.h is computed. */
#pragma once

#include "tile/vector/formulas.h"
#include "tile/vector/vector.h"

typedef struct {
    tw_formula formula;
    tw_formula rounding; /* to bf16, with TW_VECTOR_NARROW */
    bool gives_integers;
} tw_vector_recipe;

tw_vector_recipe tw_vector_recipe_of(uint32_t word, bool ideal);
