/* Finds in a kernel's machine code the calls that could end another processor's wait. */
#pragma once

#include "sim/code_info.h"

/* The `find_supply` of tw_code_queries. A call whose CB is computed counts too, after those that name it. */
uint32_t tw_find_supplying_call(const tw_processor_state *processor, tw_supply supply, uint32_t cb, bool ahead,
                                tw_arena *scratch);
