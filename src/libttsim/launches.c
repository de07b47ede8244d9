/* Makes a tw_run of each launch that the front end recognises, and keeps those that have finished. */
#include <stdio.h>

#include "base/error.h"
#include "libttsim/simulator.h"
#include "tilewright/simulator.h"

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

/* An op that nobody has named counts as the user's own. */
static tw_check_options name_op(const tw_settings *settings, const tw_simulator_op *op, tw_run *run) {
    snprintf(run->op_name, sizeof run->op_name, "%s", op->name ? op->name : "");
    tw_check_options checks = tw_settings_checks(settings);
    checks.stock_op = op->is_stock ? run->op_name : NULL;
    return checks;
}

static tw_status check_tensors(const tw_simulator_op *op, tw_error *error) {
    for (uint32_t i = 0; i < op->tensors_count; i++) {
        if (op->tensors[i].buffer != TW_DRAM && op->tensors[i].buffer != TW_L1) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "tensor %u of an expected op is in neither DRAM nor L1", i);
        }
    }
    return TW_OK;
}

void tw_begin_launch(void *owner, tw_launch_info *info, const tw_code_info *const *codes, uint32_t codes_count) {
    tw_simulator *simulator = owner;
    const tw_simulator_op *op = next_op(&simulator->launches);
    tw_run *run = tw_run_begin(&simulator->runner);
    tw_error error;
    tw_status status = check_tensors(op, &error);
    if (status == TW_OK && !(run && tw_list_tensors(simulator, op, &run->l1) && tw_map_cbs(run, info))) {
        status = tw_out_of_memory(&error);
    }
    info->known |= op->lists_all_tensors ? TW_KNOWS_TENSORS : 0;
    if (status == TW_OK) {
        const tw_check_options checks = name_op(&simulator->settings, op, run);
        status = tw_run_attach(&simulator->runner, run, info, codes, codes_count, &checks, &error);
    }
    if (status == TW_OK) {
        simulator->launches.current = run;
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
    tw_run *run = launches->current;
    launches->current = NULL;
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
        print_findings(run);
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
