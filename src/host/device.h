/* A device as the rest of the host library sees it. */
#pragma once

#include "base/arena.h"
#include "compiler/compiler.h"
#include "front/api/api.h"
#include "host/allocator.h"
#include "run/run.h"
#include "run/settings.h"
#include "tilewright/tensor.h"

struct tw_device {
    tw_settings settings;
    const tw_chip_spec *spec;
    tw_runner runner;
    tw_api *api;
    tw_compiler *compiler;

    tw_allocator memories[2]; /* by tw_buffer_type */
    uint8_t l1_bank_cores[TW_MAX_TENSIX_CORES];
    tw_tensor *newest_tensor; /* of a list of all that live */
    uint32_t tensors_made;

    /* Of the latest launch: */
    tw_core_program *programs; /* one for each core */
    tw_launch_info info;
    volatile sig_atomic_t interrupted;
};
