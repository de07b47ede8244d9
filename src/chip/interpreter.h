/* Runs a processor's instructions. One source, interpreter.inc, is built twice: the checked form also moves tags. */
#pragma once

#include "chip/machine.h"

typedef enum {
    TW_STOPPED_AT_CALL,
    TW_STOPPED_IN_TIME, /* it passed `until` */
    TW_STOPPED_EARLY,   /* its next access must wait for the chip's clock */
    TW_STOPPED_HALTED   /* it is parked, or the launch is over */
} tw_stop;

tw_stop tw_interpret(tw_chip *chip, tw_processor *p, uint64_t until);
tw_stop tw_interpret_checked(tw_chip *chip, tw_processor *p, uint64_t until);
