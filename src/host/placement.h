/* Spreads a valid program over the device's cores. What does not fit in L1 gives TW_ERROR_KERNEL, with an error
 * among `findings`. Both add to `map`. */
#pragma once

#include "host/l1_budget.h"

/* All but the binaries, so that a wrong program is refused before any time goes into compiling it. */
tw_status tw_place_program(tw_device *device, const tw_program *program, tw_l1_map *map, tw_findings *findings,
                           tw_error *error);
tw_status tw_place_binaries(tw_device *device, const tw_program *program, const tw_built_kernel *built, tw_l1_map *map,
                            tw_findings *findings);
