#include "check/rules/noc_state.h"

#include "base/numbers.h"
#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/order/transfers.h"

typedef struct {
    tw_call_site set_at; /* the last set_state */
    tw_xy target;
    uint32_t bytes;       /* 0 if that gave no length */
    tw_call_site used_at; /* the last transfer since then that was not stateful */
    tw_transfer_kind used_for;
    tw_call_site id_set_at; /* of a transaction id other than 0 */
    uint32_t id;
} command_buffer;

/* Packets that were sent but not added to the count that a barrier waits for. */
typedef struct {
    int32_t packets; /* negative if more were added than sent */
    tw_call_site site;
} shortfall;

typedef struct tw_niu_state {
    command_buffer buffers[TW_COMMAND_BUFFERS];
    shortfall uncounted[TW_NIU_COUNTERS];
    tw_call_site inline_multicast;            /* one that expects a single acknowledgement and gets several */
    tw_call_site multicasts[TW_NIU_COUNTERS]; /* the first that each counter has acknowledged since its last barrier */
    bool is_miscounted;                       /* as a barrier has shown */
} niu_state;

static niu_state *state_of(tw_check *check, uint32_t processor, uint32_t noc) {
    tw_issuer *issuer = TW_STATE_IN(check, check->issuers[processor]);
    return issuer ? TW_STATE_IN(check, issuer->niu_states[noc]) : NULL;
}

static void add_uncounted(niu_state *niu, tw_niu_counter counter, uint32_t packets, tw_call_site site) {
    niu->uncounted[counter] = (shortfall){(int32_t)((uint32_t)niu->uncounted[counter].packets + packets), site};
}

void tw_follow_noc_state(tw_check *check, const tw_processor_state *processor, const tw_noc_state_event *state) {
    niu_state *niu = state_of(check, processor->id, state->noc);
    if (!niu) {
        return;
    }
    command_buffer *buffer = &niu->buffers[state->command_buffer];
    switch (state->kind) {
    case TW_STATE_TARGET:
        buffer->set_at = tw_call_site_of(check, processor);
        buffer->target = state->target;
        buffer->bytes = 0;
        buffer->used_at = TW_NOWHERE;
        break;
    case TW_STATE_LENGTH:
        buffer->bytes = state->value;
        break;
    case TW_STATE_WRITE_ID:
        buffer->id = state->value;
        buffer->id_set_at = state->value ? tw_call_site_of(check, processor) : TW_NOWHERE;
        break;
    case TW_STATE_READS_COUNTED:
        add_uncounted(niu, TW_READS_LANDED, -state->value, tw_call_site_of(check, processor));
        break;
    }
}

static bool check_length(tw_check *check, const tw_transfer *transfer, tw_call_site site) {
    if (!transfer->bytes) {
        TW_ERROR_AT(
            check, NOC_STATE, site, TW_NOWHERE, .message = "a transfer has no bytes, which the NoC does not support",
            .help = transfer->is_stateful ? "give the state a length, or skip the call when there is nothing to move"
                                          : "skip the call when there is nothing to move");
    } else if (transfer->is_one_packet && transfer->bytes > TW_NOC_PACKET_BYTES) {
        TW_ERROR_AT(check, NOC_STATE, site, TW_NOWHERE,
                    .message = tw_say(
                        check, "a one-packet call moves %u B, but a packet holds %u, so a barrier hangs or ends early",
                        transfer->bytes, TW_NOC_PACKET_BYTES),
                    .help = "use the call for any length, which counts each packet");
    }
    return transfer->bytes;
}

/* What another transfer has changed of the state, or NULL. One with the same settings does no harm. */
static const char *find_change(const command_buffer *buffer, const tw_transfer *transfer) {
    const bool was_read = buffer->used_for == TW_TRANSFER_READ;
    if (buffer->used_for == TW_TRANSFER_INCREMENT || was_read != (transfer->kind == TW_TRANSFER_READ)) {
        return "command";
    }
    if (!buffer->set_at.stack) {
        return NULL;
    }
    if (transfer->is_multicast || transfer->end.x != buffer->target.x || transfer->end.y != buffer->target.y) {
        return "target";
    }
    return transfer->is_one_packet && buffer->bytes && transfer->bytes != buffer->bytes ? "length" : NULL;
}

static bool check_state(tw_check *check, const command_buffer *buffer, const tw_transfer *transfer, tw_call_site site) {
    const char *change = buffer->used_at.stack ? find_change(buffer, transfer) : NULL;
    if (change) {
        TW_ERROR_AT(check, NOC_STATE, site, buffer->used_at,
                    .message = tw_say(check, "a stateful call runs after another transfer has replaced its %s", change),
                    .help =
                        "set the state again: an inline write to L1 shares the command buffer of writes, and in "
                        "dynamic mode a semaphore's set does too, and an increment shares that of reads",
                    .second = "uses the same command buffer");
    } else if (!transfer->is_uncounted && transfer->is_counted_as_posted != transfer->is_posted) {
        TW_ERROR_AT(check, NOC_STATE, site, buffer->used_at.stack ? buffer->used_at : buffer->set_at,
                    .message = tw_say(
                        check, "a stateful write is counted as %s, but its state is %s, so a flush or a barrier hangs",
                        transfer->is_posted ? "acknowledged" : "posted", transfer->is_posted ? "posted" : "not"),
                    .help = "give set_state and with_state the same `posted` argument", .second = "sets the state");
    }
    return !change;
}

static void follow_counting(niu_state *niu, const tw_transfer *transfer, tw_call_site site) {
    const uint32_t packets = transfer->is_one_packet ? 1 : tw_divide_up(transfer->bytes, TW_NOC_PACKET_BYTES);
    if (transfer->is_uncounted && transfer->kind == TW_TRANSFER_READ) {
        add_uncounted(niu, TW_READS_LANDED, packets, site);
    } else if (transfer->is_uncounted && transfer->is_posted) {
        add_uncounted(niu, TW_POSTED_WRITES_SENT, packets, site);
    } else if (transfer->is_uncounted) {
        add_uncounted(niu, TW_WRITES_SENT, packets, site);
        add_uncounted(niu, TW_WRITES_ACKNOWLEDGED, packets, site);
    }
    const tw_niu_counter counter =
        transfer->kind == TW_TRANSFER_INCREMENT ? TW_ATOMICS_ACKNOWLEDGED : TW_WRITES_ACKNOWLEDGED;
    if (transfer->is_multicast && !transfer->is_posted && !niu->multicasts[counter].stack) {
        niu->multicasts[counter] = site;
    }
    if (transfer->is_emulated && !transfer->is_posted && transfer->remote_count > 1) {
        niu->inline_multicast = site;
    }
}

bool tw_check_command(tw_check *check, const tw_transfer *transfer, const tw_access *access) {
    const tw_call_site site = access->site;
    niu_state *niu = state_of(check, site.processor, transfer->noc);
    if (!niu) {
        return false;
    }
    if (transfer->kind == TW_TRANSFER_INLINE_WRITE && !transfer->is_emulated &&
        (transfer->remote_address < TW_L1_BYTES || tw_buffer_of(access->remote) == TW_DRAM)) {
        TW_ERROR_AT(check, NOC_STATE, site, TW_NOWHERE,
                    .message = "a true inline write is aimed at memory, which can hang Blackhole's NoC",
                    .help =
                        "InlineWriteDst::REG and the stateful form are for registers: use the plain "
                        "noc_inline_dw_write(), which sends an ordinary write");
    }
    follow_counting(niu, transfer, site);
    command_buffer *buffer = &niu->buffers[transfer->command_buffer];
    if (!transfer->is_stateful) {
        buffer->used_at = site;
        buffer->used_for = transfer->kind;
    } else if (tw_moves_bytes(transfer) && !check_state(check, buffer, transfer, site) &&
               !(check->options.rules_off >> TW_RULE_NOC_STATE & 1)) {
        return false;
    }
    return check_length(check, transfer, site);
}

static const char *name_miscount(tw_check *check, int32_t excess, const char *noun) {
    return tw_say(check, "a barrier expects %s %s",
                  tw_name_count(check, excess < 0 ? -(uint32_t)excess : (uint32_t)excess, noun),
                  excess < 0 ? "fewer" : "more");
}

static void report_miscount(tw_check *check, const tw_processor_state *processor, int32_t excess, tw_call_site cause) {
    const tw_call_site site = tw_call_site_of(check, processor);
    TW_ERROR_AT(check, NOC_STATE, site, cause,
                .message = tw_say(check, "%s than were sent, so it hangs or ends early",
                                  name_miscount(check, excess, "packet")),
                .help = "let each call count its packets, or add those of reads with noc_async_read_inc_num_issued()",
                .second = "leaves the count wrong");
}

/* The count stays wrong, so only the first barrier that shows it is reported. */
static void check_excess(tw_check *check, const tw_processor_state *processor, const tw_noc_event *barrier,
                         niu_state *niu) {
    const tw_call_site multicast = niu->multicasts[barrier->counter];
    niu->multicasts[barrier->counter] = TW_NOWHERE;
    if (!barrier->excess || niu->is_miscounted) {
        return;
    }
    niu->is_miscounted = true;
    if (!multicast.stack) {
        const tw_access *newest = check->issuers[processor->id]->open[barrier->noc][barrier->counter];
        report_miscount(check, processor, barrier->excess, newest ? newest->site : TW_NOWHERE);
        return;
    }
    const tw_call_site site = tw_call_site_of(check, processor);
    TW_ERROR_AT(check, MULTICAST, site, multicast,
                .message = tw_say(check, "%s than its multicasts have receivers, so it hangs or ends early",
                                  name_miscount(check, barrier->excess, "acknowledgement")),
                .help =
                    "as num_dests, count every worker in the rectangle, with a kernel or not, less the sender unless "
                    "it loops back",
                .second = "is the first of them");
}

void tw_check_counts(tw_check *check, const tw_processor_state *processor, const tw_noc_event *barrier) {
    const tw_issuer *issuer = check->issuers[processor->id];
    niu_state *niu = issuer ? issuer->niu_states[barrier->noc] : NULL;
    if (!niu || barrier->transaction != TW_ANY_TRANSACTION) {
        return;
    }
    const shortfall *missing = &niu->uncounted[barrier->counter];
    if (missing->packets) {
        report_miscount(check, processor, (int32_t) - (uint32_t)missing->packets, missing->site);
    }
    check_excess(check, processor, barrier, niu);
    if (barrier->counter == TW_WRITES_ACKNOWLEDGED && niu->inline_multicast.stack) {
        const tw_call_site site = tw_call_site_of(check, processor);
        TW_ERROR_AT(check, MULTICAST, site, niu->inline_multicast,
                    .message = "a barrier follows an inline multicast to L1, so it hangs or ends early",
                    .help = "multicast the word with noc_semaphore_set_multicast(), or make the inline write posted",
                    .second = "expects one acknowledgement whatever its num_dests, and gets one from each receiver");
    }
}

void tw_check_state_at_exit(tw_check *check, const tw_processor_state *processor) {
    const tw_issuer *issuer = check->issuers[processor->id];
    for (uint32_t noc = 0; issuer && noc < TW_NOCS; noc++) {
        for (uint32_t i = 0; issuer->niu_states[noc] && i < TW_COMMAND_BUFFERS; i++) {
            const command_buffer *buffer = &issuer->niu_states[noc]->buffers[i];
            if (buffer->id) {
                TW_ERROR_AT(
                    check, NOC_STATE, buffer->id_set_at, TW_NOWHERE,
                    .message = tw_say(
                        check,
                        "a kernel returns with write transaction id %u still set, so the next kernel's writes carry it",
                        buffer->id),
                    .help =
                        "call noc_async_write_set_trid(0) on every path to the return: after a later "
                        "multicast, a barrier on that id hangs",
                    .first = "sets it");
            }
        }
    }
}
