#include "check/rules/noc.h"

#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/memory/races.h"
#include "check/order/flags.h"
#include "check/order/transfers.h"

enum { INCREMENTS_SEARCHED = 16 };

static const char *name_transfer(tw_check *check, const tw_access *access) {
    const bool is_read = access->kind == TW_BY_READ;
    const tw_access_point destination = {(tw_access *)access,
                                         is_read ? tw_core_of(access->site.processor) : access->remote,
                                         is_read ? access->local_address : access->remote_address, true};
    return tw_name_access(check, &destination);
}

static void check_alignment(tw_check *check, const tw_transfer *transfer, const tw_access *access) {
    const uint32_t unit = tw_transfer_alignment(transfer);
    if (tw_moves_bytes(transfer) && transfer->bytes && (transfer->local_address - transfer->remote_address) % unit) {
        TW_ERROR_AT(check, MISALIGNED, access->site, TW_NOWHERE,
                    .message = tw_say(check,
                                      "the two ends of a transfer differ modulo %u: the local address is at %u and "
                                      "the remote one at %u",
                                      unit, transfer->local_address % unit, transfer->remote_address % unit),
                    .help = "move the aligned block that holds the bytes, or shift the local address by as much",
                    .first = name_transfer(check, access));
    }
}

static bool overlaps(uint32_t address, uint32_t bytes, uint32_t other, uint32_t other_bytes) {
    return address - other < other_bytes || other - address < bytes;
}

/* A copy onto the very same bytes changes nothing. */
static void check_self_copy(tw_check *check, const tw_transfer *transfer, const tw_access *access) {
    if (!tw_moves_bytes(transfer) || transfer->local_address == transfer->remote_address ||
        !overlaps(transfer->local_address, transfer->bytes, transfer->remote_address, transfer->bytes)) {
        return;
    }
    for (uint32_t i = 0; i < transfer->remote_count; i++) {
        if (!transfer->remotes[i].is_dram && transfer->remotes[i].index == tw_core_of(access->site.processor)) {
            TW_ERROR_AT(
                check, DATA_RACE, access->site, TW_NOWHERE,
                .message = "a transfer's source and destination overlap, so what it delivers is unpredictable",
                .help = "copy by way of other bytes, or in parts that do not overlap with a barrier between them",
                .first = name_transfer(check, access));
        }
    }
}

/* Short reads of a flag are exempt from races, but one that does not poll relies on its issuer's own increments. */
static void check_read_back(tw_check *check, const tw_transfer *transfer, const tw_access *read) {
    const tw_processor_state *processor = tw_state_of(check, read->site.processor);
    tw_access *increment = check->issuers[processor->id]->open[transfer->noc][TW_ATOMICS_ACKNOWLEDGED];
    for (uint32_t i = 0; increment && i < INCREMENTS_SEARCHED; i++, increment = increment->next) {
        const tw_access_point word = {increment, increment->remote, increment->remote_address, true};
        if (increment->remote == read->remote &&
            overlaps(word.address, increment->bytes, read->remote_address, read->bytes) &&
            !tw_find_observation(check, &word, tw_clock_of(check, processor->id)) &&
            !processor->code->queries->read_feeds_poll(processor)) {
            TW_ERROR_AT(check, DATA_RACE, read->site, increment->site,
                        .message = tw_say(check, "%s is read while an increment of it may not have landed",
                                          tw_name_place(check, word.memory, word.address)),
                        .help = "call noc_async_atomic_barrier() between the two", .first = name_transfer(check, read),
                        .second = name_transfer(check, increment));
        }
    }
}

static bool is_same_place(tw_xy a, tw_xy b) { return a.x == b.x && a.y == b.y; }

static bool check_corners(tw_check *check, const tw_transfer *transfer, const tw_access *access) {
    const uint32_t noc = transfer->noc;
    const tw_xy low = noc ? transfer->end : transfer->start;
    const tw_xy high = noc ? transfer->start : transfer->end;
    if (low.x <= high.x && low.y <= high.y) {
        return true;
    }
    TW_ERROR_AT(check, MULTICAST, access->site, TW_NOWHERE,
                .message = tw_say(
                    check, "a multicast on NoC %u starts at (%u,%u) and ends at (%u,%u), so it wraps round the chip",
                    noc, transfer->start.x, transfer->start.y, transfer->end.x, transfer->end.y),
                .help = "on NoC 0 the start is the lowest corner, and on NoC 1 the highest");
    return false;
}

static bool check_receivers(tw_check *check, const tw_transfer *transfer, const tw_access *access) {
    const uint32_t core = tw_core_of(access->site.processor);
    const uint32_t columns = check->chip->spec->grid_x;
    const uint32_t receivers = transfer->remote_count + transfer->idle_receivers;
    const char *message = NULL;
    const char *help = NULL;
    if (is_same_place(transfer->start, transfer->end) &&
        is_same_place(transfer->start, tw_core_virtual(core % columns, core / columns))) {
        message = "a multicast's rectangle holds only its sender, so it may hang or do nothing";
        help = "skip it when there is no other receiver, and use a plain write for a copy to the core itself";
    } else if (transfer->idle_receivers) {
        message = "a multicast's rectangle takes in cores outside the grid of workers";
        help = "take its corners from worker_core_from_logical_core()";
    } else if (transfer->num_dests != receivers && !transfer->is_emulated && !transfer->is_posted) {
        help = "count every worker in the rectangle, with a kernel or not, less the sender unless it loops back";
    } else {
        return true;
    }
    TW_ERROR_AT(
        check, MULTICAST, access->site, TW_NOWHERE,
        .message = message
                       ? message
                       : tw_say(check, "num_dests is %u, but the multicast has %s, so a barrier hangs or ends early",
                                transfer->num_dests, tw_name_count(check, receivers, "receiver")),
        .help = help,
        .first = tw_say(check, "multicasts from (%u,%u) to (%u,%u)%s", transfer->start.x, transfer->start.y,
                        transfer->end.x, transfer->end.y, transfer->loops_back ? ", with loopback" : ""));
    return !transfer->idle_receivers;
}

static void report_open_link(tw_check *check, tw_call_site link, tw_call_site other) {
    TW_ERROR_AT(check, MULTICAST, link, other,
                .message = other.stack ? "a linked multicast is still open when its NoC is given another target"
                                       : "a kernel returns with a linked multicast left open",
                .help = "follow it with a multicast to the same rectangle that is not linked",
                .first = "opens the link", .second = "would lock up the NoC");
}

static void check_link(tw_check *check, const tw_transfer *transfer, const tw_access *access) {
    tw_issuer *issuer = check->issuers[access->site.processor];
    const uint32_t noc = transfer->noc;
    const bool is_multicast = transfer->is_multicast;
    tw_xy *corners = issuer->linked_corners[noc];
    if (issuer->linked[noc].stack &&
        !(is_multicast && is_same_place(corners[0], transfer->start) && is_same_place(corners[1], transfer->end))) {
        report_open_link(check, issuer->linked[noc], access->site);
    }
    issuer->linked[noc] = is_multicast && transfer->is_linked ? access->site : TW_NOWHERE;
    corners[0] = transfer->start;
    corners[1] = transfer->end;
}

/* In dedicated mode a barrier compares the NoC's count with its own kernel's. */
static void check_sharing(tw_check *check, uint32_t sender, uint32_t waiter, uint32_t noc) {
    if (!check->issuers[sender] || !check->issuers[waiter] || tw_info_of(check, waiter)->dynamic_noc) {
        return;
    }
    const tw_call_site issued = check->issuers[sender]->issued[noc];
    const tw_call_site waited = check->issuers[waiter]->waited[noc];
    if (issued.stack && waited.stack) {
        TW_ERROR_AT(check, NOC_SHARED, waited, issued,
                    .message = tw_say(
                        check, "both processors of a core use NoC %u, so a barrier counts the other's transfers", noc),
                    .help = "give each its own NoC, or both NOC_MODE.DM_DYNAMIC_NOC", .first = "waits on it",
                    .second = "sends on it");
    }
}

static uint32_t other_mover(uint32_t processor) {
    return tw_processor_on(tw_core_of(processor), tw_kind_of(processor) == TW_BRISC ? TW_NCRISC : TW_BRISC);
}

bool tw_check_transfer(tw_check *check, const tw_transfer *transfer, const tw_access *access) {
    const uint32_t noc = transfer->noc;
    tw_call_site *first = &check->issuers[access->site.processor]->issued[noc];
    if (!first->stack) {
        *first = access->site;
        check_sharing(check, access->site.processor, other_mover(access->site.processor), noc);
    }
    check_alignment(check, transfer, access);
    check_self_copy(check, transfer, access);
    if (tw_may_fetch_flag(access)) {
        check_read_back(check, transfer, access);
    }
    check_link(check, transfer, access);
    if (transfer->kind == TW_TRANSFER_WRITE && transfer->remote_count > 1 && !transfer->is_posted) {
        check->issuers[access->site.processor]->miscounted[noc][access->transaction] = access->site;
    }
    return !transfer->is_multicast ||
           (check_corners(check, transfer, access) && check_receivers(check, transfer, access));
}

static void check_first_wait(tw_check *check, const tw_processor_state *processor, uint32_t noc) {
    tw_call_site *first = &check->issuers[processor->id]->waited[noc];
    if (first->stack || processor->kind >= TW_UNPACK) {
        return;
    }
    *first = tw_call_site_of(check, processor);
    check_sharing(check, other_mover(processor->id), processor->id, noc);
    const tw_processor_info *kernel = tw_info_of(check, processor->id);
    if (!kernel->dynamic_noc && kernel->noc != noc) {
        TW_WARNING_AT(check, NOC_SHARED, *first, TW_NOWHERE,
                      .message = tw_say(
                          check, "a kernel of NoC %u waits on NoC %u, which hangs once an earlier launch has used that",
                          kernel->noc, noc),
                      .help = "launch it with NOC_MODE.DM_DYNAMIC_NOC");
    }
}

/* An id's counter goes up once for a request and down once for each acknowledgement. */
static void check_transaction_wait(tw_check *check, const tw_processor_state *processor, tw_niu_counter counter,
                                   uint32_t noc, uint32_t transaction) {
    if (transaction >= TW_NOC_TRANSACTIONS || counter == TW_WRITES_SENT) {
        return;
    }
    const tw_call_site multicast = check->issuers[processor->id]->miscounted[noc][transaction];
    if (multicast.stack) {
        const tw_call_site site = tw_call_site_of(check, processor);
        TW_ERROR_AT(
            check, MULTICAST, site, multicast,
            .message = tw_say(check, "a barrier on transaction id %u follows a multicast under that id, so it hangs",
                              transaction),
            .help = "use an id that no multicast has; one that is given none has id 0",
            .second = "is counted once, and acknowledged by each receiver");
    }
}

void tw_check_barrier(tw_check *check, const tw_processor_state *processor, const tw_noc_event *barrier) {
    if (TW_STATE_IN(check, check->issuers[processor->id])) {
        check_first_wait(check, processor, barrier->noc);
        check_transaction_wait(check, processor, barrier->counter, barrier->noc, barrier->transaction);
    }
}

/* Of a list of increments, one whose effect no peer has shown the issuer, or NULL. */
static const tw_access *find_unanswered(const tw_check *check, tw_access *access) {
    while (access &&
           tw_find_observation(check, &(tw_access_point){access, access->remote, access->remote_address, true},
                               tw_clock_of(check, access->site.processor))) {
        access = access->next;
    }
    return access;
}

static void report_unfinished(tw_check *check, tw_access *newest, tw_niu_counter counter) {
    static const char *const words[TW_NIU_COUNTERS][2] = {
        [TW_READS_LANDED] = {"a read that had no barrier", "noc_async_read_barrier"},
        [TW_WRITES_SENT] = {"a write that was never flushed", "noc_async_write_barrier"},
        [TW_WRITES_ACKNOWLEDGED] = {"a write that was flushed but not acknowledged", "noc_async_write_barrier"},
        [TW_POSTED_WRITES_SENT] = {"a posted write that was never flushed", "noc_async_posted_writes_flushed"},
        [TW_ATOMICS_ACKNOWLEDGED] = {"an increment that had no barrier", "noc_async_atomic_barrier"}};
    const bool increments = counter == TW_ATOMICS_ACKNOWLEDGED;
    const tw_access *unanswered = increments ? find_unanswered(check, newest) : NULL;
    const tw_access *access = unanswered ? unanswered : newest;
    const tw_severity severity = counter == TW_WRITES_ACKNOWLEDGED ? TW_SEVERITY_WARNING : TW_SEVERITY_ERROR;
    TW_REPORT(check, TW_RULE_UNFINISHED_AT_EXIT, severity, access->site, TW_NOWHERE,
              .message = tw_say(check, "a kernel returns after %s%s", words[counter][0],
                                increments && !unanswered ? ", which a peer has answered" : ""),
              .help = tw_say(check, "call %s() for NoC %u before it returns, or the next kernel's counts are off",
                             words[counter][1], access->channel->noc),
              .first = name_transfer(check, access));
}

void tw_check_exit(tw_check *check, const tw_processor_state *processor) {
    const tw_issuer *issuer = check->issuers[processor->id];
    for (uint32_t noc = 0; issuer && noc < TW_NOCS; noc++) {
        for (tw_niu_counter counter = 0; counter < TW_NIU_COUNTERS; counter++) {
            tw_access *access = issuer->open[noc][counter];
            const bool is_implied = counter == TW_WRITES_ACKNOWLEDGED && issuer->open[noc][TW_WRITES_SENT];
            if (access && !is_implied) {
                report_unfinished(check, access, counter);
            }
        }
        if (issuer->linked[noc].stack) {
            report_open_link(check, issuer->linked[noc], TW_NOWHERE);
        }
    }
}
