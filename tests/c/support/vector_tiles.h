/* Operands for the vector unit, and a way to run an operation on them. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
/* cmocka.h needs those four before it. */
#include <cmocka.h>

#include "base/numbers.h"
#include "tile/vector/vector.h"

/* Round 0 has ordinary numbers. Later ones have short mantissas, special values and the ends of the range. */
void fill_vector_operands(tw_tile tiles[3], uint32_t round, uint64_t *seed);

/* Runs the word on Dest tiles 0 to 2 and returns tile 0. Fails the test if two SIMD forms differ. `parameters` may be
 * NULL. */
tw_tile run_in_every_form(uint32_t word, const uint32_t *parameters, const tw_tile tiles[3], bool fp32_dest);
