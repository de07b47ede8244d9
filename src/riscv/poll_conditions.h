/* Reads from machine code what a hand-written polling loop is waiting for. These answer the tw_code_queries of the same
 * names (sim/code_info.h), for a processor whose pc lies in `code`. */
#pragma once

#include "riscv/decode.h"
#include "sim/processor_state.h"

tw_flag_wait tw_wait_of_load(const tw_code *code, const tw_scalar_access *scalar);
bool tw_load_starts_update(const tw_code *code, const tw_scalar_access *scalar);
bool tw_read_feeds_poll(const tw_code *code, const tw_processor_state *processor);
bool tw_is_in_empty_loop(const tw_code *code, const tw_processor_state *processor);
