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

static inline bool is_ready_for(tw_check *check, const tw_event *event) {
    if (!can_go_on(check)) {
        return false;
    }
    if (check->streaking_cores) {
        end_streaks_near(check, event);
    }
    return true;
}

static void follow_exit(tw_check *check, const tw_processor_state *processor) {
    tw_check_exit(check, processor);
    tw_check_state_at_exit(check, processor);
}

static void follow_barrier(tw_check *check, const tw_processor_state *processor, const tw_noc_event *barrier) {
    tw_check_barrier(check, processor, barrier);
    tw_check_counts(check, processor, barrier);
}

static void follow_signal(tw_check *check, const tw_event *event, bool is_awaited) {
    tw_follow_signal(check, event->processor, &event->signal, is_awaited);
    tw_section_signals(check, event->processor, &event->signal, is_awaited);
}

/* X(kind of event, what is done with `check` and `event`) */
#define FOLLOWED(X)                                                                   \
    X(KERNEL_END, follow_exit(check, event->processor))                               \
    X(CB_REQUESTED, tw_follow_cb(check, event))                                       \
    X(CB_ACQUIRED, tw_follow_cb(check, event))                                        \
    X(CB_ADVANCED, tw_follow_cb(check, event))                                        \
    X(CB_COUNTER_LOADED, tw_follow_cb(check, event))                                  \
    X(CB_COUNTER_STORED, tw_follow_cb(check, event))                                  \
    X(TRANSFER_ISSUED, tw_transfer_issued(check, event->processor, &event->transfer)) \
    X(TRANSFER_LANDED, tw_transfer_landed(check, &event->transfer))                   \
    X(TRANSFER_RETIRED, tw_transfer_retired(check, event->transfer.transfer))         \
    X(NOC_AWAITED, follow_barrier(check, event->processor, &event->noc))              \
    X(NOC_COMPLETED, tw_transfers_completed(check, event->processor, &event->noc))    \
    X(NOC_STATE_SET, tw_follow_noc_state(check, event->processor, &event->noc_state)) \
    X(FLAG_WAITED, tw_follow_flag_wait(check, event->processor, &event->flag))        \
    X(HANDOVER, tw_follow_handover(check, event->processor, &event->handover))        \
    X(UNIT_SET_UP, tw_follow_setup(check, event->processor, &event->setup))           \
    X(BLOCK, tw_follow_block(check, event->processor, &event->block))                 \
    X(JOB, tw_follow_job(check, event->processor, &event->job))                       \
    X(SFPI, tw_follow_sfpi(check, event->processor, &event->sfpi))                    \
    X(OPERATION, tw_follow_operation(check, event->processor, &event->operation))     \
    X(UNIT_WORK, tw_follow_work(check, event->processor, &event->work))               \
    X(SIGNALLED, follow_signal(check, event, false))                                  \
    X(SIGNAL_AWAITED, follow_signal(check, event, true))

/* A kind that is in neither list, or in both, does not compile. */
#define IGNORED(X) X(KERNEL_BEGIN, ) X(STALL, ) X(SFPU_BUSY, ) X(ZONE_BEGIN, ) X(ZONE_END, ) X(PRINT, )
#define LIST(kind, action) LISTED_##kind,
enum { FOLLOWED(LIST) IGNORED(LIST) KINDS_LISTED };
_Static_assert((int)KINDS_LISTED == (int)TW_EVENT_KINDS, "every kind of event is followed or ignored");

#define DEFINE(kind, action)                                          \
    static void on_##kind(tw_listener *self, const tw_event *event) { \
        tw_check *check = (tw_check *)self;                           \
        if (is_ready_for(check, event)) {                             \
            action;                                                   \
        }                                                             \
    }
FOLLOWED(DEFINE)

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
#define HANDLER(kind, action) [TW_EVENT_##kind] = on_##kind,
    static const tw_listener listener = {{FOLLOWED(HANDLER)}, &watcher};
    check->order = tw_order_create(check);
    check->shadow = TW_ARENA_NEW(&check->arena, tw_shadow, 1);
    check->taints = TW_ARENA_NEW(&check->arena, tw_taints, 1);
    if (can_go_on(check)) {
        check->listener = listener;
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
