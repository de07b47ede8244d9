#pragma once

#include "support/calls.h"

/* Adds to the listings: single calls and instructions, and the patterns that get a launch past its first waits. */
void write_steps(scene *where, uint32_t count);
