/* The instructions that the interpreter leaves to its environment: CSRs, and those that are refused by name. */
#pragma once

#include "front/hw/state.h"

tw_step_result tw_run_extension(tw_hart *hart, const tw_instruction *at);

/* Gives a processor's zeroed CSRs their first values. */
void tw_reset_csrs(tw_hw_processor *own);
