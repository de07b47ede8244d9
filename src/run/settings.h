/* The settings in force for a chip, whichever the front end: checked, with defaults filled in, and owning their text.
 */
#pragma once

#include "check/checker.h"
#include "tile/simd/backend.h"
#include "tilewright/options.h"

typedef struct {
    tw_options options;
    const tw_chip_spec *spec;
    tw_simd simd;
    uint32_t rules_off, most_check_mebibytes;
    tw_suppressions *suppressions;
    tw_arena text;
} tw_settings;

/* `settings` is zeroed, and stays free of resources if this fails. */
tw_status tw_settings_init(tw_settings *settings, tw_options options, tw_error *error);
/* Changes one that can change between launches, or nothing. */
tw_status tw_settings_change(tw_settings *settings, const char *name, const char *value, tw_error *error);
tw_check_options tw_settings_checks(const tw_settings *settings);
void tw_settings_free(tw_settings *settings);

/* Whether a setting exists and holds for as long as its device is open. */
bool tw_option_is_fixed(const char *name);

/* NULL names the default. */
tw_status tw_find_chip(const char *name, const tw_chip_spec **spec, tw_error *error);
