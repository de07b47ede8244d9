/* An in-order RV32 core with its private RAM. It knows no API call and no address: all else is behind a tw_hart_env.
 *
 * It is interpreted or translated: see turn.c. While a memory watcher listens it is checked: a tag moves with every
 * value. */
#pragma once

#include "riscv/decode.h"
#include "sim/sim.h"
#include "sim/streaks.h"
#include "spec/costs.h"

enum { TW_TAG_CHUNK_BYTES = 256 };

/* An address is inside if `address - first < bytes`. */
typedef struct {
    uint32_t first, bytes;
} tw_window;

static inline tw_window tw_window_between(uint32_t first, uint32_t end) {
    return (tw_window){first, end > first ? end - first : 0};
}

/* Where a turn may access memory without asking. They hold until its next slow access or stop. In L1 a
 * checked hart needs a streak as well. */
typedef struct {
    uint8_t *l1;
    tw_window l1_loads, l1_stores, private_stores;
} tw_windows;

typedef enum {
    TW_STEP_DONE,
    TW_STEP_EARLY, /* the instruction is to run again when the chip's clock has caught up */
    TW_STEP_HALTS, /* the same, once the hart is woken; or the run is over */
    TW_STEP_LEAVES /* it is done, and has set the pc and the code at which a new turn is to begin */
} tw_step_result;

typedef struct tw_hart tw_hart;

typedef struct tw_turn tw_turn;

/* Runs one instruction, and returns the cycle for the one after it. Or it returns TW_NO_CYCLE, having set the turn's
 * `stop` and the hart's pc and cycle. */
typedef uint64_t tw_step(tw_turn *turn, const tw_instruction *at, uint64_t cycle);

#define TW_NO_CYCLE UINT64_MAX

/* The slow paths. Each finds `state.pc` and `state.cycle` at its instruction, and moves the cycle on. Only an
 * ecall may move it back. */
typedef struct {
    /* The code that holds the target of a jump out of the present code, or NULL after a fault. */
    const tw_code *(*fetch)(tw_hart *hart, uint32_t pc);
    /* A load zero-extends, and ends with tw_hart_deliver. Both may open `windows`. */
    tw_step_result (*load)(tw_hart *hart, const tw_instruction *at, uint32_t bytes, tw_windows *windows);
    tw_step_result (*store)(tw_hart *hart, const tw_instruction *at, uint32_t bytes, tw_windows *windows);
    tw_step_result (*atomic)(tw_hart *hart, const tw_instruction *at);
    /* By number. True if the ecall is over; otherwise the hart halts there, and the environment goes on with it. */
    bool (*const *ecalls)(tw_hart *hart);
    /* Only a checked hart calls it. Returns the new origin of rd. */
    uint32_t (*hint)(tw_hart *hart, const tw_instruction *at);
    /* It may take the coprocessor instructions that follow too, and then leaves `state.pc` at the last of them. */
    tw_step_result (*coprocessor)(tw_hart *hart, const tw_instruction *at);
    tw_step_result (*extension)(tw_hart *hart, const tw_instruction *at);
    /* A latch is a register that only keeps a word, which translated code may reach by itself. A load takes
     * TW_COST_REGISTER_LOAD and gives no tag. A store takes a cycle, counts as a contact and clears `polls`. This gives
     * its offset from the hart's `latches`, or -1 if there is none at the address. May be NULL. */
    int32_t (*find_latch)(uint32_t address, bool stores);
    /* Comes just before a checked hart stores an untainted register to a latch by itself. */
    void (*follow_latch)(tw_hart *hart, const tw_instruction *at);
    /* For a turn that goes on with a loop over L1, which its first access would otherwise open them for. May be NULL.
     */
    void (*open_windows)(tw_hart *hart, tw_windows *windows);
} tw_hart_env;

typedef struct {
    uint8_t *bytes;
    tw_window window;
    uint32_t static_base, stack_floor; /* the kernel's static data lies between these addresses */
    uint32_t guarded_bytes;            /* at its start, where stores take the slow path */
    tw_tag *tags;                      /* one for each word, in whole chunks; only a checked hart needs them */
    uint64_t tagged_chunks;            /* a bit for each TW_TAG_CHUNK_BYTES that may have a tag */
} tw_private_ram;

/* The load and store queues towards L1. */
typedef struct {
    uint64_t load_ends[4]; /* of the last four */
    uint32_t load_count;
    uint32_t store_block;
    uint64_t stores_done_quarters;
} tw_l1_port;

/* What every turn needs comes first. */
struct tw_hart {
    tw_processor_state state;
    const tw_hart_env *env;
    tw_sim *sim;
    const tw_code *code;
    tw_private_ram ram;
    bool was_in_l1;              /* when its last turn ran out of time */
    bool is_untainted;           /* its registers are known to be */
    bool is_watched;             /* a turn of its polling loop is, so every store takes the slow path */
    uint32_t polls;              /* since it last parked or stored to a register, if the environment counts them */
    uint64_t last_contact_cycle; /* of its last dealing with anything outside the hart but L1 */
    void *latches;
    uint64_t all_ready; /* the latest of `ready` */
    uint32_t x[TW_REGISTER_SLOTS];
    tw_l1_port l1;
    uint64_t steady_from;              /* translated code enters no steady loop before this cycle */
    uint64_t ready[TW_REGISTER_SLOTS]; /* when a load or a multiply delivers */
    tw_tag tags[TW_REGISTER_SLOTS];
    tw_streaks streaks; /* that the memory watcher has granted */
};

typedef enum {
    TW_STOPPED_IN_TIME, /* it passed `until` */
    TW_STOPPED_EARLY,
    TW_STOPPED_HALTED,
    TW_GOES_ON /* only within a turn: at `state.pc`, by whichever means suits */
} tw_stop;

tw_stop tw_run_hart(tw_hart *hart, uint64_t until);

static inline tw_window tw_private_stores(const tw_hart *hart) {
    const tw_private_ram *ram = &hart->ram;
    return (tw_window){ram->window.first + ram->guarded_bytes,
                       hart->is_watched ? 0 : ram->window.bytes - ram->guarded_bytes};
}

/* Each raises its fault. */
void tw_hart_refuse_word(const tw_hart *hart, uint32_t word);
void tw_hart_overflow_stack(const tw_hart *hart, uint32_t sp);

/* Those of its registers and of its RAM. */
void tw_hart_clear_tags(tw_hart *hart);

/* The cycle in which two registers are ready. The branch keeps the clock off a chain of loads and comparisons. */
static inline uint64_t tw_await_registers(const tw_hart *hart, uint64_t cycle, uint32_t first, uint32_t second) {
    if (__builtin_expect(cycle < hart->all_ready, 0)) {
        return tw_max64(cycle, tw_max64(hart->ready[first], hart->ready[second]));
    }
    return cycle;
}

/* Ends a slow load, whose value is ready after `latency` cycles. */
static inline tw_step_result tw_hart_deliver(tw_hart *hart, const tw_instruction *at, uint32_t value, tw_tag tag,
                                             uint32_t latency) {
    hart->x[at->rd] = value;
    hart->tags[at->rd] = tag;
    hart->ready[at->rd] = hart->state.cycle + latency;
    hart->all_ready = tw_max64(hart->all_ready, hart->ready[at->rd]);
    ++hart->state.cycle;
    return TW_STEP_DONE;
}

/* Four loads from L1 may be under way. Returns the cycle in which this one starts. */
static inline uint64_t tw_time_l1_load(tw_hart *hart, uint64_t cycle) {
    uint64_t *fourth_last = &hart->l1.load_ends[hart->l1.load_count++ % 4];
    cycle = tw_max64(cycle, *fourth_last);
    *fourth_last = cycle + TW_COST_FOUR_L1_LOADS;
    return cycle;
}

/* Stores drain through a queue, a 16-byte block at a time. Returns the cycle in which this one enters it. */
static inline uint64_t tw_time_l1_store(tw_hart *hart, uint64_t cycle, uint32_t address) {
    if (address / 16 != hart->l1.store_block) {
        hart->l1.store_block = address / 16;
        hart->l1.stores_done_quarters = tw_max64(hart->l1.stores_done_quarters, 4 * cycle) + TW_COST_L1_STORE_QUARTERS;
        return tw_max64(cycle + TW_COST_STORE_QUEUE, hart->l1.stores_done_quarters / 4) - TW_COST_STORE_QUEUE;
    }
    if (address % 16 == 12) {
        hart->l1.stores_done_quarters -= TW_COST_L1_STORE_QUARTERS - TW_COST_L1_WHOLE_BLOCK_QUARTERS;
        hart->l1.store_block = UINT32_MAX;
    }
    return cycle;
}

static inline void tw_tag_private(tw_hart *hart, uint32_t offset, tw_tag tag) {
    hart->ram.tags[offset / 4] = tag;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): private RAM has at most 64 chunks
    hart->ram.tagged_chunks |= (uint64_t)((tag.origin | tag.taint) != 0) << offset / TW_TAG_CHUNK_BYTES;
}

/* Tells the memory watcher, which there must be, if a register that is being used is tainted. */
static inline void tw_hart_use(const tw_hart *hart, uint32_t reg, tw_use use) {
    if (hart->tags[reg].taint) {
        hart->sim->watcher->memory->use(hart->sim->watcher, &hart->state, hart->tags[reg].taint, use);
    }
}

/* What a checked hart does besides a store of `reg` to private RAM. */
static inline void tw_tag_private_store(tw_hart *hart, uint32_t offset, uint32_t bytes, uint32_t reg) {
    const tw_tag tag = hart->tags[reg];
    if (tag.taint && hart->ram.window.first + offset < hart->ram.stack_floor) {
        tw_hart_use(hart, reg, TW_USE_IN_STORE);
    }
    tw_tag_private(hart, offset, bytes == 4 ? tag : (tw_tag){.taint = tag.taint});
}
