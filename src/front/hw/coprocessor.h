/* Joins a core's Tensix coprocessor to its processors, its L1 and the work queue. */
#pragma once

#include "front/hw/state.h"

static inline bool tw_reaches_coprocessor(const tw_hw_processor *own, uint32_t address) {
    return tw_coprocessor_maps(address) && own->base.state.kind != TW_NCRISC;
}

/* What a core takes of `coprocessor_slots`. */
size_t tw_coprocessor_slot_bytes(void);

/* A word's store to TW_INSTRUCTION_BUFFER, by a processor that reaches it. */
tw_step_result tw_push_word(tw_hw_processor *own, uint32_t instruction);
/* The same for an instruction that stands in the code. */
tw_step_result tw_push_instruction(tw_hart *hart, const tw_instruction *at);
tw_step_result tw_load_from_coprocessor(tw_hw_processor *own, const tw_instruction *at, uint32_t address,
                                        uint32_t bytes);
tw_step_result tw_store_to_coprocessor(tw_hw_processor *own, uint32_t address, uint32_t bytes, uint32_t value);

/* To the state at power-on. */
void tw_reset_coprocessor(tw_hw_core *core);
