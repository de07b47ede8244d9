/* All the launches of a script, as one page and as the vendor's ops CSV. docs/profiling.md describes both.
 *
 * A report keeps a few numbers for each launch, and no run. One thread at a time may use it. */
#pragma once

#include "tilewright/run.h"
#include "tilewright/spec.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_report tw_report;

/* A tensor in ttnn's own words, so that it may be of a kind that no tw_tensor_spec describes. No string is NULL. */
typedef struct {
    uint32_t rank;
    uint32_t shape[TW_MAX_RANK], padded_shape[TW_MAX_RANK];
    const char *dtype, *layout, *buffer, *memory_layout; /* such as BFLOAT16, TILE, DRAM and INTERLEAVED */
} tw_operand;

/* The call that made a launch. All of it is copied. */
typedef struct {
    const char *name;
    const char *attributes;     /* its other arguments, as text; may be NULL */
    const tw_operand *operands; /* the inputs, then the outputs */
    uint32_t inputs_count, outputs_count;
} tw_report_op;

/* Without `keeps_pages`, adding is quicker, and the page has no launch's own page. */
TW_API tw_status tw_report_create(bool keeps_pages, tw_report **report, tw_error *error);
TW_API void tw_report_destroy(tw_report *report);

/* Call it before the run's device launches again. `run` is NULL for work that has no predicted time. */
TW_API tw_status tw_report_add(tw_report *report, const tw_report_op *op, tw_run *run, tw_error *error);

/* Each replaces its file only once all of it is written. With `has_failed`, the page says that its total is short. */
TW_API tw_status tw_report_save_page(const tw_report *report, const char *title, bool has_failed, const char *path,
                                     tw_error *error);
TW_API tw_status tw_report_save_ops_csv(const tw_report *report, const char *path, tw_error *error);

#ifdef __cplusplus
}
#endif
