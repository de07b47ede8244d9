/* The three kinds of value that callers of the public API fill in. Each function draws one and uses it. */
#pragma once

#include "support/harness.h"

void try_program(input *in, tw_device *device);
void try_tensor(input *in, tw_device *device);
void try_plan(input *in, tw_device *device);

/* Places a spec of a given shape, mostly in a way that suits it. */
void draw_memory(input *in, tw_tensor_spec *spec);
