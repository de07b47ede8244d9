/* The chip: memories that last, and launches that run on them. */
#pragma once

#include <signal.h>

#include "chip/binary.h"
#include "spec/chips.h"
#include "tile/tile.h"
#include "tilewright/precision.h"
#include "tilewright/program.h"

typedef struct tw_chip tw_chip;
typedef struct tw_listener tw_listener;

typedef struct {
    const tw_chip_spec *spec;
    tw_simd simd;
    uint32_t threads; /* that do tile arithmetic, the caller's included */
} tw_chip_options;

/* A CB that a core lacks has no bytes. */
typedef struct {
    uint32_t address, bytes, page_bytes;
    tw_dtype dtype;
} tw_cb_setup;

/* What one core runs. The host has checked that it all fits. */
typedef struct {
    const tw_binary *binaries[TW_PROCESSORS_PER_CORE]; /* NULL for a processor that idles */
    const tw_kernel *kernels[3];                       /* by tw_kernel_kind; NULL if there is none */
    tw_words args[3];                                  /* this core's own runtime arguments */
    uint64_t cb_mask;                                  /* a bit for each entry of `cbs` that is set */
    tw_cb_setup cbs[TW_CBS];
    uint32_t semaphore_mask;
    uint32_t semaphores[TW_SEMAPHORES];
} tw_core_setup;

enum { TW_MAX_LISTENERS = 4 };

typedef struct {
    const tw_core_setup *cores; /* one for each core of the chip */
    uint64_t cycle_limit;
    uint64_t seed;                            /* 0 for the predicted timing; any other perturbs it */
    const volatile sig_atomic_t *interrupted; /* stops the launch when it turns non-zero; may be NULL */
    tw_listener *listeners[TW_MAX_LISTENERS];
    uint32_t listener_count;
    tw_arithmetic arithmetic;
    bool notes_nonfinite; /* see tile/records.h */
} tw_launch;

typedef enum {
    TW_ENDED_NORMALLY,
    TW_ENDED_BY_FAULT,
    TW_ENDED_BY_DEADLOCK,
    TW_ENDED_BY_CYCLE_LIMIT,
    TW_ENDED_BY_LISTENER,
    TW_ENDED_BY_INTERRUPT,
    TW_ENDED_OUT_OF_MEMORY
} tw_ending;

/* What the chip cannot go on from, whether or not checks are on. X(NAME, the rule that reports it) */
#define TW_FAULTS(X)                              \
    X(ADDRESS, "out-of-bounds")                   \
    X(MISALIGNED, "misaligned")                   \
    X(STACK, "stack")                             \
    X(ILLEGAL_INSTRUCTION, "illegal-instruction") \
    X(CB, "cb-count")                             \
    X(DEST, "dest")                               \
    X(COMPUTE_STATE, "compute-state")             \
    X(ASSERTION, "assertion")                     \
    X(NOT_MODELLED, "not-modelled")

#define TW_FAULT_ENUMERATOR(name, rule) TW_FAULT_##name,
typedef enum { TW_FAULTS(TW_FAULT_ENUMERATOR) } tw_fault;
#undef TW_FAULT_ENUMERATOR

typedef struct {
    tw_ending ending;
    uint64_t cycles;
    uint64_t instructions;
    uint32_t processor; /* that faulted or met the limit: core * TW_PROCESSORS_PER_CORE + tw_processor_kind */
    tw_fault fault;
    char message[256];
} tw_outcome;

tw_status tw_chip_create(const tw_chip_options *options, tw_chip **chip, tw_error *error);
void tw_chip_destroy(tw_chip *chip);
const tw_chip_spec *tw_chip_spec_of(const tw_chip *chip);

/* A core's TW_L1_BYTES. */
uint8_t *tw_chip_l1(tw_chip *chip, uint32_t core);

/* A bank's first `bytes`, contiguous, or NULL if this computer has no room. A longer request may move them. */
uint8_t *tw_chip_dram(tw_chip *chip, uint32_t bank, uint32_t bytes);

/* Runs to the end or to the first fault. The state (see state.h) stays for inspection until the next launch, as long
 * as the caller keeps the setups and the binaries. */
const tw_outcome *tw_chip_run(tw_chip *chip, const tw_launch *launch);
