/* The rules on how the compute threads are set up, on Dest and on precision. The chip itself stops at an operation that
 * comes before start-up, or under an init with which the threads would not agree. */
#pragma once

#include "check/check.h"

void tw_follow_setup(tw_check *check, const tw_processor_state *processor, const tw_setup_event *setup);

/* `word` is the operation that the author asks for. */
void tw_check_matrix_init(tw_check *check, const tw_processor_state *processor, uint32_t word);

/* Each returns whether the job's format is that of its CB. */
bool tw_check_unpack_format(tw_check *check, tw_call_site site, const tw_job_event *event);
bool tw_check_pack_format(tw_check *check, tw_call_site site, const tw_job_event *event);

void tw_check_dest_is_held(tw_check *check, const tw_processor_state *processor);

/* Whether an unpack for a copy cuts set bits from fp32 values. A fast tilize that does so despite a 32-bit Dest
 * gets a note of its own instead. */
bool tw_loses_bits(tw_check *check, const tw_processor_state *processor, tw_call_site site, const tw_job_event *event);
void tw_check_precision(tw_check *check, tw_call_site pack, tw_call_site cut_at, const tw_job_event *event);
void tw_check_accuracy(tw_check *check, const tw_processor_state *processor, uint32_t vector_word);

/* Hand-written code reads a product that the model, which cannot look ahead, has fused into a sum. */
void tw_note_reread_product(tw_check *check, const tw_processor_state *processor);
