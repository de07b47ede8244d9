#include "check/checker.h"

#include <stdlib.h>

#include "check/endings.h"

struct tw_checker {
    tw_chip *chip;
    tw_known_tensors tensors;
    tw_check check; /* of the latest launch */
};

tw_checker *tw_checker_create(tw_chip *chip) {
    tw_checker *checker = calloc(1, sizeof *checker);
    if (checker) {
        checker->chip = chip;
    }
    return checker;
}

void tw_checker_destroy(tw_checker *checker) {
    if (checker) {
        tw_arena_free(&checker->check.store.arena);
        tw_tensors_free(&checker->tensors);
        free(checker);
    }
}

bool tw_checker_add_tensor(tw_checker *checker, const tw_checked_tensor *tensor) {
    return tw_tensors_add(&checker->tensors, tensor);
}

void tw_checker_host_wrote(tw_checker *checker, tw_buffer_type buffer, uint32_t address) {
    tw_known_tensor *tensor = tw_tensor_at(&checker->tensors, buffer, address);
    if (tensor) {
        tensor->is_written = true;
    }
}

void tw_checker_remove_tensor(tw_checker *checker, tw_buffer_type buffer, uint32_t address) {
    tw_tensors_remove(&checker->tensors, buffer, address);
}

static void conclude(tw_check *check, const tw_outcome *outcome) {
    if (setjmp(check->store.escape) == 0) {
        tw_explain_ending(check, outcome);
    }
}

tw_outcome tw_checker_run(tw_checker *checker, const tw_launch *launch, const tw_check_options *options,
                          tw_findings *findings) {
    tw_check *check = &checker->check;
    tw_arena_free(&check->store.arena);
    *check = (tw_check){.chip = checker->chip,
                        .setups = launch->cores,
                        .cores_count = tw_chip_cores(tw_chip_spec_of(checker->chip)),
                        .options = *options,
                        .tensors = &checker->tensors,
                        .findings = findings};
    tw_outcome outcome = *tw_chip_run(checker->chip, launch);
    tw_tensors_assume_written(&checker->tensors);
    conclude(check, &outcome);
    if (check->store.arena.failed || tw_findings_failed(findings)) {
        outcome.ending = TW_ENDED_OUT_OF_MEMORY;
    }
    return outcome;
}
