/* From what a rule noticed to a finding with the author's lines. */
#pragma once

#include "check/check.h"

/* One side of a finding. Its label follows the processor's name. */
typedef struct {
    tw_call_site site;
    const char *label;
} tw_side;

typedef struct {
    const char *message, *help;
    const char *first, *second; /* the labels of the two call sites */
} tw_wording;

/* Whether the rule is on and has not yet been reported for these call sites. If it has, the first one's core is
 * counted. */
bool tw_is_new_finding(tw_check *check, tw_rule rule, tw_severity severity, tw_call_site first, tw_call_site second)
    __attribute__((cold));
void tw_report(tw_check *check, tw_rule rule, tw_severity severity, tw_call_site first, tw_call_site second,
               const tw_wording *wording);

/* The rest are fields of a tw_wording, which are evaluated only for a new finding: a fault in a loop costs little. */
#define TW_REPORT(check, rule, severity, first_site, second_site, ...)                             \
    do {                                                                                           \
        if (tw_is_new_finding(check, rule, severity, first_site, second_site)) {                   \
            tw_report(check, rule, severity, first_site, second_site, &(tw_wording){__VA_ARGS__}); \
        }                                                                                          \
    } while (0)
#define TW_ERROR_AT(check, rule, ...) TW_REPORT(check, TW_RULE_##rule, TW_SEVERITY_ERROR, __VA_ARGS__)
#define TW_WARNING_AT(check, rule, ...) TW_REPORT(check, TW_RULE_##rule, TW_SEVERITY_WARNING, __VA_ARGS__)
#define TW_NOTE_AT(check, rule, ...) TW_REPORT(check, TW_RULE_##rule, TW_SEVERITY_NOTE, __VA_ARGS__)

/* Formats text that lasts as long as the check. It is empty if there is no memory. */
const char *tw_say(tw_check *check, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* An error that no setting hides, as the chip has stopped. Returns its handle in the list of findings. */
int tw_report_ending(tw_check *check, const char *rule, const char *message, const char *help, const tw_side *sides,
                     uint32_t sides_count);
