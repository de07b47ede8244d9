/* Makes a tw_run of each launch that the front end recognises, and keeps those that have finished. */
#include <stdio.h>

#include "base/error.h"
#include "check/rules/rules.h"
#include "libttsim/simulator.h"
#include "tilewright/simulator.h"

/* The front end gives listeners no events to go by, so the checker only explains how a launch ended. */
static tw_status attach(tw_simulator *simulator, tw_run *run, tw_error *error) {
    const tw_settings *settings = &simulator->settings;
    const tw_check_options checks = {.mode = TW_CHECKS_OFF,
                                     .rules_off = settings->rules_off,
                                     .suppressions = settings->suppressions,
                                     .most_bytes = (size_t)TW_MOST_CHECK_MEBIBYTES << 20};
    TW_TRY(tw_run_attach(&simulator->runner, run, &simulator->launches.info, NULL, 0, &checks, error));
    tw_sim_detach_all(&simulator->runner.chip->sim);
    const uint32_t all_but_deadlock = ((1U << TW_RULE_COUNT) - 1) & ~(1U << TW_RULE_DEADLOCK);
    run->unchecked = settings->options.checks == TW_CHECKS_OFF ? 0 : all_but_deadlock & ~settings->rules_off;
    return TW_OK;
}

/* What the host has said of the launch that begins. */
static const tw_simulator_op *next_op(tw_launches *launches) {
    static const tw_simulator_op unknown = {0};
    const tw_simulator_op *op = launches->ops_count ? launches->ops : &unknown;
    if (launches->ops_count > 1) {
        launches->ops++;
        launches->ops_count--;
    }
    return op;
}

void tw_begin_launch(void *owner) {
    tw_simulator *simulator = owner;
    tw_launches *launches = &simulator->launches;
    tw_error error;
    const tw_simulator_op *op = next_op(launches);
    tw_run *run = tw_run_begin(&simulator->runner);
    const tw_status status = run ? attach(simulator, run, &error) : tw_out_of_memory(&error);
    launches->has_begun = true;
    if (status == TW_OK) {
        snprintf(run->op_name, sizeof run->op_name, "%s", op->name ? op->name : "");
        launches->current = run;
    } else {
        tw_run_release(run);
        tw_report_failure(simulator, &error);
    }
}

static bool keep(tw_launches *launches, tw_run *run) {
    tw_run **slot = TW_LIST_ADD(&launches->kept);
    if (slot) {
        *slot = tw_run_retain(run);
    }
    return slot != NULL;
}

static void print_findings(const tw_run *run) {
    char *text = tw_findings_count(run->findings) ? tw_findings_text(run->findings) : NULL;
    if (text) {
        fputs(text, stderr);
        tw_text_free(text);
    }
}

void tw_end_launch(void *owner) {
    tw_simulator *simulator = owner;
    tw_launches *launches = &simulator->launches;
    if (!launches->has_begun) {
        tw_begin_launch(simulator);
    }
    tw_run *run = launches->current;
    launches->current = NULL;
    launches->has_begun = false;
    if (!run) {
        return;
    }
    tw_error error;
    tw_runner *runner = &simulator->runner;
    const tw_status status = tw_run_end(runner, run, tw_run_conclude(runner, run, &error), &error);
    if (runner->last_run && simulator->collects && !keep(launches, runner->last_run)) {
        tw_out_of_memory(&error);
        tw_report_failure(simulator, &error);
    } else if (status != TW_OK) {
        tw_report_failure(simulator, &error);
    } else if (!simulator->collects) {
        print_findings(runner->last_run);
    }
}

void tw_abandon_launch(tw_simulator *simulator) {
    tw_launches *launches = &simulator->launches;
    if (launches->current) {
        simulator->runner.chip->sim.outcome = (tw_outcome){.ending = TW_ENDED_BY_INTERRUPT};
        tw_run_conclude(&simulator->runner, launches->current, NULL);
        tw_run_release(launches->current);
    }
    launches->current = NULL;
    launches->has_begun = false;
}

void tw_simulator_expect_ops(const tw_simulator_op *ops, uint32_t count) {
    tw_launches *launches = &tw_simulator_lock()->launches;
    launches->ops = ops;
    launches->ops_count = count;
    tw_simulator_unlock();
}

tw_run *tw_simulator_take_run(void) {
    tw_launches *launches = &tw_simulator_lock()->launches;
    tw_run *run = launches->taken < launches->kept.count ? launches->kept.items[launches->taken++] : NULL;
    if (launches->taken == launches->kept.count) {
        launches->taken = launches->kept.count = 0;
    }
    tw_simulator_unlock();
    return run;
}
