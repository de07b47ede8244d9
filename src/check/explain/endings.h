/* Findings for the ways in which the chip stops by itself. They need no listener. */
#pragma once

#include "check/check.h"

void tw_explain_ending(tw_check *check, const tw_outcome *outcome);
void tw_explain_deadlock(tw_check *check);
