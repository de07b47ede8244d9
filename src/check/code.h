/* Finds in a kernel's machine code the calls that could end another processor's wait. */
#pragma once

#include "check/check.h"

typedef enum { TW_SUPPLY_PUSH, TW_SUPPLY_POP, TW_SUPPLY_SEMAPHORE, TW_SUPPLY_WRITE } tw_supply;

/* The pc of such a call, for `cb` if it is a push or a pop, or 0. With `ahead`, only one that the processor can still
 * reach. A call whose CB is computed counts too, after those that name it. */
uint32_t tw_find_supply(tw_check *check, const tw_processor_state *processor, tw_supply supply, uint32_t cb,
                        bool ahead);
