/* Turns what the card's binaries do into the events of sim/events.h. No result and no cycle depends on it.
 *
 * A kernel is heard from when it has seen the go byte until it returns, so its start-up, the firmware and the
 * dispatcher never are. Those of these calls that follow an instruction are made only while it is checked too. */
#pragma once

#include "front/hw/state.h"

/* ---- description.c ---- */

/* Fills the relay's `info` and `codes`, as `first` is about to start the launch's first kernel. That is NULL for
 * a failure with no kernel. */
void tw_describe_launch(tw_hw *hw, const tw_hw_core *first);
void tw_note_host_write(tw_hw_core *core, uint32_t address, uint32_t bytes);

/* ---- relay.c ---- */

/* False if there is no memory. */
bool tw_relay_create(tw_hw *hw);
void tw_relay_destroy(tw_relay *relay);
/* Takes the place of the listeners that the owner has attached. */
void tw_relay_open(tw_hw *hw);
/* Leaves every kernel shown as it is now. */
void tw_relay_close(tw_hw *hw);

/* ---- kernels.c ---- */

void tw_begin_kernel(tw_hw_processor *own);
void tw_end_kernel(tw_hw_processor *own);
/* Of a store below the stack's floor. False after a fault. */
bool tw_follow_static_store(tw_hw_processor *own, const tw_scalar_access *store);

/* ---- registers.c ---- */

/* Also in a kernel's start-up. */
void tw_follow_register_load(tw_hw_processor *own, const tw_instruction *at, uint32_t address, uint32_t value);
/* Just before it is made. The coprocessor's registers count too. */
void tw_follow_register_store(tw_hw_processor *own, const tw_instruction *at, uint32_t address);

/* ---- noc.c ---- */

/* What tw_follow_register_store does for a command buffer. The stored register has no taint, or its use was told. */
void tw_follow_command_store(tw_hw_processor *own, const tw_instruction *at);

/* ---- cbs.c: while it is heard ---- */

/* By a processor's own instruction at `pc`, or by the one that it pushed there. */
void tw_follow_counter_store(tw_hw_processor *own, uint32_t pc, uint32_t address, uint32_t value, uint64_t cycle);

/* ---- waits.c: while it is heard ---- */

/* A polling loop has been skipped, as it was known to end at `cycle`. */
void tw_follow_skipped_wait(tw_hw_processor *own, uint32_t address, uint64_t cycle);

/* ---- deeds.c: while it is heard ---- */

/* Before a push or a store to a CB's counter. */
void tw_follow_calls(tw_hw_processor *own);

/* ---- operations.c ---- */

/* After it is made. */
void tw_follow_push(tw_hw_processor *own, uint32_t instruction);
/* How many of the vector instructions that come next need not be followed one by one. */
uint32_t tw_pushes_of_no_interest(const tw_hw_processor *own, const uint32_t *words, uint32_t count);

/* ---- units.c ---- */

void tw_follow_coprocessor_load(tw_hw_processor *own, uint32_t address);
/* At any time. */
void tw_follow_tensix_note(tw_hw_processor *own, const tw_tensix_note *note);
/* The scalar unit has used L1, as the semaphores of compute kernels do. */
void tw_follow_scalar_unit(tw_hw_core *core);
