/* A circular buffer is two counters in the core's registers, and two cursors in each processor's private RAM.
 * As on the card, push and pop never wait and never check: the checker listens and does that.
 *
 * A data-movement processor adds to a counter. A compute thread keeps its own count, and its unit overwrites the
 * counter with that once it has finished its earlier work. */
#include "chip/calls.h"
#include "chip/polling.h"

typedef struct {
    tw_alarm alarm;
    tw_core_state *core;
    uint16_t *counter;
    uint16_t value, cb;
    tw_cause cause;
} late_update;

static bool names_cb(tw_chip *chip, const tw_processor *p, uint32_t cb) {
    return cb < TW_CBS || tw_raise(chip, p, TW_FAULT_CB, "there is no CB %u: a core has CBs 0 to %u", cb, TW_CBS - 1);
}

bool tw_has_cb(tw_chip *chip, const tw_processor *p, uint32_t cb) {
    return names_cb(chip, p, cb) && ((p->core->setup->cb_mask >> cb & 1) ||
                                     tw_raise(chip, p, TW_FAULT_CB, "the program gives this core no CB %u", cb));
}

uint8_t tw_cb_format_code(const tw_core_state *core, uint32_t cb) {
    return cb < TW_CBS && (core->setup->cb_mask >> cb & 1) ? (uint8_t)core->setup->cbs[cb].dtype : TW_NO_FORMAT;
}

uint16_t *tw_cb_register(tw_core_state *core, uint32_t offset) {
    const uint32_t cb = offset / TW_CB_REGISTERS_STRIDE;
    const uint32_t field = offset % TW_CB_REGISTERS_STRIDE;
    if (cb >= TW_CBS || (field != TW_CB_PUSHED_OFFSET && field != TW_CB_POPPED_OFFSET)) {
        return NULL;
    }
    return field == TW_CB_PUSHED_OFFSET ? &core->cbs[cb].pushed : &core->cbs[cb].popped;
}

static uint32_t pages_found(const tw_processor *p, tw_wait_kind kind, uint32_t cb) {
    const tw_cb_counters *counters = &p->core->cbs[cb];
    const tw_cb_interface *own = &p->firmware.cbs[cb];
    if (kind == TW_WAITS_FOR_PAGES) {
        return (uint16_t)(counters->pushed - (tw_is_compute(p) ? own->tiles_acked : counters->popped));
    }
    const uint16_t filled = (uint16_t)((tw_is_compute(p) ? own->tiles_received : counters->pushed) - counters->popped);
    return (uint16_t)(own->fifo_num_pages - filled);
}

void tw_cb_changed(tw_chip *chip, tw_core_state *core, uint32_t cb, uint64_t cycle, tw_cause cause) {
    for (uint32_t left = core->cb_waiters; left; left &= left - 1) {
        tw_processor *p = &core->processors[__builtin_ctz(left)];
        tw_wait *wait = &p->seen.wait;
        if (wait->object == cb) {
            wait->found = pages_found(p, wait->kind, cb);
            if (wait->found >= wait->wanted) {
                core->cb_waiters &= (uint8_t) ~(1U << p->seen.kind);
                tw_wake(chip, p, cycle, cause);
            }
        }
    }
    if (core->watchers) {
        tw_wake_cb_pollers(chip, core, cycle, cause);
    }
}

static bool wait_for_pages(tw_chip *chip, tw_processor *p, tw_wait_kind kind) {
    const uint32_t cb = tw_arguments(p)[0];
    if (!names_cb(chip, p, cb)) {
        return false;
    }
    const tw_wait wait = {kind, cb, tw_arguments(p)[1], pages_found(p, kind, cb)};
    if (wait.found < wait.wanted) {
        p->core->cb_waiters |= (uint8_t)(1U << p->seen.kind);
        return tw_block(p, wait);
    }
    p->seen.cycle += p->was_blocked ? TW_COST_CB_WAKE : TW_COST_CB_CALL;
    return true;
}

bool tw_call_CB_WAIT(tw_chip *chip, tw_processor *p) { return wait_for_pages(chip, p, TW_WAITS_FOR_PAGES); }
bool tw_call_CB_RESERVE(tw_chip *chip, tw_processor *p) { return wait_for_pages(chip, p, TW_WAITS_FOR_ROOM); }

static bool test_pages(tw_chip *chip, tw_processor *p, tw_wait_kind kind) {
    const uint32_t cb = tw_arguments(p)[0];
    if (!names_cb(chip, p, cb)) {
        return false;
    }
    const bool tests_pages = kind == TW_WAITS_FOR_PAGES;
    const uint32_t offset = cb * TW_CB_REGISTERS_STRIDE + (tests_pages ? TW_CB_PUSHED_OFFSET : TW_CB_POPPED_OFFSET);
    if (!tw_poll(chip, p, TW_CB_REGISTERS_BASE + offset, *tw_cb_register(p->core, offset))) {
        return false;
    }
    p->x[TW_A0] = pages_found(p, kind, cb) >= tw_arguments(p)[1];
    p->seen.cycle += TW_COST_CB_CALL;
    return true;
}

bool tw_call_CB_TEST_WAIT(tw_chip *chip, tw_processor *p) { return test_pages(chip, p, TW_WAITS_FOR_PAGES); }
bool tw_call_CB_TEST_RESERVE(tw_chip *chip, tw_processor *p) { return test_pages(chip, p, TW_WAITS_FOR_ROOM); }

static void apply_late(tw_chip *chip, tw_alarm *alarm) {
    late_update *update = (late_update *)alarm;
    *update->counter = update->value;
    tw_cb_changed(chip, update->core, update->cb, alarm->cycle, update->cause);
    tw_give_block(chip, update, sizeof *update);
}

static bool advance(tw_chip *chip, tw_processor *p, uint32_t *cursor, uint16_t *own_count, uint16_t *counter) {
    const uint32_t cb = tw_arguments(p)[0];
    const uint32_t pages = tw_arguments(p)[1];
    const tw_cb_interface *own = &p->firmware.cbs[cb];
    const tw_cause cause = tw_cause_of(p);
    *cursor += pages * own->fifo_page_size;
    /* A data-movement processor's cursor wraps only by landing exactly on the end. */
    if (*cursor == own->fifo_limit || (tw_is_compute(p) && *cursor > own->fifo_limit)) {
        *cursor -= own->fifo_size;
    }
    p->seen.cycle += TW_COST_CB_CALL;
    const uint64_t visible = cause.cycle + TW_COST_CB_CALL / 2;
    if (!tw_is_compute(p)) {
        *counter = (uint16_t)(*counter + pages);
        tw_cb_changed(chip, p->core, cb, visible, cause);
        return true;
    }
    *own_count = (uint16_t)(*own_count + pages);
    late_update *update = tw_take_block(chip, sizeof *update);
    if (!update) {
        return false;
    }
    *update = (late_update){{.ring = apply_late}, p->core, counter, *own_count, (uint16_t)cb, cause};
    /* Each in a cycle of its own, so that a later count never lands first. */
    p->last_update_cycle = tw_max64(tw_max64(visible, tw_unit_free(p)), p->last_update_cycle + 1);
    tw_agenda_set(&chip->agenda, &update->alarm, p->last_update_cycle);
    return true;
}

bool tw_call_CB_PUSH(tw_chip *chip, tw_processor *p) {
    const uint32_t cb = tw_arguments(p)[0];
    if (!names_cb(chip, p, cb)) {
        return false;
    }
    tw_cb_interface *own = &p->firmware.cbs[cb];
    own->fifo_wr_tile_ptr = 0;
    return advance(chip, p, &own->fifo_wr_ptr, &own->tiles_received, &p->core->cbs[cb].pushed);
}

bool tw_call_CB_POP(tw_chip *chip, tw_processor *p) {
    const uint32_t cb = tw_arguments(p)[0];
    if (!names_cb(chip, p, cb)) {
        return false;
    }
    tw_cb_interface *own = &p->firmware.cbs[cb];
    return advance(chip, p, &own->fifo_rd_ptr, &own->tiles_acked, &p->core->cbs[cb].popped);
}
