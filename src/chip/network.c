/* Links share their bandwidth: a packet adds its flits to what each link of its route still has to carry, and has
 * left when the slowest of them is through. Its port sends nothing more until then. Hop latency is added at the end. */
#include "chip/network.h"

#include <string.h>

#include "chip/machine.h"

enum { MOST_TREE_LINKS = 2 * TW_ROUTERS + TW_ROUTERS_X + 1 };

typedef struct {
    uint16_t links[MOST_TREE_LINKS];
    uint32_t count;
} path;

void tw_network_reset(tw_network *network) { memset(network, 0, sizeof *network); }

uint32_t tw_latency(uint32_t hops) { return TW_COST_ENTER_AND_LEAVE + hops * TW_COST_HOP; }

static uint32_t router_of(tw_xy place) { return place.y * TW_ROUTERS_X + place.x; }

static void add_link(path *route, tw_xy place, tw_link link) {
    route->links[route->count++] = (uint16_t)(router_of(place) * TW_LINKS_PER_ROUTER + link);
}

static uint8_t step(uint32_t noc, uint8_t from, uint8_t size) {
    if (noc) {
        return (uint8_t)((from ? from : size) - 1);
    }
    return (uint8_t)(from + 1 == size ? 0 : from + 1);
}

static void go_along_x(path *route, uint32_t noc, tw_xy *at, uint8_t x) {
    for (; at->x != x; at->x = step(noc, at->x, TW_ROUTERS_X)) {
        add_link(route, *at, TW_LINK_X);
    }
}

static void go_along_y(path *route, uint32_t noc, tw_xy *at, uint8_t y) {
    for (; at->y != y; at->y = step(noc, at->y, TW_ROUTERS_Y)) {
        add_link(route, *at, TW_LINK_Y);
    }
}

/* NoC 0 goes +x and then +y; NoC 1 goes -y and then -x. */
static void trace_route(path *route, uint32_t noc, tw_xy from, tw_xy to) {
    route->count = 0;
    add_link(route, from, TW_LINK_ENTRY);
    if (noc) {
        go_along_y(route, noc, &from, to.y);
    }
    go_along_x(route, noc, &from, to.x);
    go_along_y(route, noc, &from, to.y);
    add_link(route, to, TW_LINK_EXIT);
}

static uint32_t farthest(uint32_t distances) { return 31 - (uint32_t)__builtin_clz(distances); }

/* Along the sender's row, and from there down every column of the rectangle. */
static void trace_tree(path *route, const tw_packet *packet) {
    const tw_tree tree = packet->tree;
    route->count = 0;
    add_link(route, packet->from, TW_LINK_ENTRY);
    tw_xy top = packet->from;
    for (uint32_t across = 0; across <= farthest(tree.columns); ++across) {
        tw_xy at = top;
        for (uint32_t down = 0; (tree.columns >> across & 1) && down <= farthest(tree.rows); ++down) {
            if ((tree.rows >> down & 1) && (across || down)) {
                add_link(route, at, TW_LINK_EXIT);
            }
            if (down < farthest(tree.rows)) {
                add_link(route, at, TW_LINK_Y);
            }
            at.y = step(packet->noc, at.y, TW_ROUTERS_Y);
        }
        if (across < farthest(tree.columns)) {
            add_link(route, top, TW_LINK_X);
        }
        top.x = step(packet->noc, top.x, TW_ROUTERS_X);
    }
}

/* Returns the cycle by which the slowest link is through with them. */
static uint64_t carry(tw_chip *chip, uint32_t noc, const path *route, uint64_t start, uint32_t flits) {
    uint64_t *free = &chip->network.link_free[noc][0][0];
    uint64_t *load = &chip->network.load.links[noc][0][0];
    uint64_t through = 0;
    for (uint32_t i = 0; i < route->count; ++i) {
        const uint32_t link = route->links[i];
        free[link] = tw_max64(free[link], start) + flits;
        load[link] += flits;
        through = tw_max64(through, free[link]);
    }
    return through;
}

static uint32_t flits_of(uint32_t bytes) {
    const uint32_t flits = 1 + tw_divide_up(bytes, TW_COST_FLIT_BYTES);
    return flits + (flits + TW_COST_FLITS_PER_IDLE_CYCLE / 2) / TW_COST_FLITS_PER_IDLE_CYCLE;
}

/* Returns the cycle in which the bank is through with it. */
static uint64_t serve(tw_chip *chip, uint32_t bank, uint32_t bytes) {
    tw_network *network = &chip->network;
    const uint32_t cycles = tw_max(
        (10 * bytes + TW_COST_DRAM_BYTES_PER_10_CYCLES / 2) / TW_COST_DRAM_BYTES_PER_10_CYCLES, TW_COST_DRAM_LEAST);
    network->bank_free[bank] = tw_max64(network->bank_free[bank], chip->agenda.now) + cycles;
    network->load.banks[bank] += cycles;
    return network->bank_free[bank];
}

uint64_t tw_read_bank(tw_chip *chip, uint32_t bank, uint32_t bytes) {
    return serve(chip, bank, bytes) + TW_COST_DRAM_READ - tw_min(flits_of(bytes), bytes / TW_COST_FLIT_BYTES);
}

uint32_t tw_acknowledge(tw_chip *chip, uint32_t noc, tw_xy from, tw_xy to) {
    path route;
    trace_route(&route, noc, from, to);
    carry(chip, noc, &route, chip->agenda.now, 1);
    return tw_latency(route.count - 2);
}

static uint64_t send_unicast(tw_chip *chip, const tw_packet *packet) {
    const uint64_t now = chip->agenda.now;
    path route;
    trace_route(&route, packet->noc, packet->from, packet->to);
    uint64_t through = carry(chip, packet->noc, &route, now, flits_of(packet->bytes));
    if (packet->bank >= 0) {
        through = tw_max64(through + TW_COST_DRAM_WRITE_BUFFER, serve(chip, (uint32_t)packet->bank, packet->bytes)) -
                  TW_COST_DRAM_WRITE_BUFFER;
    }
    return packet->bytes ? through : now + 1; /* a lone flit slips between those of other channels */
}

static void pump(tw_chip *chip, tw_alarm *alarm);

static void free_stuck_ports(tw_chip *chip, uint32_t noc, uint64_t cycle) {
    for (uint32_t router = 0; router < TW_ROUTERS && chip->network.stuck_ports; ++router) {
        tw_port *port = &chip->network.ports[noc][router][TW_LANE_MULTICAST];
        if (port->stuck) {
            port->stuck = false;
            --chip->network.stuck_ports;
            tw_agenda_set(&chip->agenda, &port->alarm, cycle);
        }
    }
}

/* The receivers' acknowledgements come home through the sender's column. */
static uint64_t carry_acknowledgements(tw_chip *chip, const tw_packet *packet) {
    uint64_t through = 0;
    tw_xy at = packet->from;
    path route;
    for (uint32_t down = 0; down < TW_ROUTERS_Y; ++down) {
        if (packet->row_receivers[down]) {
            trace_route(&route, packet->noc, at, packet->from);
            route.links[0] = route.links[--route.count]; /* they are many senders, so no one entry is loaded */
            through =
                tw_max64(through, carry(chip, packet->noc, &route, chip->agenda.now, packet->row_receivers[down]));
        }
        at.y = step(packet->noc, at.y, TW_ROUTERS_Y);
    }
    return through;
}

/* A multicast first reserves its whole tree, unless a linked one has kept it. Returns 0 if the tree is not free. */
static uint64_t send_multicast(tw_chip *chip, tw_port *port, const tw_packet *packet) {
    uint64_t *reserved = &chip->network.reserved_until[packet->noc][0][0];
    uint64_t start = chip->agenda.now;
    path route;
    trace_tree(&route, packet);
    if (!port->holds_tree) {
        uint64_t clear = 0;
        for (uint32_t i = 0; i < route.count; ++i) {
            clear = tw_max64(clear, reserved[route.links[i]]);
        }
        if (clear > start) {
            port->stuck = clear == TW_NEVER;
            chip->network.stuck_ports += port->stuck;
            port->free = port->stuck ? start : clear;
            return 0;
        }
    }
    const uint32_t depth = farthest(packet->tree.columns) + farthest(packet->tree.rows);
    const uint32_t reserving = port->holds_tree ? 0 : TW_COST_RESERVE + depth * TW_COST_RESERVE_PER_HOP;
    const uint64_t through = tw_max64(carry(chip, packet->noc, &route, start, flits_of(packet->bytes)) + reserving,
                                      carry_acknowledgements(chip, packet));
    for (uint32_t i = 0; i < route.count; ++i) {
        reserved[route.links[i]] = packet->linked ? TW_NEVER : through;
    }
    if (port->holds_tree && !packet->linked) {
        free_stuck_ports(chip, packet->noc, through);
    }
    port->holds_tree = packet->linked;
    return through;
}

/* Starts the port's first packet if it can, and sees to it that the port is looked at again. */
static void pump(tw_chip *chip, tw_alarm *alarm) {
    tw_port *port = (tw_port *)alarm;
    tw_packet *packet = port->first;
    uint64_t through = 0;
    if (tw_max64(port->free, packet->ready) <= chip->agenda.now) {
        through = packet->lane == TW_LANE_MULTICAST ? send_multicast(chip, port, packet) : send_unicast(chip, packet);
    }
    if (through) {
        port->free = through;
        port->first = packet->behind;
    }
    if (port->first && !port->stuck) {
        tw_agenda_set(&chip->agenda, alarm, tw_max64(port->free, port->first->ready));
    }
    if (through) {
        packet->leaves(chip, packet, through);
    }
}

bool tw_port_is_full(tw_chip *chip, uint32_t noc, tw_xy router, tw_lane lane) {
    return chip->network.ports[noc][router_of(router)][lane].first != NULL;
}

void tw_send(tw_chip *chip, tw_packet *packet) {
    tw_port *port = &chip->network.ports[packet->noc][router_of(packet->from)][packet->lane];
    packet->behind = NULL;
    if (port->first) {
        port->last->behind = packet;
        port->last = packet;
    } else {
        port->first = port->last = packet;
        port->alarm.ring = pump;
        pump(chip, &port->alarm);
    }
}
