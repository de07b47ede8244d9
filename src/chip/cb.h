/* A circular buffer's hardware: two 16-bit counters in its core's stream registers. They never wait and never check. */
#pragma once

#include "chip/chip.h"

typedef struct {
    uint32_t index;
    tw_cb_end end;
} tw_cb_register;

/* False if no counter is at the address. */
static inline bool tw_find_cb_register(uint32_t address, tw_cb_register *found) {
    const uint32_t offset = address - TW_CB_REGISTERS_BASE;
    const uint32_t field = offset % TW_CB_REGISTERS_STRIDE;
    *found = (tw_cb_register){offset / TW_CB_REGISTERS_STRIDE, field == TW_CB_PUSHED_OFFSET ? TW_BACK : TW_FRONT};
    return found->index < TW_CBS && (field == TW_CB_PUSHED_OFFSET || field == TW_CB_POPPED_OFFSET);
}

static inline uint32_t tw_cb_register_address(tw_cb_register counter) {
    return TW_CB_REGISTERS_BASE + counter.index * TW_CB_REGISTERS_STRIDE +
           (counter.end == TW_BACK ? TW_CB_PUSHED_OFFSET : TW_CB_POPPED_OFFSET);
}

static inline uint16_t tw_cb_read(const tw_tensix_core *core, tw_cb_register counter) {
    return counter.end == TW_BACK ? core->cbs[counter.index].pushed : core->cbs[counter.index].popped;
}

/* Writes it now. Whoever it wakes goes on at `cycle`. */
void tw_cb_write(tw_chip *chip, tw_tensix_core *core, tw_cb_register counter, uint16_t value, uint64_t cycle,
                 tw_cause cause);
/* Writes it at `cycle`, as a unit does when it has finished its earlier work. False if there is no memory. */
bool tw_cb_schedule_write(tw_chip *chip, tw_tensix_core *core, tw_cb_register counter, uint16_t value, uint64_t cycle,
                          tw_cause cause);
