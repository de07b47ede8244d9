/* Questions that only a kernel's machine code can answer. */
#pragma once

#include "check/check.h"

/* The calls that could end a wait. */
typedef enum { TW_SUPPLY_PUSH, TW_SUPPLY_POP, TW_SUPPLY_SEMAPHORE, TW_SUPPLY_WRITE } tw_supply;

/* Whether a polling load's value is only compared with a threshold, as in `while (*flag < n)`, and then forgotten. */
bool tw_find_threshold(const tw_access *access, uint32_t *threshold);

/* The pc of such a call, for `cb` if it is a push or a pop, or 0. With `ahead`, only one that the processor can still
 * reach. A call whose CB is computed counts too, after those that name it. */
uint32_t tw_find_supply(tw_check *check, const tw_processor_state *processor, tw_supply supply, uint32_t cb,
                        bool ahead);
