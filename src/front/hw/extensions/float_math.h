/* The processors' floating-point operations on bit patterns, for scalar and vector instructions alike.
 *
 * Rounding is always to nearest even, whatever an instruction asks for. Sums and products take denormals as zero and
 * flush them, and the multiply-add is the SFPU's. All else is as RISC-V specifies. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Its value is the width in bits. */
typedef enum { TW_HALF = 16, TW_SINGLE = 32 } tw_float_width;

static inline uint32_t tw_float_sign(tw_float_width width) { return 1U << (width - 1); }

double tw_float_value(uint32_t x, tw_float_width width);
/* Rounds, and gives the one canonical NaN. */
uint32_t tw_float_from(double value, tw_float_width width);
/* Rounds, and saturates to an integer of `bits`. A NaN gives the largest. */
uint32_t tw_float_to_integer(double value, uint32_t bits, bool is_signed);

uint32_t tw_float_add(uint32_t a, uint32_t b, tw_float_width width);
uint32_t tw_float_multiply(uint32_t a, uint32_t b, tw_float_width width);
/* a * b + c, of singles. `negations` has 1 for c and 2 for the product. */
uint32_t tw_float_multiply_add(uint32_t a, uint32_t b, uint32_t c, uint32_t negations);
uint32_t tw_float_extreme(uint32_t a, uint32_t b, bool is_maximum, tw_float_width width);
/* `mode` is 0 for b's sign, 1 for its opposite, and 2 for the product of both signs. */
uint32_t tw_float_inject_sign(uint32_t a, uint32_t b, uint32_t mode, tw_float_width width);
/* The one bit that fclass gives. */
uint32_t tw_float_class(uint32_t x, tw_float_width width);
