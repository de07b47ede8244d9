/* What a report keeps of a script: its steps, the distinct programs that they ran, and their distinct findings.
 *
 * The costliest programs are known only at the end, and a recording is too large to keep for each. But a program's
 * total rises only at its own launches, so one that ends among the costliest is among them at its last launch, and
 * stays. It is therefore enough to draw a program when it joins them, and to drop the page of the one that leaves. */
#pragma once

#include <stdio.h>

#include "base/map.h"
#include "report/profile/recording.h"
#include "report/script/kinds.h"
#include "tilewright/report.h"

enum { TW_COSTLIEST_PAGES = 20, TW_MOST_PAGES_OF_FINDINGS = 100, TW_MOST_SCRIPT_FINDINGS = 1000 };

/* 0 for none, or 1 + the worst tw_severity. */
typedef uint8_t tw_gravity;
enum { TW_GRAVITY_ERROR = 1 + TW_SEVERITY_ERROR };

/* What a launch without findings has proved. One that is unchecked was not looked at for races. */
typedef enum { TW_CHECKED, TW_CHECKED_IN_PART, TW_UNCHECKED, TW_COVERAGES } tw_coverage;

typedef struct {
    tw_report_op op;
    const tw_op_kind *kind;
    const tw_chip_spec *chip; /* NULL if it is untimed */
    const char **kernels;     /* the compute kernels first */
    uint32_t kernels_count, compute_kernels_count;
    uint32_t cores;
    uint32_t matmul_phases; /* as in the recording */
    uint64_t cycles;        /* of all its launches */
    bool is_costliest, is_kept_for_findings;
    char *page; /* the data of one launch's page, or NULL */
    uint32_t page_step;
} tw_script_program;

typedef struct {
    uint32_t program;
    uint8_t bound; /* tw_bound */
    tw_gravity gravity;
    bool has_run;
    uint64_t cycles, processor_cycles[TW_PROCESSORS_PER_CORE];
} tw_script_step;

typedef struct {
    const char *text;
    tw_severity severity;
    uint32_t first_step, last_step, launches;
} tw_script_finding;

struct tw_report {
    tw_arena arena;
    bool keeps_pages;
    TW_LIST(tw_script_step) steps;
    TW_LIST(tw_script_program) programs;
    TW_LIST(tw_script_finding) findings;
    size_t findings_left_out;
    uint32_t launches[TW_COVERAGES];
    tw_map programs_by_key, findings_by_key; /* 1 + an index */
    uint32_t costliest[TW_COSTLIEST_PAGES], costliest_count;
    uint32_t pages_of_findings[2]; /* without an error, and with one: warnings must not crowd out a failure */
};

/* All NULL and 0 for untimed work. */
typedef struct {
    const tw_chip_spec *chip;
    const tw_recording *recording; /* NULL if the launch was refused */
    const tw_findings *findings;
    uint64_t program_key, cycles;
    tw_bound bound;
    tw_coverage coverage;
} tw_script_launch;

/* False if there is no memory. */
bool tw_script_add(tw_report *report, const tw_report_op *op, const tw_script_launch *launch);
/* The last step's program, if that step is to be its page. */
tw_script_program *tw_script_wants_page(tw_report *report);

void tw_write_ops_csv(FILE *out, const tw_report *report);
