/* A launch: validate, place, build, run. */
#include <xxhash.h>

#include "base/error.h"
#include "base/modes.h"
#include "base/sigint.h"
#include "host/dropped_api.h"
#include "host/l1_budget.h"
#include "host/placement.h"
#include "host/validate.h"
#include "run/precision.h"

static uint64_t mix_cores(uint64_t key, const tw_core_set *cores) {
    return XXH3_64bits_withSeed(cores->ranges, cores->count * sizeof cores->ranges[0], key);
}

/* A binary lives as long as the device, so its address stands for the source and all that went into building it. */
static uint64_t program_key(const tw_program *program, const tw_built_kernel *built) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < program->kernels_count; i++) {
        key = mix_cores(key + (uintptr_t)built[i].binaries[0], &program->kernels[i].cores);
    }
    for (uint32_t i = 0; i < program->cbs_count; i++) {
        const tw_circular_buffer *cb = &program->cbs[i];
        key = XXH3_64bits_withSeed(cb->formats, cb->formats_count * sizeof cb->formats[0], key);
        key = mix_cores(key + cb->bytes, &cb->cores);
    }
    for (uint32_t i = 0; i < program->semaphores_count; i++) {
        const tw_semaphore *semaphore = &program->semaphores[i];
        key = mix_cores(key + ((uint64_t)semaphore->id << 32 | semaphore->initial_value), &semaphore->cores);
    }
    return key;
}

static tw_status attach(tw_device *device, tw_run *run, const tw_built_kernel *built, uint32_t kernels, tw_arena *arena,
                        tw_error *error) {
    const tw_code_info **binaries = TW_ARENA_NEW(arena, const tw_code_info *, 3 * kernels + 1);
    if (!binaries) {
        return tw_out_of_memory(error);
    }
    uint32_t count = 0;
    for (uint32_t kernel = 0; kernel < kernels; kernel++) {
        for (uint32_t i = 0; i < built[kernel].count; i++) {
            binaries[count++] = &built[kernel].binaries[i]->info;
        }
    }
    const tw_check_options checks = tw_settings_checks(&device->settings);
    return tw_run_attach(&device->runner, run, &device->info, binaries, count, &checks, error);
}

static tw_status execute(tw_device *device, tw_run *run, const tw_built_kernel *built, uint32_t kernels,
                         tw_arena *arena, tw_error *error) {
    tw_chip *chip = device->runner.chip;
    const tw_api_launch launch = {.programs = device->programs,
                                  .info = &device->info,
                                  .arithmetic = device->settings.options.arithmetic,
                                  .notes_nonfinite = device->settings.options.checks != TW_CHECKS_OFF};
    tw_api_describe(device->api, &launch);
    tw_chip_reset(chip, device->settings.options.cycle_limit, device->settings.options.seed);
    TW_TRY(attach(device, run, built, kernels, arena, error));
    tw_api_start(device->api, &launch);
    tw_chip_run_until(chip, TW_NEVER);
    tw_api_finish(device->api);
    if (launch.arithmetic == TW_ARITHMETIC_COMPARE) {
        run->precision = tw_precision_gather(chip);
        chip->sim.outcome.ending = run->precision ? chip->sim.outcome.ending : TW_ENDED_OUT_OF_MEMORY;
    }
    /* Last, so that these cannot crowd the checker's warnings out of the list. */
    if (!tw_warn_of_dropped_api(device, built, kernels, run->findings)) {
        chip->sim.outcome.ending = TW_ENDED_OUT_OF_MEMORY;
    }
    return tw_run_conclude(&device->runner, run, error);
}

static tw_status build_and_execute(tw_device *device, const tw_program *program, tw_run *run, tw_arena *arena,
                                   tw_error *error) {
    TW_TRY(tw_validate_program(program, device->spec, error));
    TW_TRY(tw_place_program(device, program, &run->l1, run->findings, error));
    tw_built_kernel *built = TW_ARENA_NEW(arena, tw_built_kernel, program->kernels_count + 1);
    if (!built) {
        return tw_out_of_memory(error);
    }
    TW_TRY(tw_compiler_build(device->compiler, program, built, error));
    if (device->interrupted) {
        return TW_ERROR_INTERRUPTED;
    }
    TW_TRY(tw_place_binaries(device, program, built, &run->l1, run->findings));
    run->program_key = program_key(program, built);
    return execute(device, run, built, program->kernels_count, arena, error);
}

/* NULL if there is no memory. */
static tw_run *begin_run(tw_device *device) {
    tw_run *run = tw_run_begin(&device->runner);
    if (run && tw_l1_map_begin(&run->l1, device, NULL) != TW_OK) {
        tw_run_release(run);
        return NULL;
    }
    return run;
}

static tw_status end_run(tw_device *device, tw_run *run, tw_status status, tw_error *error) {
    device->interrupted = 0;
    return tw_run_end(&device->runner, run, status, error);
}

tw_status tw_device_launch(tw_device *device, const tw_program *program, tw_error *error) {
    tw_run *run = begin_run(device);
    if (!run) {
        return tw_out_of_memory(error);
    }
    tw_arena arena = {0};
    const tw_modes callers = tw_set_standard_modes();
    const tw_status status = build_and_execute(device, program, run, &arena, error);
    tw_restore_modes(&callers);
    tw_arena_free(&arena);
    return end_run(device, run, status, error);
}

tw_status tw_device_launch_until_sigint(tw_device *device, const tw_program *program, tw_error *error) {
    tw_sigint_listener listener;
    tw_sigint_listen(&listener, &device->interrupted);
    const tw_status status = tw_device_launch(device, program, error);
    tw_sigint_release(&listener);
    return status;
}

static tw_status refuse(tw_device *device, const char *rule, const char *message, const char *help, tw_error *error) {
    tw_run *run = begin_run(device);
    if (!run) {
        return tw_out_of_memory(error);
    }
    const tw_finding finding = {.rule = rule, .severity = TW_SEVERITY_ERROR, .message = message, .help = help};
    tw_findings_add(run->findings, &finding, TW_NO_CORE);
    return end_run(device, run, TW_ERROR_KERNEL, error);
}

tw_status tw_device_refuse_replay(tw_device *device, const char *message, const char *help, tw_error *error) {
    return refuse(device, "out-of-bounds", message, help, error);
}

tw_status tw_device_refuse_cached(tw_device *device, const char *message, const char *help, tw_error *error) {
    return refuse(device, "program-cache", message, help, error);
}

tw_status tw_device_stop_at(tw_device *device, const tw_stop_point *point, tw_error *error) {
    return tw_breakpoint_set(&device->runner.breakpoint, device->spec, point, error);
}

void tw_device_interrupt(tw_device *device) { device->interrupted = 1; }

tw_run *tw_device_last_run(const tw_device *device) { return device->runner.last_run; }
