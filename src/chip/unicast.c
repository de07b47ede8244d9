/* Wormhole routing, a packet at a time.
 *
 * A packet takes its virtual channel on each link in turn, and holds it until its tail has passed. Where a channel is
 * taken it waits, first come first served, in the buffers behind it; what does not fit there keeps earlier links, and
 * so blocks packets that are bound elsewhere. Every merge halves the share of what came before it. The card shows both
 * effects, and they decide how fast many cores can use DRAM or one another at once. */
#include "chip/machine.h"

static inline tw_channel *channel_of(tw_network *network, uint32_t number, const tw_route *route, uint32_t index) {
    tw_channel *channel = &network->channels[2 * number + (route->wrapped >> index & 1)][route->links[index]];
    if (__builtin_expect(channel->launch != network->launch, 0)) {
        *channel = (tw_channel){.launch = network->launch};
    }
    return channel;
}

static inline tw_channel *channel_at(tw_chip *chip, const tw_packet *packet, uint32_t index) {
    return channel_of(&chip->network, packet->channel + (packet->buddies >> index & 1), &packet->route, index);
}

static void advance(tw_chip *chip, tw_alarm *alarm);
static void enter(tw_chip *chip, tw_alarm *alarm);

static void resume(tw_chip *chip, tw_packet *packet, void (*ring)(tw_chip *, tw_alarm *), uint64_t cycle) {
    packet->alarm.ring = ring;
    tw_agenda_set(&chip->agenda, &packet->alarm, cycle);
}

static inline void release(tw_chip *chip, tw_channel *channel, uint64_t cycle) {
    tw_packet *next = channel->waiting.first;
    channel->free = next ? TW_NEVER : cycle;
    if (next) {
        channel->waiting.first = next->next_waiting;
        resume(chip, next, enter, cycle);
    }
}

static void admit_request(tw_chip *chip, tw_interface *interface, uint64_t cycle);

/* The tail passes every link before `index` by `cycle`. */
static void pull_tail(tw_chip *chip, tw_packet *packet, uint32_t index, uint64_t cycle) {
    const bool leaves = packet->tail == 0 && index > 0;
    for (; packet->tail < index; ++packet->tail) {
        release(chip, channel_at(chip, packet, packet->tail), cycle);
    }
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
static void close_up(tw_chip *chip, const tw_channel *channel) {
    tw_packet *packet = channel->buffered.last;
    const uint32_t held = (channel->buffered_flits - 1) / TW_COST_BUFFER_FLITS;
    if (packet->head > packet->tail + held) {
        pull_tail(chip, packet, packet->head - held, chip->agenda.now + packet->flits);
    }
}

static void stay_in_buffer(tw_chip *chip, tw_packet *packet) {
    if (packet->buffered || packet->head == 0) {
        return;
    }
    tw_channel *channel = channel_at(chip, packet, packet->head - 1U);
    packet->buffered = true;
    TW_APPEND(&channel->buffered, packet, next_buffered);
    channel->buffered_flits += packet->flits;
    close_up(chip, channel);
}

/* The packet has just been given `ahead`. */
static void leave_buffer(tw_chip *chip, tw_packet *packet, tw_channel *ahead) {
    tw_channel *channel = channel_at(chip, packet, packet->head - 1U);
    tw_packet *next = packet->next_buffered;
    packet->buffered = false;
    channel->buffered.first = next;
    channel->buffered_flits -= packet->flits;
    if (!next) {
        return;
    }
    close_up(chip, channel);
    if (next->lane != TW_LANE_REPLY &&
        channel_at(chip, next, next->head) == ahead) { /* it would only find that channel taken, so it needs no alarm */
        TW_APPEND(&ahead->waiting, next, next_waiting);
    } else {
        resume(chip, next, advance, chip->agenda.now + packet->flits);
    }
}

/* The packet has its whole route, and streams out at the far end. */
static void stream(tw_chip *chip, tw_alarm *alarm) {
    tw_packet *packet = (tw_packet *)alarm;
    const uint64_t now = chip->agenda.now;
    const uint32_t cycles = tw_cycles_of(packet);
    const uint64_t shared = tw_carry(chip, packet->route.links, packet->route.count, cycles);
    /* Channels take turns by the flit, so a short packet does not wait for the whole of a long one. */
    uint64_t through = tw_min64(shared, now + (uint64_t)TW_COST_MOST_SHARERS * cycles);
    if (packet->bank >= 0) {
        const uint64_t written = tw_serve_bank(chip, (uint32_t)packet->bank, packet->bytes, true);
        through = tw_max64(through + TW_COST_DRAM_WRITE_BUFFER, written) - TW_COST_DRAM_WRITE_BUFFER;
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

/* A reply may take either of two channels on each link after the first. */
static inline tw_channel *choose_channel(tw_chip *chip, tw_packet *packet) {
    tw_channel *channel = channel_of(&chip->network, packet->channel, &packet->route, packet->head);

    if (packet->lane != TW_LANE_REPLY || packet->head == 0 ||
        (channel->free <= chip->agenda.now && !channel->buffered.first)) {
        return channel;
    }
    tw_channel *buddy = channel_of(&chip->network, packet->channel + 1U, &packet->route, packet->head);
    const bool better = buddy->free < channel->free || (buddy->free == channel->free && !buddy->waiting.first);
    packet->buddies |= (uint32_t)better << packet->head;
    return better ? buddy : channel;
}

/* Moves the head over the link whose channel it has been given. False if it is then behind others in the buffer. */
static inline bool cross(tw_chip *chip, tw_packet *packet, tw_channel *channel) {
    if (packet->buffered) {
        leave_buffer(chip, packet, channel);
    }
    ++packet->head;
    if (channel->buffered.first) {
        stay_in_buffer(chip, packet);
        return false;
    }
    return true;
}

static void advance(tw_chip *chip, tw_alarm *alarm) {
    tw_packet *packet = (tw_packet *)alarm;
    while (packet->head < packet->route.count) {
        tw_channel *channel = choose_channel(chip, packet);
        const uint64_t free = channel->free;
        channel->free = TW_NEVER;
        if (free > chip->agenda.now) {
            if (free == TW_NEVER) {
                TW_APPEND(&channel->waiting, packet, next_waiting);
            } else {
                resume(chip, packet, enter, free);
            }
            stay_in_buffer(chip, packet);
            return;
        }
        if (!cross(chip, packet, channel)) {
            return;
        }
    }
    reach_end(chip, packet);
}

static void enter(tw_chip *chip, tw_alarm *alarm) {
    tw_packet *packet = (tw_packet *)alarm;
    if (cross(chip, packet, channel_at(chip, packet, packet->head))) {
        advance(chip, alarm);
    }
}

void tw_send_unicast(tw_chip *chip, tw_packet *packet, uint64_t ready) {
    packet->head = packet->tail = 0;
    packet->buddies = 0;
    packet->buffered = false;
    tw_trace_route(&packet->route, packet->noc, packet->from, packet->to);
    ++tw_interface_at(&chip->network, packet->noc, packet->from)->unsent[packet->lane];
    if (ready > chip->agenda.now) {
        resume(chip, packet, advance, ready);
    } else {
        advance(chip, &packet->alarm);
    }
}
