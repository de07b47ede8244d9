/* What the tests' host, firmware and programs agree on. The launch message is laid out as tt-metal's is, and the
 * registers are written out from the ISA documents, not taken from the model. */
#pragma once

enum { BRISC, NCRISC, TRISC0, TRISC1, TRISC2, PROCESSORS };

enum {
    SUBORDINATES = 0x68, /* a byte for each, which is set while it runs */
    CONFIG_BASE = 0x70,
    TEXT_OFFSETS = 0x70 + 52,
    ENABLES = 0x70 + 112,
    GO_BYTE = 0x4F3,
    LAUNCHES = 0x600, /* that the firmware has finished: what a dispatcher would be told */
    FIRMWARE = 0x1000,
    PROGRAM = 0x8000,
    INPUT = 0x20000,
    OUTPUT = 0x40000,
    L1_END = 0x180000
};

enum { GO_BOOT = 0x40, GO_RUN = 0x80 };
enum { BRISC_HELD = 0x800, ALL_HELD = 0x47800 };

#define SOFT_RESET 0xFFB121B0U
#define CB_POPPED(cb) (0xFFB40020U + 0x1000 * (cb))
#define CB_PUSHED(cb) (0xFFB40028U + 0x1000 * (cb))

/* NoC coordinates. The cores that the tests use are the first of the top row. */
#define TILE(x, y) ((y) << 6 | (x))
#define CORE(index) TILE(1 + (index), 2)
#define DRAM TILE(17, 12)
#define HOST TILE(19, 24)
