#pragma once

#include <stdbool.h>

/* Whether a setting exists and holds for as long as its device is open. */
bool tw_option_is_fixed(const char *name);
