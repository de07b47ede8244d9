/* Building a list of findings. It owns copies of all their text, so it outlives the launch and its kernels. */
#pragma once

#include "tilewright/finding.h"

enum { TW_MAX_FINDINGS = 32 }; /* of each severity */

#define TW_NO_CORE UINT32_MAX

/* NULL if there is no memory. */
tw_findings *tw_findings_create(void);
void tw_findings_destroy(tw_findings *findings);

/* Adds a finding that `core` hit; `finding->cores` is ignored and its `help` may be NULL. One with the rule, severity
 * and lines of an earlier one only adds its core to that. Returns a handle for tw_findings_add_core, or -1 if the
 * finding was left out. */
int tw_findings_add(tw_findings *findings, const tw_finding *finding, uint32_t core);
void tw_findings_add_core(tw_findings *findings, int handle, uint32_t core);

/* Whether memory ran out, so that the list is not complete. */
bool tw_findings_failed(const tw_findings *findings);
