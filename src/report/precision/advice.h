/* What the precision report calls things, and what it advises. Every string is a constant. */
#pragma once

#include "tile/formats/call_errors.h"

const char *tw_operation_name(const tw_job *job);
const char *tw_remedy_for(tw_loss_cause cause, const tw_job *job);

static inline bool tw_is_function_cause(tw_loss_cause cause) {
    return cause == TW_CAUSE_BOUNDED_FUNCTION || cause == TW_CAUSE_APPROXIMATE_FUNCTION;
}
