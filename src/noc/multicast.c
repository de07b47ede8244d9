/* A multicast reserves its whole tree before any data moves, so two whose trees meet take turns. A linked one keeps
 * the tree for the next. */
#include "noc/network.h"

typedef struct {
    uint16_t links[2 * TW_ROUTERS + TW_ROUTERS_X + 1];
    uint32_t count;
} branches;

static uint32_t farthest(uint32_t distances) { return 31 - (uint32_t)__builtin_clz(distances); }

/* Along the sender's row, and from there down every column of the rectangle. */
static void trace_tree(branches *tree, const tw_packet *packet) {
    const uint32_t noc = packet->noc;
    const uint32_t columns = packet->tree.columns;
    const uint32_t rows = packet->tree.rows;
    tw_xy top = packet->from;
    tree->links[0] = tw_link_at(noc, top, TW_LINK_ENTRY);
    tree->count = 1;
    for (uint32_t across = 0; across <= farthest(columns); ++across) {
        tw_xy at = top;
        for (uint32_t down = 0; (columns >> across & 1) && down <= farthest(rows); ++down) {
            if (rows >> down & 1) {
                tree->links[tree->count++] = tw_link_at(noc, at, TW_LINK_EXIT);
            }
            if (down < farthest(rows)) {
                tree->links[tree->count++] = tw_link_at(noc, at, TW_LINK_Y);
            }
            at.y = tw_next_coordinate(noc, at.y, TW_ROUTERS_Y);
        }
        if (across < farthest(columns)) {
            tree->links[tree->count++] = tw_link_at(noc, top, TW_LINK_X);
        }
        top.x = tw_next_coordinate(noc, top.x, TW_ROUTERS_X);
    }
}

/* The receivers' acknowledgements come home through the sender's column. */
static uint64_t carry_acknowledgements(tw_network *network, const tw_packet *packet) {
    uint64_t through = 0;
    uint32_t gathered = 0;
    tw_xy at = packet->from;
    for (uint32_t down = 1; down <= TW_ROUTERS_Y; ++down) {
        at.y = tw_next_coordinate(packet->noc, at.y, TW_ROUTERS_Y);
        gathered += packet->row_receivers[down % TW_ROUTERS_Y];
        const uint16_t link = tw_link_at(packet->noc, at, down < TW_ROUTERS_Y ? TW_LINK_Y : TW_LINK_EXIT);
        through = tw_max64(through, tw_carry(network, &link, gathered != 0, gathered));
    }
    return through;
}

static void free_stuck_ports(tw_network *network, uint32_t noc, uint64_t cycle) {
    for (uint32_t router = 0; router < TW_ROUTERS && network->now.stuck_ports; ++router) {
        tw_multicast_port *port = &network->now.multicast_ports[noc][router];
        if (port->stuck) {
            port->stuck = false;
            --network->now.stuck_ports;
            tw_schedule(network->queue, &port->event, cycle);
        }
    }
}

/* If another holds part of the tree, arranges to try again. */
static bool reserve(tw_network *network, tw_multicast_port *port, const branches *tree) {
    uint64_t clear = 0;
    for (uint32_t i = 0; i < tree->count; ++i) {
        const uint64_t until = network->now.reserved_until[tree->links[i]];
        network->now.contested[tree->links[i]] |= until > network->queue->now;
        clear = tw_max64(clear, until);
    }
    port->clashes += clear > network->queue->now;
    if (clear == TW_NEVER) {
        port->stuck = true;
        ++network->now.stuck_ports;
    } else if (clear > network->queue->now) {
        tw_schedule(network->queue, &port->event, clear + 1); /* so a holder with more to send keeps the tree */
    }
    return clear <= network->queue->now;
}

/* After a clash the card waits for a random and growing time. A deep tree is both likelier to clash
 * again and slower to try. Others' failed tries slow the tree's holder too. */
static uint32_t contention_cycles(tw_network *network, tw_multicast_port *port, const branches *tree,
                                  uint32_t reserving, uint32_t cycles) {
    bool contested = false;
    for (uint32_t i = 0; i < tree->count; ++i) {
        contested |= network->now.contested[tree->links[i]];
        network->now.contested[tree->links[i]] &= port->waiting.first->linked;
    }
    const uint32_t retrying =
        reserving * reserving / TW_COST_RETRY_RESERVING * tw_min(port->clashes, TW_COST_RETRY_QUARTERS) / 4;
    const uint32_t slowed = contested && !port->clashes ? (reserving + cycles) * TW_COST_CONTESTED_PERCENT / 100 : 0;
    port->clashes = 0;
    return retrying + slowed;
}

static void send_first(void *context, tw_queued_event *event) {
    tw_network *network = context;
    tw_multicast_port *port = (tw_multicast_port *)event;
    tw_packet *packet = port->waiting.first;
    branches tree;
    trace_tree(&tree, packet);
    if (!port->holds_tree && !reserve(network, port, &tree)) {
        return;
    }
    const uint32_t depth = farthest(packet->tree.columns) + farthest(packet->tree.rows);
    const uint32_t reserving = port->holds_tree ? 0 : TW_COST_RESERVE + depth * TW_COST_RESERVE_PER_HOP;
    const uint32_t cycles = tw_cycles_of(packet);
    const uint64_t through = tw_carry(network, tree.links, tree.count, cycles) + reserving +
                             contention_cycles(network, port, &tree, reserving, cycles);
    port->free = tw_max64(through, carry_acknowledgements(network, packet));
    for (uint32_t i = 0; i < tree.count; ++i) {
        network->now.reserved_until[tree.links[i]] = packet->linked ? TW_NEVER : port->free;
    }
    if (port->holds_tree && !packet->linked) {
        free_stuck_ports(network, packet->noc, through + 1);
    }
    port->holds_tree = packet->linked;
    port->waiting.first = packet->next_waiting;
    if (port->waiting.first) {
        tw_schedule(network->queue, event, port->free);
    }
    --tw_niu_at(network, packet->noc, packet->from)->unsent[TW_CLASS_MULTICAST];
    packet->hooks->leaves(network, packet, through);
    packet->hooks->arrives(network, packet, through);
}

void tw_send_multicast(tw_network *network, tw_packet *packet, uint64_t ready) {
    tw_niu_queues *niu = tw_niu_at(network, packet->noc, packet->from);
    tw_multicast_port *port = &network->now.multicast_ports[packet->noc][tw_router_of(packet->from)];
    packet->event.context = network;
    ++niu->unsent[TW_CLASS_MULTICAST];
    tw_enqueue_packet(&port->waiting, packet);
    if (port->waiting.first == packet) {
        port->event.callback = send_first;
        port->event.context = network;
        tw_schedule(network->queue, &port->event, tw_max64(ready, port->free));
    }
}
