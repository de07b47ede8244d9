#include "check/order/transfers.h"

#include "check/memory/propagation.h"
#include "check/memory/races.h"
#include "check/order/flags.h"
#include "check/rules/bounds.h"
#include "check/rules/formats.h"
#include "check/rules/noc.h"
#include "check/rules/noc_state.h"

static uint32_t memory_of(const tw_endpoint *endpoint) {
    return endpoint->is_dram ? TW_FIRST_BANK + endpoint->index : endpoint->index;
}

static tw_access *create_access(tw_check *check, const tw_processor_state *processor, const tw_transfer *transfer) {
    static const tw_access_kind kinds[] = {[TW_TRANSFER_READ] = TW_BY_READ,
                                           [TW_TRANSFER_WRITE] = TW_BY_WRITE,
                                           [TW_TRANSFER_INLINE_WRITE] = TW_BY_WRITE,
                                           [TW_TRANSFER_INCREMENT] = TW_BY_INCREMENT};
    tw_channel_history *channel = tw_channel_of(check, processor->id, transfer);
    tw_access *access = channel ? tw_access_create(check, processor, kinds[transfer->kind]) : NULL;
    if (!access) {
        return NULL;
    }
    access->channel = channel;
    access->local_address = transfer->local_address;
    access->remote_address = transfer->remote_address;
    access->bytes = transfer->bytes;
    access->remote = (uint8_t)(transfer->remote_count ? memory_of(transfer->remotes) : processor->core);
    access->transaction = transfer->transaction;
    if (access->kind == TW_BY_READ) {
        access->polls_dram = tw_polls_dram(check, processor, access);
    } else if (tw_buffer_of(access->remote) == TW_L1 || tw_may_be_dram_flag(access)) {
        access->clock = tw_clock_copy(tw_clock_of(check, processor->id));
    }
    return access;
}

/* Leaves the source's taint in the check's tainted ranges. */
static void read_source(tw_check *check, const tw_access_point *source, uint32_t origin) {
    const uint32_t bytes = source->access->bytes;
    tw_clear_ranges(check);
    if (!tw_check_bounds(check, source, bytes, origin) || tw_fetches_flag(check, source)) {
        return;
    }
    source->access->format = tw_format_at(check, source);
    if (source->access->polls_dram || !tw_record_read(check, source, bytes)) {
        tw_find_tainted_ranges(check, source, bytes);
    }
}

static void record_read(tw_check *check, tw_access *access, const tw_transfer_tags *tags) {
    const tw_access_point destination = {access, tw_core_of(access->site.processor), access->local_address, true};
    read_source(check, &(tw_access_point){access, access->remote, access->remote_address, false}, tags->remote_origin);
    if (tw_check_bounds(check, &destination, access->bytes, tags->local_origin)) {
        tw_write_with_ranges(check, &destination, access->bytes);
    }
}

/* A loopback onto its own source changes nothing. */
static bool is_onto_itself(const tw_access *access, uint32_t memory) {
    return memory == tw_core_of(access->site.processor) && access->local_address == access->remote_address;
}

static void record_write(tw_check *check, tw_access *access, const tw_transfer_tags *tags,
                         const tw_transfer *transfer) {
    if (transfer->kind == TW_TRANSFER_WRITE && !transfer->is_emulated) {
        read_source(check, &(tw_access_point){access, tw_core_of(access->site.processor), access->local_address, false},
                    tags->local_origin);
    } else {
        tw_set_range(check, access->bytes, tw_taint_to_store(tags->value_taint));
    }
    for (uint32_t i = 0; i < transfer->remote_count; i++) {
        const tw_access_point destination = {access, memory_of(&transfer->remotes[i]), access->remote_address, true};
        if (is_onto_itself(access, destination.memory) ||
            !tw_check_bounds(check, &destination, access->bytes, tags->remote_origin)) {
            continue;
        }
        if (access->kind == TW_BY_INCREMENT) {
            tw_record_read(check, &destination, access->bytes);
        } else {
            tw_write_with_ranges(check, &destination, access->bytes);
        }
    }
}

static tw_niu_counter first_counter(const tw_transfer *transfer) {
    if (transfer->kind == TW_TRANSFER_READ) {
        return TW_READS_LANDED;
    }
    if (transfer->kind == TW_TRANSFER_INCREMENT) {
        return TW_ATOMICS_ACKNOWLEDGED;
    }
    return transfer->is_posted ? TW_POSTED_WRITES_SENT : TW_WRITES_SENT;
}

static void push(tw_access **list, tw_access *access) {
    access->next = *list;
    *list = access;
}

void tw_transfer_issued(tw_check *check, const tw_processor_state *processor, const tw_transfer_event *event) {
    tw_transfer *transfer = event->transfer;
    tw_shadow_prefetch(check, processor->core, transfer->local_address);
    if (transfer->remote_count) {
        tw_shadow_prefetch(check, memory_of(transfer->remotes), transfer->remote_address);
    }
    tw_issuer *issuer = TW_STATE_IN(check, check->issuers[processor->id]);
    tw_access *access = issuer ? create_access(check, processor, transfer) : NULL;
    if (!access) {
        return;
    }
    transfer->watcher_data = tw_access_hold(access);
    push(&issuer->open[transfer->noc][first_counter(transfer)], access);
    const bool is_sound = tw_check_command(check, transfer, access);
    if (tw_check_transfer(check, transfer, access) && is_sound) {
        if (tw_may_fetch_flag(access) && access->remote_address < TW_L1_BYTES &&
            processor->code->queries->read_feeds_poll(processor)) {
            tw_make_flag(check, access->remote, access->remote_address & ~3U);
        }
        if (access->kind == TW_BY_READ) {
            record_read(check, access, &event->tags);
        } else {
            record_write(check, access, &event->tags, transfer);
        }
    }
    tw_tick(tw_clock_of(check, processor->id));
}

void tw_transfer_landed(tw_check *check, const tw_transfer_event *event) {
    const tw_transfer *transfer = event->transfer;
    if (transfer->kind == TW_TRANSFER_READ) {
        tw_flags_overwritten(check, transfer->watcher_data);
        return;
    }
    if (transfer->remotes[event->remote].is_dram) {
        return;
    }
    const uint32_t core = transfer->remotes[event->remote].index;
    tw_access *access = transfer->watcher_data;
    tw_route_history *route = tw_route_of(check, access->channel, core);
    if (!route) {
        return;
    }
    route->landed = access->time;
    if (!is_onto_itself(access, core)) {
        tw_flags_landed(check, access, core, transfer->value);
    }
}

void tw_transfer_retired(tw_check *check, const tw_transfer *transfer) {
    tw_access *access = transfer->watcher_data;
    if (access->kind == TW_BY_INCREMENT) {
        tw_clock_drop(&check->order->clocks, &access->clock); /* its flags have their own copies */
    }
    tw_access_drop(check, access);
}

static void finish(tw_check *check, tw_access *access, tw_niu_counter counter, uint32_t now) {
    access->sent = access->sent ? access->sent : now;
    if (counter == TW_WRITES_SENT) {
        push(&check->issuers[access->site.processor]->open[access->channel->noc][TW_WRITES_ACKNOWLEDGED], access);
        return;
    }
    access->done = counter == TW_POSTED_WRITES_SENT ? 0 : now;
    if (tw_may_fetch_flag(access)) {
        tw_flags_fetched(check, access);
    } else if (access->polls_dram) {
        tw_dram_flag_fetched(check, access);
    }
    tw_access_drop(check, access);
}

static void finish_list(tw_check *check, tw_access **link, tw_niu_counter counter, uint32_t transaction, uint32_t now) {
    while (*link) {
        tw_access *access = *link;
        if (transaction == TW_ANY_TRANSACTION || transaction == access->transaction) {
            *link = access->next;
            tw_prefetch_lines(access->next, sizeof *access);
            finish(check, access, counter, now);
        } else {
            link = &access->next;
        }
    }
}

void tw_transfers_completed(tw_check *check, const tw_processor_state *processor, const tw_noc_event *barrier) {
    tw_issuer *issuer = TW_STATE_IN(check, check->issuers[processor->id]);
    if (!issuer) {
        return;
    }
    tw_access **open = issuer->open[barrier->noc];
    tw_vector_clock *clock = tw_clock_of(check, processor->id);
    tw_tick(clock);
    const uint32_t now = tw_now(clock);
    if (barrier->counter == TW_WRITES_ACKNOWLEDGED) {
        finish_list(check, &open[TW_WRITES_SENT], barrier->counter, barrier->transaction, now);
    }
    finish_list(check, &open[barrier->counter], barrier->counter, barrier->transaction, now);
}

bool tw_has_transfers_open(const tw_check *check, uint32_t processor, bool counts_writes) {
    const tw_issuer *issuer = check->issuers[processor];
    for (uint32_t noc = 0; issuer && noc < TW_NOCS; noc++) {
        tw_access *const *open = issuer->open[noc];
        if (open[TW_READS_LANDED] || (counts_writes && (open[TW_WRITES_SENT] || open[TW_POSTED_WRITES_SENT]))) {
            return true;
        }
    }
    return false;
}
