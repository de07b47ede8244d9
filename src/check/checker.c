#include "check/checker.h"

#include <stdlib.h>

#include "check/endings.h"
#include "check/listener.h"
#include "check/shadow.h"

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

static bool join(tw_check *check, tw_launch *launch) {
    if (setjmp(check->store.escape)) {
        return false;
    }
    tw_start_listening(check);
    launch->listeners[launch->listener_count++] = &check->listener;
    return true;
}

static void conclude(tw_check *check, const tw_outcome *outcome) {
    if (setjmp(check->store.escape)) {
        return;
    }
    if (check->order) {
        tw_conclude_listening(check, outcome);
    }
    tw_explain_ending(check, outcome);
}

tw_outcome tw_checker_run(tw_checker *checker, const tw_launch *launch, const tw_check_options *options,
                          tw_findings *findings) {
    tw_check *check = &checker->check;
    tw_arena_free(&check->store.arena);
    *check = (tw_check){.chip = checker->chip,
                        .setups = launch->cores,
                        .cores_count = tw_chip_cores(tw_chip_spec_of(checker->chip)),
                        .options = *options,
                        .store.arena.most_bytes = options->most_bytes,
                        .tensors = &checker->tensors,
                        .findings = findings};
    tw_launch watched = *launch;
    if (options->mode != TW_CHECKS_OFF && !join(check, &watched)) {
        return (tw_outcome){.ending = TW_ENDED_OUT_OF_MEMORY};
    }
    tw_outcome outcome = *tw_chip_run(checker->chip, &watched);
    if (!check->store.arena.failed) {
        conclude(check, &outcome);
    }
    if (options->mode == TW_CHECKS_OFF || check->store.arena.failed) {
        tw_tensors_assume_written(&checker->tensors);
    }
    if (check->store.arena.failed || tw_findings_failed(findings)) {
        outcome.ending = TW_ENDED_OUT_OF_MEMORY;
    }
    return outcome;
}

bool tw_checker_is_full(const tw_checker *checker) { return checker->check.store.arena.is_full; }

bool tw_checker_last_writer(const tw_checker *checker, tw_buffer_type buffer, uint32_t bank, uint32_t address,
                            tw_writer *writer) {
    const tw_check *check = &checker->check;
    if (!check->shadow || check->store.arena.failed ||
        bank >= (buffer == TW_DRAM ? TW_MAX_DRAM_BANKS : TW_MAX_WORKERS)) {
        return false;
    }
    uint32_t end = 0;
    const tw_span *span = tw_shadow_at(check, buffer == TW_DRAM ? TW_FIRST_BANK + bank : bank, address, &end);
    const tw_act *act = span->writer;
    for (const tw_reader *reader = span->readers; reader && reader->any_increment; reader = reader->next) {
        if (reader->act->kind == TW_ACT_INCREMENT) {
            act = reader->act;
            break;
        }
    }
    if (act) {
        const tw_call_site *site = tw_site_of(check, act->spot);
        *writer = (tw_writer){tw_core_of(act->spot.processor), tw_kind_of(act->spot.processor), site->pc, site->depth,
                              site->callers};
    }
    return act != NULL;
}
