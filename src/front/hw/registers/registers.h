/* A Tensix core's memory-mapped registers, other than the coprocessor's and the mailboxes. Its processors, its
 * coprocessor, the NoC and the host all reach them here. What is not modelled is refused. */
#pragma once

#include "chip/chip.h"
#include "front/hw/code.h"

#define TW_CONTROL_BASE 0xFFB12000U
#define TW_NIU_BASE 0xFFB20000U

enum { TW_CONTROL_BYTES = 0x250, TW_NIU_BYTES = 0x10000, TW_STREAMS = TW_CBS };
enum { TW_COMMAND_STRIDE = 0x800, TW_COMMAND_CONTROL = 0x40, TW_COMMAND_FIELDS = 17 };
enum { TW_NIU_SETTINGS = 32, TW_NIU_ISSUE_COUNTERS = 16, TW_STREAM_HISTORY = 128, TW_STORED_STREAM_REGISTERS = 8 };

typedef struct {
    uint32_t commands[TW_COMMAND_BUFFERS][TW_COMMAND_FIELDS];
    uint32_t settings[TW_NIU_SETTINGS];
    uint32_t issued[TW_NIU_ISSUE_COUNTERS]; /* the counters that rise as a command is taken, by their index */
} tw_niu_registers;

/* See streams.c. */
typedef struct {
    uint32_t changes;
    struct tw_stream_counter {
        uint32_t value, last_change;
    } counters[TW_STREAMS][2]; /* by tw_cb_end */
    struct tw_stream_change {
        uint64_t cycle;
        uint32_t old_value, previous;
    } history[TW_STREAM_HISTORY];
    uint32_t space[TW_STREAMS];
    uint32_t stored[TW_STREAMS][TW_STORED_STREAM_REGISTERS];
} tw_streams;

typedef struct {
    tw_niu_registers nius[TW_NOCS];
    uint32_t control[TW_CONTROL_BYTES / 4];
    uint32_t clock_gates[2];
    tw_streams streams;
} tw_tile_registers;

void tw_registers_power_on(tw_hw_core *core);

/* Each takes the address of a word, and is false if the access is not modelled. */

/* Reads with no effect a register that changes only when it is written. If a write is already known that will change it
 * after `cycle`, lowers `changes_at` to that cycle. */
bool tw_peek_register(const tw_hw_core *core, uint32_t address, uint64_t cycle, uint32_t *value, uint64_t *changes_at);
bool tw_read_register(tw_hw_core *core, uint32_t address, uint64_t cycle, uint32_t *value);
/* `*cycle` may lie ahead only for a CB's counter, and is moved on if an earlier write lies further ahead still. */
bool tw_write_register(tw_hw_core *core, uint32_t address, uint32_t bytes, uint32_t value, uint64_t *cycle,
                       tw_cause cause);
/* Whole words, for the NoC and the host. */
bool tw_access_registers(tw_hw_core *core, uint64_t address, void *data, uint32_t bytes, bool writes, tw_cause cause);

/* Such as "a stream register". */
const char *tw_register_name(uint32_t address);

/* ---- reset.c ---- */

void tw_set_soft_reset(tw_hw_core *core, uint32_t value, uint64_t cycle);
/* Of its BRISC. */
bool tw_is_held_in_reset(const tw_hw_core *core);
/* Stops a processor until it is next released from reset. */
void tw_halt(tw_hw_processor *own);

/* ---- niu.c ---- */

static inline bool tw_is_niu(uint32_t address) { return address - TW_NIU_BASE < TW_NOCS * TW_NIU_BYTES; }

static inline bool tw_is_command_buffer(uint32_t address) {
    const uint32_t fixed = ~(TW_NIU_BYTES | (TW_COMMAND_BUFFERS * TW_COMMAND_STRIDE - 1));
    return (address & fixed) == TW_NIU_BASE && address % TW_COMMAND_STRIDE <= TW_COMMAND_CONTROL;
}

static inline bool tw_is_command_control(uint32_t address) { return address % TW_COMMAND_STRIDE == TW_COMMAND_CONTROL; }

/* Within a tw_tile_registers. */
static inline size_t tw_command_offset(uint32_t address) {
    return offsetof(tw_tile_registers, nius[0].commands) + address / TW_NIU_BYTES % TW_NOCS * sizeof(tw_niu_registers) +
           address / TW_COMMAND_STRIDE % TW_COMMAND_BUFFERS * sizeof(uint32_t[TW_COMMAND_FIELDS]) +
           address % TW_COMMAND_STRIDE;
}

static inline uint32_t *tw_command_field(tw_tile_registers *registers, uint32_t address) {
    return (uint32_t *)((char *)registers + tw_command_offset(address));
}

/* The first or the second place in a word of NoC coordinates. */
static inline tw_xy tw_corner_of(uint32_t coordinates, uint32_t which) {
    const uint32_t first = 2 * TW_NOC_COORDINATE_BITS * which;
    return (tw_xy){(uint8_t)tw_bits(coordinates, first, TW_NOC_COORDINATE_BITS),
                   (uint8_t)tw_bits(coordinates, first + TW_NOC_COORDINATE_BITS, TW_NOC_COORDINATE_BITS)};
}

/* A processor's store to NOC_CMD_CTRL. It waits until the NIU takes the command, so the register always reads 0. */
tw_step_result tw_start_request(tw_hw_processor *own, uint32_t address, uint32_t value);

void tw_niu_power_on(tw_hw_core *core);
bool tw_peek_niu(const tw_hw_core *core, uint32_t address, uint32_t *value);
bool tw_write_niu(tw_hw_core *core, uint32_t address, uint32_t value);
/* The counter that a register shows, whole or by its low byte. NULL if it shows none. */
const uint32_t *tw_niu_counter_at(const tw_hw_core *core, uint32_t address);
/* The NoC and the tw_niu_counter that a register shows. False if it shows none of those. */
bool tw_find_niu_counter(uint32_t address, uint32_t *noc, tw_niu_counter *counter);
/* The same for a register that counts a transaction id's packets down: those not acknowledged, or not sent. */
bool tw_find_transaction_counter(uint32_t address, tw_niu_counter *counter, uint32_t *transaction);
/* NOC_NODE_ID of the NIU at a router. */
uint32_t tw_node_id(tw_xy router, uint32_t noc);

enum { TW_NIU_NODE_ID = 0x44, TW_NIU_CONFIG = 0x100, TW_NIU_TRANSLATES = 1 << 14 };

/* ---- streams.c ---- */

static inline bool tw_is_stream(uint32_t address) {
    return address - TW_CB_REGISTERS_BASE < TW_STREAMS * TW_CB_REGISTERS_STRIDE;
}

static inline bool tw_is_cb_counter(uint32_t address) {
    const uint32_t free_bits = (TW_STREAMS - 1) * TW_CB_REGISTERS_STRIDE | (TW_CB_POPPED_OFFSET ^ TW_CB_PUSHED_OFFSET);
    return (address & ~free_bits) == TW_CB_REGISTERS_BASE + TW_CB_POPPED_OFFSET;
}

bool tw_peek_stream(const tw_streams *streams, uint32_t address, uint64_t cycle, uint32_t *value, uint64_t *changes_at);
bool tw_write_stream(tw_hw_core *core, uint32_t address, uint32_t value, uint64_t *cycle, const tw_cause *cause);
