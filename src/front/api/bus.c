/* The hart's environment: what a kernel of this front end finds at each address (see tw_abi/memory_map.h). */
#include "chip/cb.h"
#include "chip/memory.h"
#include "chip/polling.h"
#include "front/api/calls.h"

static tw_windows windows_of(const tw_processor *p) {
    if (p->hart.is_watched) {
        return (tw_windows){0};
    }
    /* Semaphores lie below both windows. */
    const uint32_t end = tw_settled_end(p->core);
    const uint32_t first_store = tw_max(TW_ARGUMENTS_END, p->core->watchers ? tw_watched_limit(p->core) : 0);
    return (tw_windows){p->core->l1, tw_window_between(TW_ARGUMENTS_BASE, end), tw_window_between(first_store, end),
                        p->hart.ram.window};
}

static bool is_semaphore(uint32_t address) { return address - TW_SEMAPHORE_BASE < TW_SEMAPHORES * TW_SEMAPHORE_STRIDE; }
static bool is_argument(uint32_t address) { return address >= TW_ARGUMENTS_BASE && address < TW_ARGUMENTS_END; }

static tw_step_result load_l1(tw_processor *p, const tw_instruction *at, tw_scalar_access *load) {
    tw_finish_work_near(p, load->address);
    load->value = tw_read_scalar(p->core->l1 + load->address, load->bytes);
    if (is_argument(load->address)) { /* which nobody waits for */
        load->flags &= TW_ACCESS_DECIDES;
        return tw_finish_l1_load(p, at, load);
    }
    load->flags |= is_semaphore(load->address) ? TW_ACCESS_POLLS : 0;
    const tw_step_result admitted = tw_admit_shared_load(p, load);
    return admitted == TW_STEP_DONE ? tw_finish_l1_load(p, at, load) : admitted;
}

static tw_step_result load_cb_counter(tw_processor *p, const tw_instruction *at, tw_scalar_access *load,
                                      tw_cb_register counter) {
    load->value = tw_cb_read(p->core, counter) & (load->bytes == 1 ? UINT8_MAX : UINT16_MAX);
    load->flags |= TW_ACCESS_POLLS;
    const tw_step_result admitted = tw_admit_shared_load(p, load);
    if (admitted != TW_STEP_DONE) {
        return admitted;
    }
    TW_EMIT_NOW(p, CB_COUNTER_LOADED, .cb = {counter.end, counter.index, load->value});
    p->state.cycle = tw_time_l1_load(&p->hart, p->state.cycle);
    return tw_hart_deliver(&p->hart, at, load->value, (tw_tag){0}, TW_COST_L1_LOAD);
}

static tw_step_result route_load(tw_processor *p, const tw_instruction *at, uint32_t bytes) {
    tw_scalar_access load = tw_describe_load(p, at, bytes);
    const uint32_t address = load.address;
    const tw_image *image = &tw_binary_of(&p->state)->image;
    tw_cb_register counter;
    if (address % bytes != 0) {
        return tw_refuse_access(p, "load from", address, bytes);
    }
    if (address < TW_L1_BYTES) {
        return load_l1(p, at, &load);
    }
    if (address >= TW_CODE_BASE && (uint64_t)address - TW_CODE_BASE + bytes <= image->code_bytes) {
        return tw_hart_deliver(&p->hart, at, tw_read_scalar(image->code + (address - TW_CODE_BASE), bytes), (tw_tag){0},
                               TW_COST_PRIVATE_LOAD);
    }
    if (tw_find_cb_register(address, &counter)) {
        return load_cb_counter(p, at, &load, counter);
    }
    if (bytes != 4 || address < TW_WALL_CLOCK_LOW || address > TW_WALL_CLOCK_HIGH) {
        return tw_refuse_access(p, "load from", address, bytes);
    }
    tw_poll_disarm(p);
    const uint64_t clock = address == TW_WALL_CLOCK_LOW ? p->state.cycle : p->state.cycle >> 32;
    return tw_hart_deliver(&p->hart, at, (uint32_t)clock, (tw_tag){0}, TW_COST_REGISTER_LOAD);
}

static void store_cb_counter(tw_processor *p, const tw_instruction *at, const tw_scalar_access *store,
                             tw_cb_register counter) {
    if (p->hart.sim->watcher) {
        tw_hart_use(&p->hart, at->rs2, TW_USE_IN_STORE);
    }
    TW_EMIT_NOW(p, CB_COUNTER_STORED, .cb = {counter.end, counter.index, store->value});
    p->state.cycle = tw_time_l1_store(&p->hart, p->state.cycle, store->address) + 1;
    if (tw_cb_read(p->core, counter) != (uint16_t)store->value) {
        tw_poll_disarm(p);
    }
    tw_cb_write(tw_chip_of(p), p->core, counter, (uint16_t)store->value, p->state.cycle, tw_cause_of(p));
}

static tw_step_result route_store(tw_processor *p, const tw_instruction *at, uint32_t bytes) {
    const tw_scalar_access store = tw_describe_store(p, at, bytes);
    tw_cb_register counter;
    const bool is_counter = tw_find_cb_register(store.address, &counter);
    if (store.address % bytes != 0) {
        return tw_refuse_access(p, "store to", store.address, bytes);
    }
    if ((is_counter || is_semaphore(store.address)) && tw_is_ahead(p)) {
        return TW_STEP_EARLY;
    }
    if (store.address - TW_PRIVATE_BASE < p->hart.ram.window.bytes) {
        tw_store_private(p, at, &store);
    } else if (store.address < TW_L1_BYTES) {
        tw_finish_work_near(p, store.address);
        tw_store_l1(p, &store);
    } else if (is_counter) {
        store_cb_counter(p, at, &store, counter);
    } else {
        return tw_refuse_access(p, "store to", store.address, bytes);
    }
    return TW_STEP_DONE;
}

static void open_windows(tw_hart *hart, tw_windows *windows) { *windows = windows_of(tw_processor_of(hart)); }

static tw_step_result load(tw_hart *hart, const tw_instruction *at, uint32_t bytes, tw_windows *windows) {
    const tw_step_result result = route_load(tw_processor_of(hart), at, bytes);
    open_windows(hart, windows);
    return result;
}

static tw_step_result store(tw_hart *hart, const tw_instruction *at, uint32_t bytes, tw_windows *windows) {
    const tw_step_result result = route_store(tw_processor_of(hart), at, bytes);
    open_windows(hart, windows);
    return result;
}

/* A kernel is one piece of code. */
static const tw_code *fetch(tw_hart *hart, uint32_t pc) {
    TW_RAISE(tw_processor_of(hart), BUS_ERROR, "a jump to address 0x%X, which is not in the kernel's code", pc);
    return NULL;
}

/* This front end's binaries have no coprocessor instructions: see its tw_dialect. */
const tw_hart_env tw_api_env = {.fetch = fetch,
                                .load = load,
                                .store = store,
                                .atomic = tw_run_atomic,
                                .ecalls = tw_calls,
                                .hint = tw_follow_note,
                                .open_windows = open_windows};
