#include "check/order/cb_history.h"

#include <string.h>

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
    tw_vector_clock *clock = tw_clock_of(check, processor->id);
    side->total += pages;
    side->users[processor->kind].moved += pages;
    side->last = tw_call_site_of(check, processor);
    side->last_time = tw_now(clock);
    tw_cb_step *step = TW_LIST_ADD_IN(&check->arena, &side->steps);
    if (step) {
        *step = (tw_cb_step){.total = side->total};
        tw_release(&check->order->clocks, clock, &step->clock);
    }
    return step;
}

void tw_cb_drop_steps(tw_check *check, tw_cb_side *side, uint32_t total) {
    while (side->first_step < side->steps.count && side->steps.items[side->first_step].total < total) {
        tw_clock_drop(&check->order->clocks, &side->steps.items[side->first_step++].clock);
    }
}
