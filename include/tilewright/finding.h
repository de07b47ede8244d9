/* What a launch found wrong with a program. A finding is data; text and JSON are made from it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tilewright/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With checks off, only what stops the chip is reported. Strict adds notes on what holds on today's cards but is not
 * promised. */
typedef enum { TW_CHECKS_ON, TW_CHECKS_OFF, TW_CHECKS_STRICT } tw_checks;

/* Only an error makes a launch fail. */
typedef enum { TW_SEVERITY_NOTE, TW_SEVERITY_WARNING, TW_SEVERITY_ERROR } tw_severity;

/* A line of the kernel author's. No string is NULL. */
typedef struct {
    const char *file;
    uint32_t line;
    const char *text;  /* of that line, without its indentation */
    const char *label; /* who did what there */
    bool is_caller;    /* the site before it lies in a helper that this line called */
} tw_site;

typedef struct {
    const char *rule; /* such as "data-race" */
    tw_severity severity;
    const char *message;
    const char *help; /* what would mend it; may be empty */
    const tw_site *sites;
    uint32_t sites_count;
    uint32_t cores; /* how many cores hit it; 0 for a fault of the launch itself */
} tw_finding;

/* Findings of one launch: errors, then warnings, then notes, each in the order found. */
typedef struct tw_findings tw_findings;

TW_API size_t tw_findings_count(const tw_findings *findings);
/* NULL past the last. It lives as long as the list. */
TW_API const tw_finding *tw_findings_at(const tw_findings *findings, size_t index);
TW_API size_t tw_findings_errors(const tw_findings *findings);
/* How many more were found than the list holds. */
TW_API size_t tw_findings_left_out(const tw_findings *findings);

/* Each gives a string for tw_text_free, or NULL if there is no memory. */
TW_API char *tw_finding_text(const tw_finding *finding);
TW_API char *tw_findings_text(const tw_findings *findings);
TW_API char *tw_findings_json(const tw_findings *findings);
TW_API void tw_text_free(char *text);

TW_API const char *tw_severity_name(tw_severity severity);

#ifdef __cplusplus
}
#endif
