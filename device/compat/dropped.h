// This folder holds what ttnn 0.81.1 no longer has. It still runs here, and each use is a warning that gives the
// release that dropped it and what to write instead. includes.txt lists the include paths.
//
// The mark is a deprecation, whose text src/compiler/output.c reads from the compiler's warning.
#pragma once

#include "tw_device/call.h"

// For a name that no release had.
#define TW_NEVER ""

#define TW_DROPPED(what, release, advice) [[deprecated("dropped|" what "|" release "|" advice "|")]]

// Begins the definition of a function that returns nothing.
#define TW_DROPPED_CALL(name, release, advice) TW_DROPPED(#name, release, advice) TW_INLINE void name

// A function that is not modelled either.
#define TW_DROPPED_AND_REFUSED(name, release, advice) \
    template <auto... values, typename... Arguments>  \
    TW_DROPPED_CALL(name, release, advice)            \
    (Arguments && ...) {                              \
        TW_REFUSE(#name);                             \
    }

// A macro cannot be deprecated, so it mentions a constant that is.
#define TW_DROPPED_MACRO(name, release, advice) \
    TW_DROPPED(#name, release, advice) constexpr bool tw_dropped_##name = false
