#include "check/order/access.h"

#include "base/numbers.h"

enum { OBSERVATIONS_SEARCHED = 8 };

tw_order *tw_order_create(tw_check *check) {
    uint32_t processors = 0;
    for (uint32_t core = 0; core < check->cores_count; core++) {
        processors = tw_core_runs_kernel(&check->info->cores[core]) ? tw_processor_on(core + 1, 0) : processors;
    }
    tw_order *order = tw_arena_take(&check->arena, sizeof *order + processors * sizeof(tw_thread_order));
    if (!order) {
        return NULL;
    }
    order->clocks = tw_clock_pool_for(&check->arena, processors);
    for (uint32_t processor = 0; processor < processors; processor++) {
        order->threads[processor].clock = tw_clock_at_start(processor);
    }
    return order;
}

static bool add_free_accesses(tw_check *check) {
    enum { COUNT = 32 };
    tw_access *slab = tw_arena_take_aligned(&check->arena, COUNT * sizeof *slab, alignof(tw_access));
    for (size_t i = COUNT; slab && i--;) {
        tw_free_list_give(&check->order->free_accesses, &slab[i]);
    }
    return slab != NULL;
}

tw_access *tw_access_create(tw_check *check, const tw_processor_state *processor, tw_access_kind kind) {
    const tw_call_site site = tw_call_site_of(check, processor);
    if (!check->order->free_accesses && !add_free_accesses(check)) {
        return NULL;
    }
    tw_access *access = tw_free_list_take(&check->arena, &check->order->free_accesses, sizeof *access);
    *access = (tw_access){
        .site = site, .references = 1, .time = tw_now(tw_clock_of(check, processor->id)), .kind = (uint8_t)kind};
    return access;
}

tw_access *tw_access_of_instruction(tw_check *check, const tw_processor_state *processor, tw_access_kind kind) {
    tw_thread_order *thread = &check->order->threads[processor->id];
    if (!thread->recent) {
        thread->recent = TW_ARENA_NEW(&check->arena, tw_recent_access, TW_RECENT_ACCESSES);
    }
    if (!thread->recent) {
        return NULL;
    }
    if (tw_now(&thread->clock) != thread->recent_until) {
        thread->recent_from = tw_now(&thread->clock) + 1;
    }
    const uint32_t caller = tw_caller_of(processor);
    tw_recent_access *recent = tw_recent_access_at(check, processor->id, processor->pc);
    if (recent->pc != processor->pc || recent->caller != caller || recent->access->time < thread->recent_from) {
        /* A new time, so that a flag stored just before does not cover this. */
        tw_tick(&thread->clock);
        thread->recent_until = tw_now(&thread->clock);
        tw_access *access = tw_access_create(check, processor, kind);
        if (!access) {
            return NULL;
        }
        tw_access_drop(check, recent->access);
        *recent = (tw_recent_access){.access = access, .pc = processor->pc, .caller = caller};
        if (kind == TW_BY_STORE) {
            recent->access->clock = tw_clock_copy(&thread->clock);
        }
    }
    tw_extend_access(check, recent->access);
    return recent->access;
}

tw_channel_history *tw_channel_of(tw_check *check, uint32_t processor, const tw_transfer *transfer) {
    tw_channel_history **link = &check->order->threads[processor].channels;
    for (; *link; link = &(*link)->next) {
        if ((*link)->noc == transfer->noc && (*link)->virtual_channel == transfer->virtual_channel &&
            (*link)->is_multicast == transfer->is_multicast) {
            return *link;
        }
    }
    const tw_channel_history fresh = {
        .noc = transfer->noc, .virtual_channel = transfer->virtual_channel, .is_multicast = transfer->is_multicast};
    *link = tw_arena_copy(&check->arena, &fresh, sizeof fresh);
    return *link;
}

tw_route_history *tw_route_of(tw_check *check, tw_channel_history *channel, uint32_t core) {
    if (!channel->routes) {
        channel->routes = TW_ARENA_NEW(&check->arena, tw_route_history, TW_MEMORIES);
    }
    return channel->routes ? &channel->routes[core] : NULL;
}

static tw_observer *observer_of(tw_check *check, tw_route_history *route, uint32_t processor) {
    tw_observer **link = &route->observers;
    while (*link && (*link)->processor != processor) {
        link = &(*link)->next;
    }
    if (TW_STATE_IN(check, *link)) {
        (*link)->processor = processor;
    }
    return *link;
}

void tw_observe(tw_check *check, const tw_access *transfer, uint32_t core, bool all_landed, uint32_t observer) {
    tw_route_history *route = tw_route_of(check, transfer->channel, core);
    tw_observer *found = route ? observer_of(check, route, observer) : NULL;
    if (!found) {
        return;
    }
    const tw_observation observation = {2 * transfer->time + all_landed, tw_now(tw_clock_of(check, observer)),
                                        transfer->kind == TW_BY_INCREMENT ? transfer->site.stack : 0};
    const size_t count = found->observations.count;
    if (count == 0 || found->observations.items[count - 1].reached < observation.reached) {
        TW_LIST_APPEND_IN(&check->arena, &found->observations, observation);
    }
}

static const tw_observation *search_observer(const tw_observer *observer, uint32_t reached,
                                             const tw_vector_clock *clock) {
    const tw_observation *observations = observer->observations.items;
    uint32_t low = 0;
    for (uint32_t high = observer->observations.count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (observations[middle].reached < reached) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const tw_observation *found = NULL;
    const uint32_t end = tw_min(observer->observations.count, low + OBSERVATIONS_SEARCHED);
    for (uint32_t i = low; i < end && tw_happens_before(observer->processor, observations[i].time, clock); i++) {
        if (!observations[i].increment_stack) {
            return &observations[i];
        }
        found = &observations[low];
    }
    return found;
}

static const tw_observation *search_route(const tw_route_history *route, uint32_t reached,
                                          const tw_vector_clock *clock) {
    const tw_observation *found = NULL;
    for (const tw_observer *observer = route->observers; observer && !found; observer = observer->next) {
        found = search_observer(observer, reached, clock);
    }
    return found;
}

const tw_observation *tw_find_observation(const tw_check *check, const tw_access_point *point,
                                          const tw_vector_clock *clock) {
    const tw_access *access = point->access;
    if (access->kind < TW_BY_WRITE || !access->channel->routes) {
        return NULL;
    }
    if (point->writes || !tw_is_multicast(access)) {
        const uint32_t memory = point->writes ? point->memory : access->remote;
        return search_route(&access->channel->routes[memory], 2 * access->time + point->writes, clock);
    }
    const tw_observation *found = NULL;
    for (uint32_t core = 0; core < check->cores_count && !found; core++) {
        found = search_route(&access->channel->routes[core], 2 * access->time, clock);
    }
    return found;
}
