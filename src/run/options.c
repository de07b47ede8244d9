#include "tilewright/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "run/settings.h"

typedef enum { TEXT, CHOICE, NUMBER } option_kind;

typedef struct {
    const char *name;
    size_t offset, bytes;
    option_kind kind;
    bool can_change;
    const char *choices; /* in the order of the field's enum */
} option;

#define FIELD(name) #name, offsetof(tw_options, name), sizeof(((tw_options *)NULL)->name)

static const option all_options[] = {
    {FIELD(chip), TEXT, false, NULL},
    {FIELD(cxx), TEXT, false, NULL},
    {FIELD(threads), NUMBER, false, NULL},
    {FIELD(simd), CHOICE, false, "best, portable, avx2, avx512"},
    {FIELD(worker_l1_size), NUMBER, false, NULL},
    {FIELD(l1_small_size), NUMBER, false, NULL},
    {FIELD(checks), CHOICE, true, "on, off, strict"},
    {FIELD(checks_off), TEXT, true, NULL},
    {FIELD(suppressions), TEXT, true, NULL},
    {FIELD(seed), NUMBER, true, NULL},
    {FIELD(cycle_limit), NUMBER, true, NULL},
    {FIELD(arithmetic), CHOICE, true, "card, ideal, compare"},
};

const char *tw_option_name(uint32_t index) { return index < TW_COUNT_OF(all_options) ? all_options[index].name : NULL; }

static const option *option_named(const char *name) {
    for (size_t i = 0; i < TW_COUNT_OF(all_options); i++) {
        if (strcmp(all_options[i].name, name) == 0) {
            return &all_options[i];
        }
    }
    return NULL;
}

bool tw_option_is_fixed(const char *name) {
    const option *setting = option_named(name);
    return setting && !setting->can_change;
}

static bool parse_choice(const char *choices, const char *value, uint64_t *index) {
    for (*index = 0; *choices; ++*index) {
        const size_t length = strcspn(choices, ",");
        if (strlen(value) == length && strncasecmp(choices, value, length) == 0) {
            return true;
        }
        choices += length + strspn(choices + length, ", ");
    }
    return false;
}

static bool parse_number(const char *value, uint64_t largest, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(value, &end, 10);
    return isdigit((unsigned char)value[0]) && !*end && !errno && *number <= largest;
}

/* `source` is what the user called the setting. */
static tw_status set(tw_options *options, const option *setting, const char *source, const char *value,
                     tw_error *error) {
    char *field = (char *)options + setting->offset;
    if (setting->kind == TEXT) {
        memcpy(field, &value, sizeof value);
        return TW_OK;
    }
    uint64_t number = 0;
    const uint64_t largest = setting->bytes == sizeof number ? UINT64_MAX : UINT32_MAX;
    if (setting->kind == CHOICE && !parse_choice(setting->choices, value, &number)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s is '%s'; it must be one of %s", source, value, setting->choices);
    }
    if (setting->kind == NUMBER && !parse_number(value, largest, &number)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s is '%s'; it must be a whole number from 0 to %" PRIu64, source,
                       value, largest);
    }
    const uint32_t narrow = (uint32_t)number;
    memcpy(field, setting->bytes == sizeof number ? (const void *)&number : &narrow, setting->bytes);
    return TW_OK;
}

tw_status tw_options_set(tw_options *options, const char *name, const char *value, tw_error *error) {
    const option *setting = option_named(name);
    if (!setting) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "there is no setting named '%s'", name);
    }
    return set(options, setting, name, value, error);
}

tw_status tw_options_from_environment(tw_options *options, tw_error *error) {
    for (size_t i = 0; i < TW_COUNT_OF(all_options); i++) {
        char variable[64];
        snprintf(variable, sizeof variable, "TILEWRIGHT_%s", all_options[i].name);
        for (char *letter = variable; *letter; letter++) {
            *letter = (char)toupper((unsigned char)*letter);
        }
        const char *value = getenv(variable);
        if (value && *value) {
            TW_TRY(set(options, &all_options[i], variable, value, error));
        }
    }
    return TW_OK;
}
