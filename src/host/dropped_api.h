/* Warns of names and includes that a kernel uses and that the vendor's present release lacks. */
#pragma once

#include "host/device.h"

/* Adds a finding for each line that has a first use. False if there is no memory. */
bool tw_warn_of_dropped_api(const tw_device *device, const tw_built_kernel *built, uint32_t kernels,
                            tw_findings *findings);
