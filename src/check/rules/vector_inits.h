/* Vector functions keep constants in registers that they all share, so one's init can spoil another's. The model
 * computes each function whatever those hold, and warns where the card would not. */
#pragma once

#include "check/check.h"

/* Whose constants the registers hold. */
typedef struct {
    uint32_t owner, past_owners; /* bits of vector_inits.c; 0 before any init */
    tw_call_site site;
} tw_vector_constants;

void tw_follow_vector_init(tw_check *check, const tw_processor_state *processor, uint32_t word);

/* Hand-written code may have set anything. */
void tw_forget_vector_constants(tw_vector_constants *constants);

void tw_check_vector_constants(tw_check *check, const tw_processor_state *processor, uint32_t word);
