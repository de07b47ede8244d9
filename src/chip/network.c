/* Routes, and the bandwidth of links and banks. */
#include "chip/network.h"

#include <string.h>

#include "chip/machine.h"

void tw_network_reset(tw_network *network) {
    ++network->launch;
    memset(&network->now, 0, sizeof network->now);
}

uint32_t tw_latency(uint32_t hops) { return TW_COST_ENTER_AND_LEAVE + hops * TW_COST_HOP; }

uint16_t tw_flits_of(uint32_t bytes) { return (uint16_t)(1 + tw_divide_up(bytes, TW_COST_FLIT_BYTES)); }

uint32_t tw_cycles_of(const tw_packet *packet) {
    return packet->flits + (packet->flits + TW_COST_FLITS_PER_IDLE_CYCLE / 2U) / TW_COST_FLITS_PER_IDLE_CYCLE;
}

/* Adds the links of one ring. A packet changes over on the link that leaves the edge of the grid. */
static inline void go(tw_route *route, uint32_t noc, tw_xy from, tw_link link, uint32_t to) {
    const uint32_t size = link == TW_LINK_X ? TW_ROUTERS_X : TW_ROUTERS_Y;
    const uint32_t along = link == TW_LINK_X ? from.x : from.y;
    const int stride = (noc ? -1 : 1) * (link == TW_LINK_X ? 1 : TW_ROUTERS_X) * TW_LINKS_PER_ROUTER;
    const uint32_t steps = tw_steps(noc, along, to, size);
    const uint32_t to_edge = noc ? along : size - 1 - along;
    const int first = tw_link_at(noc, from, link);
    uint16_t *links = route->links + route->count;
    for (uint32_t i = 0; i < steps; ++i) {
        links[i] = (uint16_t)(first + stride * (int)(i > to_edge ? i - size : i));
    }
    route->wrapped |= ((1U << steps) - 1) >> to_edge << to_edge << route->count;
    route->count += steps;
}

/* NoC 0 goes +x and then +y; NoC 1 goes -y and then -x. */
void tw_trace_route(tw_route *route, uint32_t noc, tw_xy from, tw_xy to) {
    route->links[0] = tw_link_at(noc, from, TW_LINK_ENTRY);
    route->count = 1;
    route->wrapped = 0;
    if (noc) {
        go(route, 1, from, TW_LINK_Y, to.y);
        go(route, 1, (tw_xy){from.x, to.y}, TW_LINK_X, to.x);
    } else {
        go(route, 0, from, TW_LINK_X, to.x);
        go(route, 0, (tw_xy){to.x, from.y}, TW_LINK_Y, to.y);
    }
    route->links[route->count++] = tw_link_at(noc, to, TW_LINK_EXIT);
}

uint64_t tw_carry(tw_chip *chip, const uint16_t *links, uint32_t count, uint32_t flits) {
    uint64_t *free = chip->network.now.link_free;
    uint64_t *load = (uint64_t *)chip->network.now.load.links;
    const uint64_t now = chip->agenda.now;
    uint64_t through = now;
    for (uint32_t i = 0; i < count; ++i) {
        free[links[i]] = tw_max64(free[links[i]], now) + flits;
        load[links[i]] += flits;
        through = tw_max64(through, free[links[i]]);
    }
    return through;
}

uint64_t tw_serve_bank(tw_chip *chip, uint32_t bank, uint32_t bytes, bool writes) {
    const uint32_t streaming = (10 * bytes + TW_COST_DRAM_BYTES_PER_10_CYCLES / 2) / TW_COST_DRAM_BYTES_PER_10_CYCLES;
    const uint32_t cycles = tw_max(streaming, writes ? TW_COST_DRAM_LEAST_WRITE : TW_COST_DRAM_LEAST_READ);
    uint64_t *free = &chip->network.now.bank_free[bank];
    *free = tw_max64(*free, chip->agenda.now) + cycles;
    chip->network.now.load.banks[bank] += cycles;
    return *free;
}
