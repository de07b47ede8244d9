/* The front end's side of each call of tw_abi/calls.h. A handler returns whether the call is over. */
#pragma once

#include "front/api/state.h"

#define TW_DECLARE_HANDLER(name, arguments, result, order) bool tw_call_##name(tw_processor *p);
TW_CALLS(TW_DECLARE_HANDLER)
#undef TW_DECLARE_HANDLER

/* The hart's environment, and the members of tw_front_end. */
extern const tw_hart_env tw_api_env;
extern bool (*const tw_calls[])(tw_hart *hart);
uint32_t tw_follow_note(tw_hart *hart, const tw_instruction *at);
bool tw_finish_call(tw_processor *p);
void tw_wake_cb_waiters(tw_tensix_core *core, uint32_t cb, uint64_t cycle, tw_cause cause);
void tw_wake_noc_waiter(tw_chip *chip, const tw_noc_command *command);

/* From the high half of a NoC address: its tile or a multicast's end for 0, and a multicast's start for 1. */
static inline tw_xy tw_corner_of(uint32_t high, uint32_t which) {
    const uint32_t fields = high >> (TW_NOC_LOCAL_BITS - 32 + which * 2 * TW_NOC_COORDINATE_BITS);
    const uint32_t mask = (1U << TW_NOC_COORDINATE_BITS) - 1;
    return (tw_xy){(uint8_t)(fields & mask), (uint8_t)(fields >> TW_NOC_COORDINATE_BITS & mask)};
}

static inline const uint32_t *tw_arguments(const tw_processor *p) { return &p->hart.x[TW_A0]; }

/* An event of the processor, at its own cycle. */
#define TW_EMIT_NOW(p, name, ...) TW_EMIT((p)->hart.sim, name, &(p)->state, (p)->state.cycle, __VA_ARGS__)

/* A call that blocks is made again when it is woken. Listeners are told only of its first attempt. */
static inline bool tw_is_first_attempt(const tw_processor *p) { return !tw_api_of(p)->call.has_begun; }

/* Faults unless the launch gives the core this CB. */
bool tw_has_cb(const tw_processor *p, uint32_t cb);
uint8_t tw_cb_format_code(const tw_processor *p, uint32_t cb);
