/* The API front end: it runs kernels that were built with device/'s headers, in which an API call is one ecall.
 * It does what the card's firmware does before a launch, and knows when one has ended. */
#pragma once

#include "chip/chip.h"
#include "front/api/binary.h"
#include "tilewright/program.h"

typedef struct tw_api tw_api;

/* What one core runs, besides its CBs and semaphores. The host has checked that it all fits. */
typedef struct {
    const tw_binary *binaries[TW_PROCESSORS_PER_CORE]; /* NULL for a processor that idles */
    const tw_kernel *kernels[3];                       /* by tw_kernel_kind; NULL if there is none */
    tw_words args[3];                                  /* this core's own runtime arguments */
} tw_core_program;

typedef struct {
    const tw_core_program *programs; /* one for each core of the chip */
    tw_launch_info *info;            /* the caller fills in CBs and semaphores, and tw_api_describe the rest */
    tw_arithmetic arithmetic;
    bool notes_nonfinite; /* see tile/diagnostics.h */
} tw_api_launch;

/* Becomes the chip's front end. NULL if there is no memory. */
tw_api *tw_api_create(tw_chip *chip);
void tw_api_destroy(tw_api *api);

void tw_api_describe(const tw_api *api, const tw_api_launch *launch);

/* Starts every processor of a chip that has been reset. The launch's arrays and binaries must last for as long as the
 * chip is inspected. */
void tw_api_start(tw_api *api, const tw_api_launch *launch);
/* When the chip is idle or has faulted: completes `sim.outcome`. A processor that has not returned is a deadlock. */
void tw_api_finish(tw_api *api);
