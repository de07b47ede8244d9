/* One launch, whichever the front end: its listeners, and what came of it.
 *
 * A run owns all that it shows, but for the chip's state, so it outlives its program and its device. */
#pragma once

#include <stdatomic.h>

#include "check/checker.h"
#include "chip/chip.h"
#include "report/page/page.h"
#include "run/breakpoint.h"
#include "tilewright/device.h"

/* A chip with the listeners that last from launch to launch. */
typedef struct {
    tw_chip *chip;
    tw_checker *checker;
    tw_breakpoint breakpoint;
    tw_listener *printer;       /* during a launch; NULL if nothing is printed */
    const tw_launch_info *info; /* of the latest launch */
    tw_run *last_run;
    tw_record_counts last_counts;
} tw_runner;

struct tw_run {
    atomic_uint references;
    const tw_chip_spec *chip;
    tw_outcome outcome; /* all zero if the launch was refused */
    uint64_t program_key;
    char op_name[96]; /* empty unless the simulator was told one */
    tw_findings *findings;
    tw_check_options checks;
    uint32_t unchecked; /* a bit for each rule that could not be applied */
    tw_l1_map l1;
    tw_recording *recording; /* NULL if the launch was refused */
    tw_analysis *analysis;   /* NULL until asked for */
    tw_precision *precision; /* NULL unless the launch compared */
    tw_runner *runner;       /* for as long as its chip is as the launch left it */
    const char *outdated_by; /* what ended that */
};

/* `runner` is zeroed. Close it even if this fails. */
tw_status tw_runner_open(tw_runner *runner, const tw_chip_options *options, tw_error *error);
void tw_runner_close(tw_runner *runner);

/* A launch is tw_run_begin and tw_run_end. Unless the front end refuses it in between, it calls tw_run_attach, starts
 * its processors, runs the chip until it is idle or has faulted, and calls tw_run_conclude. */

/* Outdates the last run. NULL if there is no memory. */
tw_run *tw_run_begin(tw_runner *runner);

/* `info` must last until the next launch. `binaries` are those that it names, in the order in which to list them. */
tw_status tw_run_attach(tw_runner *runner, tw_run *run, const tw_launch_info *info, const tw_code_info *const *binaries,
                        uint32_t binaries_count, const tw_check_options *checks, tw_error *error);

/* Detaches the listeners and keeps what they found. TW_ERROR_KERNEL if there is an error among the findings. */
tw_status tw_run_conclude(tw_runner *runner, tw_run *run, tw_error *error);

/* Gives `status` its message. The run becomes the runner's last if it ran or has findings, and is released otherwise.
 */
tw_status tw_run_end(tw_runner *runner, tw_run *run, tw_status status, tw_error *error);

tw_coverage tw_run_coverage(const tw_run *run);
/* What a page shows of a run. It points into the run. */
tw_status tw_run_page(tw_run *run, size_t enough_spans, tw_launch_page *page, tw_error *error);
