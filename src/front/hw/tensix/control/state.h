/* The control side's state. Times are cycles, and may lie ahead of the engine's. */
#pragma once

#include "front/hw/tensix/control/fields.h"
#include "front/hw/tensix/control/opcodes.h"
#include "front/hw/tensix/datapath/datapath.h"
#include "spec/tensix_costs.h"
#include "spec/unpack_ports.h"

enum {
    TW_PUSH_SLOTS = 32,
    TW_REPLAY_SLOTS = 32,
    TW_MOP_WORDS = 9,
    TW_GPRS = 64,
    TW_SEMAPHORES = 8,
    TW_MUTEXES = 5,
    TW_TENSIX_CLIENTS = TW_TENSIX_BRISC + 1,
};

enum { TW_A, TW_B };
enum { TW_X, TW_Y, TW_Z, TW_W };
enum { TW_PACKER_ADC = 2 };

/* The first five are in the order of STALLWAIT's conditions. */
typedef enum {
    TW_UNIT_SCALAR,
    TW_UNIT_UNPACKER_0,
    TW_UNIT_UNPACKER_1,
    TW_UNIT_PACKER,
    TW_UNIT_MATRIX,
    TW_UNIT_MOVER,
    TW_UNIT_VECTOR,
    TW_UNIT_CONFIG,
    TW_UNITS
} tw_unit;

/* ---- A thread ---- */

/* One push of a processor. It stands for `count` instructions, at least one, of which `left` are in the backlog. */
typedef struct {
    uint64_t cycle; /* of its arrival at the wait gate; once it has started, of that */
    tw_tensix_origin origin;
    uint32_t count, left;
    uint32_t mop_tail; /* for a MOP, how many instructions are still left when the expander is done; else 0 */
} tw_push;

/* MOPs and replays are expanded when they are pushed. */
typedef struct {
    uint32_t *backlog;
    uint32_t head, tail, capacity;
    uint32_t record_at, record_left;
    bool runs_while_recording;
    uint64_t pushed, started, finished; /* counts of pushes */
    uint64_t emptied;                   /* and of those before it was last empty */
    uint64_t mop_done_at;
    uint32_t mop[TW_MOP_WORDS], mop_mask_high;
    uint64_t started_at[TW_PUSH_SLOTS];
    tw_push pushes[TW_PUSH_SLOTS];        /* see tw_push_slot */
    uint32_t replay[3 * TW_REPLAY_SLOTS]; /* three times over, so that no replay wraps */
} tw_front_end;

/* Of a push that is not finished. Starting again at the first slot keeps the rest out of this computer's cache. */
static inline size_t tw_push_slot(const tw_front_end *front, uint64_t number) {
    return (number - front->emptied) % TW_PUSH_SLOTS;
}

/* The latest STALLWAIT or SEMWAIT. */
typedef struct {
    uint32_t holds;       /* TW_HELD_* */
    uint32_t instruction; /* while its condition is not yet met, else 0 */
    uint64_t opens_at;
    tw_tensix_origin origin;
    uint64_t push;
} tw_gate;

/* A counter, and the value that a "carriage return" steps from. */
typedef struct {
    uint32_t at, mark;
} tw_counter;

/* The address counters of one unpacker or the packer: channel 0 for its input, 1 for its output. */
typedef struct {
    tw_counter channels[2][4];
} tw_adc;

/* The row counters (RWCs). */
typedef struct {
    tw_counter src[2], dest;
    uint32_t phase;
} tw_rows;

typedef struct tw_thread {
    alignas(64) uint64_t cycle; /* the earliest for its next instruction */
    tw_gate gate;
    tw_tensix_need waits_for; /* if an instruction waits for something other than the gate */
    uint32_t index;
    uint32_t *config; /* the bank that it has selected */
    tw_rows rows;
    uint64_t done_at[TW_UNITS];
    /* The matrix unit after a move: when it takes another kind of instruction, and one that reads Dest. */
    uint64_t matrix_free_at, dest_readable_at;
    uint32_t last_move;
    tw_tensix_note arithmetic; /* the run that is open */
    uint32_t own[TW_THREAD_CONFIG_WORDS];
    tw_adc adcs[3];
    uint8_t unpack_contexts[2], unpack_rows[2];
    tw_front_end front;
    uint32_t gprs[TW_GPRS];
    uint64_t gpr_written_at[TW_GPRS];
} tw_thread;

/* ---- What threads share ---- */

enum { TW_SEMAPHORE_HISTORY = 8 };

/* `value` includes changes that lie ahead, so the latest few are kept to tell the value at an earlier cycle. */
typedef struct {
    uint32_t value, max, changes;
    uint32_t posts, gets;
    uint64_t known_from, settled_at;
    uint64_t changed_at[TW_SEMAPHORE_HISTORY];
    int8_t changed_by[TW_SEMAPHORE_HISTORY];
} tw_semaphore;

typedef struct {
    const tw_thread *holder;
    uint64_t taken_at, released_at;
} tw_mutex;

typedef struct {
    bool is_valid; /* the matrix unit has it, not the unpacker */
    bool is_blank; /* known to hold only zeros, so that clearing it again needs no record */
    uint8_t format;
    uint64_t handed_over_at;
    uint64_t push; /* of the unpack thread, that filled it */
} tw_bank;

/* An unpacker's configuration for one context, but for the address in L1, which changes with every tile. */
typedef struct {
    uint32_t key; /* what it was decoded for; 0 once the configuration has changed */
    tw_unpack_record record;
    uint32_t input_strides[4], output_strides[4];
    uint32_t header_bytes;
    uint64_t exponent_bytes;
    uint32_t output_base, output_shift, context_output;
    uint8_t input_format, format;
    bool reads_exponents, needs_alignment;
} tw_unpack_plan;

/* SrcA or SrcB, with its unpacker. */
typedef struct {
    tw_bank banks[2];
    uint32_t unpack_bank, matrix_bank;
    uint64_t unpacker_started_at, unpacker_free_at;
    uint8_t last_format;
    tw_unpack_plan plans[2];
} tw_source;

/* The packer's configuration for one context, but for its addresses in L1 and Dest. */
typedef struct {
    uint32_t key;
    tw_pack_form form;
    const uint32_t *section; /* the configuration, shifted so that context 0's fields are this context's */
    uint32_t input_format, output_format, input_shift;
    uint32_t kept_columns, rows_per_face;
    bool masks_edges;
} tw_pack_plan;

typedef struct {
    tw_pack_plan plan;
    uint64_t free_at;
    uint8_t contexts[2];
    /* The tile under way. */
    bool is_open;
    uint32_t tile_address, address, exponent_address, tile_datums;
    uint8_t row_in_face, face;
    uint32_t datums_since_padding;
    uint32_t record_end, record_rows; /* of the open record */
} tw_packer;

typedef enum { TW_AWAITS_ROOM, TW_AWAITS_IDLE, TW_AWAITS_MOP } tw_awaits;

/* What a client may poll, a bit each. The semaphores' come first. */
enum { TW_POLLS_GPRS = 1 << TW_SEMAPHORES, TW_POLLS_CONFIG = 2 << TW_SEMAPHORES };

/* What a client is to be woken for. */
typedef struct {
    tw_awaits awaits; /* of `thread`, while it is blocked */
    tw_thread *thread;
    uint32_t polls; /* all that it has loaded since it was last woken */
} tw_watch;

/* A copy of the vector ops that are being queued. `count` goes on rising when there is no more room. */
typedef struct {
    uint32_t count;
    tw_sfpu_op ops[8 * TW_ROUTINE_WORDS];
} tw_captured_ops;

struct tw_coprocessor {
    tw_datapath datapath; /* first, so that it shares no cache line with the rest */
    alignas(64) tw_tensix_env env;
    void *owner;
    tw_routines *routines;
    uint32_t l1_bytes;

    bool refused;
    tw_tensix_origin origin; /* of what is being executed */
    uint32_t instruction;    /* 0 during a load or a store */
    uint32_t stalled, ready; /* a bit for each thread: it waits; what it waits for may have come */
    uint32_t blocked;        /* a bit for each client */
    uint32_t polled;         /* what any client polls */
    tw_watch watches[TW_TENSIX_CLIENTS];

    /* The latest record, which further instructions may join. */
    bool has_open_record;
    tw_tensix_work open_work;
    tw_tensix_note open_note; /* if it uses L1 */
    uint32_t step_weight;     /* of each step of a matrix record */
    tw_tensix_record open;

    tw_source sources[2];
    tw_unpack_ports unpack_ports;
    uint64_t spent_push; /* see tw_tensix_note */
    tw_packer packer;
    tw_thread threads[TW_TENSIX_THREADS];
    const tw_thread *vector_user;
    tw_captured_ops *captured; /* while a routine is first issued */
    tw_sfpu sfpu;
    uint64_t block_readable_at[TW_DEST_ROWS / TW_DEST_BLOCK_ROWS];
    tw_semaphore semaphores[TW_SEMAPHORES];
    tw_mutex mutexes[TW_MUTEXES];
    uint32_t config[2][TW_CONFIG_WORDS];
    uint64_t config_written_at[TW_CONFIG_WORDS];
};
