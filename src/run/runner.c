/* Attaches a launch's listeners, and gathers what they found. */
#include <stdlib.h>

#include "base/error.h"
#include "report/print/print.h"
#include "run/inspect.h"

tw_status tw_runner_open(tw_runner *runner, const tw_chip_options *options, tw_error *error) {
    TW_TRY(tw_chip_create(options, &runner->chip, error));
    runner->checker = tw_checker_create(&runner->chip->view);
    return runner->checker ? TW_OK : tw_out_of_memory(error);
}

void tw_runner_close(tw_runner *runner) {
    tw_outdate_last_run(runner, "the closing of its device");
    tw_run_release(runner->last_run);
    free(runner->breakpoint.zone);
    tw_checker_destroy(runner->checker);
    tw_chip_destroy(runner->chip);
}

tw_status tw_run_attach(tw_runner *runner, tw_run *run, const tw_launch_info *info, const tw_code_info *const *binaries,
                        uint32_t binaries_count, const tw_check_options *checks, tw_error *error) {
    tw_chip *chip = runner->chip;
    run->recording = tw_recording_create(chip->spec, runner->last_counts);
    if (!run->recording) {
        return tw_out_of_memory(error);
    }
    for (uint32_t i = 0; i < binaries_count; i++) {
        tw_recording_add_binary(run->recording, binaries[i]);
    }
    TW_TRY(tw_print_listener_create(&chip->view, &runner->printer, error));
    tw_sim_attach(&chip->sim, &run->recording->listener);
    chip->tallies.first = run->recording->processors;
    chip->tallies.stride = sizeof *run->recording->processors;
    if (runner->printer) {
        tw_sim_attach(&chip->sim, runner->printer);
    }
    tw_breakpoint_attach(&runner->breakpoint, &chip->sim);
    runner->info = info;
    run->checks = *checks;
    tw_checker_attach(runner->checker, info, checks, run->findings);
    return TW_OK;
}

static tw_status status_of(const tw_run *run, tw_error *error) {
    if (tw_checker_is_full(run->runner->checker)) {
        return tw_fail(
            error, TW_ERROR_ARGUMENT,
            "the launch was stopped because the checker's records reached their limit of %zu MiB: look for a "
            "loop of transfers with no barrier, or turn checks off",
            run->checks.most_bytes >> 20);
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

tw_status tw_run_conclude(tw_runner *runner, tw_run *run, tw_error *error) {
    tw_chip *chip = runner->chip;
    tw_sim_detach_all(&chip->sim);
    run->runner = runner;
    run->outcome = chip->sim.outcome;
    if (!tw_checker_conclude(runner->checker, &run->outcome)) {
        run->outcome.ending = TW_ENDED_OUT_OF_MEMORY;
    }
    run->unchecked = tw_checker_unchecked(runner->checker);
    tw_breakpoint_report(&runner->breakpoint, run->recording, run->findings);
    tw_recording_finish(run->recording, &chip->view, run->outcome.cycles);
    runner->last_counts = (tw_record_counts){run->recording->spans.count, run->recording->transfers.count};
    const tw_status printed = tw_print_listener_finish(runner->printer, error);
    runner->printer = NULL;
    if (printed != TW_OK && run->outcome.ending == TW_ENDED_BY_LISTENER) {
        return printed;
    }
    TW_TRY(tw_recording_lost_lines(run->recording) ? tw_out_of_memory(error) : status_of(run, error));
    return printed;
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

tw_status tw_run_end(tw_runner *runner, tw_run *run, tw_status status, tw_error *error) {
    status = explain(status, run, error);
    if (status == TW_OK || status == TW_ERROR_KERNEL) {
        runner->last_run = run;
    } else {
        tw_run_release(run);
    }
    return status;
}
