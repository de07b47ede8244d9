/* The tile's control registers, as offsets from TW_CONTROL_BASE. */
#pragma once

enum {
    TW_DEBUG_BUS_CONTROL = 0x54,
    TW_CONFIG_READ_INDEX = 0x58,
    TW_ARRAY_READ_ENABLE = 0x60,
    TW_ARRAY_READ_COMMAND = 0x64,
    TW_FEATURE_DISABLE = 0x68,
    TW_ARRAY_READ_DATA = 0x6C,
    TW_GATE_HYSTERESIS = 0x70,
    TW_CONFIG_READ_DATA = 0x78,
    TW_SOFT_RESET = 0x1B0,
    TW_DISABLE_RESET = 0x224,
    TW_TRISC_RESET_PCS = 0x228,
    TW_TRISC_RESET_OVERRIDES = 0x234,
    TW_NCRISC_RESET_PC = 0x238,
    TW_NCRISC_RESET_OVERRIDE = 0x23C,
    TW_LAST_CLOCK_GATE = 0x248
};

/* Bits of the soft reset. */
enum { TW_PACKER_HELD = 0x3C, TW_BRISC_HELD = 0x800, TW_ALL_PROCESSORS_HELD = 0x47800 };
/* The vendor's code resets the packer only while that is idle, which changes nothing. */
enum { TW_UNMODELLED_RESETS = 0xFFFFFF & ~TW_ALL_PROCESSORS_HELD & ~TW_PACKER_HELD };
