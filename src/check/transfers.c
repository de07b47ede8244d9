#include "check/transfers.h"

#include "check/bounds.h"
#include "check/contents.h"
#include "check/flags.h"
#include "check/noc_rules.h"
#include "check/polls.h"
#include "check/races.h"

tw_issuer *tw_issuer_of(tw_check *check, uint32_t processor) {
    if (!check->issuers[processor]) {
        check->issuers[processor] = TW_NEW(&check->store, tw_issuer, 1);
    }
    return check->issuers[processor];
}

static uint32_t memory_of(const tw_endpoint *endpoint) {
    return endpoint->is_dram ? TW_FIRST_BANK + endpoint->index : endpoint->index;
}

static tw_act *act_of(const tw_check *check, const tw_transfer *transfer) {
    return (tw_act *)(uintptr_t)transfer->listener_data[check->listener.place]; /* NOLINT(performance-no-int-to-ptr) */
}

static tw_act *create_act(tw_check *check, const tw_processor_state *processor, const tw_transfer *transfer) {
    static const tw_act_kind kinds[] = {[TW_TRANSFER_READ] = TW_ACT_READ,
                                        [TW_TRANSFER_WRITE] = TW_ACT_WRITE,
                                        [TW_TRANSFER_INLINE_WRITE] = TW_ACT_WRITE,
                                        [TW_TRANSFER_INCREMENT] = TW_ACT_INCREMENT};
    tw_act *act = tw_act_create(check, processor, kinds[transfer->kind]);
    act->channel = tw_channel_of(check, processor->id, transfer->flags);
    act->local_address = transfer->local_address;
    act->remote_address = transfer->remote_address;
    act->bytes = transfer->bytes;
    act->remote = (uint8_t)(transfer->remote_count ? memory_of(transfer->remotes) : processor->core);
    act->transaction = (uint8_t)((transfer->flags >> TW_NOC_TRANSACTION_SHIFT) % TW_NOC_TRANSACTIONS);
    if (act->kind == TW_ACT_READ) {
        act->polls_dram = tw_polls_dram(check, processor, act);
    } else if (tw_buffer_of(act->remote) == TW_L1 || tw_may_be_dram_flag(act)) {
        act->clock = tw_clock_copy(tw_clock_of(check, processor->id));
    }
    return act;
}

/* Leaves what is wrong with the source's bytes in the checker's pieces. */
static void read_source(tw_check *check, const tw_contact *source, uint32_t origin) {
    const uint32_t bytes = source->act->bytes;
    tw_clear_pieces(check);
    if (tw_check_bounds(check, source, bytes, origin) && !tw_fetches_flag(check, source) &&
        (source->act->polls_dram || !tw_record_read(check, source, bytes))) {
        tw_find_pieces(check, source, bytes);
    }
}

static void record_read(tw_check *check, tw_act *act, const tw_issuer *issuer) {
    const tw_contact destination = {act, tw_core_of(act->spot.processor), act->local_address, true};
    read_source(check, &(tw_contact){act, act->remote, act->remote_address, false}, issuer->remote_origin);
    if (tw_check_bounds(check, &destination, act->bytes, issuer->local_origin)) {
        tw_write_pieces(check, &destination, act->bytes);
    }
}

/* A loopback onto its own source changes nothing. */
static bool is_onto_itself(const tw_act *act, uint32_t memory) {
    return memory == tw_core_of(act->spot.processor) && act->local_address == act->remote_address;
}

static void record_write(tw_check *check, tw_act *act, const tw_issuer *issuer, const tw_transfer *transfer) {
    if (transfer->kind == TW_TRANSFER_WRITE) {
        read_source(check, &(tw_contact){act, tw_core_of(act->spot.processor), act->local_address, false},
                    issuer->local_origin);
    } else {
        tw_set_piece(check, act->bytes, tw_stain_to_store(issuer->value_taint));
    }
    for (uint32_t i = 0; i < transfer->remote_count; i++) {
        const tw_contact destination = {act, memory_of(&transfer->remotes[i]), act->remote_address, true};
        if (is_onto_itself(act, destination.memory) ||
            !tw_check_bounds(check, &destination, act->bytes, issuer->remote_origin)) {
            continue;
        }
        if (act->kind == TW_ACT_INCREMENT) {
            tw_record_read(check, &destination, act->bytes);
        } else {
            tw_write_pieces(check, &destination, act->bytes);
        }
    }
}

static tw_noc_milestone first_milestone(const tw_transfer *transfer) {
    if (transfer->kind == TW_TRANSFER_READ) {
        return TW_READS_LANDED;
    }
    if (transfer->kind == TW_TRANSFER_INCREMENT) {
        return TW_ATOMICS_ACKNOWLEDGED;
    }
    return transfer->flags & TW_NOC_POSTED ? TW_POSTED_WRITES_SENT : TW_WRITES_SENT;
}

static void push(tw_act **list, tw_act *act) {
    act->next = *list;
    *list = act;
}

void tw_transfer_issued(tw_check *check, const tw_processor_state *processor, tw_transfer *transfer) {
    tw_issuer *issuer = tw_issuer_of(check, processor->id);
    tw_act *act = create_act(check, processor, transfer);
    transfer->listener_data[check->listener.place] = (uintptr_t)tw_act_hold(act);
    push(&issuer->open[transfer->flags & TW_NOC_INDEX_MASK][first_milestone(transfer)], act);
    if (tw_check_transfer(check, transfer, act) && act->bytes) {
        if (tw_may_fetch_flag(act) && act->remote_address < TW_L1_BYTES && tw_read_feeds_poll(processor)) {
            tw_make_flag(check, act->remote, act->remote_address & ~3U);
        }
        if (act->kind == TW_ACT_READ) {
            record_read(check, act, issuer);
        } else {
            record_write(check, act, issuer, transfer);
        }
    }
    tw_tick(tw_clock_of(check, processor->id));
}

void tw_transfer_landed(tw_check *check, const tw_transfer_event *event) {
    const tw_transfer *transfer = event->transfer;
    if (transfer->kind == TW_TRANSFER_READ) {
        tw_flags_overwritten(check, act_of(check, transfer));
        return;
    }
    if (transfer->remotes[event->remote].is_dram) {
        return;
    }
    const uint32_t core = transfer->remotes[event->remote].index;
    tw_act *act = act_of(check, transfer);
    tw_route_of(check, act->channel, core)->landed = act->time;
    if (!is_onto_itself(act, core)) {
        tw_flags_landed(check, act, core, transfer->value);
    }
}

void tw_transfer_retired(tw_check *check, const tw_transfer *transfer) {
    tw_act *act = act_of(check, transfer);
    if (act->kind == TW_ACT_INCREMENT) {
        tw_clock_drop(&check->order->clocks, &act->clock); /* its flags have their own copies */
    }
    tw_act_drop(check, act);
}

static void finish(tw_check *check, tw_act *act, tw_noc_milestone milestone, uint32_t now) {
    act->sent = act->sent ? act->sent : now;
    if (milestone == TW_WRITES_SENT) {
        push(
            &check->issuers[act->spot.processor]->open[act->channel->flags & TW_NOC_INDEX_MASK][TW_WRITES_ACKNOWLEDGED],
            act);
        return;
    }
    act->done = milestone == TW_POSTED_WRITES_SENT ? 0 : now;
    if (tw_may_fetch_flag(act)) {
        tw_flags_fetched(check, act);
    } else if (act->polls_dram) {
        tw_dram_flag_fetched(check, act);
    }
    tw_act_drop(check, act);
}

static void finish_list(tw_check *check, tw_act **link, tw_noc_milestone milestone, uint32_t transaction,
                        uint32_t now) {
    while (*link) {
        tw_act *act = *link;
        if (transaction == TW_ANY_TRANSACTION || transaction == act->transaction) {
            *link = act->next;
            finish(check, act, milestone, now);
        } else {
            link = &act->next;
        }
    }
}

void tw_transfers_reach(tw_check *check, const tw_processor_state *processor, tw_noc_milestone milestone, uint32_t noc,
                        uint32_t transaction) {
    tw_act **open = tw_issuer_of(check, processor->id)->open[noc];
    tw_clock *clock = tw_clock_of(check, processor->id);
    tw_tick(clock);
    const uint32_t now = tw_now(clock);
    if (milestone == TW_WRITES_ACKNOWLEDGED) {
        finish_list(check, &open[TW_WRITES_SENT], milestone, transaction, now);
    }
    finish_list(check, &open[milestone], milestone, transaction, now);
}

bool tw_has_transfers_open(const tw_check *check, uint32_t processor) {
    const tw_issuer *issuer = check->issuers[processor];
    for (uint32_t noc = 0; issuer && noc < TW_NOCS; noc++) {
        tw_act *const *open = issuer->open[noc];
        if (open[TW_READS_LANDED] || open[TW_WRITES_SENT] || open[TW_POSTED_WRITES_SENT]) {
            return true;
        }
    }
    return false;
}
