/* Routes, and the bandwidth of links and banks. */
#include "noc/network.h"

#include <string.h>

/* A packet changes over to the other channel of its pair on the link that leaves the edge of the grid. */
static void list_ring(uint16_t *hops, uint32_t noc, uint8_t along, uint8_t size) {
    uint32_t pair = 0;
    for (uint32_t step = 0; step < TW_MOST_RING_STEPS; ++step, along = tw_next_coordinate(noc, along, size)) {
        pair |= along == (noc ? 0 : size - 1) ? 1U << TW_LINK_BITS : 0;
        hops[step] = (uint16_t)(pair + along);
    }
}

void tw_network_init(tw_network *network, tw_event_queue *queue, uint32_t dram_bytes_per_10_cycles) {
    network->queue = queue;
    network->dram_bytes_per_10_cycles = dram_bytes_per_10_cycles;
    network->free_from[TW_NO_HOP] = TW_NEVER;
    for (uint32_t noc = 0; noc < TW_NOCS; ++noc) {
        for (uint32_t along = 0; along < TW_ROUTERS_X; ++along) {
            list_ring(network->rings[noc][0][along], noc, (uint8_t)along, TW_ROUTERS_X);
            list_ring(network->rings[noc][1][along], noc, (uint8_t)(along % TW_ROUTERS_Y), TW_ROUTERS_Y);
        }
    }
}

void tw_network_reset(tw_network *network) {
    for (; network->used_channels; network->used_channels &= network->used_channels - 1) {
        const size_t pair = 2U << TW_LINK_BITS;
        const size_t first = pair * __builtin_ctz(network->used_channels);
        memset(&network->free_from[first], 0, pair * sizeof *network->free_from);
        memset(&network->channels[first], 0, pair * sizeof *network->channels);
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
