#include "run/run.h"

#include <stdlib.h>

#include "check/rules/rules.h"
#include "finding/findings.h"
#include "report/precision/precision.h"
#include "run/inspect.h"
#include "tilewright/simulator.h"

tw_run *tw_run_begin(tw_runner *runner) {
    tw_outdate_last_run(runner, "a later launch");
    tw_run_release(runner->last_run);
    runner->last_run = NULL;
    tw_run *run = calloc(1, sizeof *run);
    if (!run) {
        return NULL;
    }
    atomic_init(&run->references, 1);
    run->chip = runner->chip->spec;
    run->findings = tw_findings_create();
    if (!run->findings) {
        free(run);
        return NULL;
    }
    return run;
}

tw_run *tw_run_retain(tw_run *run) {
    atomic_fetch_add(&run->references, 1);
    return run;
}

void tw_run_release(tw_run *run) {
    if (run && atomic_fetch_sub(&run->references, 1) == 1) {
        tw_findings_destroy(run->findings);
        tw_analysis_destroy(run->analysis);
        tw_recording_destroy(run->recording);
        tw_precision_destroy(run->precision);
        free(run->l1.claims.items);
        free(run);
    }
}

uint64_t tw_run_cycles(const tw_run *run) { return run->outcome.cycles; }
double tw_run_microseconds(const tw_run *run) { return (double)run->outcome.cycles / run->chip->megahertz; }
uint64_t tw_run_instructions(const tw_run *run) { return run->outcome.instructions; }
uint64_t tw_run_program_key(const tw_run *run) { return run->program_key; }
const char *tw_run_op_name(const tw_run *run) { return run->op_name; }
const tw_findings *tw_run_findings(const tw_run *run) { return run->findings; }
const tw_precision *tw_run_precision(const tw_run *run) { return run->precision; }

const char *tw_run_unchecked(const tw_run *run, uint32_t index) {
    for (uint32_t left = run->unchecked; left; left &= left - 1) {
        if (index-- == 0) {
            return tw_rule_name((tw_rule)__builtin_ctz(left));
        }
    }
    return NULL;
}
