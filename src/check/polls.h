/* Reads from a kernel's machine code what a hand-written polling loop is waiting for. */
#pragma once

#include "check/flags.h"

/* The wait that a load of a flag ends, as in `while (*flag < n)` or `while (*flag != n)`, or else TW_UNTIL_SEEN. */
tw_flag_wait tw_wait_of_load(const tw_access *access);

/* Whether it is the first half of `*flag += n`. That waits for nothing, so it gains no edge. */
bool tw_load_starts_update(const tw_access *access);

/* Whether the NoC read that a processor is issuing is followed at once by a barrier and a polling load. */
bool tw_read_feeds_poll(const tw_processor_state *processor);
