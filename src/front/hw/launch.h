/* Launches, as tt-metal's firmware runs them. The hardware knows nothing of this, and no result depends on it.
 *
 * A core is busy from when its go byte is set until its firmware clears it, and a launch lasts while any core of the
 * compute grid is. A processor is in its kernel from a jump to the address that the launch message gives until it
 * returns. The launch's time runs from the first kernel that has seen the go byte to the last that returns. */
#pragma once

#include "front/hw/code.h"

/* L1, as ttnn 0.81 lays it out. */
enum {
    TW_SUBORDINATE_SYNC = 0x68, /* a byte for each processor that BRISC starts */
    TW_MESSAGE_INDEX = 0x6C,
    TW_MESSAGES = 0x70,
    TW_MESSAGE_COUNT = 8,
    TW_GO_WORDS = 0x4F0, /* one for each sub-device, whose top byte is the go byte */
    TW_GO_WORD_COUNT = 9,
    TW_GO_INDEX = 0x520,
    TW_LAUNCH_AREA_END = 0x524
};

enum { TW_SLOW_DISPATCH = 1 };

/* Offsets count from `config_base`. */
typedef struct {
    uint32_t config_base, unused_1[3];
    uint16_t semaphore_offset, unused_2[3];
    uint16_t cb_offset, unused_3;
    uint16_t argument_offsets[TW_PROCESSORS_PER_CORE][2]; /* of its own, and of the common ones */
    uint8_t mode, unused_4[3];
    uint32_t text_offsets[TW_PROCESSORS_PER_CORE], text_bytes[TW_PROCESSORS_PER_CORE], unused_5;
    uint64_t cb_mask;
    uint32_t unused_6[2];
    uint32_t enables; /* a bit for each processor that has a kernel */
    uint32_t unused_7;
    uint16_t kernel_ids[TW_PROCESSORS_PER_CORE], unused_8[7];
} tw_launch_message;

/* The sum may wrap: in a trace, the code lies below the arguments. */
static inline uint32_t tw_text_of(const tw_launch_message *message, tw_processor_kind kind) {
    return message->config_base + message->text_offsets[kind];
}

typedef struct {
    bool is_heard, is_checked; /* see events/events.h */
    bool follows_loads;        /* of registers: in its start-up, and while it is checked */
    bool is_in_call;           /* as listeners were last told */
    bool is_about_to_go, has_seen_go;
    uint8_t counted_nocs; /* a bit for each whose counters it has taken its own counts from */
    uint32_t text, return_pc;
    uint64_t started_at;
    uint32_t packets[TW_NOCS][TW_NIU_COUNTERS]; /* what those will show when its transfers have ended */
} tw_kernel_state;

typedef struct {
    bool is_busy, dispatches;
    bool is_retry; /* of a launch that failed, with no kernel */
    /* As they were when the go byte was set: */
    uint32_t message_index, go_index, go_word;
    tw_launch_message message;
} tw_core_launch;

typedef struct {
    uint32_t busy_cores, dispatch_cores;
    bool has_begun, has_sub_devices;
    uint64_t go_cycle, first_start, last_end;
    uint64_t instructions; /* that the chip had run before */
    uint32_t refused_pc;   /* of a Tensix instruction that was refused, which its processor may have left behind */
} tw_launch_state;

/* What the host loaded into a core before it released BRISC, from which the core can boot again. */
typedef struct {
    tw_granules loaded, kept;
    uint8_t *bytes; /* of the granules that are kept */
} tw_boot_image;

void tw_launch_area_written(tw_hw_core *core, uint32_t address, uint32_t bytes, tw_cause cause);
/* Before a load from it. False if the processor is to try again, in a new turn. */
bool tw_launch_area_loaded(tw_hw_processor *own, uint32_t address);
/* Of a jump out of the present code. */
void tw_launch_note_jump(tw_hw_processor *own, uint32_t target);
/* BRISC enters reset, or leaves it. */
void tw_launch_note_reset(tw_hw_core *core, bool is_held);

uint32_t tw_message_index(const tw_hw_core *core);
/* The one that the firmware will read next. */
const tw_launch_message *tw_message_of(const tw_hw_core *core);
bool tw_is_go_of_busy_core(const tw_hw_core *core, uint32_t address, uint32_t bytes);
/* Notes the launch message, as if the go byte had been set. */
void tw_keep_launch_message(tw_hw_core *core);

/* Completes the outcome of a chip that has stopped, and hands it to the owner. */
void tw_launch_fail(tw_hw *hw);
/* Gives what runs outside a launch its cycle limit, from now. */
void tw_limit_cycles(tw_hw *hw);

/* ---- recovery.c ---- */

void tw_keep_boot_image(tw_hw_core *core);
/* After tw_launch_fail: makes the chip ready to run on, and to tell the host that the launch is over. */
void tw_recover(tw_hw *hw);
