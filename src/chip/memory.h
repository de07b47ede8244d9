/* What the slow loads and stores of both front ends share: private RAM, L1, and registers that others change. */
#pragma once

#include <string.h>

#include "chip/settling.h"

/* Of 1, 2 or 4 bytes. With a constant length the compiler makes no call. */
static inline void tw_copy_scalar(void *to, const void *from, uint32_t bytes) {
    if (bytes == 4) {
        memcpy(to, from, 4);
    } else if (bytes == 2) {
        memcpy(to, from, 2);
    } else {
        memcpy(to, from, 1);
    }
}

static inline uint32_t tw_read_scalar(const void *from, uint32_t bytes) {
    uint32_t value = 0;
    tw_copy_scalar(&value, from, bytes);
    return value;
}

/* Raises the fault of an access that nothing answers. `what` is "load from" or "store to". */
tw_step_result tw_refuse_access(const tw_processor *p, const char *what, uint32_t address, uint32_t bytes);

tw_scalar_access tw_describe_load(tw_processor *p, const tw_instruction *at, uint32_t bytes);
tw_scalar_access tw_describe_store(tw_processor *p, const tw_instruction *at, uint32_t bytes);

/* A load, whose value is filled in, of something that other agents change. TW_STEP_DONE if it may go ahead. A polling
 * load first waits for the chip's clock, and may park its processor. */
tw_step_result tw_admit_shared_load(tw_processor *p, const tw_scalar_access *load);
/* Ends a load from L1 that has been admitted. */
tw_step_result tw_finish_l1_load(tw_processor *p, const tw_instruction *at, const tw_scalar_access *load);

/* The caller has finished any deferred work on the bytes. */
void tw_store_l1(tw_processor *p, const tw_scalar_access *store);
void tw_store_private(tw_processor *p, const tw_instruction *at, const tw_scalar_access *store);

/* A hart's `atomic`, for either front end. It faults outside L1, the only memory that the card's atomics reach. */
tw_step_result tw_run_atomic(tw_hart *hart, const tw_instruction *at);
