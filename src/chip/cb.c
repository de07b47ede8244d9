#include "chip/cb.h"

#include "chip/polling.h"

typedef struct {
    tw_queued_event event;
    tw_tensix_core *core;
    tw_cb_register counter;
    uint16_t value;
    tw_cause cause;
} scheduled_write;

void tw_cb_write(tw_chip *chip, tw_tensix_core *core, tw_cb_register counter, uint16_t value, uint64_t cycle,
                 tw_cause cause) {
    tw_cb_counters *counters = &core->cbs[counter.index];
    *(counter.end == TW_BACK ? &counters->pushed : &counters->popped) = value;
    if (core->cb_waiters) {
        chip->front->cb_changed(core, counter.index, cycle, cause);
    }
    tw_wake_register_pollers(core, cycle, &cause);
}

static void write_now(void *context, tw_queued_event *event) {
    tw_chip *chip = context;
    scheduled_write *write = (scheduled_write *)event;
    tw_cb_write(chip, write->core, write->counter, write->value, event->cycle, write->cause);
    tw_give_block(&chip->sim, write, sizeof *write);
}

bool tw_cb_schedule_write(tw_chip *chip, tw_tensix_core *core, tw_cb_register counter, uint16_t value, uint64_t cycle,
                          tw_cause cause) {
    scheduled_write *write = tw_take_block(&chip->sim, sizeof *write);
    if (write) {
        *write = (scheduled_write){{.callback = write_now, .context = chip}, core, counter, value, cause};
        tw_schedule(&chip->sim.queue, &write->event, cycle);
    }
    return write != NULL;
}
