/* What is kept to tell listeners of a launch. See events.h. */
#pragma once

#include "chip/chip.h"
#include "front/hw/kernels/binary.h"
#include "front/hw/registers/registers.h"
#include "front/hw/tensix/tensix.h"

enum { TW_HELD_DEEDS = 64, TW_PAGE_GUESSES = 16, TW_RECENT_UNPACKS = 16, TW_TENSIX_SEMAPHORES = 8 };
enum { TW_HOST_WRITTEN_BYTES = 128 << 10 };

typedef struct {
    uint32_t depth;
    uint32_t callers[TW_MAX_CALL_DEPTH];
} tw_callers;

/* A wait or a test of a CB that has found its pages. */
typedef struct {
    tw_cb_event cb;
    uint16_t own_count, seen_count; /* of its own end, and of the other */
    bool is_test;
} tw_cb_wait;

/* Something that a processor has done, which listeners hear of after the Tensix instructions that it pushed before. */
typedef struct {
    enum { TW_DEED_EVENT, TW_DEED_CALLS, TW_DEED_CB_WAIT, TW_DEED_CB_POINTER } kind;
    uint32_t pc;
    uint64_t cycle, pushes;
    union {
        tw_event event;
        tw_callers calls;
        tw_cb_wait wait;
        struct {
            uint32_t cb, address;
            tw_cb_end end;
        } pointer;
    };
} tw_deed;

/* See cbs.c. */
typedef struct {
    uint64_t moved;          /* a bit for each CB whose pointers the kernel keeps for itself */
    uint64_t unexplained[2]; /* and by tw_cb_end, for each that has `stored` a pointer that no push or pop explains */
    struct tw_followed_cb {
        uint32_t pointers[2], stored[2]; /* by tw_cb_end */
        uint32_t pages;
        uint16_t queued_count; /* the last that a compute thread has pushed a STOREREG for */
    } of[TW_CBS];
    uint16_t guesses[TW_PAGE_GUESSES]; /* by pc: the pages that a wait was for last time */
} tw_followed_cbs;

/* What a kernel has stored in a command buffer. */
typedef struct {
    uint32_t stored_fields; /* a bit for each since its last command, but for those of a set_state */
    uint32_t target_origin, back_origin, data_taint;
} tw_followed_buffer;

typedef struct tw_relay tw_relay;

/* One processor's kernel in the present launch. What every event needs comes first. */
typedef struct {
    /* All that listeners see of it: pcs are those of the ELF file, and cycles count from the launch's start. */
    alignas(TW_CACHE_LINE) tw_processor_state shown;
    tw_hw_processor *own;
    tw_relay *relay;
    const tw_kernel_binary *binary; /* NULL unless the kernel has begun */
    uint32_t text;                  /* in L1 */
    uint32_t first_held, held_count;
    uint64_t first_pushes;   /* the `pushes` of the first that is held, which every note asks for */
    uint32_t noted_pc;       /* of its unit's latest work, as shown */
    tw_callers calls;        /* of what listeners hear now */
    tw_callers latest_calls; /* of its latest deed, which may be held */
    uint32_t end_pc;
    uint64_t end_cycle;
    const tw_api_call *last_call;        /* of a compute thread, that listeners were told of */
    uint32_t matrix_init, untilize_init; /* the values of those calls, or 0 before any */
    bool has_told_unnamed;               /* since Dest last changed hands */
    uint16_t register_half;              /* that it last pushed a SETDMAREG for */
    tw_followed_buffer buffers[TW_NOCS][TW_COMMAND_BUFFERS];
    tw_followed_cbs *cbs;
    tw_tensix_hold hold;
} tw_follower;

typedef struct {
    tw_follower followers[TW_PROCESSORS_PER_CORE];
    const tw_kernel_binary *binaries[TW_PROCESSORS_PER_CORE]; /* as the launch was described */
    uint16_t counts[TW_CBS][2];                               /* by tw_cb_end */
    tw_cause count_causes[TW_CBS][2];
    uint32_t unpacks; /* so far */
    uint64_t unpack_pushes[TW_RECENT_UNPACKS];
    uint32_t signals[TW_TENSIX_SEMAPHORES][2]; /* the numbers of the last post and get */
    bool has_host_writes;
} tw_core_events;

/* The bulk that goes with it, of which little is used at a time. */
typedef struct {
    tw_deed held[TW_HELD_DEEDS][TW_PROCESSORS_PER_CORE];
    tw_followed_cbs cbs[TW_PROCESSORS_PER_CORE];
    uint64_t host_written[TW_HOST_WRITTEN_BYTES / 4 / 64]; /* a bit for each word, since its last launch */
} tw_core_backlog;

/* The only listener that the chip has during a launch. It passes on to the run's what concerns kernels. */
struct tw_relay {
    tw_listener listener;
    tw_listener *checker; /* the listener that watches memory, or NULL */
    uint64_t start_cycle; /* TW_NEVER until a kernel has begun */
    tw_audience audience;
    tw_chip_load earlier_load;
    tw_launch_info info;
    TW_LIST(const tw_code_info *) codes;
    tw_binary_cache binaries;
};
