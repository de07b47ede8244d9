/* The matrix unit has no NaN and no infinity: it computes with their bits as with a large number. These functions find
 * the elements where that has given an ordinary result, which then carry the plane TW_SWALLOWED.
 *
 * Looking at a register waits for the core's queued work. So each tile has a hint, `may_be_nonfinite`, which is set by
 * a scan of what a transfer or the host has put in L1, and by the vector functions that have poles or a limited domain,
 * or grow exponentially. Other overflows set no hint, except in strict mode, which looks at every packed tile. */
#pragma once

#include "check/tiles/registers.h"

/* The hint for an unpack of bytes that no packer has written in this launch. */
bool tw_unpacks_nonfinite(const tw_check *check, uint32_t core, const tw_job_event *event);

/* The hint for the result of a vector job on finite operands. The exponential of a difference is taken for a stable
 * softmax's, whose time a hint would spoil. */
bool tw_may_give_nonfinite(const tw_vector_job *job, bool takes_difference);

/* Taints the logical elements of an operand of the matrix unit that are not finite. */
void tw_taint_nonfinite(const tw_job_context *context, tw_tainted_operand *operand);

/* Makes a Dest tile's hint exact, and lifts the taint from elements that are still not finite. */
void tw_settle_nonfinite(const tw_job_context *context, tw_register_taint *registers, uint32_t tile);
