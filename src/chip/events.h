/* All that the chip tells its listeners. It knows nothing of what they do.
 *
 * Events come in the order in which they take effect on the chip's state. Each processor's are in program order, but
 * a processor may run a little ahead of the others, so `cycle` does not always rise. */
#pragma once

#include <stdbool.h>

#include "chip/chip.h"
#include "front/api/sfpi/sfpi.h"
#include "tile/job.h"
#include "tw_abi/calls.h"

enum { TW_MAX_CALL_DEPTH = 16 };

/* What travels with a value in the checked interpreter. Zero is a plain value. */
typedef struct {
    uint32_t origin; /* the allocation that an address came from: 1 + a CB's number, or what `note` returned */
    uint32_t taint;  /* what `load` said of the bytes it was computed from */
} tw_tag;

/* A distance between two allocations, which cancels the origin that it is added to. */
#define TW_MIXED_ORIGIN UINT32_MAX

/* Added to a taint when a mask has cleared whole bytes of its value. */
#define TW_TAINT_IN_PART 0x80000000U

typedef enum {
    TW_WAITS_FOR_NOTHING,
    TW_WAITS_FOR_PAGES,     /* object: the CB; wanted, found: pages */
    TW_WAITS_FOR_ROOM,      /* the same */
    TW_WAITS_FOR_VALUE,     /* object: the L1 address; wanted, found: the word */
    TW_WAITS_FOR_AT_LEAST,  /* the same */
    TW_WAITS_POLLING,       /* in its own loop; object: the address last polled; found: that word */
    TW_WAITS_FOR_NOC,       /* object: NoC * TW_NOC_MILESTONES + tw_noc_milestone; wanted, found: packets */
    TW_WAITS_FOR_PORT,      /* for its interface to take another command; object: the NoC */
    TW_WAITS_FOR_OPERAND,   /* math, for unpack; object: tw_src */
    TW_WAITS_FOR_SRC_BANK,  /* unpack, for math; object: tw_src */
    TW_WAITS_FOR_FREE_DEST, /* math, for pack's release */
    TW_WAITS_FOR_COMMIT,    /* pack, for math */
    TW_WAITS_FOR_MAIL,      /* object: the sender's tw_processor_kind */
    TW_WAITS_FOR_MAIL_ROOM  /* object: the receiver's */
} tw_wait_kind;

typedef struct {
    tw_wait_kind kind;
    uint32_t object, wanted, found;
} tw_wait;

/* The part of a processor that listeners may read. */
typedef struct {
    uint32_t id; /* core * TW_PROCESSORS_PER_CORE + kind */
    uint32_t core;
    tw_processor_kind kind;
    const tw_binary *binary;
    const tw_firmware *firmware;
    const uint32_t *registers;
    uint32_t pc;
    uint64_t cycle;
    bool finished;
    tw_wait wait;
    uint32_t waypoint;
    uint32_t depth;                      /* of calls that were not inlined; may exceed the array */
    uint32_t callers[TW_MAX_CALL_DEPTH]; /* the pc of each, outermost first */
} tw_processor_state;

typedef enum { TW_TRANSFER_READ, TW_TRANSFER_WRITE, TW_TRANSFER_INLINE_WRITE, TW_TRANSFER_INCREMENT } tw_transfer_kind;

typedef struct {
    bool is_dram;
    uint8_t index; /* the core or the bank */
    tw_xy router;  /* physical */
} tw_endpoint;

/* One call's transfer, however many packets it takes. */
typedef struct {
    uint64_t id; /* counts up from 0 in each launch */
    tw_transfer_kind kind;
    uint32_t issuer; /* a processor */
    uint32_t flags;  /* TW_NOC_* */
    uint32_t local_address, remote_address, bytes;
    uint32_t value;     /* of an inline write or an increment */
    uint32_t num_dests; /* as the kernel gave it */
    tw_xy start, end;   /* a multicast's corners, virtual, as the kernel gave them */
    uint32_t remote_count;
    const tw_endpoint *remotes; /* a read's source, or all that receive; only workers of the grid are listed */
    uint32_t idle_receivers;    /* enabled cores outside the grid that a multicast also reaches */
    uint64_t issued_cycle;
    uint64_t listener_data[TW_MAX_LISTENERS]; /* a word for each listener, by its place in the launch; starts as 0 */
} tw_transfer;

typedef enum {
    TW_EVENT_START,       /* a processor starts */
    TW_EVENT_CALL,        /* `call` is reached and has done nothing yet; once, even if it then blocks */
    TW_EVENT_RETURN,      /* `call` is over, so a wait is satisfied. Not sent after a fault */
    TW_EVENT_STALL,       /* `stall`: a processor waited until `cycle` */
    TW_EVENT_JOB,         /* `job` is queued, between its call's CALL and RETURN */
    TW_EVENT_LANES,       /* `lanes`: an SFPI instruction has run; only the first of a run has CALL and RETURN */
    TW_EVENT_LANES_RUN,   /* `lanes_run`: such instructions kept the unit busy; sent at the next other call */
    TW_EVENT_ISSUED,      /* `transfer` begins, between CALL and RETURN, before its addresses are checked */
    TW_EVENT_SOURCE_READ, /* `transfer`: all its source has been read */
    TW_EVENT_LANDED,      /* `transfer`: all of it is in place at one destination */
    TW_EVENT_RETIRED      /* `transfer`: the last that is heard of it */
} tw_event_kind;

typedef struct {
    tw_call number;
    const uint32_t *args;
    const tw_tag *tags; /* of the arguments; NULL unless some listener watches memory */
    uint32_t result;    /* at RETURN */
} tw_call_event;

/* Who ended a wait: the call of `processor` at `pc`, made at `cycle`, perhaps by way of a transfer. */
typedef struct {
    uint32_t processor, pc;
    uint64_t cycle;
    uint64_t transfer; /* 1 + its id, or 0 */
} tw_cause;

typedef struct {
    tw_wait wait;
    uint64_t since;
    tw_cause cause;
} tw_stall_event;

typedef struct {
    const tw_job *job;
    uint32_t cb, tile;   /* of an unpack or a pack; the tile counts from the CB's pointer */
    uint32_t bytes;      /* from the first byte of L1 that it touches to the last */
    uint64_t start, end; /* the cycles in which its unit works on it */
} tw_job_event;

typedef struct {
    tw_lanes *lanes;
    const tw_lanes_result *result;
} tw_lanes_event;

typedef struct {
    uint64_t start, end;
    uint32_t pc; /* of the first */
} tw_lanes_run_event;

typedef struct {
    tw_transfer *transfer;
    uint32_t remote; /* at LANDED of a write or an increment: an index into `remotes` */
} tw_transfer_event;

typedef struct {
    tw_event_kind kind;
    const tw_processor_state *processor; /* for a transfer, its issuer, which may have moved on */
    uint64_t cycle;
    union {
        tw_call_event call;
        tw_stall_event stall;
        tw_job_event job;
        tw_lanes_event lanes;
        tw_lanes_run_event lanes_run;
        tw_transfer_event transfer;
    };
} tw_event;

#define TW_ACCESS_DECIDES 1U /* the loaded value decides a branch */
#define TW_ACCESS_POLLS 2U   /* it is a polling load: of a semaphore, or of an unchanging address in a loop */
#define TW_ACCESS_LOOPS 4U   /* the instruction lies in a polling loop, or is that loop's first turn */
#define TW_ACCESS_FENCED 8U  /* and the loop invalidates the data cache */

/* A processor's load from L1 or from a CB's counter, or its store, just before it happens. */
typedef struct {
    const tw_processor_state *processor;
    uint32_t address, bytes;
    uint32_t flags; /* TW_ACCESS_* */
    uint32_t value; /* to be loaded or stored */
    tw_tag address_tag, value_tag;
} tw_access;

typedef enum { TW_USE_AS_ADDRESS, TW_USE_IN_BRANCH, TW_USE_IN_PRIVATE_STORE } tw_use;

/* At most one listener of a launch watches memory, which selects the checked interpreter. */
typedef struct {
    tw_tag (*load)(tw_listener *self, const tw_access *access);
    void (*store)(tw_listener *self, const tw_access *access);
    /* A tainted value is used. A private store is one outside the stack; call arguments come with the CALL event. */
    void (*use)(tw_listener *self, const tw_processor_state *processor, uint32_t taint, tw_use use);
    /* Returns the origin of the address that the note is about. */
    uint32_t (*note)(tw_listener *self, const tw_processor_state *processor, tw_note kind, uint32_t base,
                     uint32_t page);
} tw_memory_watcher;

/* Listeners embed this as their first member. */
struct tw_listener {
    uint32_t kinds; /* a bit for each tw_event_kind that it wants */
    uint64_t calls; /* and, of CALL and RETURN, a bit for each tw_call */
    uint32_t place; /* set by the chip: its index in the launch */
    void (*hear)(tw_listener *self, const tw_event *event);
    const tw_memory_watcher *memory; /* may be NULL */
};
