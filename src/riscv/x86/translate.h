#pragma once

#include "riscv/turn.h"

/* Replaces the code of `made`, unless this computer cannot run it. */
void tw_translate(const tw_code *code, const tw_hart_env *env, bool checked, tw_translation *made);

/* Runs until the turn stops or TW_GOES_ON. The registers that the entry takes to be ready must be. */
static inline void tw_run_translation(const tw_translation *translation, tw_entry entry, tw_turn *turn) {
    typedef void way_in(tw_turn *, const uint8_t *, uint64_t);
    ((way_in *)translation->code)(turn, translation->code + entry.offset, turn->hart->state.cycle - entry.lag);
}
