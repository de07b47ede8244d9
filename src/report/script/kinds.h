/* What kind of work a program does, by a library op's name or the folders of a stock op's kernels. It only groups a
 * report's lines. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *sign;
    const char *name;
    const char *op_code; /* under which tt-perf-report knows such an op, or NULL */
} tw_op_kind;

extern const tw_op_kind tw_untimed_kind;

const tw_op_kind *tw_kind_of_op(const char *name, const char *const *paths, size_t count);
