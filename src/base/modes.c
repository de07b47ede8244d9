#include "base/modes.h"

tw_modes tw_set_standard_modes(void) {
    /* The C library has this locale ready, so there is nothing to fail or to free. */
    tw_modes callers = {.locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL))};
    fegetenv(&callers.floats);
    fesetenv(FE_DFL_ENV);
    return callers;
}

void tw_restore_modes(const tw_modes *callers) {
    fesetenv(&callers->floats);
    uselocale(callers->locale);
}
