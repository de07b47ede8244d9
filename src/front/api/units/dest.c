/* The hand-over of Dest between math and pack. */
#include "front/api/units/common.h"

static const tw_wait for_free_dest = {.kind = TW_WAITS_FOR_FREE_DEST};
static const tw_wait for_commit = {.kind = TW_WAITS_FOR_COMMIT};

static bool emit_handover(const tw_processor *p, tw_handover_kind kind) {
    TW_EMIT_NOW(p, HANDOVER, .handover.kind = kind);
    return true;
}

/* Until at most `held` commits are left that pack has not released. */
static bool await_releases(tw_processor *p, uint32_t held) {
    tw_units *units = tw_units_of(p);
    if (units->committed - units->released > held) {
        return tw_block_on(p, for_free_dest);
    }
    if (units->committed > held) {
        tw_await_handover(p, for_free_dest, &units->releases[(units->committed - held - 1) % 2], &units->math_free);
    }
    p->state.cycle += TW_COST_DEST_HANDOVER;
    return true;
}

bool tw_call_MATH_START(tw_processor *p) {
    if (!tw_on_thread(p, TW_MATH) || !await_releases(p, 0)) {
        return false;
    }
    tw_units *units = tw_units_of(p);
    units->math_started = true;
    units->math_half = 0;
    p->state.cycle = tw_max64(p->state.cycle, units->math_free) + TW_COST_COMPUTE_START;
    return emit_handover(p, TW_DEST_RESTARTED);
}

bool tw_call_DEST_ACQUIRE(tw_processor *p) {
    return tw_on_thread(p, TW_MATH) && await_releases(p, tw_units_of(p)->config->full_sync ? 0 : 1) &&
           emit_handover(p, TW_DEST_ACQUIRED);
}

bool tw_call_DEST_COMMIT(tw_processor *p) {
    if (!tw_on_thread(p, TW_MATH)) {
        return false;
    }
    tw_units *units = tw_units_of(p);
    units->math_half ^= !units->config->full_sync;
    const uint64_t done = tw_max64(p->state.cycle, units->math_free) + TW_COST_DEST_HANDOVER;
    units->math_free = done + TW_COST_MATH_TURNOVER;
    tw_hand_over(p, &units->commits[units->committed++ % 2], done, TW_PACK, for_commit);
    p->state.cycle += TW_COST_DEST_HANDOVER;
    return emit_handover(p, TW_DEST_COMMITTED);
}

bool tw_call_DEST_WAIT(tw_processor *p) {
    if (!tw_on_thread(p, TW_PACK)) {
        return false;
    }
    tw_units *units = tw_units_of(p);
    if (units->committed == units->released) {
        return tw_block_on(p, for_commit);
    }
    tw_await_handover(p, for_commit, &units->commits[units->released % 2], &units->pack_free);
    units->pack_free += TW_COST_PACK_SET_UP;
    p->state.cycle += TW_COST_DEST_HANDOVER;
    return emit_handover(p, TW_DEST_AWAITED);
}

bool tw_call_DEST_RELEASE(tw_processor *p) {
    if (!tw_on_thread(p, TW_PACK)) {
        return false;
    }
    tw_units *units = tw_units_of(p);
    const uint64_t done = tw_max64(p->state.cycle, units->pack_free) + TW_COST_PACK_DRAIN;
    units->pack_free = done;
    tw_job clear = {.kind = TW_JOB_CLEAR,
                    .clear = {(uint8_t)(units->pack_half * units->dest_tiles), (uint8_t)units->dest_tiles}};
    if (!tw_queue_job(p, &clear, 0, 0, &(tw_job_event){.start = done, .end = done})) {
        return false;
    }
    units->pack_half ^= !units->config->full_sync;
    if (units->released != units->committed) { /* the card's semaphore stops at 0 */
        tw_hand_over(p, &units->releases[units->released++ % 2], done, TW_MATH, for_free_dest);
    }
    p->state.cycle += TW_COST_DEST_HANDOVER;
    return emit_handover(p, TW_DEST_RELEASED);
}
