/* Typed events: all that the checker and the reports are told, whichever front end runs the launch.
 *
 * Events come in the order in which they take effect on the chip's state. Each processor's are in program order, but
 * a processor may run a little ahead of the others, so `cycle` does not always rise. */
#pragma once

#include "sim/processor_state.h"
#include "sim/transfer.h"

/* Each names the member of tw_event that it fills. */
typedef enum {
    TW_EVENT_KERNEL_BEGIN,
    TW_EVENT_KERNEL_END,
    TW_EVENT_STALL, /* `stall`: a processor waited until `cycle` */

    TW_EVENT_CB_REQUESTED,      /* `cb`: a reserve or a wait begins; once, even if it then blocks */
    TW_EVENT_CB_ACQUIRED,       /* `cb`: it is over, or a test has found the pages */
    TW_EVENT_CB_ADVANCED,       /* `cb`: a push or a pop is about to be made */
    TW_EVENT_CB_COUNTER_LOADED, /* `cb`, whose `pages` is the register's value: by a kernel that bypasses the API */
    TW_EVENT_CB_COUNTER_STORED, /* the same */

    TW_EVENT_TRANSFER_ISSUED,  /* `transfer`: before its addresses are checked */
    TW_EVENT_TRANSFER_LANDED,  /* `transfer`: all of it is in place at one destination */
    TW_EVENT_TRANSFER_RETIRED, /* `transfer`: its last event */
    TW_EVENT_NOC_AWAITED,      /* `noc`: a barrier, a flush or a test of one begins */
    TW_EVENT_NOC_COMPLETED,    /* `noc`: the processor has seen the counter reach all that it issued */
    TW_EVENT_NOC_STATE_SET,    /* `noc_state` */
    TW_EVENT_FLAG_WAITED,      /* `flag`: the wait is over */

    TW_EVENT_HANDOVER,    /* `handover`: of Dest, or of a word through a mailbox */
    TW_EVENT_UNIT_SET_UP, /* `setup` */
    TW_EVENT_BLOCK,       /* `block`: an init or a call names a block of tiles */
    TW_EVENT_JOB,         /* `job`: a unit's work on one tile is queued */
    TW_EVENT_SFPI,        /* `sfpi`: one hand-written vector instruction has run */
    TW_EVENT_SFPU_BUSY,   /* `busy`: a run of such instructions has ended */

    /* In place of jobs, from a front end that runs the coprocessor's own instructions: */
    TW_EVENT_OPERATION,      /* `operation`: a call begins that uses Dest */
    TW_EVENT_UNIT_WORK,      /* `work` */
    TW_EVENT_SIGNALLED,      /* `signal`: a compute thread lets another go on */
    TW_EVENT_SIGNAL_AWAITED, /* `signal`: the first that could have let this one */

    TW_EVENT_ZONE_BEGIN, /* `zone`: its name, or NULL if that is no string literal */
    TW_EVENT_ZONE_END,
    TW_EVENT_PRINT /* `print` */
} tw_event_kind;

enum { TW_EVENT_KINDS = TW_EVENT_PRINT + 1 };

typedef struct {
    tw_wait wait;
    uint64_t since;
    tw_cause cause;
} tw_stall_event;

typedef enum { TW_BACK, TW_FRONT } tw_cb_end; /* pushed at, popped at */

typedef struct {
    tw_cb_end end;
    uint32_t index, pages;
} tw_cb_event;

/* The tags of a transfer's operands, or zeros. Padded, so that GCC puts it together in registers. */
typedef struct {
    alignas(uint64_t) uint32_t remote_origin;
    uint32_t local_origin, value_taint;
} tw_transfer_tags;

typedef struct {
    tw_transfer *transfer;
    uint32_t remote;       /* when a write or an increment has landed: an index into `remotes` */
    tw_transfer_tags tags; /* when it is issued */
} tw_transfer_event;

typedef struct {
    tw_niu_counter counter;
    uint32_t noc;
    uint32_t transaction; /* or TW_ANY_TRANSACTION */
    int32_t excess;       /* packets that it expects beyond all that will be counted, where only this shows them */
} tw_noc_event;

typedef enum {
    TW_STATE_TARGET,       /* a set_state, which has no length unless that follows */
    TW_STATE_LENGTH,       /* value: bytes */
    TW_STATE_WRITE_ID,     /* value: the transaction id of later writes */
    TW_STATE_READS_COUNTED /* value: packets that the kernel itself adds to its count of reads */
} tw_noc_state_kind;

typedef struct {
    tw_noc_state_kind kind;
    uint8_t noc, command_buffer;
    tw_xy target; /* virtual */
    uint32_t value;
} tw_noc_state_event;

typedef struct {
    tw_flag_wait wait;
    uint32_t origin; /* of its address */
} tw_flag_event;

typedef enum {
    TW_DEST_RESTARTED, /* math has waited for all of Dest, at its start-up */
    TW_DEST_ACQUIRED,
    TW_DEST_COMMITTED,
    TW_DEST_AWAITED,
    TW_DEST_RELEASED,
    TW_MAIL_SENT,
    TW_MAIL_RECEIVED
} tw_handover_kind;

typedef struct {
    tw_handover_kind kind;
    tw_processor_kind peer; /* of mail */
} tw_handover_event;

typedef enum { TW_PACKS_TILES, TW_PACKS_TILIZED, TW_PACKS_ROWS } tw_pack_order;

typedef enum {
    TW_SET_SRC_FORMAT,     /* value: the tw_src */
    TW_SET_PACK_FORMAT,    /* value: 1 at start-up */
    TW_SET_PACK_ORDER,     /* value: the tw_pack_order */
    TW_SET_UNPACK_PATH,    /* value: the CB that the init of a copy, a transpose, a tilize or an untilize names */
    TW_SET_PACK_MASK,      /* value: the tw_axis of a reduction */
    TW_SET_MATRIX_OP,      /* value: a matrix word */
    TW_SET_OWN_CONSTANT,   /* value: 0 to 2, for vConstFloatPrgm0 to 2 */
    TW_SET_OWN_TWO,        /* the same, to 2.0 */
    TW_USE_OWN_CONSTANT,   /* the same; it is read and not set */
    TW_SET_RUNNING_VALUES, /* in the vector unit's registers, for later calls */
    TW_USE_RUNNING_VALUES,
    TW_USE_VECTOR_ROUTINE, /* value: the vector word whose init it relies on */
    TW_SET_VECTOR_OP       /* value: a vector word */
} tw_setup_kind;

typedef struct {
    tw_setup_kind kind;
    uint32_t value;
} tw_setup_event;

typedef enum { TW_BLOCK_TILIZE, TW_BLOCK_UNTILIZE, TW_BLOCK_MATMUL, TW_BLOCK_KINDS } tw_block_kind;
typedef enum { TW_BLOCK_INIT, TW_BLOCK_CALL, TW_BLOCK_UNINIT } tw_block_step;

typedef struct {
    tw_block_kind kind;
    tw_block_step step;
    uint32_t columns, rows; /* in tiles; only a matmul has rows */
    uint32_t row_tiles;     /* of the whole matrix; for a matmul, of the left one */
    bool is_fast, transposes, names_transposition;
} tw_block_event;

typedef struct {
    const struct tw_job *job; /* tile/formats/job.h */
    uint32_t intent;          /* of an unpack or a matrix job: the matrix word that the author's call names */
    uint32_t cb, tile;        /* of an unpack or a pack; the tile counts from the CB's pointer */
    uint32_t bytes;           /* from the first byte of L1 that it touches to the last */
    uint64_t start, end;      /* the cycles in which its unit works on it */
} tw_job_event;

typedef struct {
    bool stores;
    bool rereads_fused;                  /* it uses an inexact product that has been fused into a sum */
    uint32_t tile, vector;               /* of Dest, if it loads or stores */
    uint32_t stored_lanes, stored_taint; /* masks of lanes */
    uint32_t *loaded_taint;              /* of a load, for the checker to set; NULL otherwise */
} tw_sfpi_event;

typedef struct {
    uint64_t start, end;
    uint32_t pc; /* of the first instruction */
} tw_busy_event;

typedef enum { TW_UNPACKER, TW_MATRIX_UNIT, TW_VECTOR_UNIT, TW_PACKER } tw_compute_unit;

#define TW_UNKNOWN_WORD UINT32_MAX

typedef struct {
    tw_compute_unit unit;
    uint32_t word;   /* the matrix or vector word that the call names, or TW_UNKNOWN_WORD */
    uint8_t reduced; /* the tw_axis of a reduction, whose word has none */
    bool is_unnamed; /* instructions of no known call, which need not use Dest */
} tw_operation_event;

/* With no memory watcher, only the unit and its cycles are filled in. */
typedef struct {
    tw_compute_unit unit;
    bool is_whole_tile; /* as its call says; or else it may be rows */
    uint8_t src;        /* that an unpacker fills */
    bool accumulates;   /* a packer adds to what L1 holds */
    bool is_rearranged; /* an unpacker turns the faces, or writes to Dest */
    bool is_masked;     /* a packer drops some elements */
    bool has_fp32_dest;
    tw_dtype dtype;          /* of the bytes; it may be none that has a name */
    uint32_t address, bytes; /* of L1, from the first byte that an unpacker or the packer touches to the last */
    uint64_t start, end;
} tw_work_event;

/* A channel's signals are numbered one by one. Each Tensix semaphore has two, for its posts and its gets. */
enum { TW_OPERAND_CHANNEL, TW_FIRST_SEMAPHORE_CHANNEL, TW_SIGNAL_CHANNELS = TW_FIRST_SEMAPHORE_CHANNEL + 2 * 8 };

typedef struct {
    uint32_t channel, number;
} tw_signal_event;

/* See tw_abi/print.h. */
typedef struct {
    uint32_t kind, argument;
    uint64_t bits;
} tw_print_event;

typedef struct {
    tw_event_kind kind;
    const tw_processor_state *processor; /* for a transfer, its issuer, which may have moved on */
    uint64_t cycle;
    union {
        tw_stall_event stall;
        tw_cb_event cb;
        tw_transfer_event transfer;
        tw_noc_event noc;
        tw_noc_state_event noc_state;
        tw_flag_event flag;
        tw_handover_event handover;
        tw_setup_event setup;
        tw_block_event block;
        tw_job_event job;
        tw_sfpi_event sfpi;
        tw_busy_event busy;
        tw_operation_event operation;
        tw_work_event work;
        tw_signal_event signal;
        const char *zone;
        tw_print_event print;
    };
} tw_event;

typedef enum {
    TW_USE_AS_ADDRESS,
    TW_USE_IN_BRANCH,
    TW_USE_IN_STORE,    /* to private RAM outside the stack, or to a register */
    TW_USE_AS_ARGUMENT, /* of an API call */
    TW_USE_AS_PAYLOAD   /* an argument that the call only passes on */
} tw_use;

typedef struct tw_listener tw_listener;

typedef void tw_event_handler(tw_listener *self, const tw_event *event);

/* At most one listener of a launch watches memory, which makes harts move tags. */
typedef struct {
    /* Of L1. */
    tw_tag (*load)(tw_listener *self, const tw_scalar_access *scalar);
    void (*store)(tw_listener *self, const tw_scalar_access *scalar);
    /* A tainted value is used. */
    void (*use)(tw_listener *self, const tw_processor_state *processor, uint32_t taint, tw_use use);
    /* The origin for the `address` that an accessor has computed, within its bank, for a page of the tensor at `base`.
     */
    uint32_t (*page_origin)(tw_listener *self, const tw_processor_state *processor, tw_buffer_type buffer,
                            uint32_t base, uint32_t page, uint32_t address);
} tw_memory_watcher;

/* Listeners embed this as their first member. */
struct tw_listener {
    tw_event_handler *handlers[TW_EVENT_KINDS]; /* NULL for each kind that it does not want */
    const tw_memory_watcher *memory;            /* may be NULL */
};
