/* Vector functions keep constants, tables and code in places that they all share, so one's init or call can spoil
 * another's. The model computes each function whatever those places hold; where the card would not, that is an error.
 */
#pragma once

#include "check/check.h"
#include "check/rules/vector_resources.h"

/* What each place holds, and the init or the call that put it there. */
typedef struct {
    uint8_t contents[TW_VECTOR_PLACES];
    tw_call_site sites[TW_VECTOR_PLACES];
    tw_call_site own_sites[TW_PROGRAMMED_CONSTANTS]; /* where the kernel itself set one */
} tw_vector_state;

void tw_follow_vector_init(tw_check *check, const tw_processor_state *processor, uint32_t word);
void tw_check_vector_call(tw_check *check, const tw_processor_state *processor, uint32_t word);

/* Hand-written code sets or reads one of vConstFloatPrgm0 to 2. */
void tw_follow_own_constant(tw_check *check, const tw_processor_state *processor, uint32_t index);
void tw_check_own_constant(tw_check *check, const tw_processor_state *processor, uint32_t index);

/* Hand-written code has loaded from Dest, which takes the vector unit's first register. */
void tw_follow_own_load(tw_check *check, const tw_processor_state *processor);
