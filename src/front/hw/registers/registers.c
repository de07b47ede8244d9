/* The register map, and the tile's control registers. */
#include <string.h>

#include "front/hw/registers/control.h"
#include "front/hw/waits.h"

#define MOVER_BASE 0xFFB11000U
#define MOVER_STATUS (MOVER_BASE + 0x14)
#define CLOCK_GATES (MOVER_BASE + 0x24)
#define INTERRUPTS_BASE 0xFFB13000U
#define PC_SNAPSHOTS 0xFFB13138U
#define PRIVATE_RAMS 0xFFB14000U
#define STREAMS_END (TW_CB_REGISTERS_BASE + TW_STREAMS * TW_CB_REGISTERS_STRIDE)

enum { MOVER_IS_IDLE = 8, PRIVATE_RAMS_BYTES = TW_PROCESSORS_PER_CORE * TW_DATA_MOVEMENT_RAM_BYTES };

void tw_registers_power_on(tw_hw_core *core) {
    core->registers.control[TW_SOFT_RESET / 4] = TW_ALL_PROCESSORS_HELD;
    tw_niu_power_on(core);
}

/* Those that keep what is written. Clock gating and the choice of what to debug change nothing that is modelled. */
static bool is_stored_control(uint32_t address) {
    switch (address - TW_CONTROL_BASE) {
    case TW_DEBUG_BUS_CONTROL:
    case TW_CONFIG_READ_INDEX:
    case TW_ARRAY_READ_ENABLE:
    case TW_ARRAY_READ_COMMAND:
    case TW_FEATURE_DISABLE:
    case TW_GATE_HYSTERESIS:
    case TW_GATE_HYSTERESIS + 4:
    case TW_GATE_HYSTERESIS + 12:
    case TW_SOFT_RESET:
    case TW_DISABLE_RESET ... TW_LAST_CLOCK_GATE:
        return true;
    default:
        return false;
    }
}

/* Every processor's private RAM is also mapped where anyone can reach it. A TRISC's appears twice. */
static uint8_t *private_byte(tw_hw_core *core, uint32_t address) {
    const uint32_t offset = address - PRIVATE_RAMS;
    const uint32_t kind = offset / TW_DATA_MOVEMENT_RAM_BYTES;
    const uint32_t bytes = kind < TW_UNPACK ? TW_DATA_MOVEMENT_RAM_BYTES : TW_COMPUTE_RAM_BYTES;
    return offset < PRIVATE_RAMS_BYTES ? core->private_rams + tw_private_offset(kind) + offset % bytes : NULL;
}

bool tw_peek_register(const tw_hw_core *core, uint32_t address, uint64_t cycle, uint32_t *value, uint64_t *changes_at) {
    if (tw_is_stream(address)) {
        return tw_peek_stream(&core->registers.streams, address, cycle, value, changes_at);
    }
    if (tw_is_niu(address)) {
        return tw_peek_niu(core, address, value);
    }
    if (is_stored_control(address)) {
        *value = core->registers.control[(address - TW_CONTROL_BASE) / 4];
    } else if (address - CLOCK_GATES < sizeof core->registers.clock_gates) {
        *value = core->registers.clock_gates[(address - CLOCK_GATES) / 4];
    } else if (address == MOVER_STATUS) { /* commands to the mover are refused */
        *value = MOVER_IS_IDLE;
    } else {
        return false;
    }
    return true;
}

/* Of the arrays that the command can name, only Dest is modelled. */
static bool read_array(const tw_hw_core *core, uint32_t *value) {
    enum { DEST = 2 << 16, ROW_AND_PAIR = 0x73FF };
    const uint32_t command = core->registers.control[TW_ARRAY_READ_COMMAND / 4];
    if (!core->registers.control[TW_ARRAY_READ_ENABLE / 4] || (command & ~ROW_AND_PAIR) != DEST) {
        return false;
    }
    *value = core->coprocessor
                 ? tw_coprocessor_dest_cells(core->coprocessor, tw_bits(command, 0, 10), tw_bits(command, 12, 3))
                 : 0;
    return true;
}

bool tw_read_register(tw_hw_core *core, uint32_t address, uint64_t cycle, uint32_t *value) {
    uint32_t *control = core->registers.control;
    uint32_t *latched_high = &control[(TW_WALL_CLOCK_HIGH - TW_CONTROL_BASE) / 4];
    uint64_t changes_at = TW_NEVER;
    if (address == TW_WALL_CLOCK_LOW) {
        *latched_high = (uint32_t)(cycle >> 32);
        *value = (uint32_t)cycle;
    } else if (address == TW_WALL_CLOCK_HIGH_NOW || address == TW_WALL_CLOCK_HIGH) {
        *value = address == TW_WALL_CLOCK_HIGH ? *latched_high : (uint32_t)(cycle >> 32);
    } else if (address == TW_CONTROL_BASE + TW_CONFIG_READ_DATA) {
        *value =
            core->coprocessor ? tw_coprocessor_config_word(core->coprocessor, control[TW_CONFIG_READ_INDEX / 4]) : 0;
    } else if (address == TW_CONTROL_BASE + TW_ARRAY_READ_DATA) {
        return read_array(core, value);
    } else if (address - PC_SNAPSHOTS < 4 * TW_PROCESSORS_PER_CORE) {
        *value = core->processors[(address - PC_SNAPSHOTS) / 4].base.state.pc;
    } else if (private_byte(core, address)) {
        memcpy(value, private_byte(core, address), sizeof *value);
    } else {
        return tw_peek_register(core, address, cycle, value, &changes_at);
    }
    return true;
}

static bool write_control(tw_hw_core *core, uint32_t offset, uint32_t value, uint64_t cycle) {
    const uint32_t refused_resets = TW_UNMODELLED_RESETS | (core->hw->is_running ? TW_BRISC_HELD : 0);
    if ((offset == TW_FEATURE_DISABLE && value) ||
        (offset == TW_SOFT_RESET && (value ^ core->registers.control[offset / 4]) & refused_resets)) {
        return false;
    }
    if (offset == TW_SOFT_RESET) {
        tw_set_soft_reset(core, value, cycle);
    }
    core->registers.control[offset / 4] = value;
    return true;
}

/* A processor may poll its own RAM, which no watch covers, so it looks again. */
static void write_private(tw_hw_core *core, uint32_t address, uint32_t bytes, uint32_t value, tw_cause cause) {
    memcpy(private_byte(core, address), &value, bytes);
    tw_processor *p = &core->processors[(address - PRIVATE_RAMS) / TW_DATA_MOVEMENT_RAM_BYTES].base;
    if (p->hart.is_watched && p->blocked) {
        tw_wake_at(p, cause.cycle, cause);
    }
    tw_poll_disarm(p);
}

static bool write_word(tw_hw_core *core, uint32_t address, uint32_t value, uint64_t cycle) {
    if (tw_is_niu(address)) {
        return tw_write_niu(core, address, value);
    }
    if (address - CLOCK_GATES < sizeof core->registers.clock_gates) {
        core->registers.clock_gates[(address - CLOCK_GATES) / 4] = value;
        return true;
    }
    return is_stored_control(address) && write_control(core, address - TW_CONTROL_BASE, value, cycle);
}

bool tw_write_register(tw_hw_core *core, uint32_t address, uint32_t bytes, uint32_t value, uint64_t *cycle,
                       tw_cause cause) {
    if (bytes == 4 && tw_is_stream(address)) {
        return tw_write_stream(core, address, value, cycle, &cause);
    }
    if (private_byte(core, address)) {
        write_private(core, address, bytes, value, cause);
        return true;
    }
    if (bytes != 4 || !write_word(core, address, value, *cycle)) {
        return false;
    }
    tw_registers_changed(core->base, tw_is_niu(address) ? TW_NIU_BASE : address,
                         tw_is_niu(address) ? TW_NOCS * TW_NIU_BYTES : 4, *cycle, &cause);
    return true;
}

bool tw_access_registers(tw_hw_core *core, uint64_t address, void *data, uint32_t bytes, bool writes, tw_cause cause) {
    bool is_modelled = (address | bytes) % 4 == 0 && address <= UINT32_MAX - bytes;
    for (uint32_t done = 0; is_modelled && done < bytes; done += 4) {
        uint32_t word = 0;
        uint64_t cycle = cause.cycle;
        if (writes) {
            memcpy(&word, (uint8_t *)data + done, sizeof word);
            is_modelled = tw_write_register(core, (uint32_t)address + done, 4, word, &cycle, cause);
        } else {
            is_modelled = tw_read_register(core, (uint32_t)address + done, cycle, &word);
            memcpy((uint8_t *)data + done, &word, sizeof word);
        }
    }
    return is_modelled;
}

const char *tw_register_name(uint32_t address) {
    static const struct {
        uint32_t first, bytes;
        const char *name;
    } names[] = {{MOVER_BASE, 0x1000, "a register of the mover (TDMA)"},
                 {TW_CONTROL_BASE + TW_FEATURE_DISABLE, 4, "DBG_FEATURE_DISABLE, with this value,"},
                 {TW_CONTROL_BASE + TW_SOFT_RESET, 4, "SOFT_RESET_0, to reset BRISC or a unit of the coprocessor,"},
                 {TW_CONTROL_BASE, 0x1000, "a debug register or performance counter"},
                 {INTERRUPTS_BASE, 0x1000, "a register of the interrupt controller"},
                 {TW_NIU_BASE, TW_NOCS * TW_NIU_BYTES, "an NIU register"},
                 {TW_CB_REGISTERS_BASE, STREAMS_END - TW_CB_REGISTERS_BASE, "a stream register of the NoC overlay"}};
    for (size_t i = 0; i < TW_COUNT_OF(names); ++i) {
        if (address - names[i].first < names[i].bytes) {
            return names[i].name;
        }
    }
    return tw_coprocessor_maps(address) ? "a Tensix register, which only BRISC and the TRISCs reach," : "the register";
}
