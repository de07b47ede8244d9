/* Wormhole routing, a packet at a time.
 *
 * A packet takes its virtual channel on each link in turn, and holds it until its tail has passed. Where a channel is
 * taken it waits, first come first served, in the buffers behind it; what does not fit there keeps earlier links, and
 * so blocks packets that are bound elsewhere. Every merge halves the share of what came before it. The card shows both
 * effects, and they decide how fast many cores can use DRAM or one another at once. */
#include "chip/machine.h"

enum { BUDDY = 2 << TW_LINK_BITS, HARMLESS_FLITS = (TW_COST_SHARED_BUFFERS - 1) * TW_COST_BUFFER_FLITS };

static void advance(tw_chip *chip, tw_alarm *alarm);
static void enter(tw_chip *chip, tw_alarm *alarm);

static void resume(tw_chip *chip, tw_packet *packet, void (*ring)(tw_chip *, tw_alarm *), uint64_t cycle) {
    packet->alarm.ring = ring;
    tw_agenda_set(&chip->agenda, &packet->alarm, cycle);
}

static void wait_for(tw_network *network, uint32_t hop, tw_packet *packet) {
    tw_packet_list *waiting = &network->crowds[hop].waiting;
    packet->next_waiting = NULL;
    *(network->channels[hop].has_waiting ? &waiting->last->next_waiting : &waiting->first) = packet;
    waiting->last = packet;
    network->channels[hop].has_waiting = true;
}

static inline void release(tw_chip *chip, uint32_t hop, uint64_t cycle) {
    tw_channel *channel = &chip->network.channels[hop];
    if (!channel->has_waiting) {
        channel->free = cycle;
        return;
    }
    tw_packet_list *waiting = &chip->network.crowds[hop].waiting;
    tw_packet *next = waiting->first;
    channel->has_waiting = next != waiting->last;
    waiting->first = next->next_waiting;
    resume(chip, next, enter, cycle);
}

static void admit_request(tw_chip *chip, tw_interface *interface, uint64_t cycle);

/* The tail passes every link before `index` by `cycle`. */
static void pull_tail(tw_chip *chip, tw_packet *packet, uint32_t index, uint64_t cycle) {
    const bool leaves = packet->tail == 0 && index > 0;
    for (uint32_t passed = packet->tail; passed < index; ++passed) {
        release(chip, packet->route.hops[passed], cycle);
    }
    packet->tail = (uint8_t)tw_max(packet->tail, index);
    if (leaves) {
        tw_interface *interface = tw_interface_at(&chip->network, packet->noc, packet->from);
        --interface->unsent[packet->lane];
        if (packet->lane == TW_LANE_REPLY) {
            admit_request(chip, interface, cycle);
        }
        packet->hooks->leaves(chip, packet, cycle);
    }
}

/* The last packet in a buffer draws in as much of its tail as there is room for. */
static void close_up(tw_chip *chip, uint32_t hop) {
    tw_packet *packet = chip->network.crowds[hop].last_buffered;
    const uint32_t held = (chip->network.channels[hop].buffered_flits - 1) / TW_COST_BUFFER_FLITS;
    if (packet->head > packet->tail + held) {
        pull_tail(chip, packet, packet->head - held, chip->agenda.now + packet->flits);
    }
}

static void set_buffered_flits(tw_network *network, uint32_t hop, uint32_t flits) {
    uint32_t *buffered = &network->channels[hop].buffered_flits;
    uint16_t *stalled = &network->now.stalled_flits[tw_link_of(hop)];
    network->now.starved_links -= *stalled > HARMLESS_FLITS;
    *stalled += tw_min(flits, TW_COST_BUFFER_FLITS) - tw_min(*buffered, TW_COST_BUFFER_FLITS);
    network->now.starved_links += *stalled > HARMLESS_FLITS;
    *buffered = flits;
}

static void stay_in_buffer(tw_chip *chip, tw_packet *packet) {
    if (packet->buffered || packet->head == 0) {
        return;
    }
    const uint32_t hop = packet->route.hops[packet->head - 1];
    tw_channel *channel = &chip->network.channels[hop];
    tw_packet **last = &chip->network.crowds[hop].last_buffered;
    if (channel->buffered_flits) {
        (*last)->next_buffered = packet;
    }
    *last = packet;
    packet->next_buffered = NULL;
    packet->buffered = packet->was_stopped = true;
    set_buffered_flits(&chip->network, hop, channel->buffered_flits + packet->flits);
    close_up(chip, hop);
}

/* The packet has just been given the channel `ahead`. */
static void leave_buffer(tw_chip *chip, tw_packet *packet, uint32_t ahead) {
    const uint32_t hop = packet->route.hops[packet->head - 1];
    tw_packet *next = packet->next_buffered;
    packet->buffered = false;
    set_buffered_flits(&chip->network, hop, chip->network.channels[hop].buffered_flits - packet->flits);
    if (!next) {
        return;
    }
    close_up(chip, hop);
    /* One that would only find that channel taken needs no alarm. */
    if (next->lane != TW_LANE_REPLY && next->head < next->route.count && next->route.hops[next->head] == ahead) {
        wait_for(&chip->network, ahead, next);
    } else {
        resume(chip, next, advance, chip->agenda.now + packet->flits);
    }
}

/* The channels of a link share one buffer. Stalled packets that take the last of it leave the others a trickle. */
static uint32_t starved_cycles(const tw_network *network, const tw_route *route, uint32_t cycles) {
    uint32_t most = HARMLESS_FLITS;
    for (uint32_t i = 0; network->now.starved_links && i < route->count; ++i) {
        const uint32_t stalled = network->now.stalled_flits[tw_link_of(route->hops[i])];
        if (stalled > most) {
            most =
                tw_max(most, stalled - tw_min(network->channels[route->hops[i]].buffered_flits, TW_COST_BUFFER_FLITS));
        }
    }
    const uint32_t lacking = tw_min(most - HARMLESS_FLITS, TW_COST_BUFFER_FLITS);
    return cycles * TW_COST_STARVED_SLOWDOWN * lacking / TW_COST_BUFFER_FLITS;
}

/* The packet has its whole route, and streams out at the far end. */
static void stream(tw_chip *chip, tw_alarm *alarm) {
    tw_packet *packet = (tw_packet *)alarm;
    const uint64_t now = chip->agenda.now;
    const uint32_t cycles = tw_cycles_of(packet);
    const bool writes_l1 = packet->lane != TW_LANE_REPLY && packet->bank < 0 && packet->flits > 1;
    const uint64_t overlap = tw_carry(chip, packet->route.hops, packet->route.count, cycles) - now - cycles;
    /* Channels take turns by the flit, so a short packet does not wait for the whole of a long one, and it slows the
     * other as much. That one's end is already fixed, so a write to L1 pays for both. The card shows no such loss for
     * replies or for writes that a bank paces. */
    const uint64_t delay = tw_min64(writes_l1 ? 2 * overlap : overlap, (TW_COST_MOST_SHARERS - 1ULL) * cycles);
    uint64_t through = now + cycles + tw_max64(delay, starved_cycles(&chip->network, &packet->route, cycles));
    if (packet->bank >= 0) {
        const uint64_t written = tw_serve_bank(chip, (uint32_t)packet->bank, packet->bytes, true);
        through = tw_max64(through + TW_COST_DRAM_WRITE_BUFFER, written) - TW_COST_DRAM_WRITE_BUFFER;
    } else if (writes_l1 && packet->was_stopped) {
        through += TW_COST_RESTART;
    }
    pull_tail(chip, packet, packet->route.count - 1, through);
    pull_tail(chip, packet, packet->route.count, tw_max64(through, now + packet->least_cycles));
    packet->hooks->arrives(chip, packet, through);
}

static uint32_t most_replies(tw_xy router) {
    return router.x == tw_dram_physical(0, 0).x || router.x == tw_dram_physical(TW_MAX_DRAM_BANKS - 1, 0).x
               ? TW_COST_DRAM_REPLIES
               : TW_COST_L1_REPLIES;
}

static void admit_request(tw_chip *chip, tw_interface *interface, uint64_t cycle) {
    tw_packet *request = interface->requests.first;
    if (request) {
        interface->requests.first = request->next_waiting;
        resume(chip, request, stream, cycle);
    }
}

static void reach_end(tw_chip *chip, tw_packet *packet) {
    tw_interface *interface = tw_interface_at(&chip->network, packet->noc, packet->to);
    if (packet->wants_reply && interface->unsent[TW_LANE_REPLY] >= most_replies(packet->to)) {
        TW_APPEND(&interface->requests, packet, next_waiting);
        pull_tail(chip, packet, packet->route.count - 1, chip->agenda.now + packet->flits);
    } else {
        stream(chip, &packet->alarm);
    }
}

static inline bool is_clear(const tw_channel *channel, uint64_t now) {
    return (channel->free <= now) & !channel->buffered_flits;
}

/* A reply may take either of two channels on each link after the first. */
static inline uint32_t choose_channel(const tw_network *network, tw_packet *packet) {
    uint16_t *hop = &packet->route.hops[packet->head];
    if (packet->lane == TW_LANE_REPLY && packet->head > 0) {
        const tw_channel *usual = &network->channels[*hop];
        const tw_channel *buddy = usual + BUDDY;
        *hop += BUDDY * ((buddy->free < usual->free) | ((buddy->free == usual->free) & !buddy->has_waiting));
    }
    return *hop;
}

/* Moves the head over the link whose channel it has been given. False if it is then behind others in the buffer. */
static inline bool cross(tw_chip *chip, tw_packet *packet, uint32_t hop) {
    if (packet->buffered) {
        leave_buffer(chip, packet, hop);
    }
    ++packet->head;
    if (chip->network.channels[hop].buffered_flits) {
        stay_in_buffer(chip, packet);
        return false;
    }
    return true;
}

/* Most hops meet nobody. */
static inline void cross_clear_links(tw_network *network, tw_packet *packet, uint64_t now) {
    uint32_t head = packet->head;
    for (; head < packet->route.count && is_clear(&network->channels[packet->route.hops[head]], now); ++head) {
        network->channels[packet->route.hops[head]].free = TW_NEVER;
    }
    packet->head = (uint8_t)head;
}

static void advance(tw_chip *chip, tw_alarm *alarm) {
    tw_packet *packet = (tw_packet *)alarm;
    tw_network *network = &chip->network;
    const uint64_t now = chip->agenda.now;
    for (;;) {
        if (!packet->buffered) {
            cross_clear_links(network, packet, now);
        }
        if (packet->head == packet->route.count) {
            reach_end(chip, packet);
            return;
        }
        uint32_t hop = packet->route.hops[packet->head];
        hop = is_clear(&network->channels[hop], now) ? hop : choose_channel(network, packet);
        const uint64_t free = network->channels[hop].free;
        network->channels[hop].free = TW_NEVER;
        if (free > now) {
            if (free == TW_NEVER) {
                wait_for(network, hop, packet);
            } else {
                resume(chip, packet, enter, free);
            }
            stay_in_buffer(chip, packet);
            return;
        }
        if (!cross(chip, packet, hop)) {
            return;
        }
    }
}

static void enter(tw_chip *chip, tw_alarm *alarm) {
    tw_packet *packet = (tw_packet *)alarm;
    if (cross(chip, packet, packet->route.hops[packet->head])) {
        advance(chip, alarm);
    }
}

void tw_send_unicast(tw_chip *chip, tw_packet *packet, uint64_t ready) {
    packet->head = packet->tail = 0;
    packet->buffered = packet->was_stopped = false;
    chip->network.used_channels |= (packet->lane == TW_LANE_REPLY ? 3U : 1U) << packet->channel;
    tw_trace_route(&packet->route, packet->noc, packet->channel, packet->from, packet->to);
    ++tw_interface_at(&chip->network, packet->noc, packet->from)->unsent[packet->lane];
    if (ready > chip->agenda.now) {
        resume(chip, packet, advance, ready);
    } else {
        advance(chip, &packet->alarm);
    }
}
