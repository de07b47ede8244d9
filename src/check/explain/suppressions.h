/* Findings that are known and accepted. They are told by their rule and by the text of their source lines, so a
 * kernel's name and folder never count. docs/checks.md has the format of the files. */
#pragma once

#include "tilewright/finding.h"

typedef struct tw_suppressions tw_suppressions;

/* Reads the library's own file, and the user's too unless `path` is NULL or empty. */
tw_status tw_suppressions_load(const char *path, tw_suppressions **suppressions, tw_error *error);
/* Both accept NULL. A launch holds its own, as settings may change while it is under way. */
void tw_suppressions_retain(tw_suppressions *suppressions);
void tw_suppressions_release(tw_suppressions *suppressions);

/* The reason of the first suppression that matches, or NULL. `suppressions` and `stock_op` may be NULL. */
const char *tw_suppression_reason(const tw_suppressions *suppressions, const tw_finding *finding, const char *stock_op);
