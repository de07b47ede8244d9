/* A run owns all that it shows, but for the chip's state, so it outlives its program and its device. */
#pragma once

#include <stdatomic.h>

#include "chip/chip.h"
#include "report/l1_map.h"
#include "report/profile.h"
#include "tilewright/device.h"

struct tw_run {
    atomic_uint references;
    const tw_chip_spec *chip;
    tw_outcome outcome; /* all zero if the launch was refused */
    uint64_t program_key;
    tw_findings *findings;
    tw_l1_map l1;
    tw_recording *recording; /* NULL if the launch was refused */
    tw_analysis *analysis;   /* NULL until asked for */
    tw_precision *precision; /* NULL unless the launch compared */
    tw_device *device;       /* for as long as its chip is as the launch left it */
    const char *outdated_by; /* what ended that */
    bool was_checked;
};

/* With one reference. NULL if there is no memory. */
tw_run *tw_run_create(const tw_chip_spec *chip);
