/* The calls on a circular buffer, which is the chip's two counters and two cursors in each processor's private RAM.
 * As on the card, push and pop never wait and never check: the checker listens and does that.
 *
 * A data-movement processor adds to a counter. A compute thread keeps its own count, and its unit overwrites the
 * counter with that once it has finished its earlier work. */
#include "chip/cb.h"
#include "chip/polling.h"
#include "front/api/calls.h"

static bool names_cb(const tw_processor *p, uint32_t cb) {
    return cb < TW_CBS || TW_RAISE(p, NO_SUCH_CB, "there is no CB %u: a core has CBs 0 to %u", cb, TW_CBS - 1);
}

bool tw_has_cb(const tw_processor *p, uint32_t cb) {
    return names_cb(p, cb) && ((tw_api_of(p)->core->info->cb_mask >> cb & 1) ||
                               TW_RAISE(p, NO_SUCH_CB, "the program gives this core no CB %u", cb));
}

uint8_t tw_cb_format_code(const tw_processor *p, uint32_t cb) {
    const tw_core_info *info = tw_api_of(p)->core->info;
    return cb < TW_CBS && (info->cb_mask >> cb & 1) ? (uint8_t)info->cbs[cb].dtype : TW_NO_FORMAT;
}

/* The pages that are filled at the front, or free at the back. */
static uint32_t pages_found(const tw_processor *p, tw_cb_end end, uint32_t cb) {
    const tw_cb_counters *counters = &p->core->cbs[cb];
    const tw_cb_interface *own = &tw_api_of(p)->firmware.cbs[cb];
    if (end == TW_FRONT) {
        return (uint16_t)(counters->pushed - (tw_is_compute(p) ? own->tiles_acked : counters->popped));
    }
    const uint16_t filled = (uint16_t)((tw_is_compute(p) ? own->tiles_received : counters->pushed) - counters->popped);
    return (uint16_t)(own->fifo_num_pages - filled);
}

void tw_wake_cb_waiters(tw_tensix_core *core, uint32_t cb, uint64_t cycle, tw_cause cause) {
    for (uint32_t left = core->cb_waiters; left; left &= left - 1) {
        tw_processor *p = core->processors[__builtin_ctz(left)];
        tw_wait *wait = &p->state.wait;
        if (wait->object == cb) {
            wait->found = pages_found(p, wait->kind == TW_WAITS_FOR_PAGES ? TW_FRONT : TW_BACK, cb);
            if (wait->found >= wait->wanted) {
                core->cb_waiters &= (uint8_t) ~(1U << p->state.kind);
                tw_wake(p, cycle, cause);
            }
        }
    }
}

static tw_cb_event request_of(const tw_processor *p, tw_cb_end end) {
    return (tw_cb_event){end, tw_arguments(p)[0], tw_arguments(p)[1]};
}

static bool wait_for_pages(tw_processor *p, tw_cb_end end) {
    const tw_cb_event request = request_of(p, end);
    if (!names_cb(p, request.index)) {
        return false;
    }
    if (tw_is_first_attempt(p)) {
        TW_EMIT_NOW(p, CB_REQUESTED, .cb = request);
    }
    const uint32_t found = pages_found(p, end, request.index);
    if (found < request.pages) {
        p->core->cb_waiters |= (uint8_t)(1U << p->state.kind);
        return tw_block_on(p, (tw_wait){end == TW_FRONT ? TW_WAITS_FOR_PAGES : TW_WAITS_FOR_ROOM, request.index,
                                        request.pages, found});
    }
    p->state.cycle += p->was_blocked ? TW_COST_CB_WAKE : TW_COST_CB_CALL;
    TW_EMIT_NOW(p, CB_ACQUIRED, .cb = request);
    return true;
}

bool tw_call_CB_WAIT(tw_processor *p) { return wait_for_pages(p, TW_FRONT); }
bool tw_call_CB_RESERVE(tw_processor *p) { return wait_for_pages(p, TW_BACK); }

static bool test_pages(tw_processor *p, tw_cb_end end) {
    const tw_cb_event request = request_of(p, end);
    const tw_cb_register other_end = {request.index, end == TW_FRONT ? TW_BACK : TW_FRONT};
    if (!names_cb(p, request.index) || !tw_poll(p, tw_cb_register_address(other_end), tw_cb_read(p->core, other_end))) {
        return false;
    }
    p->hart.x[TW_A0] = pages_found(p, end, request.index) >= request.pages;
    p->state.cycle += TW_COST_CB_CALL;
    if (p->hart.x[TW_A0]) {
        TW_EMIT_NOW(p, CB_ACQUIRED, .cb = request);
    }
    return true;
}

bool tw_call_CB_TEST_WAIT(tw_processor *p) { return test_pages(p, TW_FRONT); }
bool tw_call_CB_TEST_RESERVE(tw_processor *p) { return test_pages(p, TW_BACK); }

static void move_cursor(const tw_processor *p, tw_cb_interface *own, tw_cb_end end, uint32_t pages) {
    uint32_t *cursor = end == TW_BACK ? &own->fifo_wr_ptr : &own->fifo_rd_ptr;
    *cursor += pages * own->fifo_page_size;
    /* A data-movement processor's cursor wraps only by landing exactly on the end. */
    if (*cursor == own->fifo_limit || (tw_is_compute(p) && *cursor > own->fifo_limit)) {
        *cursor -= own->fifo_size;
    }
    own->fifo_wr_tile_ptr = end == TW_BACK ? 0 : own->fifo_wr_tile_ptr;
}

static bool advance(tw_processor *p, tw_cb_end end) {
    const tw_cb_event step = request_of(p, end);
    if (!names_cb(p, step.index)) {
        return false;
    }
    TW_EMIT_NOW(p, CB_ADVANCED, .cb = step);
    tw_cb_interface *own = &tw_api_of(p)->firmware.cbs[step.index];
    const tw_cb_register counter = {step.index, end};
    const tw_cause cause = tw_cause_of(p);
    const uint64_t visible = cause.cycle + TW_COST_CB_CALL / 2;
    move_cursor(p, own, end, step.pages);
    p->state.cycle += TW_COST_CB_CALL;
    if (!tw_is_compute(p)) {
        tw_cb_write(tw_chip_of(p), p->core, counter, (uint16_t)(tw_cb_read(p->core, counter) + step.pages), visible,
                    cause);
        return true;
    }
    uint16_t *count = end == TW_BACK ? &own->tiles_received : &own->tiles_acked;
    *count = (uint16_t)(*count + step.pages);
    /* Each in a cycle of its own, so that a later count never lands first. */
    uint64_t *cycle = &tw_api_of(p)->backlog.last_cb_write_cycle;
    *cycle = tw_max64(tw_max64(visible, tw_unit_free(p)) + TW_COST_CB_STORE, *cycle + 1);
    return tw_cb_schedule_write(tw_chip_of(p), p->core, counter, *count, *cycle, cause);
}

bool tw_call_CB_PUSH(tw_processor *p) { return advance(p, TW_BACK); }
bool tw_call_CB_POP(tw_processor *p) { return advance(p, TW_FRONT); }
