/* A thread's floating-point modes and locale. A caller may have set any, as torch.set_flush_denormal, a library built
 * with -ffast-math or a GUI toolkit does, and no bit, cycle or printed number may depend on them. */
#pragma once

#include <fenv.h>
#include <locale.h>

typedef struct {
    fenv_t floats;
    locale_t locale;
} tw_modes;

/* Sets those with which a C program starts, and returns the caller's. A new thread inherits the floating-point ones. */
tw_modes tw_set_standard_modes(void);
void tw_restore_modes(const tw_modes *callers);
