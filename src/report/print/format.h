/* Turns the values that a kernel prints into text. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "sim/code_info.h"
#include "tw_abi/print.h"

typedef struct {
    tw_print_kind kind;
    uint32_t argument;
    uint64_t bits;
} tw_printed;

/* The parts of a std::format specification. All zeros is the default. */
typedef struct {
    char fill, align, sign, type;
    bool alternate, pads_with_zeros, has_precision;
    uint32_t width, precision;
} tw_print_style;

void tw_print_value(FILE *out, const tw_code_info *code, const tw_printed *value, const tw_print_style *style);
/* A placeholder that is malformed or has no argument is written as it stands. */
void tw_print_formatted(FILE *out, const tw_code_info *code, const char *format, const tw_printed *values,
                        size_t count);
