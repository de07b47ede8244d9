/* Follows the compute threads where no job says what they do: by their calls, and by the bytes of L1 that they use. */
#pragma once

#include "check/check.h"

void tw_follow_operation(tw_check *check, const tw_processor_state *processor, const tw_operation_event *operation);
void tw_follow_work(tw_check *check, const tw_processor_state *processor, const tw_work_event *work);
