#include "check/listener.h"

#include "check/bounds.h"
#include "check/cb_pages.h"
#include "check/cbs.h"
#include "check/compute.h"
#include "check/compute_rules.h"
#include "check/noc_rules.h"
#include "check/results.h"
#include "check/scalars.h"
#include "check/shadow.h"
#include "check/stains.h"
#include "check/stand_ins.h"
#include "check/transfers.h"

/* Starts a function that the chip calls. If memory runs out, the launch is stopped and the checker hears no more. */
#define ENTER(check, self, ...)                 \
    tw_check *const check = (tw_check *)(self); \
    if ((check)->store.arena.failed) {          \
        return __VA_ARGS__;                     \
    }                                           \
    if (setjmp((check)->store.escape)) {        \
        tw_chip_stop((check)->chip);            \
        return __VA_ARGS__;                     \
    }

static void check_arguments(tw_check *check, const tw_processor_state *processor, const tw_call_event *call) {
    for (uint32_t i = 0; i < tw_argument_count(call->number); i++) {
        if (call->tags[i].taint && call->number != TW_CALL_PRINT) {
            const bool is_data = (call->number == TW_CALL_NOC_WRITE_INLINE && i == 2) ||
                                 (call->number == TW_CALL_MAILBOX_WRITE && i == 1);
            tw_check_use(check, processor, call->tags[i].taint, "a call of the API", is_data);
        }
    }
}

static void hear_call(tw_check *check, const tw_processor_state *processor, const tw_call_event *call) {
    const uint32_t *args = call->args;
    check_arguments(check, processor, call);
    switch (call->number) {
    case TW_CALL_NOC_READ:
    case TW_CALL_NOC_WRITE:
    case TW_CALL_NOC_WRITE_INLINE:
    case TW_CALL_NOC_INCREMENT: {
        tw_issuer *issuer = tw_issuer_of(check, processor->id);
        issuer->remote_origin = call->tags[0].origin;
        issuer->local_origin = call->tags[2].origin;
        issuer->value_taint = call->tags[2].taint;
        break;
    }
    case TW_CALL_NOC_WAIT:
    case TW_CALL_NOC_TEST:
        if (args[1] < TW_NOCS) {
            tw_check_noc_wait(check, processor, args[1]);
            tw_check_transaction_wait(check, processor, args[0], args[1], args[2]);
        }
        break;
    case TW_CALL_CB_RESERVE:
    case TW_CALL_CB_WAIT:
        if (args[0] < TW_CBS) {
            tw_cb_asks(check, processor, call->number == TW_CALL_CB_WAIT ? TW_FRONT : TW_BACK, args[0], args[1]);
        }
        break;
    case TW_CALL_CB_PUSH:
    case TW_CALL_CB_POP:
        if (args[0] < TW_CBS) {
            tw_cb_moves(check, processor, call->number == TW_CALL_CB_POP ? TW_FRONT : TW_BACK, args[0], args[1]);
        }
        break;
    case TW_CALL_EXIT:
        tw_check_exit(check, processor);
        break;
    default:
        break;
    }
}

static void hear_return(tw_check *check, const tw_processor_state *processor, const tw_call_event *call) {
    const uint32_t *args = call->args;
    switch (call->number) {
    case TW_CALL_NOC_WAIT:
    case TW_CALL_NOC_TEST:
        if (call->number == TW_CALL_NOC_WAIT || call->result) {
            tw_transfers_reach(check, processor, args[0], args[1], args[2]);
        }
        break;
    case TW_CALL_SEMAPHORE_WAIT:
        tw_follow_semaphore_wait(check, processor, call);
        break;
    case TW_CALL_CB_RESERVE:
    case TW_CALL_CB_TEST_RESERVE:
        if (call->number == TW_CALL_CB_RESERVE || call->result) {
            tw_cb_gets(check, processor, TW_BACK, args[0], args[1]);
        }
        break;
    case TW_CALL_CB_WAIT:
    case TW_CALL_CB_TEST_WAIT:
        if (call->number == TW_CALL_CB_WAIT || call->result) {
            tw_cb_gets(check, processor, TW_FRONT, args[0], args[1]);
        }
        break;
    case TW_CALL_MATH_START:
    case TW_CALL_DEST_ACQUIRE:
    case TW_CALL_DEST_COMMIT:
    case TW_CALL_DEST_WAIT:
    case TW_CALL_DEST_RELEASE:
        tw_check_compute_call(check, processor, call);
        tw_follow_handover(check, processor, call);
        break;
    case TW_CALL_MAILBOX_WRITE:
    case TW_CALL_MAILBOX_READ:
        tw_follow_handover(check, processor, call);
        break;
    case TW_CALL_UNPACK_FORMATS:
    case TW_CALL_PACK_FORMAT:
    case TW_CALL_MATH_INIT:
    case TW_CALL_VECTOR_INIT:
    case TW_CALL_MATH:
        tw_check_compute_call(check, processor, call);
        break;
    default:
        break;
    }
}

static void dispatch(tw_check *check, const tw_event *event) {
    switch (event->kind) {
    case TW_EVENT_CALL:
        hear_call(check, event->processor, &event->call);
        break;
    case TW_EVENT_RETURN:
        hear_return(check, event->processor, &event->call);
        break;
    case TW_EVENT_JOB:
        tw_follow_job(check, event->processor, &event->job);
        break;
    case TW_EVENT_ISSUED:
        tw_transfer_issued(check, event->processor, event->transfer.transfer);
        break;
    case TW_EVENT_LANDED:
        tw_transfer_landed(check, &event->transfer);
        break;
    case TW_EVENT_RETIRED:
        tw_transfer_retired(check, event->transfer.transfer);
        break;
    case TW_EVENT_LANES:
        tw_follow_lanes(check, event->processor, &event->lanes);
        break;
    case TW_EVENT_START:
    case TW_EVENT_STALL:
    case TW_EVENT_LANES_RUN:
    case TW_EVENT_SOURCE_READ:
        break;
    }
}

static void hear(tw_listener *self, const tw_event *event) {
    ENTER(check, self)
    dispatch(check, event);
}

static tw_tag load(tw_listener *self, const tw_access *access) {
    ENTER(check, self, (tw_tag){0})
    return tw_follow_load(check, access);
}

static void store(tw_listener *self, const tw_access *access) {
    ENTER(check, self)
    tw_follow_store(check, access);
}

static void use(tw_listener *self, const tw_processor_state *processor, uint32_t taint, tw_use how) {
    static const char *const uses[] = {
        [TW_USE_AS_ADDRESS] = "an address", [TW_USE_IN_BRANCH] = "a branch", [TW_USE_IN_PRIVATE_STORE] = "a store"};
    ENTER(check, self)
    tw_check_use(check, processor, taint, uses[how], how == TW_USE_IN_PRIVATE_STORE);
}

static void note_packer(tw_listener *self, const tw_processor_state *processor, tw_note order) {
    ENTER(check, self)
    tw_set_pack_order(check, processor, order);
}

static uint32_t note(tw_listener *self, const tw_processor_state *processor, tw_note kind, uint32_t base,
                     uint32_t page) {
    if (kind >= TW_NOTE_PACKS_TILES) {
        note_packer(self, processor, kind);
        return 0;
    }
    return tw_origin_of_page((tw_check *)self, processor->id, kind == TW_NOTE_DRAM_PAGE ? TW_DRAM : TW_L1, base, page);
}

void tw_start_listening(tw_check *check) {
    static const tw_memory_watcher watcher = {load, store, use, note};
    check->order = tw_order_create(check);
    check->shadow = TW_NEW(&check->store, tw_shadow, 1);
    check->stains = TW_NEW(&check->store, tw_stains, 1);
    check->listener = (tw_listener){.kinds = 1U << TW_EVENT_CALL | 1U << TW_EVENT_RETURN | 1U << TW_EVENT_JOB |
                                             1U << TW_EVENT_ISSUED | 1U << TW_EVENT_LANDED | 1U << TW_EVENT_RETIRED |
                                             1U << TW_EVENT_LANES,
                                    .calls = ~(1ULL << TW_CALL_LANES),
                                    .hear = hear,
                                    .memory = &watcher};
}

static void conclude_core(tw_check *check, uint32_t core, const tw_outcome *outcome) {
    tw_conclude_bounds(check, core);
    tw_check_stand_ins(check, core);
    for (uint32_t cb = 0; cb < TW_CBS; cb++) {
        if (check->cores[core].cbs[cb]) {
            tw_conclude_cb_pages(check, core, cb);
        }
        if (check->cores[core].cbs[cb] && outcome->ending == TW_ENDED_NORMALLY) {
            tw_conclude_cb_counts(check, core, cb);
        }
    }
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE && outcome->ending == TW_ENDED_BY_DEADLOCK; kind++) {
        const tw_processor_state *processor = tw_chip_processor(check->chip, tw_processor_on(core, kind));
        if (processor && !processor->finished && processor->wait.kind == TW_WAITS_FOR_VALUE) {
            tw_check_missed_value(check, processor);
        }
    }
}

void tw_conclude_listening(tw_check *check, const tw_outcome *outcome) {
    for (uint32_t core = 0; core < check->cores_count; core++) {
        conclude_core(check, core, outcome);
    }
    /* After a race, what the tensors hold is a matter of luck. */
    tw_conclude_results(check, outcome->ending == TW_ENDED_NORMALLY && !tw_findings_errors(check->findings));
}
