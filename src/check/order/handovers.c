#include "check/order/handovers.h"

#include "check/order/access.h"

enum { MOST_PENDING = 8 }; /* more than Dest or a mailbox has under way */

/* Releases that are acquired in the order in which they were made. */
typedef struct {
    tw_vector_clock clocks[MOST_PENDING];
    uint32_t count;
} release_queue;

typedef struct {
    release_queue sent[TW_PROCESSORS_PER_CORE][TW_PROCESSORS_PER_CORE]; /* by sender, then receiver */
    uint32_t received[TW_PROCESSORS_PER_CORE][TW_PROCESSORS_PER_CORE];
} mailboxes;

enum { KEPT_SIGNALS = 16 }; /* a Tensix semaphore counts to 15 */

typedef struct {
    tw_vector_clock clocks[KEPT_SIGNALS];
} signal_channel;

typedef struct tw_core_handovers {
    release_queue commits, releases;
    bool has_started_up, math_holds_dest, pack_holds_dest;
    mailboxes *mail;
    signal_channel *channels[TW_SIGNAL_CHANNELS];
} core_handovers;

static void release(tw_check *check, uint32_t processor, release_queue *queue) {
    tw_release(&check->order->clocks, tw_clock_of(check, processor), &queue->clocks[queue->count++ % MOST_PENDING]);
}

/* From the last of the first `count` releases. */
static void acquire(tw_check *check, uint32_t processor, const release_queue *queue, uint32_t count) {
    if (count) {
        tw_acquire(&check->order->clocks, tw_clock_of(check, processor), &queue->clocks[(count - 1) % MOST_PENDING]);
    }
}

void tw_follow_handover(tw_check *check, const tw_processor_state *processor, const tw_handover_event *handover) {
    core_handovers *core = TW_STATE_IN(check, check->cores[processor->core].handovers);
    if (!core || (handover->kind >= TW_MAIL_SENT && !TW_STATE_IN(check, core->mail))) {
        return;
    }
    const uint32_t id = processor->id;
    const uint32_t committed = core->commits.count;
    switch (handover->kind) {
    case TW_DEST_RESTARTED:
        core->has_started_up = true;
        acquire(check, id, &core->releases, committed);
        break;
    case TW_DEST_ACQUIRED: /* with half sync, pack may still have the other half */
        core->math_holds_dest = true;
        acquire(check, id, &core->releases, committed - (committed && !check->info->cores[processor->core].full_sync));
        break;
    case TW_DEST_COMMITTED:
        core->math_holds_dest = false;
        release(check, id, &core->commits);
        break;
    case TW_DEST_AWAITED:
        core->pack_holds_dest = true;
        acquire(check, id, &core->commits, core->releases.count + 1);
        break;
    case TW_DEST_RELEASED:
        core->pack_holds_dest = false;
        if (core->releases.count != committed) {
            release(check, id, &core->releases);
        }
        break;
    case TW_MAIL_SENT:
        release(check, id, &core->mail->sent[processor->kind][handover->peer]);
        break;
    case TW_MAIL_RECEIVED:
        acquire(check, id, &core->mail->sent[handover->peer][processor->kind],
                ++core->mail->received[handover->peer][processor->kind]);
        break;
    }
}

void tw_follow_signal(tw_check *check, const tw_processor_state *processor, const tw_signal_event *signal,
                      bool is_awaited) {
    core_handovers *core = TW_STATE_IN(check, check->cores[processor->core].handovers);
    signal_channel *channel = core ? TW_STATE_IN(check, core->channels[signal->channel]) : NULL;
    if (!channel) {
        return;
    }
    tw_vector_clock *message = &channel->clocks[signal->number % KEPT_SIGNALS];
    if (is_awaited) {
        tw_acquire(&check->order->clocks, tw_clock_of(check, processor->id), message);
    } else {
        tw_release(&check->order->clocks, tw_clock_of(check, processor->id), message);
        /* Signals are numbered in order, and the ring has left the cache by the time it comes round. */
        __builtin_prefetch(&channel->clocks[(signal->number + 2) % KEPT_SIGNALS]);
    }
}

bool tw_has_started_up(const tw_check *check, uint32_t core) {
    return check->cores[core].handovers && check->cores[core].handovers->has_started_up;
}

bool tw_holds_dest(const tw_check *check, const tw_processor_state *processor) {
    const core_handovers *core = check->cores[processor->core].handovers;
    return core && (processor->kind == TW_PACK ? core->pack_holds_dest : core->math_holds_dest);
}
