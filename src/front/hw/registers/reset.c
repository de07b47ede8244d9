/* Soft reset: a processor stops when its bit is set, and starts afresh when that is cleared. */
#include <string.h>

#include "front/hw/coprocessor.h"
#include "front/hw/registers/control.h"
#include "front/hw/state.h"

static const struct {
    uint32_t held, keeps_ram; /* its bits of SOFT_RESET_0 and DISABLE_RESET */
    uint32_t usual_pc;
    uint32_t pc_register, override_register, override_bit;
} facts[TW_PROCESSORS_PER_CORE] = {
    [TW_BRISC] = {TW_BRISC_HELD, 1 << 6, 0, 0, 0, 0},
    [TW_NCRISC] = {1 << 18, 1 << 8, 0x12000, TW_NCRISC_RESET_PC, TW_NCRISC_RESET_OVERRIDE, 1},
    [TW_UNPACK] = {1 << 12, 1 << 0, 0x6000, TW_TRISC_RESET_PCS, TW_TRISC_RESET_OVERRIDES, 1},
    [TW_MATH] = {1 << 13, 1 << 2, 0xA000, TW_TRISC_RESET_PCS + 4, TW_TRISC_RESET_OVERRIDES, 2},
    [TW_PACK] = {1 << 14, 1 << 4, 0xE000, TW_TRISC_RESET_PCS + 8, TW_TRISC_RESET_OVERRIDES, 4}};

bool tw_is_held_in_reset(const tw_hw_core *core) { return core->registers.control[TW_SOFT_RESET / 4] & TW_BRISC_HELD; }

void tw_halt(tw_hw_processor *own) {
    if (own->is_running) {
        own->core->hw->dozers -= own->waiter.dozes;
        own->waiter = (tw_waiter){0};
        own->is_running = false;
        tw_processor_halt(&own->base);
    }
}

static void start(tw_hw_core *core, tw_processor_kind kind, uint64_t cycle) {
    tw_hw_processor *own = &core->processors[kind];
    tw_processor *p = &own->base;
    const uint32_t *control = core->registers.control;
    const bool is_overridden = control[facts[kind].override_register / 4] & facts[kind].override_bit;
    const uint32_t pc = is_overridden ? control[facts[kind].pc_register / 4] : facts[kind].usual_pc;
    tw_processor_start(core->hw->chip, tw_processor_on(core->index, kind), &tw_hw_env, pc, cycle);
    memset((char *)own + offsetof(tw_hw_processor, core), 0, sizeof *own - offsetof(tw_hw_processor, core));
    own->core = core;
    own->is_running = true;
    own->icache.valid = 0;
    tw_reset_csrs(own);
    p->hart.last_contact_cycle = cycle;
    p->hart.latches = &core->registers;
    p->hart.ram.bytes = own->core->private_rams + tw_private_offset(kind);
    p->hart.ram.tags = own->core->private_tags + tw_private_offset(kind) / 4;
    p->hart.ram.window =
        (tw_window){TW_PRIVATE_BASE, tw_is_compute(p) ? TW_COMPUTE_RAM_BYTES : TW_DATA_MOVEMENT_RAM_BYTES};
    if (!(control[TW_DISABLE_RESET / 4] & facts[kind].keeps_ram)) {
        memset(p->hart.ram.bytes, 0, p->hart.ram.window.bytes);
    }
    p->hart.code = tw_fetch_code(own, pc);
    if (!p->hart.code) {
        tw_halt(own);
    }
}

/* The card discards what a processor in reset has queued. Here the coprocessor starts afresh once all five are. */
static void quiesce(tw_hw_core *core) {
    tw_reset_coprocessor(core);
    core->base->system_end = 0;
}

void tw_set_soft_reset(tw_hw_core *core, uint32_t value, uint64_t cycle) {
    const uint32_t changed = core->registers.control[TW_SOFT_RESET / 4] ^ value;
    core->registers.control[TW_SOFT_RESET / 4] = value;
    if (changed & TW_BRISC_HELD) {
        tw_launch_note_reset(core, value & TW_BRISC_HELD);
    }
    for (tw_processor_kind kind = TW_BRISC; kind <= TW_PACK; ++kind) {
        if (changed & value & facts[kind].held) {
            tw_halt(&core->processors[kind]);
            core->processors[kind].base.state.code = NULL;
            memset(core->base->mailboxes[kind], 0, sizeof core->base->mailboxes[kind]);
        } else if (changed & facts[kind].held) {
            start(core, kind, cycle + 1);
        }
    }
    if (changed & TW_ALL_PROCESSORS_HELD && (value & TW_ALL_PROCESSORS_HELD) == TW_ALL_PROCESSORS_HELD) {
        quiesce(core);
    }
}
