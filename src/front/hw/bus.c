/* The hart's environment: what a processor finds at each address.
 *
 * A processor may run ahead of the chip's clock. It waits for the clock only where its order among others matters: to
 * start a transfer, to store a flag, or to use a mailbox. */
#include <string.h>

#include "chip/mailbox.h"
#include "chip/memory.h"
#include "front/hw/coprocessor.h"
#include "front/hw/events/events.h"
#include "front/hw/waits.h"

#define MAILBOXES 0xFFEC0000U
enum { MAILBOX_BYTES = 0x1000, MAILBOX_COUNT = 4, MAILBOX_QUERY = 4 };

/* A processor that has been quiet for so long may be in a polling loop that the analysis has missed. */
enum { QUIET_CYCLES = 1000 };

static void open_windows(const tw_hw_processor *own, tw_windows *windows) {
    const tw_processor *p = &own->base;
    *windows = (tw_windows){.l1 = p->core->l1};
    if (p->hart.is_watched) {
        return;
    }
    windows->private_stores = tw_private_stores(&p->hart);
    if (own->kernel.is_checked) {
        return;
    }
    const uint32_t end = tw_settled_end(p->core);
    windows->l1_loads = tw_window_between(TW_LAUNCH_AREA_END, end);
    windows->l1_stores = tw_window_between(tw_max(p->core->system_end, tw_watched_limit(p->core)), end);
}

__attribute__((cold)) static tw_step_result refuse(const tw_processor *p, const char *what, uint32_t address,
                                                   uint32_t bytes) {
    if (address % bytes == 0 && address >= TW_REGISTERS_BASE) {
        TW_RAISE(p, NOT_MODELLED, "a %u-byte %s %s at 0x%X is not modelled", bytes, what, tw_register_name(address),
                 address);
        return TW_STEP_HALTS;
    }
    return tw_refuse_access(p, what, address, bytes);
}

static tw_step_result probe_for_loop(tw_hw_processor *own, tw_scalar_access *load) {
    const uint64_t last_poll = own->base.poller.last_cycle;
    own->waiter.last_address = load->address;
    own->waiter.last_value = load->value;
    own->base.hart.polls = tw_max(own->base.hart.polls, 1);
    const tw_step_result result = tw_admit_poll(own, load);
    own->base.poller.last_cycle = last_poll; /* or a long computation would pass for a starved poller */
    load->flags &= ~TW_ACCESS_POLLS;
    return result;
}

__attribute__((noinline)) static tw_step_result load_l1(tw_hw_processor *own, const tw_instruction *at, uint32_t bytes,
                                                        bool begins_turn) {
    tw_processor *p = &own->base;
    const uint32_t spinning = TW_ACCESS_POLLS | TW_ACCESS_MAY_SPIN;
    if ((at->flags & spinning) == spinning && !tw_skip_spinning(own, at)) {
        return TW_STEP_HALTS;
    }
    tw_scalar_access load = tw_describe_load(p, at, bytes);
    if (load.address < TW_LAUNCH_AREA_END && !tw_launch_area_loaded(own, load.address)) {
        return TW_STEP_EARLY;
    }
    tw_finish_work_near(p, load.address);
    memcpy(&load.value, p->core->l1 + (load.address & ~3U), sizeof load.value);
    load.value = tw_bits(load.value, load.address % 4 * 8, 8 * bytes);
    const bool probes = p->hart.is_watched ? p->state.pc == p->poller.anchor_pc
                                           : begins_turn && p->state.cycle > p->hart.last_contact_cycle + QUIET_CYCLES;
    const tw_step_result admitted = at->flags & TW_ACCESS_POLLS ? tw_admit_poll(own, &load)
                                    : probes                    ? probe_for_loop(own, &load)
                                                                : tw_admit_shared_load(p, &load);
    if (admitted != TW_STEP_DONE) {
        return admitted;
    }
    return tw_finish_l1_load(p, at, &load);
}

static tw_step_result load_register(tw_hw_processor *own, const tw_instruction *at, uint32_t address, uint32_t bytes) {
    tw_processor *p = &own->base;
    const uint32_t word = address & ~3U;
    uint64_t changes_at = TW_NEVER;
    uint32_t value = 0;
    const bool is_command = tw_is_command_buffer(word);
    if (!is_command && at->flags & TW_ACCESS_MAY_SPIN && !tw_skip_spinning(own, at)) {
        return TW_STEP_HALTS;
    }
    if (is_command) { /* which only the processor changes, as a command never has to wait there */
        value = *tw_command_field(&own->core->registers, word);
    } else if (tw_peek_register(own->core, word, p->state.cycle, &value, &changes_at)) {
        tw_scalar_access load = {.processor = &p->state, .address = address, .bytes = bytes, .value = value};
        if (changes_at != TW_NEVER) { /* nothing would wake it */
            tw_poll_disarm(p);
        }
        const tw_step_result admitted = changes_at == TW_NEVER ? tw_admit_poll(own, &load) : TW_STEP_DONE;
        if (admitted != TW_STEP_DONE) {
            return admitted;
        }
        if (own->kernel.follows_loads) {
            tw_follow_register_load(own, at, word, value);
        }
    } else if (!tw_read_register(own->core, word, p->state.cycle, &value)) {
        return refuse(p, "load from", address, bytes);
    } else if (tw_admit_clock_poll(own) != TW_STEP_DONE) {
        return TW_STEP_HALTS;
    }
    return tw_hart_deliver(&p->hart, at, tw_bits(value, address % 4 * 8, 8 * bytes), (tw_tag){0},
                           TW_COST_REGISTER_LOAD);
}

static bool is_mailbox(const tw_processor *p, uint32_t address, uint32_t bytes) {
    return address - MAILBOXES < MAILBOX_COUNT * MAILBOX_BYTES && bytes == 4 && p->state.kind != TW_NCRISC;
}

static tw_processor_kind mailbox_peer(uint32_t address) {
    const uint32_t number = (address - MAILBOXES) / MAILBOX_BYTES;
    return number ? (tw_processor_kind)(TW_UNPACK + number - 1) : TW_BRISC;
}

__attribute__((noinline)) static tw_step_result load_mailbox(tw_hw_processor *own, const tw_instruction *at,
                                                             uint32_t address) {
    tw_processor *p = &own->base;
    const tw_mailbox *mailbox = &p->core->mailboxes[mailbox_peer(address)][p->state.kind];
    tw_scalar_access load = {.processor = &p->state, .address = address, .value = mailbox->written != mailbox->read};
    if (address & MAILBOX_QUERY) {
        const tw_step_result admitted = tw_admit_poll(own, &load);
        if (admitted != TW_STEP_DONE) {
            return admitted;
        }
    } else if (tw_mailbox_read(p, mailbox_peer(address), &load.value)) {
        tw_note_action(own);
    } else {
        return TW_STEP_HALTS;
    }
    return tw_hart_deliver(&p->hart, at, load.value, (tw_tag){0}, 1);
}

static tw_step_result load(tw_hart *hart, const tw_instruction *at, uint32_t bytes, tw_windows *windows) {
    tw_hw_processor *own = tw_hw_of(tw_processor_of(hart));
    const uint32_t address = hart->x[at->rs1] + at->imm;
    if (address & (bytes - 1)) {
        return refuse(&own->base, "load from", address, bytes);
    }
    tw_step_result result = TW_STEP_DONE;
    if (address < TW_L1_BYTES) {
        result = load_l1(own, at, bytes, !windows->l1);
        open_windows(own, windows);
        return result;
    }
    if (tw_reaches_coprocessor(own, address)) {
        windows->l1_loads.bytes = windows->l1_stores.bytes = 0;
        return tw_load_from_coprocessor(own, at, address, bytes);
    }
    if (is_mailbox(&own->base, address, bytes)) {
        result = tw_catch_up(&own->base) ? load_mailbox(own, at, address) : TW_STEP_EARLY;
    } else {
        result = load_register(own, at, address, bytes);
    }
    if (hart->is_watched) {
        open_windows(own, windows);
    }
    return result;
}

static tw_step_result store_l1(tw_hw_processor *own, const tw_instruction *at, uint32_t bytes) {
    tw_processor *p = &own->base;
    const tw_scalar_access store = tw_describe_store(p, at, bytes);
    const bool is_system = store.address < p->core->system_end;
    if (is_system && !tw_catch_up(p)) {
        return TW_STEP_EARLY;
    }
    tw_finish_work_near(p, store.address);
    tw_store_l1(p, &store);
    if (is_system) {
        tw_system_written(own->core, store.address, bytes, tw_cause_of(p));
    }
    return TW_STEP_DONE;
}

static tw_step_result store_mailbox(tw_processor *p, uint32_t address, uint32_t value) {
    if (!tw_catch_up(p)) {
        return TW_STEP_EARLY;
    }
    if (!tw_mailbox_write(p, mailbox_peer(address), value)) {
        return TW_STEP_HALTS;
    }
    const tw_cause cause = tw_cause_of(p);
    tw_wake_register_pollers(p->core, cause.cycle, &cause);
    return TW_STEP_DONE;
}

__attribute__((noinline)) static tw_step_result store_register(tw_hw_processor *own, uint32_t address, uint32_t bytes,
                                                               uint32_t value) {
    tw_processor *p = &own->base;
    if (is_mailbox(p, address, bytes)) {
        return store_mailbox(p, address, value);
    }
    if (!tw_is_cb_counter(address) && !tw_catch_up(p)) {
        return TW_STEP_EARLY;
    }
    if (!tw_write_register(own->core, address, bytes, value, &p->state.cycle, tw_cause_of(p))) {
        return refuse(p, "store to", address, bytes);
    }
    if (tw_is_cb_counter(address) && own->kernel.is_heard) {
        tw_follow_calls(own);
        tw_follow_counter_store(own, p->state.pc, address, value, p->state.cycle);
    }
    ++p->state.cycle;
    return own->is_running ? TW_STEP_DONE : TW_STEP_HALTS;
}

__attribute__((noinline)) static tw_step_result store_memory(tw_hw_processor *own, const tw_instruction *at,
                                                             uint32_t bytes, tw_windows *windows) {
    const tw_hart *hart = &own->base.hart;
    const uint32_t address = hart->x[at->rs1] + at->imm;
    if (address & (bytes - 1)) {
        return refuse(&own->base, "store to", address, bytes);
    }
    tw_step_result result = TW_STEP_DONE;
    if (address < TW_L1_BYTES) {
        result = store_l1(own, at, bytes);
    } else if (address - TW_PRIVATE_BASE < hart->ram.window.bytes) {
        const tw_scalar_access access = tw_describe_store(&own->base, at, bytes);
        const bool is_static = address - TW_PRIVATE_BASE < hart->ram.guarded_bytes && own->kernel.is_checked;
        if (is_static && !tw_follow_static_store(own, &access)) {
            return TW_STEP_HALTS;
        }
        tw_store_private(&own->base, at, &access);
    } else {
        result = refuse(&own->base, "store to", address, bytes);
    }
    open_windows(own, windows);
    return result;
}

/* Most stores that come here fill a command buffer or push an instruction, so those ways save no register. */
static inline tw_step_result route_store(tw_hw_processor *own, uint32_t address, uint32_t bytes, uint32_t value,
                                         tw_windows *windows) {
    tw_note_action(own);
    if (bytes == 4 && tw_is_command_buffer(address)) {
        if (tw_is_command_control(address)) {
            return tw_start_request(own, address, value);
        }
        *tw_command_field(&own->core->registers, address) = value;
        ++own->base.state.cycle;
        return TW_STEP_DONE;
    }
    tw_time_fetch(&own->base.fetched, &own->base.state, TW_COST_COLD_BLOCK);
    if (!tw_reaches_coprocessor(own, address)) {
        return store_register(own, address, bytes, value);
    }
    windows->l1_loads.bytes = windows->l1_stores.bytes = 0;
    return address == TW_INSTRUCTION_BUFFER && bytes == 4 ? tw_push_word(own, value)
                                                          : tw_store_to_coprocessor(own, address, bytes, value);
}

__attribute__((noinline)) static tw_step_result store_checked(tw_hw_processor *own, const tw_instruction *at,
                                                              uint32_t bytes, tw_windows *windows) {
    const uint32_t address = own->base.hart.x[at->rs1] + at->imm;
    tw_follow_register_store(own, at, address);
    return route_store(own, address, bytes, own->base.hart.x[at->rs2], windows);
}

static tw_step_result store(tw_hart *hart, const tw_instruction *at, uint32_t bytes, tw_windows *windows) {
    tw_hw_processor *own = tw_hw_of(tw_processor_of(hart));
    const uint32_t address = hart->x[at->rs1] + at->imm;
    if (address < TW_REGISTERS_BASE || address & (bytes - 1)) {
        return store_memory(own, at, bytes, windows);
    }
    return own->kernel.is_checked ? store_checked(own, at, bytes, windows)
                                  : route_store(own, address, bytes, hart->x[at->rs2], windows);
}

/* A transfer takes some seven accesses to its command buffer. */
static int32_t find_latch(uint32_t address, bool stores) {
    if (address % 4 || !tw_is_command_buffer(address) || (stores && tw_is_command_control(address))) {
        return -1;
    }
    return (int32_t)tw_command_offset(address);
}

static void follow_latch(tw_hart *hart, const tw_instruction *at) {
    tw_hw_processor *own = tw_hw_of(tw_processor_of(hart));
    if (own->kernel.is_checked) {
        tw_follow_command_store(own, at);
    }
}

static tw_step_result atomic(tw_hart *hart, const tw_instruction *at) {
    tw_hw_processor *own = tw_hw_of(tw_processor_of(hart));
    const uint32_t address = hart->x[at->rs1];
    const tw_step_result result = tw_run_atomic(hart, at);
    if (result == TW_STEP_DONE && address < own->base.core->system_end) {
        tw_system_written(own->core, address, 4, tw_cause_of(&own->base));
    }
    return result;
}

static const tw_code *fetch(tw_hart *hart, uint32_t pc) {
    tw_hw_processor *own = tw_hw_of(tw_processor_of(hart));
    const tw_code *code = tw_fetch_code(own, pc);
    if (code) {
        tw_launch_note_jump(own, pc);
    }
    return code;
}

const tw_hart_env tw_hw_env = {.fetch = fetch,
                               .load = load,
                               .store = store,
                               .atomic = atomic,
                               .coprocessor = tw_push_instruction,
                               .extension = tw_run_extension,
                               .find_latch = find_latch,
                               .follow_latch = follow_latch};
