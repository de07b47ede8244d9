#include "check/noc_rules.h"

#include <string.h>

#include "check/names.h"
#include "check/races.h"
#include "check/reporter.h"
#include "check/transfers.h"

enum { L1_ALIGNMENT = 16, DRAM_READ_ALIGNMENT = 64 };

static const char *name_transfer(tw_check *check, const tw_act *act) {
    const bool is_read = act->kind == TW_ACT_READ;
    const tw_contact destination = {(tw_act *)act, is_read ? tw_core_of(act->spot.processor) : act->remote,
                                    is_read ? act->local_address : act->remote_address, true};
    return tw_name_contact(check, &destination);
}

static void check_alignment(tw_check *check, const tw_transfer *transfer, const tw_act *act) {
    const bool reads_dram = transfer->kind == TW_TRANSFER_READ && transfer->remotes->is_dram;
    const uint32_t unit = reads_dram ? DRAM_READ_ALIGNMENT : L1_ALIGNMENT;
    const bool moves_bytes = transfer->kind == TW_TRANSFER_READ || transfer->kind == TW_TRANSFER_WRITE;
    if (moves_bytes && transfer->bytes && (transfer->local_address - transfer->remote_address) % unit) {
        TW_ERROR_AT(check, MISALIGNED, act->spot, TW_NOWHERE,
                    .message = TW_SAY(check,
                                      "the two ends of a transfer differ modulo %u: the local address is at %u and "
                                      "the remote one at %u",
                                      unit, transfer->local_address % unit, transfer->remote_address % unit),
                    .help = "move the aligned block that holds the bytes, or shift the local address by as much",
                    .first = name_transfer(check, act));
    }
}

static bool is_same_place(tw_xy a, tw_xy b) { return a.x == b.x && a.y == b.y; }

static bool check_corners(tw_check *check, const tw_transfer *transfer, const tw_act *act) {
    const uint32_t noc = transfer->flags & TW_NOC_INDEX_MASK;
    const tw_xy low = noc ? transfer->end : transfer->start;
    const tw_xy high = noc ? transfer->start : transfer->end;
    if (low.x <= high.x && low.y <= high.y) {
        return true;
    }
    TW_ERROR_AT(check, MULTICAST, act->spot, TW_NOWHERE,
                .message = TW_SAY(
                    check, "a multicast on NoC %u starts at (%u,%u) and ends at (%u,%u), so it wraps round the chip",
                    noc, transfer->start.x, transfer->start.y, transfer->end.x, transfer->end.y),
                .help = "on NoC 0 the start is the lowest corner, and on NoC 1 the highest");
    return false;
}

static bool check_receivers(tw_check *check, const tw_transfer *transfer, const tw_act *act) {
    const uint32_t core = tw_core_of(transfer->issuer);
    const uint32_t columns = tw_chip_spec_of(check->chip)->grid_x;
    const uint32_t receivers = transfer->remote_count + transfer->idle_receivers;
    const char *message = NULL;
    const char *help = NULL;
    if (is_same_place(transfer->start, transfer->end) &&
        is_same_place(transfer->start, tw_worker_virtual(core % columns, core / columns))) {
        message = "a multicast's rectangle holds only its sender, so it may hang or do nothing";
        help = "skip it when there is no other receiver, and use a plain write for a copy to the core itself";
    } else if (transfer->idle_receivers) {
        message = "a multicast's rectangle takes in cores outside the grid of workers";
        help = "take its corners from worker_core_from_logical_core()";
    } else if (transfer->num_dests != receivers) {
        help = "count every worker in the rectangle, with a kernel or not, less the sender unless it loops back";
    } else {
        return true;
    }
    TW_ERROR_AT(
        check, MULTICAST, act->spot, TW_NOWHERE,
        .message = message
                       ? message
                       : TW_SAY(check, "num_dests is %u, but the multicast has %s, so a barrier hangs or ends early",
                                transfer->num_dests, tw_name_count(check, receivers, "receiver")),
        .help = help,
        .first = TW_SAY(check, "multicasts from (%u,%u) to (%u,%u)%s", transfer->start.x, transfer->start.y,
                        transfer->end.x, transfer->end.y, transfer->flags & TW_NOC_LOOPBACK ? ", with loopback" : ""));
    return !transfer->idle_receivers;
}

static void report_open_link(tw_check *check, tw_spot link, tw_spot other) {
    TW_ERROR_AT(check, MULTICAST, link, other,
                .message = other.site ? "a linked multicast is still open when its NoC is given another target"
                                      : "a kernel returns with a linked multicast left open",
                .help = "follow it with a multicast to the same rectangle that is not linked",
                .first = "opens the link", .second = "would lock up the NoC");
}

static void check_link(tw_check *check, const tw_transfer *transfer, const tw_act *act) {
    tw_issuer *issuer = check->issuers[transfer->issuer];
    const uint32_t noc = transfer->flags & TW_NOC_INDEX_MASK;
    const bool is_multicast = transfer->flags & TW_NOC_MULTICAST;
    tw_xy *corners = issuer->linked_corners[noc];
    if (issuer->linked[noc].site &&
        !(is_multicast && is_same_place(corners[0], transfer->start) && is_same_place(corners[1], transfer->end))) {
        report_open_link(check, issuer->linked[noc], act->spot);
    }
    issuer->linked[noc] = is_multicast && (transfer->flags & TW_NOC_LINKED) ? act->spot : TW_NOWHERE;
    corners[0] = transfer->start;
    corners[1] = transfer->end;
}

/* In dedicated mode a barrier compares the NoC's count with its own kernel's. */
static void check_sharing(tw_check *check, uint32_t sender, uint32_t waiter, uint32_t noc) {
    if (!check->issuers[sender] || !check->issuers[waiter] || tw_kernel_of(check, waiter)->dynamic_noc) {
        return;
    }
    const tw_spot issued = check->issuers[sender]->issued[noc];
    const tw_spot waited = check->issuers[waiter]->waited[noc];
    if (issued.site && waited.site) {
        TW_ERROR_AT(check, NOC_SHARED, waited, issued,
                    .message = TW_SAY(
                        check, "both processors of a core use NoC %u, so a barrier counts the other's transfers", noc),
                    .help = "give each its own NoC, or both NOC_MODE.DM_DYNAMIC_NOC", .first = "waits on it",
                    .second = "sends on it");
    }
}

static uint32_t other_mover(uint32_t processor) {
    return tw_processor_on(tw_core_of(processor), tw_kind_of(processor) == TW_BRISC ? TW_NCRISC : TW_BRISC);
}

bool tw_check_transfer(tw_check *check, const tw_transfer *transfer, const tw_act *act) {
    const uint32_t noc = transfer->flags & TW_NOC_INDEX_MASK;
    tw_spot *first = &check->issuers[transfer->issuer]->issued[noc];
    if (!first->site) {
        *first = act->spot;
        check_sharing(check, transfer->issuer, other_mover(transfer->issuer), noc);
    }
    check_alignment(check, transfer, act);
    check_link(check, transfer, act);
    if (transfer->kind == TW_TRANSFER_WRITE && transfer->remote_count > 1 && !(transfer->flags & TW_NOC_POSTED)) {
        check->issuers[transfer->issuer]->miscounted[noc][act->transaction] = act->spot;
    }
    return !(transfer->flags & TW_NOC_MULTICAST) ||
           (check_corners(check, transfer, act) && check_receivers(check, transfer, act));
}

void tw_check_noc_wait(tw_check *check, const tw_processor_state *processor, uint32_t noc) {
    tw_spot *first = &tw_issuer_of(check, processor->id)->waited[noc];
    if (first->site || processor->kind >= TW_UNPACK) {
        return;
    }
    *first = tw_spot_of(check, processor);
    check_sharing(check, other_mover(processor->id), processor->id, noc);
    const tw_kernel *kernel = tw_kernel_of(check, processor->id);
    if (!kernel->dynamic_noc && kernel->noc != noc) {
        TW_WARNING_AT(check, NOC_SHARED, *first, TW_NOWHERE,
                      .message = TW_SAY(
                          check, "a kernel of NoC %u waits on NoC %u, which hangs once an earlier launch has used that",
                          kernel->noc, noc),
                      .help = "launch it with NOC_MODE.DM_DYNAMIC_NOC");
    }
}

/* An id's counter goes up once for a request and down once for each acknowledgement. */
void tw_check_transaction_wait(tw_check *check, const tw_processor_state *processor, tw_noc_milestone milestone,
                               uint32_t noc, uint32_t transaction) {
    if (transaction >= TW_NOC_TRANSACTIONS || milestone == TW_WRITES_SENT) {
        return;
    }
    const tw_spot multicast = tw_issuer_of(check, processor->id)->miscounted[noc][transaction];
    if (multicast.site) {
        const tw_spot spot = tw_spot_of(check, processor);
        TW_ERROR_AT(
            check, MULTICAST, spot, multicast,
            .message = TW_SAY(check, "a barrier on transaction id %u follows a multicast under that id, so it hangs",
                              transaction),
            .help = "use an id that no multicast has; one that is given none has id 0",
            .second = "is counted once, and acknowledged by each receiver");
    }
}

/* Of a list of increments, one whose effect no peer has shown the issuer, or NULL. */
static const tw_act *find_unanswered(const tw_check *check, tw_act *act) {
    while (act && tw_find_sighting(check, &(tw_contact){act, act->remote, act->remote_address, true},
                                   tw_clock_of(check, act->spot.processor))) {
        act = act->next;
    }
    return act;
}

/* As with a system header, a user cannot mend what comes with the vendor's package. */
static bool is_stock(const tw_kernel *kernel) {
    return !kernel->source_is_text && strstr(kernel->source, "ttnn/cpp/ttnn/operations/");
}

/* The one to blame if the transfers that wait for a milestone are an error, or NULL if they are only a warning. */
static const tw_act *find_harmful(const tw_check *check, tw_act *newest, tw_noc_milestone milestone) {
    if (milestone == TW_ATOMICS_ACKNOWLEDGED && is_stock(tw_kernel_of(check, newest->spot.processor))) {
        return find_unanswered(check, newest);
    }
    return milestone == TW_WRITES_ACKNOWLEDGED ? NULL : newest;
}

static void report_unfinished(tw_check *check, tw_act *newest, tw_noc_milestone milestone) {
    static const char *const words[TW_NOC_MILESTONES][2] = {
        [TW_READS_LANDED] = {"a read that had no barrier", "noc_async_read_barrier"},
        [TW_WRITES_SENT] = {"a write that was never flushed", "noc_async_write_barrier"},
        [TW_WRITES_ACKNOWLEDGED] = {"a write that was flushed but not acknowledged", "noc_async_write_barrier"},
        [TW_POSTED_WRITES_SENT] = {"a posted write that was never flushed", "noc_async_posted_writes_flushed"},
        [TW_ATOMICS_ACKNOWLEDGED] = {"an increment that had no barrier", "noc_async_atomic_barrier"}};
    const tw_act *harmful = find_harmful(check, newest, milestone);
    const tw_act *act = harmful ? harmful : newest;
    const tw_severity severity = harmful ? TW_SEVERITY_ERROR : TW_SEVERITY_WARNING;
    TW_REPORT(check, TW_RULE_UNFINISHED_AT_EXIT, severity, act->spot, TW_NOWHERE,
              .message = TW_SAY(check, "a kernel returns after %s", words[milestone][0]),
              .help = TW_SAY(check, "call %s() for NoC %u before it returns, or the next kernel's counts are off",
                             words[milestone][1], act->channel->flags & TW_NOC_INDEX_MASK),
              .first = name_transfer(check, act));
}

void tw_check_exit(tw_check *check, const tw_processor_state *processor) {
    const tw_issuer *issuer = check->issuers[processor->id];
    for (uint32_t noc = 0; issuer && noc < TW_NOCS; noc++) {
        for (tw_noc_milestone milestone = 0; milestone < TW_NOC_MILESTONES; milestone++) {
            tw_act *act = issuer->open[noc][milestone];
            const bool is_implied = milestone == TW_WRITES_ACKNOWLEDGED && issuer->open[noc][TW_WRITES_SENT];
            if (act && !is_implied) {
                report_unfinished(check, act, milestone);
            }
        }
        if (issuer->linked[noc].site) {
            report_open_link(check, issuer->linked[noc], TW_NOWHERE);
        }
    }
}
