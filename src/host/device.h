/* A device as the rest of the host library sees it. */
#pragma once

#include "base/arena.h"
#include "check/checker.h"
#include "host/allocator.h"
#include "host/compiler.h"
#include "host/stop.h"
#include "tilewright/tensor.h"

/* Where ttnn 0.81 starts the area for code, arguments, semaphores and the CB table. It ends at the first CB. */
#define TW_CONFIG_AREA_BASE 0xA080U

struct tw_device {
    tw_options options;
    tw_arena option_text;
    uint32_t rules_off;
    uint32_t most_check_mebibytes;

    const tw_chip_spec *spec;
    tw_chip *chip;
    tw_checker *checker;
    tw_compiler *compiler;

    tw_allocator memories[2]; /* by tw_buffer_type */
    uint8_t l1_bank_cores[TW_MAX_WORKERS];
    tw_tensor *newest_tensor; /* of a list of all that live */
    uint32_t tensors_made;

    tw_core_setup *setups; /* of the latest launch, one for each core */
    tw_run *last_run;
    tw_stopper stopper;
    volatile sig_atomic_t interrupted;
};

static inline uint32_t tw_core_number(const tw_chip_spec *spec, tw_core core) { return core.y * spec->grid_x + core.x; }
