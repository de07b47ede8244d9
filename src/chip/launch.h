#pragma once

#include "chip/machine.h"

/* Does what the card's firmware does before kernels start, and puts every processor on the agenda. */
void tw_prepare_launch(tw_chip *chip, const tw_launch *launch);
