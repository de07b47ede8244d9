/* Whoever touches L1 first waits for the deferred work that uses those bytes: the records of that core's queue, and the
 * copies in other cores' queues. */
#pragma once

#include "chip/chip.h"

static inline void tw_await_own_work(tw_chip *chip, tw_tensix_core *core, uint32_t address, uint32_t bytes,
                                     bool writes) {
    if (address + bytes <= core->work_floor) {
        return;
    }
    if (tw_work_is_pending(core->work)) {
        tw_work_before_access(&chip->threads, core->work, address, bytes, writes);
    } else {
        core->work_floor = TW_L1_BYTES;
    }
}

static inline void tw_await_others_work(tw_chip *chip, const tw_tensix_core *core, uint32_t address, uint32_t bytes,
                                        bool writes) {
    if (tw_meets_hull(core->lent, address, bytes)) {
        tw_await_remote_users(chip, (tw_remote_span){{.index = (uint8_t)(core - chip->cores)}, address, bytes}, writes);
    }
}

static inline void tw_before_l1_access(tw_chip *chip, tw_tensix_core *core, uint32_t address, uint32_t bytes,
                                       bool writes) {
    tw_await_own_work(chip, core, address, bytes, writes);
    tw_await_others_work(chip, core, address, bytes, writes);
}

/* tw_work_add, for a core's own queue. */
static inline void tw_add_work(tw_chip *chip, tw_tensix_core *core, uint32_t address, uint32_t bytes, bool writes) {
    if (bytes) {
        tw_await_others_work(chip, core, address, bytes, writes);
        core->work_floor = tw_min(core->work_floor, address);
    }
    tw_work_add(core->work, address, bytes, writes);
}

/* Processors may use the L1 below this without waiting, until more work is queued. */
static inline uint32_t tw_settled_end(const tw_tensix_core *core) {
    const uint32_t end = tw_work_is_pending(core->work) ? core->work_floor : TW_L1_BYTES;
    return core->lent.end ? tw_min(end, core->lent.first) : end;
}

/* For a processor. It waits for more than these bytes need, since one access is seldom alone and the windows then open.
 */
static inline void tw_finish_work_in(tw_chip *chip, const tw_tensix_core *core, uint32_t address, uint32_t bytes) {
    if (tw_meets_hull(core->lent, address, bytes)) {
        tw_chip_finish_work(chip);
    } else if (address + bytes > core->work_floor && tw_work_is_pending(core->work)) {
        tw_work_finish(&chip->threads, core->work);
    }
}

static inline void tw_finish_work_near(const tw_processor *p, uint32_t address) {
    tw_finish_work_in(tw_chip_of(p), p->core, address, sizeof(uint32_t));
}
