#include "check/order.h"

#include "base/numbers.h"

#define CHANNEL_BITS (TW_NOC_INDEX_MASK | TW_NOC_MULTICAST | TW_NOC_CHANNEL_MASK << TW_NOC_CHANNEL_SHIFT)

enum { SIGHTINGS_SEARCHED = 8 };

tw_order *tw_order_create(tw_check *check) {
    uint32_t processors = 0;
    for (uint32_t core = 0; core < check->cores_count; core++) {
        const tw_kernel *const *kernels = check->setups[core].kernels;
        processors = kernels[0] || kernels[1] || kernels[2] ? tw_processor_on(core + 1, 0) : processors;
    }
    tw_order *order = tw_store_take(&check->store, sizeof *order + processors * sizeof(tw_agent));
    order->clocks = tw_clocks_for(&check->store, processors);
    for (uint32_t processor = 0; processor < processors; processor++) {
        order->agents[processor].clock = tw_clock_at_start(processor);
    }
    return order;
}

tw_act *tw_act_create(tw_check *check, const tw_processor_state *processor, tw_act_kind kind) {
    const tw_spot spot = tw_spot_of(check, processor);
    tw_act *act = tw_reuse(&check->store, &check->order->spare_acts, sizeof *act);
    *act = (tw_act){
        .spot = spot, .references = 1, .time = tw_now(tw_clock_of(check, processor->id)), .kind = (uint8_t)kind};
    return act;
}

tw_act *tw_act_of_access(tw_check *check, const tw_processor_state *processor, tw_act_kind kind) {
    tw_agent *agent = &check->order->agents[processor->id];
    if (!agent->recent) {
        agent->recent = TW_NEW(&check->store, tw_recent_act, TW_RECENT_ACTS);
    }
    if (tw_now(&agent->clock) != agent->recent_until) {
        agent->recent_from = tw_now(&agent->clock) + 1;
    }
    const uint32_t caller = processor->depth ? processor->callers[tw_min(processor->depth, TW_MAX_CALL_DEPTH) - 1] : 0;
    tw_recent_act *recent = &agent->recent[processor->pc / 4 % TW_RECENT_ACTS];
    if (recent->pc != processor->pc || recent->caller != caller || recent->act->time < agent->recent_from) {
        /* A new time, so that a flag stored just before does not cover this. */
        tw_tick(&agent->clock);
        agent->recent_until = tw_now(&agent->clock);
        tw_act_drop(check, recent->act);
        *recent = (tw_recent_act){tw_act_create(check, processor, kind), processor->pc, caller};
        if (kind == TW_ACT_STORE) {
            recent->act->clock = tw_clock_copy(&agent->clock);
        }
    }
    recent->act->clock.near[processor->kind] = agent->recent_until;
    return recent->act;
}

tw_channel *tw_channel_of(tw_check *check, uint32_t processor, uint32_t noc_flags) {
    tw_channel **link = &check->order->agents[processor].channels;
    while (*link && (*link)->flags != (noc_flags & CHANNEL_BITS)) {
        link = &(*link)->next;
    }
    if (!*link) {
        *link = TW_NEW(&check->store, tw_channel, 1);
        (*link)->flags = noc_flags & CHANNEL_BITS;
    }
    return *link;
}

tw_route *tw_route_of(tw_check *check, tw_channel *channel, uint32_t core) {
    if (!channel->routes) {
        channel->routes = TW_NEW(&check->store, tw_route, TW_MEMORIES);
    }
    return &channel->routes[core];
}

void tw_sight(tw_check *check, const tw_act *transfer, uint32_t core, bool all_landed, uint32_t witness) {
    tw_witness **link = &tw_route_of(check, transfer->channel, core)->witnesses;
    while (*link && (*link)->processor != witness) {
        link = &(*link)->next;
    }
    if (!*link) {
        *link = TW_NEW(&check->store, tw_witness, 1);
        (*link)->processor = witness;
    }
    const tw_sighting sighting = {2 * transfer->time + all_landed, tw_now(tw_clock_of(check, witness)),
                                  transfer->kind == TW_ACT_INCREMENT ? transfer->spot.site : 0};
    const uint32_t count = (*link)->sightings.count;
    if (count == 0 || (*link)->sightings.items[count - 1].reached < sighting.reached) {
        *TW_APPEND(&check->store, &(*link)->sightings) = sighting;
    }
}

static const tw_sighting *search_witness(const tw_witness *witness, uint32_t reached, const tw_clock *clock) {
    const tw_sighting *sightings = witness->sightings.items;
    uint32_t low = 0;
    for (uint32_t high = witness->sightings.count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (sightings[middle].reached < reached) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const tw_sighting *found = NULL;
    const uint32_t end = tw_min(witness->sightings.count, low + SIGHTINGS_SEARCHED);
    for (uint32_t i = low; i < end && tw_knows(clock, witness->processor, sightings[i].time); i++) {
        if (!sightings[i].increment_site) {
            return &sightings[i];
        }
        found = &sightings[low];
    }
    return found;
}

static const tw_sighting *search_route(const tw_route *route, uint32_t reached, const tw_clock *clock) {
    const tw_sighting *found = NULL;
    for (const tw_witness *witness = route->witnesses; witness && !found; witness = witness->next) {
        found = search_witness(witness, reached, clock);
    }
    return found;
}

const tw_sighting *tw_find_sighting(const tw_check *check, const tw_contact *contact, const tw_clock *clock) {
    const tw_act *act = contact->act;
    if (act->kind < TW_ACT_WRITE || !act->channel->routes) {
        return NULL;
    }
    if (contact->writes || !tw_is_multicast(act)) {
        const uint32_t memory = contact->writes ? contact->memory : act->remote;
        return search_route(&act->channel->routes[memory], 2 * act->time + contact->writes, clock);
    }
    const tw_sighting *found = NULL;
    for (uint32_t core = 0; core < check->cores_count && !found; core++) {
        found = search_route(&act->channel->routes[core], 2 * act->time, clock);
    }
    return found;
}
