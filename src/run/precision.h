/* The precision report of a launch that has just ended, and that ran with TW_ARITHMETIC_COMPARE. */
#pragma once

#include "chip/chip.h"
#include "report/precision/precision.h"

/* NULL if there is no memory. */
tw_precision *tw_precision_gather(tw_chip *chip);
