/* The instructions of hand-written vector code (SFPI). A SFPI call takes a code and three operands.
 *
 * A value is 32 lanes, named by a handle. Lane n of Dest's vector v is in face v / 8, at row v % 8 / 2 * 4 + n / 8 and
 * column n % 8 * 2 + v % 2. A mask has a bit for each lane. Which lanes are enabled is the kernel's own affair: it
 * passes their mask to the two instructions that heed it. */
#pragma once

/* X(NAME, operands, formula of src/tile/vector/formulas.h, class)
 *   SIMPLE     Takes a cycle.
 *   IMMEDIATE  The same, and a scalar operand is part of the instruction.
 *   MULTIPLIER Takes a second cycle if the next instruction needs the result.
 *   TEST       Gives a mask and not a handle. */
/* clang-format off */
#define TW_SFPI_COMPUTATIONS(X) \
    X(ABSOLUTE, 1, absolute_in_register, SIMPLE) \
    X(MINIMUM, 2, minimum_in_register, MULTIPLIER) \
    X(MAXIMUM, 2, maximum_in_register, MULTIPLIER) \
    X(ROUGH_RECIPROCAL, 1, rough_reciprocal, SIMPLE) \
    X(EXPONENT, 1, exponent, SIMPLE) \
    X(BIASED_EXPONENT, 1, biased_exponent, SIMPLE) \
    X(MANTISSA, 1, mantissa, SIMPLE) \
    X(SET_EXPONENT, 2, set_exponent, IMMEDIATE) \
    X(ADD_EXPONENT, 2, add_exponent, IMMEDIATE) \
    X(SET_FIELD, 3, set_field, IMMEDIATE)             /* value, source, the bits that are taken from the source */ \
    X(ADD_INT, 2, add_int, IMMEDIATE) \
    X(SUBTRACT_INT, 2, subtract_int, IMMEDIATE) \
    X(ABSOLUTE_INT, 1, absolute_int, SIMPLE) \
    X(AND, 2, bit_and, SIMPLE) \
    X(OR, 2, bit_or, SIMPLE) \
    X(XOR, 2, bit_xor, SIMPLE) \
    X(NOT, 1, bit_not, SIMPLE) \
    X(SHIFT, 2, shift_either_way, IMMEDIATE)          /* to the right if the distance is negative */ \
    X(LEADING_ZEROS, 1, leading_zeros, SIMPLE) \
    X(LOW_PRODUCT, 2, low_product, MULTIPLIER) \
    X(HIGH_PRODUCT, 2, high_product, MULTIPLIER) \
    X(SWAP_INT_FORM, 1, swap_int_form, SIMPLE)        /* two's complement to sign and magnitude, or back */ \
    X(TO_FLOAT, 1, magnitude_to_float, SIMPLE) \
    X(TO_MAGNITUDE, 3, float_to_magnitude, IMMEDIATE) /* value, largest result, the sign bit if it is kept */ \
    X(TO_BF16, 1, round_away, SIMPLE) \
    X(SAME, 2, same, TEST) \
    X(BELOW, 2, below, TEST) \
    X(BELOW_INT, 2, difference_is_negative, TEST)

#define TW_LANE_ENUMERATOR(name, ...) TW_SFPI_##name,
typedef enum {
    TW_SFPI_COMPUTATIONS(TW_LANE_ENUMERATOR)
    TW_SFPI_ADD,        /* two floats, as for the next two */
    TW_SFPI_SUBTRACT,
    TW_SFPI_MULTIPLY,
    TW_SFPI_CONSTANT,   /* a scalar */
    TW_SFPI_NEGATE,     /* value */
    TW_SFPI_MERGE,      /* old value or TW_NO_VALUE, new value, mask of the lanes that take the new one */
    TW_SFPI_ROTATE,     /* value; 1 to bring in zeros. Each row of eight lanes moves up by one */
    TW_SFPI_STAGE,      /* the first three values of a transposition */
    TW_SFPI_TRANSPOSED, /* its fourth value; which row of eight lanes to take from each of the four */
    TW_SFPI_LOAD,       /* vector of Dest, counted from the cursor; unused; unused. The code has a tw_lane_format */
    TW_SFPI_STORE,      /* that vector, value, mask */
    TW_SFPI_POINT,      /* tile that the cursor counts from */
    TW_SFPI_ADVANCE,    /* vectors by which the cursor moves */
    TW_SFPI_NEXT_FACE,  /* vectors by which it moves from where the last of these left it */
    TW_SFPI_REWIND      /* back to the start of the tile */
} tw_sfpi_instruction;
#undef TW_LANE_ENUMERATOR
/* clang-format on */

typedef enum { TW_SFPI_FLOAT, TW_SFPI_FP32, TW_SFPI_BF16, TW_SFPI_INT32, TW_SFPI_UINT16 } tw_lane_format;

#define TW_SFPI_INSTRUCTION_OF(code) ((code)&255U)
#define TW_SFPI_SCALAR(operand) (0x100U << (operand)) /* the operand is the same number in every lane */
#define TW_SFPI_UNSIGNED 0x800U
#define TW_SFPI_STOCHASTIC 0x1000U /* TO_FLOAT was asked to round at random, which is refused if it rounds at all */
#define TW_SFPI_COMPUTED 0x10000U  /* the compiler does not know the vector of a load or a store */
#define TW_SFPI_FORMAT(format) ((uint32_t)(format) << 13)
#define TW_SFPI_FORMAT_OF(code) ((code) >> 13 & 7U)

/* Handles are unlike addresses and common numbers, so that few words of memory are mistaken for one. */
#define TW_NO_VALUE 0U
#define TW_FIRST_HANDLE 0xDA7A5000U
/* The first handles name the card's constants. */
typedef enum {
    TW_ZERO,
    TW_PLUS_ONE,
    TW_MINUS_ONE,
    TW_POINT_8373,
    TW_TWICE_THE_LANE,
    TW_LANE_CONSTANTS
} tw_lane_constant;
