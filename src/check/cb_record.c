#include "check/cb_record.h"

#include <string.h>

tw_cb_record *tw_cb_record_of(tw_check *check, uint32_t core, uint32_t cb) {
    tw_cb_record **record = &check->cores[core].cbs[cb];
    if (!*record) {
        *record = TW_NEW(&check->store, tw_cb_record, 1);
    }
    return *record;
}

const tw_cb_step *tw_cb_step_reaching(const tw_cb_side *side, uint32_t total) {
    uint32_t low = side->first_step;
    for (uint32_t high = side->steps.count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (side->steps.items[middle].total < total) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < side->steps.count ? &side->steps.items[low] : NULL;
}

tw_cb_step *tw_cb_add_step(tw_check *check, tw_cb_side *side, const tw_processor_state *processor, uint32_t pages) {
    if (side->steps.count == side->steps.capacity && side->first_step && 2 * side->first_step >= side->steps.count) {
        side->steps.count -= side->first_step;
        memmove(side->steps.items, side->steps.items + side->first_step, side->steps.count * sizeof(tw_cb_step));
        side->first_step = 0;
    }
    tw_clock *clock = tw_clock_of(check, processor->id);
    side->total += pages;
    side->users[processor->kind].moved += pages;
    side->last = tw_spot_of(check, processor);
    side->last_time = tw_now(clock);
    tw_cb_step *step = TW_APPEND(&check->store, &side->steps);
    *step = (tw_cb_step){.total = side->total};
    tw_tell(&check->order->clocks, clock, &step->clock);
    return step;
}

void tw_cb_drop_steps(tw_check *check, tw_cb_side *side, uint32_t total) {
    while (side->first_step < side->steps.count && side->steps.items[side->first_step].total < total) {
        tw_clock_drop(&check->order->clocks, &side->steps.items[side->first_step++].clock);
    }
}
