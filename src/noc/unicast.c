/* Wormhole routing, a packet at a time.
 *
 * A packet takes its virtual channel on each link in turn, and holds it until its tail has passed. Where a channel is
 * taken it waits, first come first served, in the buffers behind it; what does not fit there keeps earlier links, and
 * so blocks packets that are bound elsewhere. Every merge halves the share of what came before it. The card shows both
 * effects, and they decide how fast many cores can use DRAM or one another at once. */
#include "noc/network.h"

enum {
    PAIRED = 1 << TW_LINK_BITS,
    SIBLING = 2 << TW_LINK_BITS,
    HARMLESS_FLITS = (TW_COST_SHARED_BUFFERS - 1) * TW_COST_BUFFER_FLITS
};

static void advance(void *context, tw_queued_event *event);
static void enter(void *context, tw_queued_event *event);

static inline void resume(tw_network *network, tw_packet *packet, tw_event_callback *callback, uint64_t cycle) {
    packet->event.callback = callback;
    tw_schedule(network->queue, &packet->event, cycle);
}

static inline void wait_for(tw_network *network, size_t hop, tw_packet *packet) {
    tw_packet_list *waiting = &network->wait_queues[hop].waiting;
    *(network->channels[hop].has_waiting ? &waiting->last->next_waiting : &waiting->first) = packet;
    waiting->last = packet;
    network->channels[hop].has_waiting = true;
}

__attribute__((noinline)) static void hand_over(tw_network *network, size_t hop, uint64_t cycle) {
    tw_packet_list *waiting = &network->wait_queues[hop].waiting;
    tw_packet *next = waiting->first;
    network->channels[hop].has_waiting = next != waiting->last;
    waiting->first = next->next_waiting;
    resume(network, next, enter, cycle);
}

static inline void release(tw_network *network, size_t hop, uint64_t cycle) {
    if (network->channels[hop].has_waiting) {
        hand_over(network, hop, cycle);
    } else {
        network->free_from[hop] = cycle;
    }
}

static void admit_request(tw_network *network, tw_niu_queues *niu, uint64_t cycle);

__attribute__((noinline)) static void leave_niu(tw_network *network, tw_packet *packet, uint64_t cycle) {
    tw_niu_queues *niu = tw_niu_at(network, packet->noc, packet->from);
    --niu->unsent[packet->packet_class];
    if (packet->packet_class == TW_CLASS_REPLY) {
        admit_request(network, niu, cycle);
    }
    packet->hooks->leaves(network, packet, cycle);
}

/* The tail passes every link before `index` by `cycle`. */
static inline void pull_tail(tw_network *network, tw_packet *packet, uint32_t index, uint64_t cycle) {
    const uint32_t tail = packet->tail;
    if (tail >= index) {
        return;
    }
    packet->tail = (uint16_t)index;
    for (const uint16_t *passed = packet->route.hops + tail; passed < packet->route.hops + index; ++passed) {
        release(network, *passed, cycle);
    }
    if (tail == 0) {
        leave_niu(network, packet, cycle);
    }
}

/* The last packet in a buffer draws in as much of its tail as there is room for. */
static inline void close_up(tw_network *network, size_t hop) {
    tw_virtual_channel *channel = &network->channels[hop];
    if (channel->last_reach >= channel->buffered_flits) {
        const uint32_t held = (channel->buffered_flits - 1) / TW_COST_BUFFER_FLITS;
        tw_packet *packet = network->wait_queues[hop].last_buffered;
        channel->last_reach = (uint16_t)(held * TW_COST_BUFFER_FLITS);
        pull_tail(network, packet, packet->head - held, network->queue->now + packet->flits);
    }
}

/* A channel's part of the buffer has got its first packet, or lost its last. */
static inline void note_filled(tw_network *network, size_t hop) {
    struct tw_link_buffer *buffer = &network->now.buffers[tw_link_of(hop)];
    buffer->channels ^= 1U << (hop >> TW_LINK_BITS);
    network->now.crowded_links += ++buffer->count == TW_COST_SHARED_BUFFERS;
}

static inline void note_emptied(tw_network *network, size_t hop) {
    struct tw_link_buffer *buffer = &network->now.buffers[tw_link_of(hop)];
    buffer->channels ^= 1U << (hop >> TW_LINK_BITS);
    network->now.crowded_links -= buffer->count-- == TW_COST_SHARED_BUFFERS;
}

/* `hop` is the one that the packet has last crossed. */
static void stay_in_buffer(tw_network *network, tw_packet *packet, size_t hop) {
    tw_virtual_channel *channel = &network->channels[hop];
    tw_packet **last = &network->wait_queues[hop].last_buffered;
    if (channel->buffered_flits) {
        (*last)->next_buffered = packet;
    } else {
        note_filled(network, hop);
    }
    *last = packet;
    channel->last_reach = (uint16_t)((packet->head - packet->tail) * TW_COST_BUFFER_FLITS);
    packet->next_buffered = NULL;
    packet->buffered = packet->was_stopped = true;
    channel->buffered_flits += packet->flits;
    close_up(network, hop);
}

/* The packet has just been given the channel `ahead`. */
static void leave_buffer(tw_network *network, tw_packet *packet, size_t ahead) {
    const size_t hop = packet->route.hops[packet->head - 1UL];
    tw_packet *next = packet->next_buffered;
    packet->buffered = false;
    network->channels[hop].buffered_flits -= packet->flits;
    if (!next) {
        note_emptied(network, hop);
        return;
    }
    tw_prefetch_lines(next->next_buffered, offsetof(tw_packet, route) + TW_CACHE_LINE);
    close_up(network, hop);
    /* One that would only find that channel taken needs no event. */
    if (next->packet_class != TW_CLASS_REPLY && next->route.hops[next->head] == ahead) {
        wait_for(network, ahead, next);
    } else {
        resume(network, next, advance, network->queue->now + packet->flits);
    }
}

/* The flits that other channels have in a hop's buffer, if any are requests. */
static uint32_t flits_in_the_way(const tw_network *network, size_t hop) {
    const struct tw_link_buffer *buffer = &network->now.buffers[tw_link_of(hop)];
    if (buffer->count < TW_COST_SHARED_BUFFERS || !tw_bits(buffer->channels, 0, 2 * TW_REQUEST_CHANNELS)) {
        return 0;
    }
    uint32_t flits = 0;
    for (uint32_t left = buffer->channels & ~(1U << (hop >> TW_LINK_BITS)); left; left &= left - 1) {
        const uint32_t other = (uint32_t)__builtin_ctz(left) << TW_LINK_BITS | tw_link_of(hop);
        flits += tw_min(network->channels[other].buffered_flits, TW_COST_BUFFER_FLITS);
    }
    return flits;
}

/* The channels of a link share one buffer. Stalled requests that take the last of it leave replies a trickle. */
static uint32_t starved_cycles(const tw_network *network, const tw_packet *packet, uint32_t cycles) {
    if (!network->now.crowded_links || packet->packet_class != TW_CLASS_REPLY) {
        return 0;
    }
    uint32_t most = HARMLESS_FLITS;
    for (uint32_t i = 0; i < packet->route.count; ++i) {
        most = tw_max(most, flits_in_the_way(network, packet->route.hops[i]));
    }
    const uint32_t lacking = tw_min(most - HARMLESS_FLITS, TW_COST_BUFFER_FLITS);
    return cycles * TW_COST_STARVED_SLOWDOWN * lacking / TW_COST_BUFFER_FLITS;
}

/* What a write to L1 loses for having been stopped. It has to get going again on each of its rings. If it goes all the
 * way round one, a packet that holds the other channel of a pair follows it: that starts when the tail passes it, and
 * shares with the tail the links on which the two overlap. */
static uint32_t restart_cycles(const tw_network *network, const tw_packet *packet, uint32_t cycles) {
    const uint32_t across = tw_steps(packet->noc, packet->from.x, packet->to.x, TW_ROUTERS_X);
    const uint32_t down = tw_steps(packet->noc, packet->from.y, packet->to.y, TW_ROUTERS_Y);
    const bool circles = across == TW_ROUTERS_X - 1 || down == TW_ROUTERS_Y - 1;
    uint32_t links = 0;
    for (uint32_t i = 0; circles && i < packet->route.count; ++i) {
        links += network->free_from[packet->route.hops[i] ^ PAIRED] > network->queue->now;
    }
    return (across && down ? 2 : 1) * TW_COST_RESTART +
           tw_min(links * TW_COST_OVERLAP_PER_LINK, cycles * TW_COST_MOST_OVERLAP_PERCENT / 100);
}

/* The packet has its whole route, and streams out at the far end. */
__attribute__((noinline, flatten)) static void stream(void *context, tw_queued_event *event) {
    tw_network *network = context;
    tw_packet *packet = (tw_packet *)event;
    const uint64_t now = network->queue->now;
    tw_prefetch_lines(&packet->hooks, TW_PACKET_OWNERS_BYTES);
    const uint32_t cycles = tw_cycles_of(packet);
    const bool writes_l1 = packet->packet_class != TW_CLASS_REPLY && packet->bank < 0 && packet->flits > 1;
    const uint64_t overlap = tw_carry(network, packet->route.hops, packet->route.count, cycles) - now - cycles;
    /* Channels take turns by the flit, so a short packet does not wait for the whole of a long one, and it slows the
     * other as much. That one's end is already fixed, so a write to L1 pays for both. The card shows no such loss for
     * replies or for writes that a bank paces. */
    const uint64_t delay = tw_min64(writes_l1 ? 2 * overlap : overlap, (TW_COST_MOST_SHARERS - 1ULL) * cycles);
    uint64_t through = now + cycles + tw_max64(delay, starved_cycles(network, packet, cycles));
    if (packet->bank >= 0) {
        const uint64_t written = tw_serve_bank(network, (uint32_t)packet->bank, packet->address, packet->bytes, true);
        through = tw_max64(through + TW_COST_DRAM_WRITE_BUFFER, written) - TW_COST_DRAM_WRITE_BUFFER;
    } else if (writes_l1 && packet->was_stopped) {
        through += restart_cycles(network, packet, cycles);
    }
    pull_tail(network, packet, packet->route.count - 1, through);
    pull_tail(network, packet, packet->route.count, tw_max64(through, now + packet->least_cycles));
    packet->hooks->arrives(network, packet, through);
}

static uint32_t most_replies(const tw_network *network, tw_xy router) {
    return network->has_dram[router.x] ? TW_COST_DRAM_REPLIES : TW_COST_L1_REPLIES;
}

static void admit_request(tw_network *network, tw_niu_queues *niu, uint64_t cycle) {
    tw_packet *request = niu->requests.first;
    if (request) {
        niu->requests.first = request->next_waiting;
        resume(network, request, stream, cycle);
    }
}

static void reach_end(tw_network *network, tw_packet *packet) {
    tw_niu_queues *niu = tw_niu_at(network, packet->noc, packet->to);
    if (packet->wants_reply && niu->unsent[TW_CLASS_REPLY] >= most_replies(network, packet->to)) {
        tw_enqueue_packet(&niu->requests, packet);
        pull_tail(network, packet, packet->route.count - 1, network->queue->now + packet->flits);
    } else {
        stream(network, &packet->event);
    }
}

static inline bool is_clear(const tw_network *network, size_t hop, uint64_t now) {
    return network->free_from[hop] <= now && !network->channels[hop].buffered_flits;
}

/* A reply may take either of two channels on each link after the first. */
static inline uint32_t choose_channel(const tw_network *network, tw_packet *packet) {
    uint16_t *hop = &packet->route.hops[packet->head];
    if (packet->packet_class == TW_CLASS_REPLY && packet->head > 0) {
        const uint64_t usual = network->free_from[*hop];
        const uint64_t sibling = network->free_from[*hop + SIBLING];
        *hop += SIBLING * ((sibling < usual) | ((sibling == usual) & !network->channels[*hop + SIBLING].has_waiting));
    }
    return *hop;
}

/* Moves the head over the link whose channel it has been given. False if it is then behind others in the buffer. */
static inline bool cross(tw_network *network, tw_packet *packet, size_t hop) {
    if (packet->buffered) {
        leave_buffer(network, packet, hop);
    }
    ++packet->head;
    if (network->channels[hop].buffered_flits) {
        stay_in_buffer(network, packet, hop);
        return false;
    }
    return true;
}

/* Most hops meet nobody. */
static inline void cross_clear_links(tw_network *network, tw_packet *packet, uint64_t now) {
    size_t head = packet->head;
    for (; is_clear(network, packet->route.hops[head], now); ++head) {
        network->free_from[packet->route.hops[head]] = TW_NEVER;
    }
    packet->head = (uint16_t)head;
}

__attribute__((noinline, flatten)) static void advance(void *context, tw_queued_event *event) {
    tw_network *network = context;
    tw_packet *packet = (tw_packet *)event;
    const uint64_t now = network->queue->now;
    for (;;) {
        if (!packet->buffered) {
            cross_clear_links(network, packet, now);
        }
        if (packet->head == packet->route.count) {
            reach_end(network, packet);
            return;
        }
        size_t hop = packet->route.hops[packet->head];
        hop = is_clear(network, hop, now) ? hop : choose_channel(network, packet);
        const uint64_t free = network->free_from[hop];
        network->free_from[hop] = TW_NEVER;
        if (free > now) {
            if (free == TW_NEVER) {
                wait_for(network, hop, packet);
            } else {
                resume(network, packet, enter, free);
            }
            if (!packet->buffered && packet->head > 0) {
                stay_in_buffer(network, packet, packet->route.hops[packet->head - 1UL]);
            }
            return;
        }
        if (!cross(network, packet, hop)) {
            return;
        }
    }
}

__attribute__((flatten)) static void enter(void *context, tw_queued_event *event) {
    tw_network *network = context;
    tw_packet *packet = (tw_packet *)event;
    if (cross(network, packet, packet->route.hops[packet->head])) {
        advance(network, event);
    }
}

void tw_send_unicast(tw_network *network, tw_packet *packet, uint64_t ready) {
    packet->event.context = network;
    packet->head = packet->tail = 0;
    packet->buffered = packet->was_stopped = false;
    network->used_channels |= (packet->packet_class == TW_CLASS_REPLY ? 3U : 1U) << packet->channel;
    tw_trace_route(network, &packet->route, packet->noc, packet->channel, packet->from, packet->to);
    ++tw_niu_at(network, packet->noc, packet->from)->unsent[packet->packet_class];
    if (ready > network->queue->now) {
        resume(network, packet, advance, ready);
    } else {
        advance(network, &packet->event);
    }
}
