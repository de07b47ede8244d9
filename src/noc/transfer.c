/* A write's packet copies its source when it has left, and lands later; a read's copies when the reply lands. So bytes
 * that a kernel changes or uses too early are the wrong ones here, as they would be on the card. */
#include "noc/transfer.h"

#include <stddef.h>
#include <string.h>

#include "noc/atomics.h"

enum { SEND_JITTER_CYCLES = 2000, ROUTE_JITTER_CYCLES = 1024, MOST_PREFETCHED_BYTES = 4096 };
/* A face's row of bf16. Some ops write nothing longer, so a packet holds that much itself and saves a cache miss. */
enum { SHORT_BYTES = 32 };

typedef struct {
    tw_packet packet;
    tw_active_transfer *active;
    uint32_t offset;
    uint8_t *data;      /* of a write that has left */
    bool is_sent_later; /* by the client's deferrals */
    uint16_t delivered; /* to how many of a multicast's receivers */
    uint32_t delay;     /* that the network does not count: issuing, a read's way out, a seed's perturbation */
    uint64_t through, answered;
    uint64_t copy; /* the number of the deferred one that is to fill `data`, or 0 */
    tw_queued_event departure;
    uint8_t short_data[SHORT_BYTES];
} data_packet;

/* Most transfers have one packet. Beside it they are in the cache whenever its events run. */
typedef struct {
    data_packet first;
    tw_active_transfer active;
} transfer_block;

static transfer_block *block_of(tw_active_transfer *active) {
    return (transfer_block *)((char *)active - offsetof(transfer_block, active));
}

tw_noc_command *tw_noc_next_command(tw_noc *noc) {
    transfer_block *block = tw_take_block(noc->sim, sizeof *block);
    tw_pool_prefetch(&noc->sim->pool, sizeof *block);
    return block ? &block->active.command : NULL;
}

static tw_noc *noc_of(tw_network *network) { return (tw_noc *)network; }

static void schedule(tw_noc *noc, data_packet *part, tw_event_callback *callback, uint64_t cycle) {
    part->packet.event.callback = callback;
    tw_schedule(&noc->sim->queue, &part->packet.event, cycle);
}

static void emit_landed(const tw_noc *noc, tw_active_transfer *active, uint32_t remote) {
    TW_EMIT(noc->sim, TRANSFER_LANDED, active->command.issuer, noc->sim->queue.now,
            .transfer = {&active->command.transfer, remote, {0}});
}

static tw_niu_counters *counters_of(tw_noc *noc, const tw_active_transfer *active) {
    return &noc->counters[active->command.core][active->command.counter_set][active->command.transfer.noc];
}

static void count(tw_noc *noc, const tw_active_transfer *active, tw_niu_counter counter, uint32_t packets) {
    counters_of(noc, active)->packets[counter] += packets;
    noc->client.counted(noc->client.context, &active->command);
}

static void return_old_word(tw_noc *noc, const tw_active_transfer *active);

__attribute__((flatten)) static void answered(void *context, tw_queued_event *event) {
    tw_noc *noc = noc_of(context);
    data_packet *part = (data_packet *)event;
    tw_active_transfer *active = part->active;
    if (!active->command.transfer.is_posted) {
        if (active->command.atomic) {
            return_old_word(noc, active);
        }
        --counters_of(noc, active)->transactions[active->command.transfer.transaction].unanswered;
        count(noc, active, tw_answer_counter(&active->command.transfer),
              active->command.transfer.remote_count + active->command.transfer.idle_receivers);
    }
    if (part->offset) {
        tw_give_block(noc->sim, part, sizeof *part);
    }
    if (--active->unanswered == 0) {
        TW_EMIT(noc->sim, TRANSFER_RETIRED, active->command.issuer, noc->sim->queue.now,
                .transfer = {&active->command.transfer, 0, {0}});
        if (active->command.transfer.remotes != &active->only_remote) {
            tw_give_block(noc->sim, (void *)active->command.transfer.remotes,
                          TW_MAX_TENSIX_CORES * sizeof(tw_endpoint));
        }
        tw_give_block(noc->sim, block_of(active), sizeof(transfer_block));
    }
}

static uint8_t *bytes_at(tw_noc *noc, tw_endpoint place, uint32_t address, uint32_t bytes, bool writes) {
    if (!place.is_dram) {
        noc->client.before_access(noc->client.context, place.index, address, bytes, writes);
    } else if (noc->deferrals) {
        noc->deferrals->before_dram_access(noc->client.context, (tw_remote_span){place, address, bytes}, writes);
    }
    return tw_noc_memory(noc, place) + address;
}

/* Tensors are larger than this computer's caches, so bytes are fetched while the events before their copy run.
 * GCC drops the calls of a function that only prefetches, unless it is inlined first. */
__attribute__((always_inline)) static inline void prefetch(const tw_noc *noc, tw_endpoint place, uint32_t address,
                                                           uint32_t bytes) {
    const uint8_t *first = tw_noc_memory(noc, place) + address;
    for (uint32_t offset = 0; offset < tw_min(bytes, MOST_PREFETCHED_BYTES); offset += TW_CACHE_LINE) {
        __builtin_prefetch(first + offset, 0, 2);
    }
}

static void after_write(tw_noc *noc, const tw_active_transfer *active, tw_endpoint place, uint32_t address,
                        uint32_t bytes) {
    if (!place.is_dram) {
        noc->client.after_write(noc->client.context, place.index, address, bytes, &active->command.cause);
    }
}

static tw_endpoint home_of(const tw_active_transfer *active) { return (tw_endpoint){.index = active->command.core}; }

__attribute__((noinline)) static void return_old_word(tw_noc *noc, const tw_active_transfer *active) {
    const uint32_t address = active->command.transfer.local_address;
    memcpy(bytes_at(noc, home_of(active), address, 4, true), &active->old_word, 4);
    after_write(noc, active, home_of(active), address, 4);
}

__attribute__((noinline)) static void access_device(tw_noc *noc, const data_packet *part, tw_endpoint place, void *data,
                                                    bool writes) {
    const tw_noc_command *command = &part->active->command;
    noc->devices.access(noc->devices.context, command, place, tw_remote_address(command) + part->offset, data,
                        part->packet.bytes, writes);
}

/* With a seed each route has a delay of its own, so that packets overtake those of other routes but not of theirs. */
static uint32_t route_delay(const tw_noc *noc, const data_packet *part) {
    if (!noc->sim->seed) {
        return 0;
    }
    const tw_packet *packet = &part->packet;
    const uint64_t channel = part->active->command.transfer.virtual_channel;
    uint64_t route = channel << 40 | (uint64_t)packet->noc << 32 | (uint32_t)packet->from.x << 24 |
                     (uint32_t)packet->from.y << 16 | (uint32_t)packet->to.x << 8 | packet->to.y;
    route = tw_random(&route) ^ noc->sim->seed;
    return (uint32_t)(tw_random(&route) % ROUTE_JITTER_CYCLES);
}

static void request_leaves(tw_network *network, tw_packet *packet, uint64_t cycle) {
    tw_noc *noc = noc_of(network);
    (void)cycle;
    const tw_noc_command *command = &((data_packet *)packet)->active->command;
    noc->client.may_accept(noc->client.context, command->core, packet->noc, &command->cause);
}

static void reply_leaves(tw_network *network, tw_packet *packet, uint64_t cycle) {
    (void)network, (void)packet, (void)cycle;
}

static uint32_t reply_address(const data_packet *part) {
    return part->active->command.transfer.local_address + part->offset;
}

static bool is_read_later(tw_noc *noc, const data_packet *part, uint32_t target) {
    const tw_active_transfer *active = part->active;
    const tw_remote_span source = {active->only_remote, active->source_address + part->offset, part->packet.bytes};
    return noc->deferrals && noc->deferrals->read(noc->client.context, active->command.core, target, source);
}

__attribute__((flatten)) static void reply_lands(void *context, tw_queued_event *event) {
    tw_noc *noc = noc_of(context);
    data_packet *part = (data_packet *)event;
    tw_active_transfer *active = part->active;
    const uint32_t target = reply_address(part);
    if (active->is_device) {
        access_device(noc, part, active->only_remote, bytes_at(noc, home_of(active), target, part->packet.bytes, true),
                      false);
    } else if (!is_read_later(noc, part, target)) {
        const uint8_t *source =
            bytes_at(noc, active->only_remote, active->source_address + part->offset, part->packet.bytes, false);
        memmove(bytes_at(noc, home_of(active), target, part->packet.bytes, true), source, part->packet.bytes);
    }
    if (--active->unlanded == 0) {
        emit_landed(noc, active, 0);
    }
    after_write(noc, active, home_of(active), target, part->packet.bytes);
    answered(context, event);
}

/* For the events of a transfer's end. */
__attribute__((always_inline)) static inline void prefetch_watcher_data(const tw_noc *noc, const data_packet *part) {
    if (noc->sim->watcher) {
        tw_prefetch_lines(part->active->command.transfer.watcher_data, 2 * (size_t)TW_CACHE_LINE);
    }
}

static void reply_arrives(tw_network *network, tw_packet *packet, uint64_t cycle) {
    tw_noc *noc = noc_of(network);
    data_packet *part = (data_packet *)packet;
    const uint32_t latency = tw_latency(packet->route.count - 2) + part->delay;
    prefetch_watcher_data(noc, part);
    if (packet->bytes <= TW_COST_FLIT_BYTES) { /* this thread copies it, and a store that misses holds up the rest */
        tw_prefetch_to_write(tw_noc_memory(noc, home_of(part->active)), reply_address(part));
    }
    schedule(noc, part, reply_lands, cycle + latency + tw_jitter(noc->sim, SEND_JITTER_CYCLES));
}

static void request_arrives(tw_network *network, tw_packet *packet, uint64_t cycle) {
    tw_noc *noc = noc_of(network);
    static const tw_packet_hooks reply = {reply_leaves, reply_arrives};
    data_packet *part = (data_packet *)packet;
    const tw_endpoint source = part->active->only_remote;
    uint64_t ready = noc->sim->queue.now;
    part->delay += (uint32_t)(cycle - ready) + tw_latency(packet->route.count - 2) + TW_COST_READ_TURNAROUND;
    packet->hooks = &reply;
    packet->to = packet->from;
    packet->from = source.router;
    packet->packet_class = TW_CLASS_REPLY;
    packet->channel = TW_REQUEST_CHANNELS;
    packet->wants_reply = false;
    packet->least_cycles = 0;
    packet->flits = tw_flits_of(part->packet.bytes);
    if (source.is_dram) { /* the reply's flits follow the bank's output closely */
        ready = tw_serve_bank(network, source.index, packet->address, part->packet.bytes, false) - (packet->flits - 1U);
        part->delay += TW_COST_DRAM_READ;
    }
    tw_send_unicast(network, packet, ready);
}

static void copy_enabled_bytes(uint8_t *target, const void *source, uint64_t enables) {
    for (; enables; enables &= enables - 1) {
        target[__builtin_ctzll(enables)] = ((const uint8_t *)source)[__builtin_ctzll(enables)];
    }
}

static void update_memory(const data_packet *part, uint8_t *target) {
    const tw_noc_command *command = &part->active->command;
    const tw_transfer *transfer = &command->transfer;
    if (transfer->kind == TW_TRANSFER_WRITE && !command->is_masked) {
        memcpy(target, part->data, part->packet.bytes);
    } else if (transfer->kind != TW_TRANSFER_INCREMENT) {
        copy_enabled_bytes(target, part->data ? (const void *)part->data : &transfer->value, command->byte_enables);
    } else if (command->atomic) {
        memcpy(&part->active->old_word, target + transfer->remote_address % TW_ATOMIC_BYTES, 4);
        tw_apply_atomic(command->atomic, transfer->value, target);
    } else {
        uint32_t word = 0;
        memcpy(&word, target, sizeof word);
        word += transfer->value;
        memcpy(target, &word, sizeof word);
    }
}

static void land(tw_noc *noc, const data_packet *part, uint32_t remote) {
    tw_active_transfer *active = part->active;
    tw_transfer *transfer = &active->command.transfer;
    const tw_endpoint place = transfer->remotes[remote];
    const uint32_t bytes = active->command.atomic ? TW_ATOMIC_BYTES : part->packet.bytes;
    const uint32_t address = (transfer->remote_address + part->offset) & (active->command.atomic ? -bytes : ~0U);
    if (active->is_device) {
        access_device(noc, part, place, part->data ? (void *)part->data : &transfer->value, true);
    } else if (!part->copy || !noc->deferrals->redirect(noc->client.context, active->command.core, part->copy,
                                                        (tw_remote_span){place, address, bytes})) {
        update_memory(part, bytes_at(noc, place, address, bytes, true));
    }
    if (part->offset + part->packet.bytes == transfer->bytes) {
        emit_landed(noc, active, remote);
    }
    if (!active->is_device) {
        after_write(noc, active, place, address, bytes);
    }
}

static uint64_t arrival_at(const data_packet *part, uint32_t remote) {
    return part->through + tw_latency(tw_hops(part->packet.noc, part->packet.from,
                                              part->active->command.transfer.remotes[remote].router));
}

static uint32_t way_home(const tw_packet *packet, tw_endpoint receiver) {
    return tw_latency(tw_hops(packet->noc, receiver.router, packet->from)) +
           (receiver.is_dram ? TW_COST_DRAM_WRITE : 0);
}

static void answer_write(tw_noc *noc, data_packet *part, uint64_t cycle) {
    if (part->data && part->data != part->short_data) {
        tw_give_block(noc->sim, part->data, part->packet.bytes);
    }
    schedule(noc, part, answered, cycle + tw_jitter(noc->sim, SEND_JITTER_CYCLES));
}

__attribute__((flatten)) static void unicast_lands(void *context, tw_queued_event *event) {
    tw_noc *noc = noc_of(context);
    data_packet *part = (data_packet *)event;
    tw_prefetch_lines(&part->packet.hooks, TW_PACKET_OWNERS_BYTES);
    land(noc, part, 0);
    answer_write(noc, part, noc->sim->queue.now + way_home(&part->packet, part->active->only_remote));
}

/* Receivers are listed nearest first, and each gets the packet in its own cycle. */
__attribute__((flatten)) static void multicast_lands(void *context, tw_queued_event *event) {
    tw_noc *noc = noc_of(context);
    data_packet *part = (data_packet *)event;
    const tw_transfer *transfer = &part->active->command.transfer;
    const uint64_t now = noc->sim->queue.now;
    for (; part->delivered < transfer->remote_count; ++part->delivered) {
        if (arrival_at(part, part->delivered) > now) {
            schedule(noc, part, multicast_lands, arrival_at(part, part->delivered));
            return;
        }
        land(noc, part, part->delivered);
        part->answered = tw_max64(part->answered, now + way_home(&part->packet, transfer->remotes[part->delivered]));
    }
    answer_write(noc, part, part->answered);
}

static void write_has_left(void *context, tw_queued_event *event) {
    tw_noc *noc = noc_of(context);
    data_packet *part = (data_packet *)((char *)event - offsetof(data_packet, departure));
    tw_active_transfer *active = part->active;
    if (active->command.transfer.kind == TW_TRANSFER_WRITE) {
        part->data = part->packet.bytes <= SHORT_BYTES ? part->short_data : tw_take_block(noc->sim, part->packet.bytes);
        if (!part->data) {
            return;
        }
        const uint32_t source = active->source_address + part->offset;
        if (part->is_sent_later) {
            part->copy =
                noc->deferrals->send(noc->client.context, active->command.core, source, part->packet.bytes, part->data);
        } else {
            memcpy(part->data, bytes_at(noc, home_of(active), source, part->packet.bytes, false), part->packet.bytes);
        }
    }
    if (tw_counts_departure(&active->command.transfer)) {
        --counters_of(noc, active)->transactions[active->command.transfer.transaction].unsent;
        count(noc, active, tw_departure_counter(&active->command.transfer), 1);
    }
}

static void write_leaves(tw_network *network, tw_packet *packet, uint64_t cycle) {
    tw_noc *noc = noc_of(network);
    data_packet *part = (data_packet *)packet;
    if (!noc->deferrals) { /* or another thread may be about to write them */
        prefetch(noc, home_of(part->active), part->active->source_address + part->offset, part->packet.bytes);
    }
    part->departure.callback = write_has_left;
    part->departure.context = network;
    tw_schedule(&noc->sim->queue, &part->departure, cycle + part->active->command.lead_cycles);
    request_leaves(network, packet, cycle);
}

static uint64_t through_cycle(const data_packet *part, uint64_t cycle) {
    return tw_max64(cycle + part->active->command.lead_cycles, part->departure.cycle) + part->delay;
}

static void unicast_arrives(tw_network *network, tw_packet *packet, uint64_t cycle) {
    tw_noc *noc = noc_of(network);
    data_packet *part = (data_packet *)packet;
    prefetch_watcher_data(noc, part);
    schedule(noc, part, unicast_lands, through_cycle(part, cycle) + tw_latency(packet->route.count - 2));
    if (part->is_sent_later) {
        noc->deferrals->prefetch(noc->client.context,
                                 (tw_remote_span){part->active->only_remote, packet->address, part->packet.bytes});
    } else if (!part->active->is_device) {
        prefetch(noc, part->active->only_remote, packet->address, part->packet.bytes);
    }
}

static void multicast_arrives(tw_network *network, tw_packet *packet, uint64_t cycle) {
    tw_noc *noc = noc_of(network);
    data_packet *part = (data_packet *)packet;
    prefetch_watcher_data(noc, part);
    part->delivered = 0;
    part->answered = 0;
    part->through = through_cycle(part, cycle);
    schedule(noc, part, multicast_lands,
             part->active->command.transfer.remote_count ? arrival_at(part, 0) : part->through + 1);
}

static void count_outstanding(tw_noc *noc, const tw_active_transfer *active, uint32_t packets) {
    const tw_transfer *transfer = &active->command.transfer;
    struct tw_open_packets *open = &counters_of(noc, active)->transactions[transfer->transaction];
    open->unsent += tw_counts_departure(transfer) ? packets : 0;
    open->unanswered += transfer->is_posted ? 0 : packets;
}

static void address_packet(const tw_noc *noc, tw_packet *packet, const tw_active_transfer *active) {
    const tw_transfer *transfer = &active->command.transfer;
    static const tw_packet_hooks request = {request_leaves, request_arrives};
    static const tw_packet_hooks unicast = {write_leaves, unicast_arrives};
    static const tw_packet_hooks multicast = {write_leaves, multicast_arrives};
    const bool reads = transfer->kind == TW_TRANSFER_READ;
    packet->flits = tw_flits_of(transfer->kind == TW_TRANSFER_WRITE ? packet->bytes : 0);
    packet->hooks = reads ? &request : transfer->is_multicast ? &multicast : &unicast;
    packet->from = noc->routers[active->command.core];
    packet->to = active->only_remote.router;
    packet->noc = transfer->noc;
    packet->packet_class = transfer->is_multicast ? TW_CLASS_MULTICAST : TW_CLASS_UNICAST;
    packet->channel = transfer->virtual_channel % TW_REQUEST_CHANNELS;
    packet->bank = (int8_t)(active->only_remote.is_dram && !reads ? active->only_remote.index : -1);
    packet->wants_reply = reads;
    packet->least_cycles = reads                                     ? TW_COST_TAKE_REQUEST
                           : transfer->kind == TW_TRANSFER_INCREMENT ? TW_COST_TAKE_INCREMENT
                                                                     : TW_COST_TAKE_WRITE;
    if (transfer->is_multicast) {
        packet->linked = transfer->is_linked;
        packet->tree = active->tree;
        memset(packet->row_receivers, 0, sizeof packet->row_receivers);
        for (uint32_t i = 0; !transfer->is_posted && i < transfer->remote_count; ++i) {
            ++packet->row_receivers[tw_steps(packet->noc, packet->from.y, transfer->remotes[i].router.y, TW_ROUTERS_Y)];
        }
    }
}

static bool is_sent_later(const tw_noc *noc, const data_packet *part) {
    const tw_active_transfer *active = part->active;
    const tw_transfer *transfer = &active->command.transfer;
    return transfer->kind == TW_TRANSFER_WRITE && !transfer->is_multicast && part->packet.bytes > TW_COST_FLIT_BYTES &&
           noc->deferrals && !active->is_device &&
           noc->deferrals->takes(noc->client.context, active->command.core, active->source_address + part->offset,
                                 (tw_remote_span){active->only_remote, part->packet.address, part->packet.bytes});
}

static void send_packet(tw_noc *noc, data_packet *part, tw_active_transfer *active, uint32_t offset, uint64_t ready) {
    const tw_transfer *transfer = &active->command.transfer;
    part->active = active;
    part->offset = offset;
    part->packet.bytes = tw_min(transfer->bytes - offset, TW_COST_PACKET_BYTES);
    part->data = NULL;
    part->copy = 0;
    part->packet.address = transfer->remote_address + offset;
    address_packet(noc, &part->packet, active);
    part->is_sent_later = is_sent_later(noc, part);
    part->delay = route_delay(noc, part) + (transfer->kind == TW_TRANSFER_READ ? active->command.lead_cycles : 0);
    (transfer->is_multicast ? tw_send_multicast : tw_send_unicast)(&noc->network, &part->packet, ready);
}

void tw_send_transfer(tw_noc *noc, tw_active_transfer *active) {
    const tw_transfer *transfer = &active->command.transfer;
    const uint32_t packets = tw_packets_of(transfer);
    const uint32_t pause = tw_jitter(noc->sim, SEND_JITTER_CYCLES);
    const uint64_t ready = pause ? active->command.cause.cycle + pause : 0;
    if (transfer->kind == TW_TRANSFER_WRITE && transfer->bytes <= TW_COST_FLIT_BYTES) {
        /* A short write is never left to another thread, so this one will need its bytes. */
        __builtin_prefetch(tw_noc_memory(noc, home_of(active)) + active->source_address);
    }
    active->unlanded = active->unanswered = packets;
    count_outstanding(noc, active, packets);
    for (uint32_t i = 0; i < packets; ++i) {
        data_packet *part = i ? tw_take_block(noc->sim, sizeof *part) : &block_of(active)->first;
        if (!part) {
            return;
        }
        send_packet(noc, part, active, i * TW_COST_PACKET_BYTES, ready);
    }
}
