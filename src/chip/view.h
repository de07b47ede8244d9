#pragma once

#include "chip/chip.h"

/* Fills in `chip->view`. */
void tw_view_init(tw_chip *chip);
