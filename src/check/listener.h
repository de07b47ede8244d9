/* Hands the chip's events to the parts of the checker. */
#pragma once

#include "check/check.h"

/* Makes `check->listener` ready to join a launch. */
void tw_start_listening(tw_check *check);

/* Reports what can be judged only when the launch has ended. */
void tw_conclude_listening(tw_check *check, const tw_outcome *outcome);
