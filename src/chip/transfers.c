/* A write's packet copies its source when it has left, and lands later; a read's copies when the reply lands. So bytes
 * that a kernel changes or uses too early are the wrong ones here, as they would be on the card. */
#include "chip/transfers.h"

#include <stddef.h>
#include <string.h>

#include "chip/polling.h"

enum { SEND_JITTER_CYCLES = 2000, ROUTE_JITTER_CYCLES = 1024, MOST_FORESEEN_BYTES = 4096 };

typedef struct {
    tw_packet packet;
    tw_flight *flight;
    uint32_t offset, bytes;
    uint8_t *data;      /* of a write that has left */
    uint32_t delivered; /* to how many of a multicast's receivers */
    uint32_t delay;     /* that the network does not count: issuing, a read's way out, a seed's perturbation */
    uint64_t through, answered;
    tw_alarm departure;
} piece;
_Static_assert(sizeof(piece) <= 256, "the pool would double its size");

static inline void announce(tw_chip *chip, tw_event_kind kind, tw_flight *flight, uint32_t remote) {
    if (tw_is_heard(chip, kind)) {
        tw_emit(chip, &(tw_event){kind, &flight->issuer->seen, chip->agenda.now, .transfer = {&flight->seen, remote}});
    }
}

static void set_alarm(tw_chip *chip, piece *part, void (*ring)(tw_chip *, tw_alarm *), uint64_t cycle) {
    part->packet.alarm.ring = ring;
    tw_agenda_set(&chip->agenda, &part->packet.alarm, cycle);
}

static uint32_t transaction_of(const tw_flight *flight) {
    return (flight->seen.flags >> TW_NOC_TRANSACTION_SHIFT) % TW_NOC_TRANSACTIONS;
}

static bool is_posted(const tw_flight *flight) {
    return (flight->seen.flags & TW_NOC_POSTED) && flight->seen.kind != TW_TRANSFER_INCREMENT;
}

static tw_noc_milestone answer_of(const tw_flight *flight) {
    if (flight->seen.kind == TW_TRANSFER_READ) {
        return TW_READS_LANDED;
    }
    return flight->seen.kind == TW_TRANSFER_INCREMENT ? TW_ATOMICS_ACKNOWLEDGED : TW_WRITES_ACKNOWLEDGED;
}

static bool counts_as_sent(const tw_flight *flight) { return answer_of(flight) == TW_WRITES_ACKNOWLEDGED; }
static tw_noc_milestone departure_of(const tw_flight *flight) {
    return is_posted(flight) ? TW_POSTED_WRITES_SENT : TW_WRITES_SENT;
}

bool tw_noc_wait_is_over(const tw_processor *p, const uint32_t *args, tw_wait *wait) {
    const uint32_t milestone = args[0];
    const uint32_t transaction = args[2];
    const tw_noc_counters *counters = &p->noc[args[1]];
    *wait = (tw_wait){TW_WAITS_FOR_NOC, args[1] * TW_NOC_MILESTONES + milestone, counters->expected[milestone],
                      counters->reached[milestone]};
    if (transaction != TW_ANY_TRANSACTION) {
        const bool departure = milestone == TW_WRITES_SENT || milestone == TW_POSTED_WRITES_SENT;
        wait->wanted = wait->found + (departure ? counters->unsent : counters->unanswered)[transaction];
    }
    return wait->wanted == wait->found;
}

static void count_reached(tw_chip *chip, const tw_flight *flight, tw_noc_milestone milestone, uint32_t packets) {
    tw_processor *p = flight->issuer;
    p->noc[tw_noc_of(flight)].reached[milestone] += packets;
    if (p->blocked && p->seen.wait.kind == TW_WAITS_FOR_NOC && tw_noc_wait_is_over(p, tw_arguments(p), &p->seen.wait)) {
        tw_wake(chip, p, chip->agenda.now, flight->cause);
    }
}

static void answered(tw_chip *chip, tw_alarm *alarm) {
    piece *part = (piece *)alarm;
    tw_flight *flight = part->flight;
    if (!is_posted(flight)) {
        --flight->issuer->noc[tw_noc_of(flight)].unanswered[transaction_of(flight)];
        count_reached(chip, flight, answer_of(flight), flight->seen.remote_count + flight->seen.idle_receivers);
    }
    tw_give_block(chip, part, sizeof *part);
    if (--flight->unanswered == 0) {
        announce(chip, TW_EVENT_RETIRED, flight, 0);
        if (flight->seen.remotes != &flight->only_remote) {
            tw_give_block(chip, (void *)flight->seen.remotes, TW_MAX_WORKERS * sizeof(tw_endpoint));
        }
        tw_give_block(chip, flight, sizeof *flight);
    }
}

/* The bytes at an endpoint, once no tile job is left that would be affected. The issue mapped them if in DRAM. */
static uint8_t *bytes_at(tw_chip *chip, tw_endpoint place, uint32_t address, uint32_t bytes, bool writes) {
    if (place.is_dram) {
        return chip->banks[place.index].bytes + address;
    }
    tw_core_state *core = &chip->cores[place.index];
    tw_jobs_before_access(&chip->workers, core->jobs, address, bytes, writes);
    return core->l1 + address;
}

/* Tensors are larger than this computer's caches, so bytes are fetched while the alarms before their copy ring.
 * GCC drops the calls of a function that only prefetches, unless it is inlined first. */
__attribute__((always_inline)) static inline void foresee(const tw_chip *chip, tw_endpoint place, uint32_t address,
                                                          uint32_t bytes) {
    const uint8_t *first = (place.is_dram ? chip->banks[place.index].bytes : chip->cores[place.index].l1) + address;
    for (uint32_t offset = 0; offset < tw_min(bytes, MOST_FORESEEN_BYTES); offset += TW_CACHE_LINE) {
        __builtin_prefetch(first + offset, 0, 2);
    }
}

static void wake_watchers(tw_chip *chip, const tw_flight *flight, tw_endpoint place, uint32_t address, uint32_t bytes) {
    if (!place.is_dram && chip->cores[place.index].watchers) {
        tw_wake_watchers(chip, &chip->cores[place.index], address, bytes, chip->agenda.now, flight->cause);
    }
}

static tw_endpoint home_of(const tw_flight *flight) {
    return (tw_endpoint){.index = (uint8_t)flight->issuer->seen.core, .router = flight->issuer->core->router};
}

/* With a seed each route has a delay of its own, so that packets overtake those of other routes but not of theirs. */
static uint32_t route_delay(const tw_chip *chip, const piece *part) {
    if (!chip->launch.seed) {
        return 0;
    }
    const tw_packet *packet = &part->packet;
    const uint64_t channel = part->flight->seen.flags >> TW_NOC_CHANNEL_SHIFT & TW_NOC_CHANNEL_MASK;
    uint64_t route = channel << 40 | (uint64_t)packet->noc << 32 | (uint32_t)packet->from.x << 24 |
                     (uint32_t)packet->from.y << 16 | (uint32_t)packet->to.x << 8 | packet->to.y;
    route = tw_random(&route) ^ chip->launch.seed;
    return (uint32_t)(tw_random(&route) % ROUTE_JITTER_CYCLES);
}

static void wake_issuers(tw_chip *chip, tw_packet *packet, uint64_t cycle) {
    (void)cycle;
    const tw_flight *flight = ((piece *)packet)->flight;
    for (tw_processor_kind kind = TW_BRISC; kind <= TW_NCRISC; ++kind) {
        tw_processor *p = &flight->issuer->core->processors[kind];
        if (packet->lane != TW_LANE_REPLY && tw_waits_for(p, TW_WAITS_FOR_PORT, packet->noc)) {
            tw_wake(chip, p, chip->agenda.now, flight->cause);
        }
    }
}

static void reply_lands(tw_chip *chip, tw_alarm *alarm) {
    piece *part = (piece *)alarm;
    tw_flight *flight = part->flight;
    const uint32_t target = flight->seen.local_address + part->offset;
    const uint8_t *source =
        bytes_at(chip, flight->only_remote, flight->source_address + part->offset, part->bytes, false);
    memmove(bytes_at(chip, home_of(flight), target, part->bytes, true), source, part->bytes);
    if (--flight->unlanded == 0) {
        announce(chip, TW_EVENT_SOURCE_READ, flight, 0);
        announce(chip, TW_EVENT_LANDED, flight, 0);
    }
    wake_watchers(chip, flight, home_of(flight), target, part->bytes);
    answered(chip, alarm);
}

static void reply_arrives(tw_chip *chip, tw_packet *packet, uint64_t cycle) {
    piece *part = (piece *)packet;
    const uint32_t latency = tw_latency(packet->route.count - 2) + part->delay;
    set_alarm(chip, part, reply_lands, cycle + latency + tw_jitter(chip, SEND_JITTER_CYCLES));
}

static void request_arrives(tw_chip *chip, tw_packet *packet, uint64_t cycle) {
    static const tw_packet_hooks reply = {wake_issuers, reply_arrives};
    piece *part = (piece *)packet;
    const tw_endpoint source = part->flight->only_remote;
    uint64_t ready = chip->agenda.now;
    part->delay += (uint32_t)(cycle - ready) + tw_latency(packet->route.count - 2) + TW_COST_READ_TURNAROUND;
    packet->hooks = &reply;
    packet->to = packet->from;
    packet->from = source.router;
    packet->lane = TW_LANE_REPLY;
    packet->channel = TW_REQUEST_CHANNELS;
    packet->wants_reply = false;
    packet->least_cycles = 0;
    packet->flits = tw_flits_of(part->bytes);
    if (source.is_dram) { /* the reply's flits follow the bank's output closely */
        ready = tw_serve_bank(chip, source.index, part->bytes, false) - (packet->flits - 1U);
        part->delay += TW_COST_DRAM_READ;
    }
    tw_send_unicast(chip, packet, ready);
}

static void land(tw_chip *chip, const piece *part, uint32_t remote) {
    tw_flight *flight = part->flight;
    const tw_transfer *seen = &flight->seen;
    const uint32_t address = seen->remote_address + part->offset;
    uint8_t *target = bytes_at(chip, seen->remotes[remote], address, part->bytes, true);
    if (seen->kind == TW_TRANSFER_WRITE) {
        memcpy(target, part->data, part->bytes);
    } else {
        uint32_t word = 0;
        memcpy(&word, target, sizeof word);
        const uint32_t enabled = (flight->byte_enables * 0x00204081U & 0x01010101U) * 0xFFU;
        word = seen->kind == TW_TRANSFER_INCREMENT ? word + seen->value : (word & ~enabled) | (seen->value & enabled);
        memcpy(target, &word, sizeof word);
    }
    if (part->offset + part->bytes == seen->bytes) {
        announce(chip, TW_EVENT_LANDED, flight, remote);
    }
    wake_watchers(chip, flight, seen->remotes[remote], address, part->bytes);
}

static uint64_t arrival_at(const piece *part, uint32_t remote) {
    return part->through +
           tw_latency(tw_hops(part->packet.noc, part->packet.from, part->flight->seen.remotes[remote].router));
}

/* Receivers are listed nearest first, and each gets the packet in its own cycle. */
static void write_lands(tw_chip *chip, tw_alarm *alarm) {
    piece *part = (piece *)alarm;
    const tw_transfer *seen = &part->flight->seen;
    const tw_packet *packet = &part->packet;
    const uint64_t now = chip->agenda.now;
    for (; part->delivered < seen->remote_count; ++part->delivered) {
        if (arrival_at(part, part->delivered) > now) {
            set_alarm(chip, part, write_lands, arrival_at(part, part->delivered));
            return;
        }
        land(chip, part, part->delivered);
        const tw_endpoint receiver = seen->remotes[part->delivered];
        const uint32_t way_home = tw_latency(tw_hops(packet->noc, receiver.router, packet->from)) +
                                  (receiver.is_dram ? TW_COST_DRAM_WRITE : 0);
        part->answered = tw_max64(part->answered, now + way_home);
    }
    if (part->data) {
        tw_give_block(chip, part->data, part->bytes);
    }
    set_alarm(chip, part, answered, part->answered + tw_jitter(chip, SEND_JITTER_CYCLES));
}

static void write_has_left(tw_chip *chip, tw_alarm *alarm) {
    piece *part = (piece *)((char *)alarm - offsetof(piece, departure));
    tw_flight *flight = part->flight;
    if (flight->seen.kind == TW_TRANSFER_WRITE) {
        part->data = tw_take_block(chip, part->bytes);
        if (!part->data) {
            return;
        }
        memcpy(part->data, bytes_at(chip, home_of(flight), flight->source_address + part->offset, part->bytes, false),
               part->bytes);
    }
    if (--flight->unsent == 0) {
        announce(chip, TW_EVENT_SOURCE_READ, flight, 0);
    }
    if (counts_as_sent(flight)) {
        --flight->issuer->noc[tw_noc_of(flight)].unsent[transaction_of(flight)];
        count_reached(chip, flight, departure_of(flight), 1);
    }
}

static void write_leaves(tw_chip *chip, tw_packet *packet, uint64_t cycle) {
    piece *part = (piece *)packet;
    foresee(chip, home_of(part->flight), part->flight->source_address + part->offset, part->bytes);
    part->departure.ring = write_has_left;
    tw_agenda_set(&chip->agenda, &part->departure, cycle + TW_COST_ISSUE);
    wake_issuers(chip, packet, cycle);
}

static void write_arrives(tw_chip *chip, tw_packet *packet, uint64_t cycle) {
    piece *part = (piece *)packet;
    if (packet->lane == TW_LANE_UNICAST) {
        foresee(chip, part->flight->only_remote, part->flight->seen.remote_address + part->offset, part->bytes);
    }
    part->through = tw_max64(cycle + TW_COST_ISSUE, part->departure.cycle) + part->delay;
    set_alarm(chip, part, write_lands, part->flight->seen.remote_count ? arrival_at(part, 0) : part->through + 1);
}

static void count_expected(const tw_flight *flight, uint32_t packets) {
    tw_noc_counters *counters = &flight->issuer->noc[tw_noc_of(flight)];
    if (counts_as_sent(flight)) {
        counters->expected[departure_of(flight)] += packets;
        counters->unsent[transaction_of(flight)] += packets;
    }
    if (!is_posted(flight)) {
        counters->expected[answer_of(flight)] += packets * flight->seen.num_dests;
        counters->unanswered[transaction_of(flight)] += packets;
    }
}

static void address_packet(tw_packet *packet, const tw_flight *flight, uint32_t bytes) {
    static const tw_packet_hooks request = {wake_issuers, request_arrives};
    static const tw_packet_hooks write = {write_leaves, write_arrives};
    const tw_transfer *seen = &flight->seen;
    const bool reads = seen->kind == TW_TRANSFER_READ;
    packet->hooks = reads ? &request : &write;
    packet->from = flight->issuer->core->router;
    packet->to = flight->only_remote.router;
    packet->noc = (uint8_t)tw_noc_of(flight);
    packet->lane = tw_lane_of(seen->flags);
    packet->channel = (seen->flags >> TW_NOC_CHANNEL_SHIFT) % TW_REQUEST_CHANNELS;
    packet->bank = (int8_t)(flight->only_remote.is_dram && !reads ? flight->only_remote.index : -1);
    packet->linked = seen->flags & TW_NOC_LINKED;
    packet->wants_reply = reads;
    packet->least_cycles = reads                                 ? TW_COST_TAKE_REQUEST
                           : seen->kind == TW_TRANSFER_INCREMENT ? TW_COST_TAKE_INCREMENT
                                                                 : TW_COST_TAKE_WRITE;
    packet->bytes = bytes;
    packet->flits = tw_flits_of(seen->kind == TW_TRANSFER_WRITE ? bytes : 0);
    if (packet->lane == TW_LANE_MULTICAST) {
        packet->tree = flight->tree;
        memset(packet->row_receivers, 0, sizeof packet->row_receivers);
        for (uint32_t i = 0; !is_posted(flight) && i < seen->remote_count; ++i) {
            ++packet->row_receivers[tw_steps(packet->noc, packet->from.y, seen->remotes[i].router.y, TW_ROUTERS_Y)];
        }
    }
}

void tw_start_flight(tw_chip *chip, tw_flight *flight) {
    const uint32_t bytes = flight->seen.bytes;
    const uint32_t packets = tw_max(tw_divide_up(bytes, TW_COST_PACKET_BYTES), 1);
    const uint32_t pause = tw_jitter(chip, SEND_JITTER_CYCLES);
    const uint64_t ready = pause ? flight->seen.issued_cycle + pause : 0;
    flight->unsent = flight->unlanded = flight->unanswered = packets;
    count_expected(flight, packets);
    for (uint32_t i = 0; i < packets; ++i) {
        piece *part = tw_take_block(chip, sizeof *part);
        if (!part) {
            return;
        }
        part->flight = flight;
        part->offset = i * TW_COST_PACKET_BYTES;
        part->bytes = tw_min(bytes - part->offset, TW_COST_PACKET_BYTES);
        part->data = NULL;
        part->delivered = 0;
        part->answered = 0;
        address_packet(&part->packet, flight, part->bytes);
        part->delay = route_delay(chip, part) + (flight->seen.kind == TW_TRANSFER_READ ? TW_COST_ISSUE : 0);
        (part->packet.lane == TW_LANE_MULTICAST ? tw_send_multicast : tw_send_unicast)(chip, &part->packet, ready);
    }
}
