/* The simulator's settings and lifetime, and the calls of the program around tt-metal. */
#include "libttsim/simulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "base/sigint.h"
#include "tilewright/simulator.h"

enum { MONITOR_PAUSE_NANOSECONDS = 200000 };

static tw_simulator the_simulator;
static pthread_mutex_t the_lock = PTHREAD_MUTEX_INITIALIZER;

tw_simulator *tw_simulator_lock(void) {
    pthread_mutex_lock(&the_lock);
    return &the_simulator;
}

void tw_simulator_unlock(void) { pthread_mutex_unlock(&the_lock); }

static void before_fork(void) { tw_simulator_lock(); }

/* A child would otherwise get half a launch, and a lock that one of tt-metal's threads holds. */
__attribute__((constructor)) static void make_forks_wait(void) {
    pthread_atfork(before_fork, tw_simulator_unlock, tw_simulator_unlock);
}

static tw_status replace_settings(tw_simulator *simulator, tw_options options, tw_error *error) {
    tw_settings settings = {0};
    if (options.arithmetic != TW_ARITHMETIC_CARD) {
        return tw_fail(error, TW_ERROR_NOT_MODELLED,
                       "arithmetic must be card for the real ttnn: only the stand-in has the others");
    }
    TW_TRY(tw_settings_init(&settings, options, error));
    tw_settings_free(&simulator->settings);
    simulator->settings = settings;
    return TW_OK;
}

static tw_status read_variables(tw_simulator *simulator, tw_error *error) {
    tw_options options = {0};
    TW_TRY(tw_options_from_environment(&options, error));
    if (simulator->hw) {
        options.chip = simulator->settings.options.chip;
        options.threads = simulator->settings.options.threads;
        options.simd = simulator->settings.options.simd;
    } else {
        simulator->is_chip_named = options.chip != NULL;
    }
    return replace_settings(simulator, options, error);
}

/* Until a setting has been set, the variables are read anew for each start. */
static tw_status need_settings(tw_simulator *simulator, tw_error *error) {
    return simulator->is_set || simulator->hw ? TW_OK : read_variables(simulator, error);
}

static tw_status set_option(tw_simulator *simulator, const char *name, const char *value, tw_error *error) {
    TW_TRY(need_settings(simulator, error));
    const tw_options *old = &simulator->settings.options;
    tw_options options = *old;
    TW_TRY(tw_options_set(&options, name, value, error));
    if (simulator->hw &&
        (strcmp(options.chip, old->chip) != 0 || (options.threads && options.threads != old->threads) ||
         (options.simd && options.simd != old->simd))) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s can only be set before tt-metal starts the chip", name);
    }
    if (tw_option_is_fixed(name) || options.arithmetic != TW_ARITHMETIC_CARD) {
        TW_TRY(replace_settings(simulator, options, error));
    } else {
        TW_TRY(tw_settings_change(&simulator->settings, name, value, error));
    }
    simulator->is_set = true;
    simulator->is_chip_named |= strcmp(name, "chip") == 0;
    return TW_OK;
}

/* The host takes the chip from the descriptors, so the model must too. */
static tw_status adopt_described_chip(tw_simulator *simulator, tw_error *error) {
    const char *library = getenv("TT_METAL_SIMULATOR");
    const tw_chip_spec *described = library ? tw_chip_described_beside(library) : simulator->settings.spec;
    if (!described) {
        return tw_fail(error, TW_ERROR_ARGUMENT,
                       "TT_METAL_SIMULATOR is %s, which has no descriptors of Tilewright's beside it: set it to the "
                       "path that `tilewright simulator` prints",
                       library);
    }
    if (described != simulator->settings.spec && simulator->is_chip_named) {
        return tw_fail(
            error, TW_ERROR_ARGUMENT,
            "chip is %s, but TT_METAL_SIMULATOR is a %s: set it to the path that `tilewright simulator --chip "
            "%s` prints",
            simulator->settings.spec->name, described->name, simulator->settings.spec->name);
    }
    simulator->settings.spec = described;
    simulator->settings.options.chip = described->name;
    return TW_OK;
}

static bool is_variable_set(const char *name) {
    const char *value = getenv(name);
    return value && *value;
}

static void apply_limits(tw_simulator *simulator) {
    simulator->host.cycle_limit = simulator->settings.options.cycle_limit;
    simulator->host.seed = simulator->settings.options.seed;
}

static tw_status build_chip(tw_simulator *simulator, tw_error *error) {
    const tw_settings *settings = &simulator->settings;
    const tw_chip_options chip = {tw_chip_with_dispatch_column(settings->spec), settings->simd,
                                  settings->options.threads};
    TW_TRY(tw_runner_open(&simulator->runner, &chip, error));
    apply_limits(simulator);
    simulator->host.owner = simulator;
    simulator->host.launch_begins = tw_begin_launch;
    simulator->host.launch_ends = tw_end_launch;
    simulator->host.has_monitor = is_variable_set("TT_METAL_DPRINT_CORES") || is_variable_set("TT_METAL_WATCHER");
    tw_l1_bank_cores(settings->spec, simulator->l1_bank_cores);
    simulator->hw = tw_hw_create(simulator->runner.chip, &simulator->host);
    return simulator->hw ? TW_OK : tw_out_of_memory(error);
}

tw_status tw_simulator_start(tw_simulator *simulator, tw_error *error) {
    if (simulator->hw) {
        return tw_fail(error, TW_ERROR_NOT_MODELLED, "a second chip in one process is not modelled");
    }
    TW_TRY(need_settings(simulator, error));
    TW_TRY(adopt_described_chip(simulator, error));
    const tw_status status = build_chip(simulator, error);
    if (status != TW_OK) {
        tw_simulator_stop(simulator);
    }
    return status;
}

void tw_simulator_stop(tw_simulator *simulator) {
    tw_abandon_launch(simulator);
    tw_hw_destroy(simulator->hw);
    tw_runner_close(&simulator->runner);
    simulator->hw = NULL;
    simulator->runner = (tw_runner){0};
    simulator->pacing = (tw_pacing){0};
}

void tw_simulator_run(tw_simulator *simulator, bool host_waits) {
    tw_sigint_listener listener;
    tw_sigint_listen(&listener, &simulator->host.interrupted);
    simulator->pacing.is_held = false;
    tw_hw_run(simulator->hw, host_waits);
    simulator->pacing.is_by_host &= tw_hw_status_of(simulator->hw).busy_cores > 0;
    tw_sigint_release(&listener);
}

tw_status tw_simulator_set_option(const char *name, const char *value, tw_error *error) {
    tw_simulator *simulator = tw_simulator_lock();
    const tw_status status = set_option(simulator, name, value, error);
    apply_limits(simulator);
    tw_simulator_unlock();
    return status;
}

tw_status tw_simulator_reset_options(tw_error *error) {
    tw_simulator *simulator = tw_simulator_lock();
    const tw_status status = read_variables(simulator, error);
    simulator->is_set = false;
    apply_limits(simulator);
    tw_simulator_unlock();
    return status;
}

tw_status tw_simulator_options(const tw_options **options, tw_error *error) {
    tw_simulator *simulator = tw_simulator_lock();
    const tw_status status = need_settings(simulator, error);
    *options = &simulator->settings.options;
    tw_simulator_unlock();
    return status;
}

void tw_simulator_collect(bool collects) {
    tw_simulator_lock()->collects = collects;
    tw_simulator_unlock();
}

/* False while a kernel waits for the host's monitor thread. */
static bool run_to_end(tw_simulator *simulator) {
    const tw_hw_status status = tw_hw_status_of(simulator->hw);
    if (status.has_events || status.busy_cores) {
        tw_simulator_run(simulator, !status.has_sub_devices);
    }
    const tw_hw_status after = tw_hw_status_of(simulator->hw);
    return !after.busy_cores || after.has_sub_devices;
}

tw_status tw_simulator_finish(tw_error *error) {
    tw_simulator *simulator = tw_simulator_lock();
    while (simulator->hw && !run_to_end(simulator)) {
        tw_simulator_unlock();
        const bool was_signalled = nanosleep(&(struct timespec){.tv_nsec = MONITOR_PAUSE_NANOSECONDS}, NULL) != 0;
        simulator = tw_simulator_lock();
        if (was_signalled) { /* the caller's handler has the signal, and the launch goes on when it is next waited for
                              */
            break;
        }
    }
    const tw_status status = simulator->failure.status;
    if (status != TW_OK) {
        tw_fail(error, status, "%s", simulator->failure.message);
        simulator->failure.status = TW_OK;
    }
    tw_simulator_unlock();
    return status;
}
