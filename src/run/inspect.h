/* Whether a run can still be looked into. */
#pragma once

#include "run/run.h"

/* Before anything changes the chip. `cause` is a literal such as "a later launch". */
void tw_outdate_last_run(tw_runner *runner, const char *cause);

/* Refuses a run whose state the chip no longer has. */
tw_status tw_need_live(const tw_run *run, tw_error *error);
tw_status tw_need_core(const tw_chip_spec *chip, tw_core core, tw_error *error);
/* Both, giving the core's number. */
tw_status tw_need_live_core(const tw_run *run, tw_core core, uint32_t *number, tw_error *error);
