/* What listeners may know of a RISC-V processor, whichever front end runs it. */
#pragma once

#include <stdbool.h>

#include "spec/chips.h"

enum { TW_MAX_CALL_DEPTH = 16 };

/* Shadow state that travels with a value in a checked hart. Zero is a plain value. */
typedef struct {
    uint32_t origin; /* the allocation that an address came from: 1 + a CB's number, or what `page_origin` returned */
    uint32_t taint;  /* what the memory watcher said of the bytes that it was computed from */
} tw_tag;

/* A distance between two allocations, which cancels the origin that it is added to. */
#define TW_MIXED_ORIGIN UINT32_MAX

/* Of the address of a kernel's runtime arguments, for a front end that leaves no gaps between them. */
#define TW_OWN_ARGUMENTS_ORIGIN (UINT32_MAX - 2)
#define TW_COMMON_ARGUMENTS_ORIGIN (UINT32_MAX - 1)

static inline bool tw_is_arguments_origin(uint32_t origin) { return origin - TW_OWN_ARGUMENTS_ORIGIN < 2; }

/* Added to a taint when a mask has cleared whole bytes of its value. */
#define TW_TAINT_IN_PART 0x80000000U

typedef enum {
    TW_WAITS_FOR_NOTHING,
    TW_WAITS_FOR_PAGES,     /* object: the CB; wanted, found: pages */
    TW_WAITS_FOR_ROOM,      /* the same */
    TW_WAITS_FOR_VALUE,     /* object: the L1 address; wanted, found: the word */
    TW_WAITS_FOR_AT_LEAST,  /* the same */
    TW_WAITS_POLLING,       /* in its own loop; object: the address last polled; found: that word */
    TW_WAITS_FOR_NOC,       /* object: NoC * TW_NIU_COUNTERS + tw_niu_counter; wanted, found: packets */
    TW_WAITS_FOR_NIU,       /* for its NIU to take another command; object: the NoC */
    TW_WAITS_FOR_OPERAND,   /* math, for unpack; object: tw_src */
    TW_WAITS_FOR_SRC_BANK,  /* unpack, for math; object: tw_src */
    TW_WAITS_FOR_FREE_DEST, /* math, for pack's release */
    TW_WAITS_FOR_COMMIT,    /* pack, for math */
    TW_WAITS_FOR_UNIT,      /* a compute thread, for anything else in the coprocessor */
    TW_WAITS_FOR_MAIL,      /* object: the sender's tw_processor_kind */
    TW_WAITS_FOR_MAIL_ROOM  /* object: the receiver's */
} tw_wait_kind;

typedef struct {
    tw_wait_kind kind;
    uint32_t object, wanted, found;
} tw_wait;

enum { TW_CAUSE_TRANSFER_BITS = 22 };

/* Who ended a wait: the instruction of `processor` at `pc`, run at `cycle`, perhaps by way of a transfer. */
typedef struct {
    uint32_t processor : 10;
    uint32_t transfer : TW_CAUSE_TRANSFER_BITS; /* 1 + its id; 0 if there is none, or no room for it */
    uint32_t pc;
    uint64_t cycle;
} tw_cause;
_Static_assert(TW_MAX_PROCESSORS <= 1 << 10 && sizeof(tw_cause) == 16, "it is passed in two registers");

typedef struct tw_code_info tw_code_info;

typedef struct {
    uint32_t id;
    uint32_t core;
    tw_processor_kind kind;
    uint32_t pc;
    uint64_t cycle;
    const tw_code_info *code;  /* NULL if it has no kernel */
    const uint32_t *registers; /* x0 to x31 */
    bool finished;
    tw_wait wait;
    uint32_t depth;                      /* of calls that were not inlined; may exceed the array */
    uint32_t callers[TW_MAX_CALL_DEPTH]; /* the pc of each, outermost first */
} tw_processor_state;

/* The pc of the innermost call, or 0. */
static inline uint32_t tw_caller_of(const tw_processor_state *state) {
    return state->depth ? state->callers[(state->depth < TW_MAX_CALL_DEPTH ? state->depth : TW_MAX_CALL_DEPTH) - 1] : 0;
}

#define TW_ACCESS_DECIDES 1U      /* the loaded value decides a branch */
#define TW_ACCESS_POLLS 2U        /* it is a polling load: of a semaphore, or of an unchanging address in a loop */
#define TW_ACCESS_LOOPS 4U        /* the instruction lies in a polling loop, or is that loop's first turn */
#define TW_ACCESS_FENCED 8U       /* and the loop invalidates the data cache */
#define TW_ACCESS_ATOMIC 16U      /* it is one half of an atomic instruction */
#define TW_ACCESS_MAY_SPIN 0x100U /* see riscv/spin.h */

typedef struct tw_streaks tw_streaks;

/* A processor's load or store, just before it happens. */
typedef struct {
    const tw_processor_state *processor;
    uint32_t address, bytes;
    uint32_t flags; /* TW_ACCESS_* */
    uint32_t value; /* to be loaded or stored */
    tw_tag address_tag, value_tag;
    tw_streaks *streaks; /* its hart's, or NULL if that is to be granted none */
} tw_scalar_access;

typedef enum { TW_UNTIL_EQUAL, TW_UNTIL_AT_LEAST, TW_UNTIL_SEEN } tw_until;

/* A wait on a word of L1. TW_UNTIL_SEEN is a load whose condition is not known. */
typedef struct {
    uint32_t address;
    tw_until until;
    uint32_t value;
} tw_flag_wait;
