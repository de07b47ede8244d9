/* The routers and links of both NoCs, and the DRAM banks behind them: when a packet leaves and when it arrives.
 * What packets carry is in transfers.c. */
#pragma once

#include "chip/agenda.h"
#include "chip/state.h"

/* Each interface sends the packets of a lane in order, one at a time. */
typedef enum { TW_LANE_UNICAST, TW_LANE_MULTICAST, TW_LANE_REPLY, TW_LANES } tw_lane;

/* A multicast's rectangle, as distances from its sender along the NoC's direction. */
typedef struct {
    uint32_t columns, rows; /* a bit for each distance that lies inside */
} tw_tree;

typedef struct tw_packet tw_packet;

struct tw_packet {
    tw_alarm alarm;
    tw_packet *behind;
    tw_xy from, to;
    uint8_t noc, lane;
    bool linked;
    int8_t bank;    /* that a write goes to, or -1 */
    uint32_t bytes; /* of data; 0 for a request */
    tw_tree tree;
    uint8_t row_receivers[TW_ROUTERS_Y]; /* of a multicast, by distance: those that will acknowledge */
    uint64_t ready;                      /* it may not leave before */
    /* Called when it starts to leave, with the cycle in which its last flit will have. */
    void (*leaves)(tw_chip *chip, tw_packet *packet, uint64_t cycle);
};

typedef struct {
    tw_alarm alarm;
    tw_packet *first, *last; /* that wait to leave */
    uint64_t free;
    bool holds_tree; /* a linked multicast has left its path reserved */
    bool stuck;      /* behind another's linked multicast */
} tw_port;

typedef struct {
    uint64_t link_free[TW_NOCS][TW_ROUTERS][TW_LINKS_PER_ROUTER];
    uint64_t reserved_until[TW_NOCS][TW_ROUTERS][TW_LINKS_PER_ROUTER];
    uint64_t bank_free[TW_MAX_DRAM_BANKS];
    tw_port ports[TW_NOCS][TW_ROUTERS][TW_LANES];
    uint32_t stuck_ports;
    tw_chip_load load;
} tw_network;

void tw_network_reset(tw_network *network);

/* Steps from one coordinate to another along a NoC's direction, on a ring of `size`. */
static inline uint32_t tw_steps(uint32_t noc, uint32_t from, uint32_t to, uint32_t size) {
    const uint32_t steps = noc ? from + size - to : to + size - from;
    return steps >= size ? steps - size : steps;
}

static inline uint32_t tw_hops(uint32_t noc, tw_xy from, tw_xy to) {
    return tw_steps(noc, from.x, to.x, TW_ROUTERS_X) + tw_steps(noc, from.y, to.y, TW_ROUTERS_Y);
}

uint32_t tw_latency(uint32_t hops);

/* Whether a packet would have to queue behind another that has not yet started to leave. */
bool tw_port_is_full(tw_chip *chip, uint32_t noc, tw_xy router, tw_lane lane);
void tw_send(tw_chip *chip, tw_packet *packet);

/* An acknowledgement takes its share of the links but never waits for them. Returns its latency. */
uint32_t tw_acknowledge(tw_chip *chip, uint32_t noc, tw_xy from, tw_xy to);

/* Queues a read at a bank. Returns the cycle in which its reply may start to leave. */
uint64_t tw_read_bank(tw_chip *chip, uint32_t bank, uint32_t bytes);
