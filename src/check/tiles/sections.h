/* Carries taint through the units where no job says which tile goes where. A section is math's work from an acquire
 * of Dest to its commit. It is followed only if it leaves no doubt: one matrix operation on one tile for each Src, and
 * then only functions of one operand. Whatever else is packed counts as sound. */
#pragma once

#include "check/memory/shadow.h"
#include "check/order/access.h"

/* `cb` is that which holds the bytes, or TW_NO_CB. */
void tw_section_unpacks(tw_check *check, const tw_access_point *point, const tw_work_event *work, uint32_t cb);
void tw_section_operates(tw_check *check, const tw_processor_state *processor, const tw_operation_event *operation);
void tw_section_signals(tw_check *check, const tw_processor_state *processor, const tw_signal_event *signal,
                        bool is_awaited);
/* The label of the bytes that are packed. */
tw_taint_label tw_section_packs(tw_check *check, const tw_access_point *point, const tw_work_event *work, uint32_t cb);
