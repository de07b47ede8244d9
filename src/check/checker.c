#include "check/checker.h"

#include <stdlib.h>

#include "check/explain/endings.h"
#include "check/listener.h"
#include "check/memory/shadow.h"

struct tw_checker {
    tw_chip_view *chip;
    tw_known_tensors tensors;
    uint32_t rules_off; /* by the user */
    tw_check check;     /* of the latest launch */
};

tw_checker *tw_checker_create(tw_chip_view *chip) {
    tw_checker *checker = calloc(1, sizeof *checker);
    if (checker) {
        checker->chip = chip;
    }
    return checker;
}

void tw_checker_destroy(tw_checker *checker) {
    if (checker) {
        tw_suppressions_release(checker->check.options.suppressions);
        tw_arena_free(&checker->check.arena);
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

void tw_checker_remove_all_tensors(tw_checker *checker) {
    tw_tensors_free(&checker->tensors);
    checker->tensors = (tw_known_tensors){0};
}

void tw_checker_attach(tw_checker *checker, const tw_launch_info *info, const tw_check_options *options,
                       tw_findings *findings) {
    tw_check *check = &checker->check;
    tw_suppressions_retain(options->suppressions);
    tw_suppressions_release(check->options.suppressions);
    tw_arena_empty(&check->arena);
    check->arena.most_bytes = options->most_bytes;
    *check = (tw_check){.chip = checker->chip,
                        .info = info,
                        .cores_count = tw_chip_cores(checker->chip->spec),
                        .options = *options,
                        .arena = check->arena,
                        .tensors = &checker->tensors,
                        .findings = findings};
    checker->rules_off = options->mode == TW_CHECKS_OFF ? UINT32_MAX : options->rules_off;
    check->options.rules_off |= tw_rules_that_need_more(info->known, false);
    if (options->mode != TW_CHECKS_OFF && tw_check_knows(check, TW_KNOWS_ORDER)) {
        tw_start_listening(check);
    }
}

uint32_t tw_checker_unchecked(const tw_checker *checker) {
    return tw_rules_that_need_more(checker->check.info->known, true) & ~checker->rules_off;
}

bool tw_checker_conclude(tw_checker *checker, const tw_outcome *outcome) {
    tw_check *check = &checker->check;
    check->options.rules_off |= tw_rules_that_need_more(check->info->known, false);
    if (check->order && !check->arena.failed) {
        tw_conclude_listening(check, outcome);
    }
    if (!check->arena.failed) {
        tw_explain_ending(check, outcome);
    }
    if (!check->order || check->arena.failed) {
        tw_tensors_assume_written(&checker->tensors);
    }
    return !check->arena.failed && !tw_findings_failed(check->findings);
}

bool tw_checker_is_full(const tw_checker *checker) { return checker->check.arena.is_full; }

bool tw_checker_last_writer(const tw_checker *checker, tw_buffer_type buffer, uint32_t bank, uint32_t address,
                            tw_writer *writer) {
    const tw_check *check = &checker->check;
    if (!check->shadow || check->arena.failed ||
        bank >= (buffer == TW_DRAM ? TW_MAX_DRAM_BANKS : TW_MAX_TENSIX_CORES)) {
        return false;
    }
    uint32_t end = 0;
    const tw_span *span = tw_shadow_at(check, buffer == TW_DRAM ? TW_FIRST_BANK + bank : bank, address, &end);
    const tw_access *access = span->writer;
    for (const tw_reader *reader = span->readers; reader && reader->any_increment; reader = reader->next) {
        if (reader->access->kind == TW_BY_INCREMENT) {
            access = reader->access;
            break;
        }
    }
    if (access) {
        const tw_call_stack *stack = tw_stack_of(check, access->site);
        *writer = (tw_writer){tw_core_of(access->site.processor), tw_kind_of(access->site.processor), stack->pc,
                              stack->depth, stack->callers};
    }
    return access != NULL;
}
