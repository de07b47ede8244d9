/* A launch: validate, place, build, run. */
#include <xxhash.h>

#include "base/error.h"
#include "host/inspect.h"
#include "host/l1_budget.h"
#include "host/placement.h"
#include "host/precision.h"
#include "host/run.h"
#include "host/validate.h"
#include "report/print.h"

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

static tw_status list_binaries(const tw_built_kernel *built, uint32_t kernels, tw_check_options *checks,
                               tw_arena *arena, tw_error *error) {
    tw_checked_binary *binaries = TW_ARENA_NEW(arena, tw_checked_binary, 3 * kernels + 1);
    if (!binaries) {
        return tw_out_of_memory(error);
    }
    for (uint32_t kernel = 0; kernel < kernels; kernel++) {
        for (uint32_t i = 0; i < built[kernel].count; i++) {
            binaries[checks->binaries_count++] = (tw_checked_binary){built[kernel].binaries[i], built[kernel].lines[i]};
        }
    }
    checks->binaries = binaries;
    return TW_OK;
}

static tw_status start_recording(tw_run *run, const tw_built_kernel *built, uint32_t kernels, tw_error *error) {
    run->recording = tw_recording_create(run->chip);
    for (uint32_t kernel = 0; run->recording && kernel < kernels; kernel++) {
        for (uint32_t i = 0; i < built[kernel].count; i++) {
            tw_recording_add_binary(run->recording, built[kernel].binaries[i], built[kernel].path,
                                    built[kernel].lines[i]);
        }
    }
    return run->recording ? TW_OK : tw_out_of_memory(error);
}

static tw_status status_of(const tw_run *run, tw_error *error) {
    if (tw_checker_is_full(run->device->checker)) {
        return tw_fail(error, TW_ERROR_ARGUMENT,
                       "the launch was stopped because the checker's records reached their limit of %u MiB: look for a "
                       "loop of transfers with no barrier, or turn checks off",
                       run->device->most_check_mebibytes);
    }
    if (run->outcome.ending == TW_ENDED_OUT_OF_MEMORY) {
        return tw_out_of_memory(error);
    }
    if (run->outcome.ending == TW_ENDED_BY_INTERRUPT) {
        return TW_ERROR_INTERRUPTED;
    }
    const bool was_stopped = run->outcome.ending == TW_ENDED_BY_LISTENER;
    return was_stopped || tw_findings_errors(run->findings) > 0 ? TW_ERROR_KERNEL : TW_OK;
}

static tw_status execute(tw_device *device, const tw_check_options *checks, tw_run *run, tw_error *error) {
    tw_launch launch = {.cores = device->setups,
                        .cycle_limit = device->options.cycle_limit,
                        .seed = device->options.seed,
                        .arithmetic = device->options.arithmetic,
                        .notes_nonfinite = device->options.checks != TW_CHECKS_OFF,
                        .interrupted = &device->interrupted};
    launch.listeners[launch.listener_count++] = &run->recording->listener;
    tw_listener *print = NULL;
    TW_TRY(tw_print_listener_create(device->chip, &print, error));
    if (print) {
        launch.listeners[launch.listener_count++] = print;
    }
    tw_stopper_join(&device->stopper, &launch);
    run->outcome = tw_checker_run(device->checker, &launch, checks, run->findings);
    run->device = device;
    run->was_checked = checks->mode != TW_CHECKS_OFF;
    tw_stopper_report(&device->stopper, run->recording, run->findings);
    tw_recording_finish(run->recording, device->chip, run->outcome.cycles);
    const tw_status printed = tw_print_listener_finish(print, error);
    if (launch.arithmetic == TW_ARITHMETIC_COMPARE) {
        run->precision = tw_precision_gather(device->chip, device->setups, checks->binaries, checks->binaries_count);
        TW_TRY(run->precision ? TW_OK : tw_out_of_memory(error));
    }
    if (printed != TW_OK && run->outcome.ending == TW_ENDED_BY_LISTENER) {
        return printed;
    }
    TW_TRY(tw_recording_lost_lines(run->recording) ? tw_out_of_memory(error) : status_of(run, error));
    return printed;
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
    tw_check_options checks = {.mode = device->options.checks,
                               .rules_off = device->rules_off,
                               .most_bytes = (size_t)device->most_check_mebibytes << 20};
    TW_TRY(list_binaries(built, program->kernels_count, &checks, arena, error));
    TW_TRY(start_recording(run, built, program->kernels_count, error));
    return execute(device, &checks, run, error);
}

static tw_status explain(tw_status status, const tw_run *run, tw_error *error) {
    if (tw_findings_failed(run->findings)) {
        return tw_out_of_memory(error);
    }
    if (status == TW_ERROR_INTERRUPTED) {
        return tw_fail(error, status, "the launch was interrupted");
    }
    if (status != TW_ERROR_KERNEL) {
        return status;
    }
    char *text = tw_findings_text(run->findings);
    status = text ? tw_fail(error, status, "%s", text) : tw_out_of_memory(error);
    tw_text_free(text);
    return status;
}

/* NULL if there is no memory. */
static tw_run *begin_run(tw_device *device) {
    tw_outdate_last_run(device, "a later launch");
    tw_run_release(device->last_run);
    device->last_run = NULL;
    tw_run *run = tw_run_create(device->spec);
    if (run && tw_l1_map_begin(&run->l1, device, NULL) != TW_OK) {
        tw_run_release(run);
        return NULL;
    }
    return run;
}

static tw_status end_run(tw_device *device, tw_run *run, tw_status status, tw_error *error) {
    status = explain(status, run, error);
    device->interrupted = 0;
    if (status == TW_OK || status == TW_ERROR_KERNEL) {
        device->last_run = run;
    } else {
        tw_run_release(run);
    }
    return status;
}

tw_status tw_device_launch(tw_device *device, const tw_program *program, tw_error *error) {
    tw_run *run = begin_run(device);
    if (!run) {
        return tw_out_of_memory(error);
    }
    tw_arena arena = {0};
    const tw_status status = build_and_execute(device, program, run, &arena, error);
    tw_arena_free(&arena);
    return end_run(device, run, status, error);
}

tw_status tw_device_refuse_replay(tw_device *device, const char *message, const char *help, tw_error *error) {
    tw_run *run = begin_run(device);
    if (!run) {
        return tw_out_of_memory(error);
    }
    const tw_finding finding = {
        .rule = "out-of-bounds", .severity = TW_SEVERITY_ERROR, .message = message, .help = help};
    tw_findings_add(run->findings, &finding, TW_NO_CORE);
    return end_run(device, run, TW_ERROR_KERNEL, error);
}

void tw_device_interrupt(tw_device *device) { device->interrupted = 1; }

tw_run *tw_device_last_run(const tw_device *device) { return device->last_run; }
