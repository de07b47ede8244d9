#include "check/listener.h"

#include "check/memory/scalars.h"
#include "check/memory/shadow.h"
#include "check/memory/streaks.h"
#include "check/memory/taint.h"
#include "check/order/cbs.h"
#include "check/order/counter_races.h"
#include "check/order/handovers.h"
#include "check/order/transfers.h"
#include "check/rules/bounds.h"
#include "check/rules/cb_pages.h"
#include "check/rules/compute.h"
#include "check/rules/noc.h"
#include "check/rules/noc_state.h"
#include "check/rules/results.h"
#include "check/tiles/jobs.h"
#include "check/tiles/sections.h"
#include "check/tiles/work.h"

static void dispatch(tw_check *check, const tw_event *event) {
    const tw_processor_state *processor = event->processor;
    switch (event->kind) {
    case TW_EVENT_KERNEL_END:
        tw_check_exit(check, processor);
        tw_check_state_at_exit(check, processor);
        break;
    case TW_EVENT_CB_REQUESTED:
    case TW_EVENT_CB_ACQUIRED:
    case TW_EVENT_CB_ADVANCED:
    case TW_EVENT_CB_COUNTER_LOADED:
    case TW_EVENT_CB_COUNTER_STORED:
        tw_follow_cb(check, event);
        break;
    case TW_EVENT_TRANSFER_ISSUED:
        tw_transfer_issued(check, processor, &event->transfer);
        break;
    case TW_EVENT_TRANSFER_LANDED:
        tw_transfer_landed(check, &event->transfer);
        break;
    case TW_EVENT_TRANSFER_RETIRED:
        tw_transfer_retired(check, event->transfer.transfer);
        break;
    case TW_EVENT_NOC_AWAITED:
        tw_check_barrier(check, processor, &event->noc);
        tw_check_counts(check, processor, &event->noc);
        break;
    case TW_EVENT_NOC_STATE_SET:
        tw_follow_noc_state(check, processor, &event->noc_state);
        break;
    case TW_EVENT_NOC_COMPLETED:
        tw_transfers_completed(check, processor, &event->noc);
        break;
    case TW_EVENT_FLAG_WAITED:
        tw_follow_flag_wait(check, processor, &event->flag);
        break;
    case TW_EVENT_HANDOVER:
        tw_follow_handover(check, processor, &event->handover);
        break;
    case TW_EVENT_UNIT_SET_UP:
        tw_follow_setup(check, processor, &event->setup);
        break;
    case TW_EVENT_BLOCK:
        tw_follow_block(check, processor, &event->block);
        break;
    case TW_EVENT_JOB:
        tw_follow_job(check, processor, &event->job);
        break;
    case TW_EVENT_SFPI:
        tw_follow_sfpi(check, processor, &event->sfpi);
        break;
    case TW_EVENT_OPERATION:
        tw_follow_operation(check, processor, &event->operation);
        break;
    case TW_EVENT_UNIT_WORK:
        tw_follow_work(check, processor, &event->work);
        break;
    case TW_EVENT_SIGNALLED:
    case TW_EVENT_SIGNAL_AWAITED:
        tw_follow_signal(check, processor, &event->signal, event->kind == TW_EVENT_SIGNAL_AWAITED);
        tw_section_signals(check, processor, &event->signal, event->kind == TW_EVENT_SIGNAL_AWAITED);
        break;
    case TW_EVENT_KERNEL_BEGIN:
    case TW_EVENT_STALL:
    case TW_EVENT_SFPU_BUSY:
    case TW_EVENT_ZONE_BEGIN:
    case TW_EVENT_ZONE_END:
    case TW_EVENT_PRINT:
        break;
    }
}

/* A check that has run out of memory is incomplete, so it stops the launch and follows nothing more. */
static bool can_go_on(tw_check *check) {
    if (check->arena.failed) {
        tw_sim_stop(check->chip->sim, TW_ENDED_OUT_OF_MEMORY);
    }
    return !check->arena.failed;
}

/* An event bears on its processor's core alone, unless it is a transfer's. */
__attribute__((noinline)) static void end_streaks_near(tw_check *check, const tw_event *event) {
    tw_end_streaks(check, event->processor->core);
    if (event->kind != TW_EVENT_TRANSFER_ISSUED && event->kind != TW_EVENT_TRANSFER_LANDED) {
        return;
    }
    const tw_transfer *transfer = event->transfer.transfer;
    const uint32_t end = event->kind == TW_EVENT_TRANSFER_ISSUED ? transfer->remote_count : event->transfer.remote + 1;
    for (uint32_t i = event->transfer.remote; i < end; i++) {
        if (!transfer->remotes[i].is_dram) {
            tw_end_streaks(check, transfer->remotes[i].index);
        }
    }
}

static void notify(tw_listener *self, const tw_event *event) {
    if (can_go_on((tw_check *)self)) {
        if (((tw_check *)self)->streaking_cores) {
            end_streaks_near((tw_check *)self, event);
        }
        dispatch((tw_check *)self, event);
    }
}

static tw_tag load(tw_listener *self, const tw_scalar_access *scalar) {
    return can_go_on((tw_check *)self) ? tw_follow_load((tw_check *)self, scalar) : (tw_tag){0};
}

static void store(tw_listener *self, const tw_scalar_access *scalar) {
    if (can_go_on((tw_check *)self)) {
        tw_follow_store((tw_check *)self, scalar);
    }
}

static void use(tw_listener *self, const tw_processor_state *processor, uint32_t taint, tw_use how) {
    static const char *const uses[] = {[TW_USE_AS_ADDRESS] = "an address",
                                       [TW_USE_IN_BRANCH] = "a branch",
                                       [TW_USE_IN_STORE] = "a store",
                                       [TW_USE_AS_ARGUMENT] = "a call of the API",
                                       [TW_USE_AS_PAYLOAD] = "a call of the API"};
    if (can_go_on((tw_check *)self)) {
        tw_check_use((tw_check *)self, processor, taint, uses[how], how == TW_USE_IN_STORE || how == TW_USE_AS_PAYLOAD);
    }
}

static uint32_t page_origin(tw_listener *self, const tw_processor_state *processor, tw_buffer_type buffer,
                            uint32_t base, uint32_t page, uint32_t address) {
    return tw_origin_of_page((tw_check *)self, processor->id, buffer, base, page, address);
}

void tw_start_listening(tw_check *check) {
    static const tw_memory_watcher watcher = {load, store, use, page_origin};
    const uint32_t ignored = TW_EVENT_BIT(KERNEL_BEGIN) | TW_EVENT_BIT(STALL) | TW_EVENT_BIT(SFPU_BUSY) |
                             TW_EVENT_BIT(ZONE_BEGIN) | TW_EVENT_BIT(ZONE_END) | TW_EVENT_BIT(PRINT);
    check->order = tw_order_create(check);
    check->shadow = TW_ARENA_NEW(&check->arena, tw_shadow, 1);
    check->taints = TW_ARENA_NEW(&check->arena, tw_taints, 1);
    if (can_go_on(check)) {
        check->listener = (tw_listener){.kinds = ~ignored, .notify = notify, .memory = &watcher};
        tw_sim_attach(check->chip->sim, &check->listener);
    }
}

static void conclude_core(tw_check *check, uint32_t core, const tw_outcome *outcome) {
    tw_conclude_bounds(check, core);
    tw_check_counter_races(check, core);
    for (uint32_t cb = 0; cb < TW_CBS; cb++) {
        if (check->cores[core].cbs[cb]) {
            tw_conclude_cb_pages(check, core, cb);
        }
        if (check->cores[core].cbs[cb] && outcome->ending == TW_ENDED_NORMALLY) {
            tw_conclude_cb_counts(check, core, cb);
        }
    }
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE && outcome->ending == TW_ENDED_BY_DEADLOCK; kind++) {
        const tw_processor_state *processor = tw_state_of(check, tw_processor_on(core, kind));
        if (processor && !processor->finished && processor->wait.kind == TW_WAITS_FOR_VALUE) {
            tw_check_missed_value(check, processor);
        }
    }
}

void tw_conclude_listening(tw_check *check, const tw_outcome *outcome) {
    for (uint32_t core = 0; core < check->cores_count; core++) {
        tw_end_streaks(check, core);
        conclude_core(check, core, outcome);
    }
    /* After a race, what the tensors hold depends on timing. */
    tw_conclude_results(check, outcome->ending == TW_ENDED_NORMALLY && !tw_findings_errors(check->findings));
}
