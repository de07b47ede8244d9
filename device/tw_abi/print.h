/* The arguments of the PRINT call: a kind, the low and high words of a value, and the number of the format's argument
 * that the value belongs to. The other two are zero.
 *
 * Between a FORMAT and its END, values wait for their places in the format. Outside, they are written as they come. */
#pragma once

typedef enum {
    TW_PRINT_FORMAT, /* the address of a string literal in the style of std::format */
    TW_PRINT_END,
    TW_PRINT_LITERAL, /* the address of a string literal */
    TW_PRINT_CHARACTER,
    TW_PRINT_SEPARATOR, /* a character between the values of one argument, which no width applies to */
    TW_PRINT_BOOLEAN,
    TW_PRINT_SIGNED,
    TW_PRINT_UNSIGNED,
    TW_PRINT_FLOAT,
    TW_PRINT_DOUBLE,
    /* Settings of the stream style. All but the width last. */
    TW_PRINT_WIDTH,
    TW_PRINT_PRECISION,
    TW_PRINT_BASE,    /* a conversion of printf: d, o or x */
    TW_PRINT_NOTATION /* likewise: f or g */
} tw_print_kind;
