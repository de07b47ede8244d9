/* The routers and links of both NoCs, and the DRAM banks behind them: when a packet leaves and when it arrives.
 * What packets carry is in transfer.c.
 *
 * Contention is worked out as if hops took no time, and their latency is added afterwards. So a packet that meets no
 * other costs one walk along its route and no event. */
#pragma once

#include <stdalign.h>
#include <string.h>

#include "base/pool.h"
#include "sim/chip_view.h"
#include "sim/event_queue.h"
#include "spec/costs.h"

/* Each has virtual channels of its own, so one never blocks another. They share the links' bandwidth. */
typedef enum { TW_CLASS_UNICAST, TW_CLASS_MULTICAST, TW_CLASS_REPLY, TW_PACKET_CLASSES } tw_packet_class;

enum {
    TW_LINKS = TW_NOCS * TW_ROUTERS * TW_LINKS_PER_ROUTER,
    TW_REQUEST_CHANNELS = 4,
    TW_REPLY_CHANNELS = 2,
    /* Each is doubled: a packet changes over where its ring wraps, so that no circle of waits can form. */
    TW_CHANNELS_PER_LINK = 2 * (TW_REQUEST_CHANNELS + TW_REPLY_CHANNELS)
};

/* A hop is a link and, above TW_LINK_BITS, which of its virtual channels. */
enum { TW_LINK_BITS = 11, TW_HOPS = TW_CHANNELS_PER_LINK << TW_LINK_BITS, TW_MOST_RING_STEPS = 16 };
enum { TW_NO_HOP = TW_HOPS }; /* its channel is never free, which ends a walk along a route */
_Static_assert(TW_LINKS <= 1 << TW_LINK_BITS, "a hop has room for its link");
_Static_assert(TW_ROUTERS_X - 1 <= TW_MOST_RING_STEPS && TW_ROUTERS_Y - 1 <= TW_MOST_RING_STEPS, "a route has room");

typedef struct {
    uint16_t count;
    /* TW_NO_HOP follows the last. Each ring is written whole, whatever part of it is used. */
    uint16_t hops[2 + 2 * TW_MOST_RING_STEPS];
} tw_route;

/* A multicast's rectangle: a bit for each distance from the sender, along the NoC's direction, that lies inside. */
typedef struct {
    uint32_t columns, rows;
} tw_tree;

typedef struct tw_packet tw_packet;
typedef struct tw_network tw_network;

typedef struct {
    tw_packet *first, *last;
} tw_packet_list;

typedef struct {
    /* Each is called as soon as its cycle is known: that in which the last flit has left, or has come through. */
    void (*leaves)(tw_network *network, tw_packet *packet, uint64_t cycle);
    void (*arrives)(tw_network *network, tw_packet *packet, uint64_t cycle);
} tw_packet_hooks;

/* Thousands may wait at once, so all that a hop needs besides the route lies in the first cache line. */
struct tw_packet {
    union {
        tw_queued_event event;
        tw_packet *next_waiting; /* while it is in a list, and so not scheduled */
    };
    tw_packet *next_buffered;
    uint16_t flits;
    uint16_t head, tail; /* a unicast holds its channel on the links from `tail` up to `head` */
    uint8_t packet_class;
    bool buffered, was_stopped;
    uint8_t noc;
    union {
        tw_route route;
        struct {
            tw_tree tree;
            uint8_t row_receivers[TW_ROUTERS_Y]; /* by distance: those that will acknowledge */
        };
    };
    const tw_packet_hooks *hooks;
    tw_xy from, to;
    uint8_t channel;
    int8_t bank; /* that a write goes to, or -1 */
    bool linked, wants_reply;
    uint8_t least_cycles;    /* that its target takes to accept it */
    uint32_t address, bytes; /* at the remote end */
};

/* From a packet's `hooks` on, with what they look at. By the end of its way that has left this computer's cache. */
enum { TW_PACKET_OWNERS_BYTES = 5 * TW_CACHE_LINE };

/* A virtual channel of a link, with the buffer at its far end. */
typedef struct {
    uint32_t buffered_flits;
    uint16_t last_reach; /* the flits that fit along the links which the last packet in the buffer holds */
    bool has_waiting;
} tw_virtual_channel;

/* The packets that wait for a channel or in its buffer. Most hops never look, so it lies apart from the channel. It is
 * valid only while the channel's `has_waiting` or `buffered_flits` is set. */
typedef struct {
    alignas(TW_CACHE_LINE / 2) tw_packet_list waiting;
    tw_packet *last_buffered;
} tw_wait_queue;

/* Where an NIU sends multicasts from. */
typedef struct {
    tw_queued_event event;
    tw_packet_list waiting;
    uint64_t free;
    uint32_t clashes; /* of the first packet */
    bool holds_tree;  /* a linked multicast has left its path reserved */
    bool stuck;       /* behind another's linked multicast */
} tw_multicast_port;

typedef struct {
    uint32_t unsent[TW_PACKET_CLASSES]; /* packets that have not started to leave */
    tw_packet_list requests;            /* that wait for room among the replies */
} tw_niu_queues;

/* A DRAM bank keeps several rows open, each in the buffer that its address selects. */
typedef struct {
    uint64_t may_change_at;
    uint32_t row;
} tw_row_buffer;

struct tw_network {
    tw_event_queue *queue;
    uint32_t dram_bytes_per_10_cycles;
    uint32_t used_channels; /* a bit for each pair that a launch has used, which saves clearing them all */
    bool has_dram[TW_ROUTERS_X];
    /* By NoC, then along X or Y, and then by coordinate: the hops from there, less the ring's first link. */
    uint16_t rings[TW_NOCS][2][TW_ROUTERS_X][TW_MOST_RING_STEPS];
    /* The cycle from which each channel is free, or TW_NEVER while a packet holds it whose end is not yet known. */
    alignas(TW_CACHE_LINE) uint64_t free_from[TW_HOPS + 1];
    alignas(TW_CACHE_LINE) tw_virtual_channel channels[TW_HOPS];
    tw_wait_queue wait_queues[TW_HOPS];
    struct {
        struct tw_link_load {
            uint64_t free, flits;
        } links[TW_LINKS];
        struct tw_link_buffer {
            uint16_t channels; /* a bit for each that has flits in it */
            uint16_t count;    /* of those */
        } buffers[TW_LINKS];   /* that a link's channels share */
        uint64_t reserved_until[TW_LINKS];
        bool contested[TW_LINKS]; /* a multicast has failed to reserve it since it was last let go */
        uint64_t bank_free[TW_MAX_DRAM_BANKS], bank_cycles[TW_MAX_DRAM_BANKS];
        bool bank_writes[TW_MAX_DRAM_BANKS]; /* its latest access was a write */
        tw_row_buffer row_buffers[TW_MAX_DRAM_BANKS][TW_COST_DRAM_OPEN_ROWS];
        alignas(TW_CACHE_LINE) tw_niu_queues nius[TW_ROUTERS][TW_NOCS];
        tw_multicast_port multicast_ports[TW_NOCS][TW_ROUTERS];
        uint32_t stuck_ports;
        uint32_t crowded_links; /* whose buffer has enough channels in it to starve another */
    } now;
};

void tw_network_init(tw_network *network, tw_event_queue *queue, uint32_t dram_bytes_per_10_cycles);
void tw_network_reset(tw_network *network);
void tw_network_load(const tw_network *network, tw_chip_load *load);

static inline uint32_t tw_router_of(tw_xy place) { return place.y * TW_ROUTERS_X + place.x; }

/* The links of a ring are neighbours in memory. */
static inline uint16_t tw_link_at(uint32_t noc, tw_xy place, tw_link link) {
    const uint32_t router = link == TW_LINK_Y ? (uint32_t)place.x * TW_ROUTERS_Y + place.y : tw_router_of(place);
    return (uint16_t)((noc * TW_LINKS_PER_ROUTER + link) * TW_ROUTERS + router);
}

static inline uint32_t tw_link_of(uint32_t hop) { return hop % (1U << TW_LINK_BITS); }

static inline tw_niu_queues *tw_niu_at(tw_network *network, uint32_t noc, tw_xy place) {
    return &network->now.nius[tw_router_of(place)][noc];
}

/* The next coordinate along a NoC's direction, on a ring of `size`; and how many such steps lead to another. */
static inline uint8_t tw_next_coordinate(uint32_t noc, uint8_t from, uint8_t size) {
    if (noc) {
        return (uint8_t)((from ? from : size) - 1);
    }
    return (uint8_t)(from + 1 == size ? 0 : from + 1);
}

static inline uint32_t tw_steps(uint32_t noc, uint32_t from, uint32_t to, uint32_t size) {
    const uint32_t steps = noc ? from + size - to : to + size - from;
    return steps >= size ? steps - size : steps;
}

static inline uint32_t tw_hops(uint32_t noc, tw_xy from, tw_xy to) {
    return tw_steps(noc, from.x, to.x, TW_ROUTERS_X) + tw_steps(noc, from.y, to.y, TW_ROUTERS_Y);
}

static inline void tw_enqueue_packet(tw_packet_list *list, tw_packet *packet) {
    packet->next_waiting = NULL;
    *(list->first ? &list->last->next_waiting : &list->first) = packet;
    list->last = packet;
}

static inline uint32_t tw_latency(uint32_t hops) { return TW_COST_ENTER_AND_LEAVE + hops * TW_COST_HOP; }

static inline uint16_t tw_flits_of(uint32_t bytes) { return (uint16_t)(1 + tw_divide_up(bytes, TW_COST_FLIT_BYTES)); }

/* The cycles for which it occupies each link. */
static inline uint32_t tw_cycles_of(const tw_packet *packet) {
    return packet->flits + (packet->flits + TW_COST_FLITS_PER_IDLE_CYCLE / 2U) / TW_COST_FLITS_PER_IDLE_CYCLE;
}

/* Writes the hops along one ring, and returns their end. */
static inline __attribute__((always_inline)) uint16_t *tw_trace_ring(const tw_network *network, uint16_t *hops,
                                                                     uint32_t noc, uint32_t channel_bits, tw_xy from,
                                                                     tw_link link, uint32_t to) {
    typedef uint16_t ring __attribute__((vector_size(2 * TW_MOST_RING_STEPS)));
    const uint32_t along = link == TW_LINK_X ? from.x : from.y;
    ring steps;
    memcpy(&steps, network->rings[noc][link == TW_LINK_Y][along], sizeof steps);
    steps += (uint16_t)(channel_bits + tw_link_at(noc, from, link) - along);
    memcpy(hops, &steps, sizeof steps);
    return hops + tw_steps(noc, along, to, link == TW_LINK_X ? TW_ROUTERS_X : TW_ROUTERS_Y);
}

/* NoC 0 goes +x and then +y; NoC 1 goes -y and then -x. */
static inline void tw_trace_route(const tw_network *network, tw_route *route, uint32_t noc, uint32_t channel,
                                  tw_xy from, tw_xy to) {
    const uint32_t channel_bits = 2 * channel << TW_LINK_BITS;
    uint16_t *hops = route->hops;
    *hops++ = (uint16_t)(channel_bits + tw_link_at(noc, from, TW_LINK_ENTRY));
    if (noc) {
        hops = tw_trace_ring(network, hops, 1, channel_bits, from, TW_LINK_Y, to.y);
        hops = tw_trace_ring(network, hops, 1, channel_bits, (tw_xy){from.x, to.y}, TW_LINK_X, to.x);
    } else {
        hops = tw_trace_ring(network, hops, 0, channel_bits, from, TW_LINK_X, to.x);
        hops = tw_trace_ring(network, hops, 0, channel_bits, (tw_xy){to.x, from.y}, TW_LINK_Y, to.y);
    }
    *hops++ = (uint16_t)(channel_bits + tw_link_at(noc, to, TW_LINK_EXIT));
    *hops = TW_NO_HOP;
    route->count = (uint16_t)(hops - route->hops);
}

/* Adds flits to what each link still has to carry. Returns the cycle by which the slowest is through with them. */
static inline uint64_t tw_carry(tw_network *network, const uint16_t *hops, uint32_t count, uint64_t flits) {
    const uint64_t now = network->queue->now;
    struct tw_link_load *links = network->now.links;
    uint64_t through = now;
    for (const uint16_t *hop = hops; hop < hops + count; ++hop) {
        struct tw_link_load *link = &links[tw_link_of(*hop)];
        link->free = tw_max64(link->free, now) + flits;
        link->flits += flits;
        through = tw_max64(through, link->free);
    }
    return through;
}

/* Queues an access at a bank. Returns the cycle in which the bank is through with it. */
uint64_t tw_serve_bank(tw_network *network, uint32_t bank, uint32_t address, uint32_t bytes, bool writes);

/* The packet starts no sooner than `ready`. */
void tw_send_unicast(tw_network *network, tw_packet *packet, uint64_t ready);
void tw_send_multicast(tw_network *network, tw_packet *packet, uint64_t ready);
