/* The vector unit (SFPU), by instruction.
 *
 * The control side, tw_sfpu, runs on the engine and never looks at data. It checks and times each instruction, keeps
 * the unit's configuration, plays out what SFPLOADMACRO schedules, and emits ops. The datapath runs those ops later, on
 * any host thread, and cannot fail. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "front/hw/tensix/dest.h"
#include "front/hw/tensix/sfpu/state.h"
#include "tile/simd/backend.h"

/* Where an SFPLOAD, SFPSTORE or SFPLOADMACRO points, which the issuing thread's counters and configuration decide. */
typedef struct {
    uint16_t address;       /* 10 bits: the instruction's own plus all offsets */
    uint8_t implied_format; /* what format 0 means now: TW_SFPU_FP16, TW_SFPU_BF16 or TW_SFPU_FP32 */
} tw_sfpu_place;

static inline bool tw_sfpu_has_opcode(uint32_t opcode) { return opcode - TW_SFPU_FIRST_OPCODE < TW_SFPU_OPCODES; }

/* Whether the instruction needs a tw_sfpu_place, and applies an address modifier. */
static inline bool tw_sfpu_addresses_dest(uint32_t opcode) {
    const uint32_t kind = opcode - TW_SFPU_FIRST_OPCODE;
    return kind == TW_SFPLOAD || kind == TW_SFPSTORE || kind == TW_SFPLOADMACRO;
}

/* The state at power-on. */
void tw_sfpu_init(tw_sfpu *sfpu, tw_sfpu_queue queue);
void tw_sfpu_registers_init(tw_sfpu_registers *registers);

/* Issues an instruction, whose opcode is its top byte, at `*cycle` or as soon after as the unit accepts it, and sets
 * `*cycle` to that time. `place` is read only if tw_sfpu_addresses_dest. */
tw_status tw_sfpu_issue(tw_sfpu *sfpu, uint32_t instruction, const tw_sfpu_place *place, uint64_t *cycle,
                        tw_error *error);

/* Whether instructions that SFPLOADMACRO scheduled are still to run. */
static inline bool tw_sfpu_has_scheduled(const tw_sfpu *sfpu) { return sfpu->pipeline.busy; }

/* Runs what is scheduled for the cycles before `cycle`; no instruction can be issued before it afterwards. While
 * tw_sfpu_has_scheduled, the thread that uses the unit calls this before each of its other instructions. */
tw_status tw_sfpu_advance(tw_sfpu *sfpu, uint64_t cycle, tw_error *error);

/* For a wait on the unit: runs all that is scheduled, and raises `*cycle` to when the unit is idle. It fails if
 * scheduled instructions wait for further instructions to be issued, as the card would hang. */
tw_status tw_sfpu_finish(tw_sfpu *sfpu, uint64_t *cycle, tw_error *error);

/* Ops are handed to the queue in batches. Call this before queuing any other unit's access to Dest. */
static inline void tw_sfpu_flush(tw_sfpu *sfpu) {
    if (sfpu->op_count) {
        sfpu->queue.submit(sfpu->queue.context, sfpu->ops, sfpu->op_count);
        sfpu->op_count = 0;
    }
}

/* For runs that are worked out once. They may begin where an instruction was issued just before `cycle`, and may hold
 * no instruction that configures the unit. Two snapshots are equal if the bytes that tw_sfpu_save counts are. */
static inline bool tw_sfpu_can_repeat(const tw_sfpu *sfpu, uint64_t cycle) {
    return sfpu->now == cycle && !sfpu->uneven_words;
}

bool tw_sfpu_configures(uint32_t instruction);
size_t tw_sfpu_save(const tw_sfpu *sfpu, tw_sfpu_snapshot *snapshot);
void tw_sfpu_restore(tw_sfpu *sfpu, const tw_sfpu_snapshot *snapshot, uint64_t now);

/* A write to PRNG_SEED_Seed_Val. */
void tw_sfpu_seed(tw_sfpu *sfpu, uint32_t seed);

/* The columns of Dest, a bit each, that LaneConfig hides from MOVA2D, MOVB2D, MOVD2A and MOVD2B. */
static inline uint32_t tw_sfpu_blocked_columns(const tw_sfpu *sfpu) { return sfpu->blocked_columns; }

/* The datapath. Ops may be split among calls anywhere. */
typedef void tw_sfpu_datapath(tw_sfpu_registers *registers, tw_dest *dest, const tw_sfpu_op *ops, uint32_t count);
TW_DECLARE_BACKENDS(tw_sfpu_datapath, tw_sfpu_run);

static inline tw_sfpu_datapath *tw_sfpu_datapath_of(tw_simd simd) { return TW_SELECT_BACKEND(tw_sfpu_run, simd); }
