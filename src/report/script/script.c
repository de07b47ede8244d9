#include "report/script/script.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"

tw_status tw_report_create(bool keeps_pages, tw_report **report, tw_error *error) {
    *report = calloc(1, sizeof **report);
    if (!*report) {
        return tw_out_of_memory(error);
    }
    (*report)->keeps_pages = keeps_pages;
    return TW_OK;
}

void tw_report_destroy(tw_report *report) {
    if (!report) {
        return;
    }
    for (size_t i = 0; i < report->programs.count; ++i) {
        free(report->programs.items[i].page);
    }
    free(report->steps.items);
    free(report->programs.items);
    free(report->findings.items);
    tw_arena_free(&report->arena);
    free(report);
}

static uint64_t mix_text(uint64_t key, const char *text) {
    for (; text && *text; ++text) {
        key = tw_mix(key, (uint8_t)*text);
    }
    return tw_mix(key, 0);
}

/* One binary may serve many shapes, which are runtime arguments. Those count as distinct programs. */
static uint64_t key_of(const tw_report_op *op, const tw_script_launch *launch) {
    uint64_t key = tw_mix(launch->program_key, (uintptr_t)launch->chip);
    key = mix_text(mix_text(key, op->name), op->attributes);
    for (uint32_t i = 0; i < op->inputs_count + op->outputs_count; ++i) {
        const tw_operand *operand = &op->operands[i];
        for (uint32_t axis = 0; axis < operand->rank; ++axis) {
            key = tw_mix(key, operand->shape[axis]);
        }
        key = mix_text(mix_text(key, operand->dtype), operand->layout);
        key = mix_text(mix_text(key, operand->buffer), operand->memory_layout);
    }
    for (size_t i = 0; launch->recording && i < launch->recording->binaries.count; ++i) {
        key = mix_text(key, launch->recording->binaries.items[i].kernel);
    }
    return key;
}

static const char *copy_text(tw_arena *arena, const char *text) {
    return tw_arena_format(arena, "%s", text ? text : "");
}

static tw_report_op copy_op(tw_arena *arena, const tw_report_op *op) {
    const uint32_t count = op->inputs_count + op->outputs_count;
    tw_operand *operands = TW_ARENA_NEW(arena, tw_operand, count + 1);
    for (uint32_t i = 0; operands && i < count; ++i) {
        operands[i] = op->operands[i];
        operands[i].dtype = copy_text(arena, operands[i].dtype);
        operands[i].layout = copy_text(arena, operands[i].layout);
        operands[i].buffer = copy_text(arena, operands[i].buffer);
        operands[i].memory_layout = copy_text(arena, operands[i].memory_layout);
    }
    return (tw_report_op){copy_text(arena, op->name), copy_text(arena, op->attributes), operands, op->inputs_count,
                          op->outputs_count};
}

static void list_kernels(tw_arena *arena, tw_script_program *program, const tw_recording *recording, bool compute) {
    for (uint32_t id = 0; !arena->failed && id < recording->processor_count; ++id) {
        const char *path = recording->processors[id].kernel;
        bool is_new = path && (tw_kind_of(id) >= TW_UNPACK) == compute;
        for (uint32_t i = 0; is_new && i < program->kernels_count; ++i) {
            is_new = strcmp(program->kernels[i], path) != 0;
        }
        if (is_new) {
            program->kernels[program->kernels_count++] = copy_text(arena, path);
        }
    }
}

static void describe_kernels(tw_arena *arena, tw_script_program *program, const tw_recording *recording) {
    program->kernels = TW_ARENA_NEW(arena, const char *, recording->binaries.count + 1);
    list_kernels(arena, program, recording, true);
    program->compute_kernels_count = program->kernels_count;
    list_kernels(arena, program, recording, false);
    program->matmul_phases = recording->matmul_phases;
    for (uint32_t id = 0, counted = UINT32_MAX; id < recording->processor_count; ++id) {
        if (recording->processors[id].kernel && tw_core_of(id) != counted) {
            counted = tw_core_of(id);
            ++program->cores;
        }
    }
}

static tw_script_program *find_program(tw_report *report, const tw_report_op *op, const tw_script_launch *launch) {
    uint32_t *known = tw_map_at(&report->arena, &report->programs_by_key, key_of(op, launch));
    if (known && !*known) {
        tw_script_program made = {.op = copy_op(&report->arena, op), .chip = launch->chip};
        if (launch->recording) {
            describe_kernels(&report->arena, &made, launch->recording);
        }
        if (report->arena.failed || !TW_LIST_RESERVE(&report->programs, report->programs.count + 1)) {
            return NULL;
        }
        made.kind = launch->chip ? tw_kind_of_op(op->name, made.kernels, made.kernels_count) : &tw_untimed_kind;
        report->programs.items[report->programs.count++] = made;
        *known = (uint32_t)report->programs.count;
    }
    return known ? &report->programs.items[*known - 1] : NULL;
}

/* Findings of one rule at the same lines are one, whichever cores and addresses they name. */
static bool add_finding(tw_report *report, const tw_finding *finding) {
    uint64_t key = mix_text(finding->severity, finding->rule);
    for (uint32_t i = 0; i < finding->sites_count; ++i) {
        key = tw_mix(mix_text(key, finding->sites[i].file), finding->sites[i].line);
    }
    key = finding->sites_count ? key : mix_text(key, finding->message);
    uint32_t *known = tw_map_at(&report->arena, &report->findings_by_key, key);
    const uint32_t step = (uint32_t)report->steps.count - 1;
    if (!known) {
        return false;
    }
    if (*known) {
        tw_script_finding *kept = &report->findings.items[*known - 1];
        kept->launches += kept->last_step != step;
        kept->last_step = step;
        return true;
    }
    if (report->findings.count >= TW_MOST_SCRIPT_FINDINGS && finding->severity != TW_SEVERITY_ERROR) {
        ++report->findings_left_out;
        return true;
    }
    char *text = tw_finding_text(finding);
    const char *copy = text ? copy_text(&report->arena, text) : NULL;
    tw_text_free(text);
    tw_script_finding *added = copy ? TW_LIST_ADD(&report->findings) : NULL;
    if (added) {
        *added = (tw_script_finding){copy, finding->severity, step, step, 1};
        *known = (uint32_t)report->findings.count;
    }
    return added != NULL;
}

bool tw_script_add(tw_report *report, const tw_report_op *op, const tw_script_launch *launch) {
    tw_script_program *program = find_program(report, op, launch);
    tw_script_step *step = program ? TW_LIST_ADD(&report->steps) : NULL;
    if (!step) {
        return false;
    }
    const tw_recording *recording = launch->recording;
    program->cycles += launch->cycles;
    report->launches[launch->coverage] += recording != NULL;
    *step = (tw_script_step){.program = (uint32_t)(program - report->programs.items),
                             .bound = (uint8_t)launch->bound,
                             .has_run = recording != NULL,
                             .cycles = launch->cycles};
    for (uint32_t id = 0; recording && id < recording->processor_count; ++id) {
        uint64_t *longest = &step->processor_cycles[tw_kind_of(id)];
        *longest = tw_max64(*longest, recording->processors[id].end);
    }
    bool is_whole = true;
    for (size_t i = 0; launch->findings && i < tw_findings_count(launch->findings); ++i) {
        const tw_finding *finding = tw_findings_at(launch->findings, i);
        step->gravity = (tw_gravity)tw_max(step->gravity, 1 + finding->severity);
        is_whole &= add_finding(report, finding);
    }
    return is_whole;
}

static void join_costliest(tw_report *report, uint32_t index) {
    tw_script_program *programs = report->programs.items;
    uint32_t *place = &report->costliest[0];
    if (report->costliest_count < TW_COSTLIEST_PAGES) {
        place += report->costliest_count++;
    } else {
        for (uint32_t *other = place; other < report->costliest + TW_COSTLIEST_PAGES; ++other) {
            place = programs[*other].cycles <= programs[*place].cycles ? other : place;
        }
        tw_script_program *cheapest = &programs[*place];
        if (cheapest->cycles >= programs[index].cycles) {
            return;
        }
        cheapest->is_costliest = false;
        if (!cheapest->is_kept_for_findings) {
            free(cheapest->page);
            cheapest->page = NULL;
        }
    }
    *place = index;
    programs[index].is_costliest = true;
}

tw_script_program *tw_script_wants_page(tw_report *report) {
    const tw_script_step *step = &report->steps.items[report->steps.count - 1];
    tw_script_program *program = &report->programs.items[step->program];
    if (!report->keeps_pages || !step->has_run) {
        return NULL;
    }
    if (!program->is_costliest) {
        join_costliest(report, step->program);
    }
    uint32_t *pages = &report->pages_of_findings[step->gravity == TW_GRAVITY_ERROR];
    if (step->gravity && !program->is_kept_for_findings && *pages < TW_MOST_PAGES_OF_FINDINGS) {
        program->is_kept_for_findings = true;
        ++*pages;
    }
    const bool says_more = !program->page || step->gravity > report->steps.items[program->page_step].gravity;
    return says_more && (program->is_costliest || program->is_kept_for_findings) ? program : NULL;
}
