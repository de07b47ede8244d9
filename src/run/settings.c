#include "run/settings.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

enum { DEFAULT_CYCLE_LIMIT = 500000000, MAX_DEFAULT_THREADS = 16, MAX_THREADS = 256 };
/* Transfers that no barrier follows would otherwise fill this computer. */
enum { MOST_CHECK_MEBIBYTES = 4096 };

tw_status tw_find_chip(const char *name, const tw_chip_spec **spec, tw_error *error) {
    *spec = name ? tw_chip_spec_named(name) : tw_chip_spec_at(0);
    if (*spec) {
        return TW_OK;
    }
    char names[256] = "";
    for (uint32_t i = 0; tw_chip_spec_at(i); i++) {
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", tw_chip_spec_at(i)->name);
    }
    return tw_fail(error, TW_ERROR_ARGUMENT, "chip is '%s'; it must be one of %s", name, names);
}

static tw_status choose_threads(tw_options *options, tw_error *error) {
    if (options->threads > MAX_THREADS) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "threads is %u; the limit is %d", options->threads, MAX_THREADS);
    }
    if (options->threads == 0) {
        cpu_set_t cpus;
        const bool known = sched_getaffinity(0, sizeof cpus, &cpus) == 0;
        options->threads = known ? tw_min((uint32_t)CPU_COUNT(&cpus), MAX_DEFAULT_THREADS) : MAX_DEFAULT_THREADS;
    }
    return TW_OK;
}

static tw_status choose_simd(tw_options *options, tw_simd *simd, tw_error *error) {
    const uint32_t best = TW_FORM_PORTABLE + tw_simd_best();
    if ((uint32_t)options->simd > best) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "simd names a form that this CPU cannot run");
    }
    options->simd = options->simd == TW_FORM_BEST ? (tw_simd_form)best : options->simd;
    *simd = (tw_simd)(options->simd - TW_FORM_PORTABLE);
    return TW_OK;
}

/* Makes `options` those in force, or changes nothing. */
static tw_status adopt_options(tw_settings *settings, tw_options options, tw_error *error) {
    if ((uint32_t)options.checks > TW_CHECKS_STRICT || (uint32_t)options.arithmetic > TW_ARITHMETIC_COMPARE) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "checks or arithmetic is not a value of its enum");
    }
    uint32_t rules_off = 0;
    if (options.checks_off) {
        TW_TRY(tw_parse_rules(options.checks_off, &rules_off, error));
    }
    /* The file is read when it is named, and not again when another setting changes. */
    tw_suppressions *suppressions = NULL;
    if (!settings->suppressions || options.suppressions != settings->options.suppressions) {
        TW_TRY(tw_suppressions_load(options.suppressions, &suppressions, error));
    }
    tw_arena text = {0};
    options.suppressions = tw_arena_format(&text, "%s", options.suppressions ? options.suppressions : "");
    options.chip = settings->spec->name;
    options.cxx = options.cxx ? tw_arena_format(&text, "%s", options.cxx) : NULL;
    options.checks_off = tw_arena_format(&text, "%s", options.checks_off ? options.checks_off : "");
    options.cycle_limit = options.cycle_limit ? options.cycle_limit : DEFAULT_CYCLE_LIMIT;
    if (text.failed) {
        tw_arena_free(&text);
        tw_suppressions_release(suppressions);
        return tw_out_of_memory(error);
    }
    if (suppressions) {
        tw_suppressions_release(settings->suppressions);
        settings->suppressions = suppressions;
    }
    tw_arena_free(&settings->text);
    settings->text = text;
    settings->options = options;
    settings->rules_off = rules_off;
    return TW_OK;
}

tw_status tw_settings_init(tw_settings *settings, tw_options options, tw_error *error) {
    TW_TRY(tw_find_chip(options.chip, &settings->spec, error));
    settings->most_check_mebibytes = MOST_CHECK_MEBIBYTES;
    TW_TRY(choose_threads(&options, error));
    TW_TRY(choose_simd(&options, &settings->simd, error));
    return adopt_options(settings, options, error);
}

tw_status tw_settings_change(tw_settings *settings, const char *name, const char *value, tw_error *error) {
    if (tw_option_is_fixed(name)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s can only be set when the device is opened", name);
    }
    tw_options options = settings->options;
    TW_TRY(tw_options_set(&options, name, value, error));
    return adopt_options(settings, options, error);
}

tw_check_options tw_settings_checks(const tw_settings *settings) {
    return (tw_check_options){.mode = settings->options.checks,
                              .rules_off = settings->rules_off,
                              .suppressions = settings->suppressions,
                              .most_bytes = (size_t)settings->most_check_mebibytes << 20};
}

void tw_settings_free(tw_settings *settings) {
    tw_suppressions_release(settings->suppressions);
    tw_arena_free(&settings->text);
}
