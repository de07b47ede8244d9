/* Routes, and the bandwidth of links and banks. */
#include "noc/network.h"

#include <string.h>

void tw_network_reset(tw_network *network) {
    for (; network->used_channels; network->used_channels &= network->used_channels - 1) {
        const size_t pair = 2U << TW_LINK_BITS;
        memset(&network->channels[pair * __builtin_ctz(network->used_channels)], 0, pair * sizeof(tw_virtual_channel));
    }
    memset(&network->now, 0, sizeof network->now);
}

void tw_network_load(const tw_network *network, tw_chip_load *load) {
    for (uint32_t noc = 0; noc < TW_NOCS; ++noc) {
        for (tw_xy place = {0, 0}; place.y < TW_ROUTERS_Y; ++place.y) {
            for (place.x = 0; place.x < TW_ROUTERS_X; ++place.x) {
                for (tw_link link = 0; link < TW_LINKS_PER_ROUTER; ++link) {
                    load->links[noc][tw_router_of(place)][link] =
                        network->now.links[tw_link_at(noc, place, link)].flits;
                }
            }
        }
    }
    memcpy(load->banks, network->now.bank_cycles, sizeof load->banks);
}

/* Adds the links of one ring. A packet changes over on the link that leaves the edge of the grid. */
static inline __attribute__((always_inline)) void go(tw_route *route, uint32_t noc, uint32_t channel_bits, tw_xy from,
                                                     tw_link link, uint32_t to) {
    typedef int16_t eight __attribute__((vector_size(16)));
    const int16_t size = link == TW_LINK_X ? TW_ROUTERS_X : TW_ROUTERS_Y;
    const int16_t along = link == TW_LINK_X ? from.x : from.y;
    const int16_t stride = noc ? -1 : 1;
    const int16_t to_edge = (int16_t)(noc ? along : size - 1 - along);
    const int16_t first = (int16_t)(channel_bits + tw_link_at(noc, from, link));
#pragma GCC unroll 2
    for (int done = 0; done < TW_MOST_RING_STEPS; done += 8) {
        const eight steps = (eight){0, 1, 2, 3, 4, 5, 6, 7} + (int16_t)done;
        const eight hops =
            first + stride * (steps - ((steps > to_edge) & size)) + ((steps >= to_edge) & 1 << TW_LINK_BITS);
        memcpy(route->hops + route->count + done, &hops, sizeof hops);
    }
    route->count += tw_steps(noc, along, to, size);
}

/* NoC 0 goes +x and then +y; NoC 1 goes -y and then -x. */
void tw_trace_route(tw_route *route, uint32_t noc, uint32_t channel, tw_xy from, tw_xy to) {
    const uint32_t channel_bits = 2 * channel << TW_LINK_BITS;
    route->hops[0] = (uint16_t)(channel_bits + tw_link_at(noc, from, TW_LINK_ENTRY));
    route->count = 1;
    if (noc) {
        go(route, 1, channel_bits, from, TW_LINK_Y, to.y);
        go(route, 1, channel_bits, (tw_xy){from.x, to.y}, TW_LINK_X, to.x);
    } else {
        go(route, 0, channel_bits, from, TW_LINK_X, to.x);
        go(route, 0, channel_bits, (tw_xy){to.x, from.y}, TW_LINK_Y, to.y);
    }
    route->hops[route->count++] = (uint16_t)(channel_bits + tw_link_at(noc, to, TW_LINK_EXIT));
}

uint64_t tw_serve_bank(tw_network *network, uint32_t bank, uint32_t address, uint32_t bytes, bool writes) {
    const uint32_t streaming = (10 * bytes + network->dram_bytes_per_10_cycles / 2) / network->dram_bytes_per_10_cycles;
    const uint32_t cycles = tw_max(streaming, writes ? TW_COST_DRAM_LEAST_WRITE : TW_COST_DRAM_LEAST_READ);
    uint64_t *free = &network->now.bank_free[bank];
    /* Reads and writes share the data bus, which an idle bank has time to turn round. */
    *free += network->now.bank_writes[bank] != writes ? TW_COST_DRAM_TURNAROUND : 0;
    network->now.bank_writes[bank] = writes;
    *free = tw_max64(*free, network->queue->now);
    const uint32_t row = address / TW_COST_DRAM_ROW_BYTES;
    tw_row_buffer *buffer = &network->now.row_buffers[bank][row % TW_COST_DRAM_OPEN_ROWS];
    if (buffer->row != row) {
        *free = tw_max64(*free, buffer->may_change_at);
        const uint32_t share = TW_COST_DRAM_ROW_CYCLE * tw_min(bytes, TW_COST_DRAM_GATHERED_BYTES);
        *buffer = (tw_row_buffer){*free + share / TW_COST_DRAM_GATHERED_BYTES, row};
    }
    *free += cycles;
    network->now.bank_cycles[bank] += cycles;
    return *free;
}
