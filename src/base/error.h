#pragma once

#include "tilewright/status.h"

/* Fills `error`, which may be NULL, and returns `status`. */
tw_status tw_fail(tw_error *error, tw_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

static inline tw_status tw_out_of_memory(tw_error *error) {
    tw_fail(error, TW_ERROR_SYSTEM, "this computer is out of memory");
    return TW_ERROR_SYSTEM;
}

#define TW_TRY(call)                    \
    do {                                \
        const tw_status tried = (call); \
        if (tried != TW_OK) {           \
            return tried;               \
        }                               \
    } while (0)
