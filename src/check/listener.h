/* Hands each event to the part of the checker that follows it. */
#pragma once

#include "check/check.h"

/* Attaches `check->listener` to the chip, or stops the launch if there is no memory. */
void tw_start_listening(tw_check *check);

/* Reports what can be judged only when the launch has ended. */
void tw_conclude_listening(tw_check *check, const tw_outcome *outcome);
