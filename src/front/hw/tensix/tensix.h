/* The Tensix coprocessor of one core, by instruction. docs/tensix.md says what is modelled and how it is timed.
 *
 * The control side runs on the engine thread and never looks at tile data. It executes an instruction as soon as it is
 * pushed, and computes the cycle at which the card would, so its cycles may lie in the caller's future. A thread that
 * waits for another keeps its instructions queued.
 *
 * The datapath holds SrcA, SrcB, Dest and the vector registers. It runs the records that the control side hands to the
 * owner, in order, on any host thread. Records cannot fail. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

enum { TW_TENSIX_THREADS = 3, TW_TENSIX_RECORD_BYTES = 64 };

#define TW_TENSIX_NEVER UINT64_MAX
#define TW_INSTRUCTION_BUFFER 0xFFE40000U /* the first, of BRISC's three */

typedef struct tw_coprocessor tw_coprocessor;
typedef struct tw_datapath tw_datapath;

/* A TRISC has the number of its thread. NCRISC cannot reach the coprocessor. */
typedef enum { TW_TENSIX_TRISC0, TW_TENSIX_TRISC1, TW_TENSIX_TRISC2, TW_TENSIX_BRISC } tw_tensix_client;

/* Where an instruction came from. Those of a MOP or a replay have the origin of that push. */
typedef union {
    struct {
        tw_tensix_client client;
        uint32_t pc;
    };
    uint64_t word; /* makes GCC store it whole; a load of two fresh halves would wait for every earlier store */
} tw_tensix_origin;

/* What the owner needs to schedule a record. */
typedef struct {
    uint32_t address, bytes; /* the L1 that it uses; no bytes if none */
    bool writes;
    uint32_t weight; /* about its host time, in nanoseconds */
} tw_tensix_work;

/* By the vendor's convention, one semaphore counts the sections of Dest that math has committed. Another only paces the
 * unpack thread's own processor, and gives no notes. */
enum { TW_DEST_SEMAPHORE = 1, TW_UNPACK_CONTEXTS_SEMAPHORE = 5 };

typedef enum {
    TW_NOTE_NOTHING,
    TW_NOTE_UNPACK, /* subject: the unpacker */
    TW_NOTE_PACK,
    TW_NOTE_MATRIX,       /* a run of its instructions */
    TW_NOTE_VECTOR,       /* the same */
    TW_NOTE_OPERAND_WAIT, /* subject: the Src */
    TW_NOTE_POST,         /* subject: the semaphore; number: of its posts so far */
    TW_NOTE_GET,          /* the same, of its gets */
    TW_NOTE_POST_WAIT,    /* a SEMWAIT is over. number: the first post that would have ended it */
    TW_NOTE_GET_WAIT      /* the same for a get */
} tw_note_kind;

/* Something that a thread has done. Notes of L1 and of semaphores come in the order in which they were executed. */
typedef struct {
    uint8_t kind, thread, subject;
    uint8_t format; /* of the bytes in L1: the low four bits of the vendor's code */
    bool accumulates;
    bool alters; /* an unpack does not simply fill its Src, or a pack has an edge mask */
    tw_tensix_origin origin;
    uint32_t address, bytes, number;
    uint64_t push;       /* how many of the thread's pushes came before this one */
    uint64_t spent_push; /* of a post or a get: the unpack thread's push that filled the Src bank released last */
    uint64_t issued, start, end;
} tw_tensix_note;

/* No callback may call the coprocessor, except to run records. */
typedef struct {
    /* Copies a record of TW_TENSIX_RECORD_BYTES to the core's queue. */
    void (*defer)(void *owner, const void *record, tw_tensix_work work);
    /* Runs every queued record, before a processor reads or writes Dest. */
    void (*finish)(void *owner);
    /* The scalar unit's access to L1. The range is valid. Gives its bytes once no queued record conflicts. */
    uint8_t *(*l1)(void *owner, uint32_t address, uint32_t bytes, bool writes, uint64_t cycle);
    /* The scalar unit's access to a register, such as a CB's counter. Nobody may see the store before its cycle.
     * False if there is no such register; the coprocessor then refuses the instruction. */
    bool (*load_register)(void *owner, tw_tensix_origin origin, uint32_t address, uint32_t *value, uint64_t cycle);
    bool (*store_register)(void *owner, tw_tensix_origin origin, uint32_t address, uint32_t value, uint64_t cycle);
    /* The client's blocked access may now succeed, or something that it has loaded since the last such call may change
     * at `cycle`. The client may no longer be waiting. */
    void (*wake)(void *owner, tw_tensix_client client, uint64_t cycle);
    /* Something that is undefined or not modelled. Every access is then refused until the next reset. */
    void (*refuse)(void *owner, tw_tensix_origin origin, const char *message);
    void (*note)(void *owner, const tw_tensix_note *note);
} tw_tensix_env;

typedef enum {
    TW_TENSIX_DONE,
    TW_TENSIX_BLOCKED, /* nothing has happened: repeat the access after `wake` */
    TW_TENSIX_REFUSED, /* `refuse` has been called, perhaps for an instruction that this access unblocked */
} tw_tensix_outcome;

typedef struct {
    tw_tensix_outcome outcome;
    uint32_t value; /* of a load, zero-extended */
    uint64_t cycle; /* when the access is served: the caller's cycle unless it had to wait. Bus latency is not in it */
    /* For a processor that polls: when the value is next known to change, or TW_TENSIX_NEVER; `wake` may come sooner.
     */
    uint64_t changes_at;
} tw_tensix_reply;

enum { TW_ROUTINE_WORDS = 96, TW_ROUTINE_CHAINS = 8192 };

typedef struct tw_routine tw_routine;

/* Runs of vector instructions that have been worked out, for all coprocessors of a chip. A zeroed one is empty. */
typedef struct {
    tw_arena arena;
    tw_routine *chains[TW_ROUTINE_CHAINS];
} tw_routines;

/* Records point into it, so none may be queued. Trimming clears it only if it has grown large. */
void tw_routines_clear(tw_routines *routines);
void tw_routines_trim(tw_routines *routines);

/* The caller provides a coprocessor's memory: this many zeroed bytes, aligned to 64. */
size_t tw_coprocessor_bytes(void);

/* `l1` and `routines` must outlive the coprocessor. Only the datapath touches L1. */
void tw_coprocessor_init(tw_coprocessor *coprocessor, const tw_tensix_env *env, void *owner, uint8_t *l1,
                         uint32_t l1_bytes, tw_routines *routines);
void tw_coprocessor_release(tw_coprocessor *coprocessor);

/* To the state at power-on. No record may be queued. */
void tw_coprocessor_reset(tw_coprocessor *coprocessor);

/* The same as a store to the client's first instruction buffer. `instruction` is not rotated. */
tw_tensix_reply tw_coprocessor_push(tw_coprocessor *coprocessor, tw_tensix_origin origin, uint32_t instruction,
                                    uint64_t cycle);

/* A short cut after the push of a vector instruction at `origin`, for pushes that follow it in the code, a cycle each
 * from `*cycle` on. Takes those that make a routine, returns how many, and moves `*cycle` past the last. */
uint32_t tw_coprocessor_push_routine(tw_coprocessor *coprocessor, tw_tensix_origin origin, const uint32_t *words,
                                     uint32_t count, uint64_t *cycle);

/* Whether loads and stores of `address` belong here: MOP configuration, Dest, GPRs, the instruction buffers, the PC
 * buffers with their sync registers and semaphores, and configuration. Mailboxes do not. */
static inline bool tw_coprocessor_maps(uint32_t address) {
    return address - 0xFFB80000U < 0x1000 || address - 0xFFBD8000U < 0x8000 || address - 0xFFE00000U < 0xB0000 ||
           address - 0xFFEF0000U < 0x10000;
}

/* `bytes` is 1, 2 or 4. */
tw_tensix_reply tw_coprocessor_load(tw_coprocessor *coprocessor, tw_tensix_origin origin, uint32_t address,
                                    uint32_t bytes, uint64_t cycle);
tw_tensix_reply tw_coprocessor_store(tw_coprocessor *coprocessor, tw_tensix_origin origin, uint32_t address,
                                     uint32_t bytes, uint32_t value, uint64_t cycle);

/* Word `index` of the configuration space, as the debug registers read it; 0 beyond its end. */
uint32_t tw_coprocessor_config_word(const tw_coprocessor *coprocessor, uint32_t index);
/* The same for two neighbouring 16-bit cells of Dest, with their raw bits. `row` is below 1,024, and `pair` below 8. */
uint32_t tw_coprocessor_dest_cells(tw_coprocessor *c, uint32_t row, uint32_t pair);

/* Counts of a thread's pushes. */
typedef struct {
    uint64_t pushed, executed;
} tw_tensix_progress;

tw_tensix_progress tw_coprocessor_progress(const tw_coprocessor *coprocessor, uint32_t thread);

/* Asks for what the next instructions will need of its state. It has no other effect. */
void tw_coprocessor_prefetch(const tw_coprocessor *coprocessor);

/* Gives the notes of the runs of arithmetic that are still open. */
void tw_coprocessor_end_notes(tw_coprocessor *coprocessor);

/* When everything executed so far has finished. */
uint64_t tw_coprocessor_idle_at(const tw_coprocessor *coprocessor);

typedef struct {
    enum { TW_NEEDS_NOTHING, TW_NEEDS_FILLED_SRC, TW_NEEDS_FREE_SRC, TW_NEEDS_POST, TW_NEEDS_GET, TW_NEEDS_MUTEX } kind;
    uint32_t subject; /* the Src or the semaphore */
} tw_tensix_need;

typedef struct {
    tw_tensix_origin origin;
    tw_tensix_need need;
    char text[96]; /* such as "MVMUL waits for the unpacker to fill SrcA" */
} tw_tensix_hold;

/* Whether the thread has an instruction that cannot start. */
bool tw_coprocessor_stuck(const tw_coprocessor *coprocessor, uint32_t thread, tw_tensix_hold *hold);

/* The context for tw_datapath_run. It lives as long as the coprocessor. */
tw_datapath *tw_coprocessor_datapath(tw_coprocessor *coprocessor);

/* `datapath` is a tw_datapath, and `records` are `count` adjacent ones, aligned to 8 bytes. */
void tw_datapath_run(void *datapath, const void *records, size_t count);
