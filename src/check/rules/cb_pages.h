/* The rules on which of a CB's pages are touched, pushed and popped. */
#pragma once

#include "check/order/cb_history.h"

/* Before a push or a pop. */
void tw_check_moved_pages(tw_check *check, const tw_processor_state *processor, tw_cb_end end, uint32_t cb,
                          uint32_t pages);

/* Of an unpack or a pack. Returns whether its bytes are all allocated. */
bool tw_check_tile_place(tw_check *check, const tw_processor_state *processor, const tw_access_point *point,
                         const tw_job_event *job);

/* Reports what depended on how the CB was used in the whole launch. */
void tw_conclude_cb_pages(tw_check *check, uint32_t core, uint32_t cb);
