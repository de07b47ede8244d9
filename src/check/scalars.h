/* A processor's own loads and stores, and what it does with values that have a stain. */
#pragma once

#include "check/check.h"

tw_tag tw_follow_load(tw_check *check, const tw_access *access);
void tw_follow_store(tw_check *check, const tw_access *access);
void tw_follow_semaphore_wait(tw_check *check, const tw_processor_state *processor, const tw_call_event *call);

/* `use` completes "reaches ...". Undefined bytes may be stored and passed on; a missing argument may not. */
void tw_check_use(tw_check *check, const tw_processor_state *processor, uint32_t taint, const char *use,
                  bool only_keeps_it);
