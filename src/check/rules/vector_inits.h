/* Vector functions keep constants, tables and code in places that they all share, so one's init or call can spoil
 * another's. The model computes each function whatever those places hold. Where the card would not, it is reported. */
#pragma once

#include "check/check.h"
#include "check/rules/vector_resources.h"

typedef struct {
    uint8_t contents;
    tw_call_site site; /* of the init or the call that put them there */
} tw_vector_holding;

typedef struct {
    tw_vector_holding places[TW_VECTOR_PLACES];
    tw_vector_holding pack_places[TW_VECTOR_PLACES]; /* only those that each thread has for itself are used */
    tw_call_site own_sites[TW_PROGRAMMED_CONSTANTS]; /* where the kernel itself set one */
    tw_call_site overwriter;                         /* the last function since values were put in registers */
} tw_vector_state;

void tw_follow_vector_init(tw_check *check, const tw_processor_state *processor, uint32_t word);
void tw_check_vector_call(tw_check *check, const tw_processor_state *processor, uint32_t word);

/* A routine that is written in SFPI relies on what the init of `word` sets. */
void tw_check_vector_routine(tw_check *check, const tw_processor_state *processor, uint32_t word);

/* Hand-written code sets or reads one of vConstFloatPrgm0 to 2. */
void tw_follow_own_constant(tw_check *check, const tw_processor_state *processor, uint32_t index, bool is_two);
void tw_check_own_constant(tw_check *check, const tw_processor_state *processor, uint32_t index);

/* Running values, such as Welford's statistics, are put in the vector unit's registers, or used. */
void tw_follow_running_values(tw_check *check, const tw_processor_state *processor);
void tw_check_running_values(tw_check *check, const tw_processor_state *processor);

/* Hand-written code has loaded from Dest, which takes the vector unit's first register. */
void tw_follow_own_load(tw_check *check, const tw_processor_state *processor);
