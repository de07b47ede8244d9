/* Whether an access stays within what is allocated, and within the allocation that its address came from. */
#pragma once

#include "check/order/access.h"

/* The origin of an address that an accessor made from a tensor's. */
uint32_t tw_origin_of_page(tw_check *check, uint32_t processor, tw_buffer_type buffer, uint32_t base, uint32_t page,
                           uint32_t address);

/* The same for a runtime argument that is the address of an interleaved tensor, or 0. */
uint32_t tw_origin_of_argument(tw_check *check, uint32_t processor, uint32_t value);

/* Returns false if the bytes are not all allocated, in which case they are left out of the shadow. */
bool tw_check_bounds(tw_check *check, const tw_access_point *point, uint32_t bytes, uint32_t origin);

/* Of a processor's access that is in bounds: how far others like it may go on and be judged the same. */
uint32_t tw_end_of_bounds(const tw_check *check, const tw_access_point *point, uint32_t origin);

/* Looks whether a processor has pointed a CB away from its own bytes. On such a core, CBs are one arena. */
void tw_notice_arena(tw_check *check, const tw_processor_state *processor, uint32_t cb);

bool tw_keeps_arena(const tw_check *check, uint32_t core);

/* Reports the accesses that left their CB for another allocation, unless the core turned out to keep an arena. */
void tw_conclude_bounds(tw_check *check, uint32_t core);
