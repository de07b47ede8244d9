/* The precision report of a launch that has just ended. */
#pragma once

#include "check/checker.h"
#include "report/precision.h"

/* NULL if there is no memory. */
tw_precision *tw_precision_gather(tw_chip *chip, const tw_core_setup *setups, const tw_checked_binary *binaries,
                                  uint32_t binaries_count);
