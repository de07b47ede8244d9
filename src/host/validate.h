#pragma once

#include "spec/chips.h"
#include "tilewright/program.h"

/* Refuses a program with a count, pointer, enum or core that nothing later could trust. */
tw_status tw_validate_program(const tw_program *program, const tw_chip_spec *chip, tw_error *error);
