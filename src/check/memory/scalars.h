/* A processor's own loads and stores, and what it does with tainted values. */
#pragma once

#include "check/check.h"

tw_tag tw_follow_load(tw_check *check, const tw_scalar_access *scalar);
void tw_follow_store(tw_check *check, const tw_scalar_access *scalar);
void tw_follow_flag_wait(tw_check *check, const tw_processor_state *processor, const tw_flag_event *event);

/* `use` completes "reaches ...". Undefined bytes may be stored and passed on; a missing argument may not. */
void tw_check_use(tw_check *check, const tw_processor_state *processor, uint32_t tagged, const char *use,
                  bool only_keeps_it);
