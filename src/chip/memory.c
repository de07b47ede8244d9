#include "chip/memory.h"

#include "chip/polling.h"

/* Just below private RAM a store is taken for the stack's. */
enum { STACK_OVERSHOOT_BYTES = 0x10000 };

tw_step_result tw_refuse_access(const tw_processor *p, const char *what, uint32_t address, uint32_t bytes) {
    if (address % bytes != 0) {
        TW_RAISE(p, MISALIGNED, "a %u-byte %s address 0x%X, which is no multiple of %u", bytes, what, address, bytes);
    } else if (address >= TW_REGISTERS_BASE) {
        TW_RAISE(p, NOT_MODELLED, "a %s the hardware register at 0x%X is not modelled", what, address);
    } else if (TW_PRIVATE_BASE - 1 - address < STACK_OVERSHOOT_BYTES) {
        TW_RAISE(p, STACK_OVERFLOW, "a %s 0x%X, just below private RAM: the stack has overflowed", what, address);
    } else {
        TW_RAISE(p, BUS_ERROR, "a %s address 0x%X, which is in neither L1 nor private RAM", what, address);
    }
    return TW_STEP_HALTS;
}

tw_scalar_access tw_describe_load(tw_processor *p, const tw_instruction *at, uint32_t bytes) {
    return (tw_scalar_access){.processor = &p->state,
                              .address = p->hart.x[at->rs1] + at->imm,
                              .bytes = bytes,
                              .flags = at->flags,
                              .address_tag = p->hart.tags[at->rs1],
                              .streaks = &p->hart.streaks};
}

tw_scalar_access tw_describe_store(tw_processor *p, const tw_instruction *at, uint32_t bytes) {
    tw_scalar_access store = tw_describe_load(p, at, bytes);
    store.value = p->hart.x[at->rs2] & UINT32_MAX >> (32 - 8 * bytes);
    store.value_tag = p->hart.tags[at->rs2];
    return store;
}

tw_step_result tw_admit_shared_load(tw_processor *p, const tw_scalar_access *load) {
    if (!(load->flags & TW_ACCESS_POLLS)) {
        if (p->hart.is_watched) {
            tw_poll_note_read(p, load->address);
        }
        return TW_STEP_DONE;
    }
    return tw_is_ahead(p) ? TW_STEP_EARLY : tw_poll(p, load->address, load->value) ? TW_STEP_DONE : TW_STEP_HALTS;
}

tw_step_result tw_finish_l1_load(tw_processor *p, const tw_instruction *at, const tw_scalar_access *load) {
    tw_listener *watcher = p->hart.sim->watcher;
    const tw_tag tag = watcher ? watcher->memory->load(watcher, load) : (tw_tag){0};
    p->state.cycle = tw_time_l1_load(&p->hart, p->state.cycle);
    return tw_hart_deliver(&p->hart, at, load->value, tag, TW_COST_L1_LOAD);
}

/* Returns whether that changed anything. Only such a store ends the watch on a polling loop. */
static bool write_bytes(tw_processor *p, uint8_t *target, const tw_scalar_access *store) {
    if (tw_read_scalar(target, store->bytes) == store->value) {
        return false;
    }
    tw_copy_scalar(target, &store->value, store->bytes);
    tw_poll_disarm(p);
    return true;
}

void tw_store_l1(tw_processor *p, const tw_scalar_access *store) {
    tw_listener *watcher = p->hart.sim->watcher;
    if (watcher) {
        watcher->memory->store(watcher, store);
    }
    p->state.cycle = tw_time_l1_store(&p->hart, p->state.cycle, store->address) + 1;
    if (write_bytes(p, p->core->l1 + store->address, store)) {
        const tw_cause cause = tw_cause_of(p);
        tw_wake_watchers(p->core, store->address, store->bytes, cause.cycle, &cause);
    }
}

void tw_store_private(tw_processor *p, const tw_instruction *at, const tw_scalar_access *store) {
    const uint32_t offset = store->address - p->hart.ram.window.first;
    write_bytes(p, p->hart.ram.bytes + offset, store);
    if (p->hart.sim->watcher) {
        tw_tag_private_store(&p->hart, offset, store->bytes, at->rs2);
    }
    ++p->state.cycle;
}

static uint32_t atomic_result(tw_atomic operation, uint32_t a, uint32_t b) {
    switch (operation) {
#define CASE(name, funct5, result) \
    case TW_ATOMIC_##name:         \
        return (result);
        TW_ATOMICS(CASE)
#undef CASE
    }
    return a;
}

tw_step_result tw_run_atomic(tw_hart *hart, const tw_instruction *at) {
    tw_processor *p = tw_processor_of(hart);
    tw_scalar_access access = tw_describe_store(p, at, sizeof(uint32_t));
    const uint32_t operand = access.value;
    access.address = hart->x[at->rs1];
    access.flags = TW_ACCESS_ATOMIC | TW_ACCESS_POLLS;
    if (access.address >= TW_L1_BYTES) {
        TW_RAISE(p, BUS_ERROR, "an atomic instruction on address 0x%X: atomics reach only L1, not private RAM",
                 access.address);
        return TW_STEP_HALTS;
    }
    if (access.address % access.bytes != 0) {
        TW_RAISE(p, MISALIGNED, "an atomic instruction on address 0x%X, which is no multiple of 4", access.address);
        return TW_STEP_HALTS;
    }
    tw_before_l1_access(tw_chip_of(p), p->core, access.address, access.bytes, true);
    access.value = tw_read_scalar(p->core->l1 + access.address, access.bytes);
    const tw_step_result admitted = tw_admit_shared_load(p, &access);
    if (admitted != TW_STEP_DONE) {
        return admitted;
    }
    const uint32_t old = access.value;
    tw_listener *watcher = hart->sim->watcher;
    const tw_tag tag = watcher ? watcher->memory->load(watcher, &access) : (tw_tag){0};
    access.value = atomic_result((tw_atomic)at->imm, old, operand);
    access.value_tag.taint = tw_max(access.value_tag.taint, at->imm == TW_ATOMIC_SWAP ? 0 : tag.taint);
    /* It waits for every earlier load and store. */
    p->state.cycle = tw_max64(p->state.cycle, tw_max64(hart->all_ready, hart->l1.stores_done_quarters / 4));
    tw_store_l1(p, &access);
    --p->state.cycle; /* the store and the load share one cycle of issue */
    return tw_hart_deliver(hart, at, old, tag, TW_COST_L1_ATOMIC);
}
