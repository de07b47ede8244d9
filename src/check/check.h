/* The check of one launch. Each part keeps its state behind a pointer of its own, made when it is first needed. */
#pragma once

#include "check/rules.h"
#include "check/store.h"
#include "check/tensors.h"
#include "chip/state.h"

enum { TW_MAX_PROCESSORS = TW_MAX_WORKERS * TW_PROCESSORS_PER_CORE };

/* An instruction with the calls that led to it. */
typedef struct {
    const tw_binary *binary;
    uint32_t pc, depth;
    uint32_t callers[TW_MAX_CALL_DEPTH];
} tw_call_site;

/* A processor at a call site. Sites count from 1, so a zeroed spot is none. */
typedef struct {
    uint32_t site, processor;
} tw_spot;

typedef struct {
    struct tw_cb_record *cbs[TW_CBS];
    struct tw_core_flags *flags;
    struct tw_core_waits *waits;
    struct tw_core_compute *compute;
    struct tw_core_bounds *bounds;
    struct tw_core_mail *mail;
} tw_core_check;

typedef struct {
    tw_listener listener;
    tw_store store;
    tw_chip *chip;
    const tw_core_setup *setups;
    uint32_t cores_count;
    tw_check_options options;
    tw_known_tensors *tensors;
    tw_findings *findings;

    TW_ARRAY(tw_call_site) sites;
    tw_map site_numbers, reported, supplies;

    struct tw_order *order;
    struct tw_shadow *shadow;
    struct tw_stains *stains;
    struct tw_issuer *issuers[TW_MAX_PROCESSORS];
    tw_core_check cores[TW_MAX_WORKERS];
} tw_check;

static inline uint32_t tw_core_of(uint32_t processor) { return processor / TW_PROCESSORS_PER_CORE; }
static inline tw_processor_kind tw_kind_of(uint32_t processor) { return processor % TW_PROCESSORS_PER_CORE; }
static inline uint32_t tw_processor_on(uint32_t core, uint32_t kind) { return core * TW_PROCESSORS_PER_CORE + kind; }

static inline uint32_t tw_index_of(uint32_t pc) { return (pc - TW_CODE_BASE) / 4; }

static inline uint32_t tw_argument_count(tw_call call) {
#define TW_COUNT(name, arguments, result, order) arguments,
    static const uint8_t counts[] = {TW_CALLS(TW_COUNT)};
#undef TW_COUNT
    return counts[call];
}

static inline tw_kernel_kind tw_kernel_kind_of(uint32_t processor) {
    return tw_kind_of(processor) < TW_UNPACK ? (tw_kernel_kind)tw_kind_of(processor) : TW_KERNEL_COMPUTE;
}

static inline const tw_kernel *tw_kernel_of(const tw_check *check, uint32_t processor) {
    return check->setups[tw_core_of(processor)].kernels[tw_kernel_kind_of(processor)];
}

/* Where a processor is now. */
tw_spot tw_spot_of(tw_check *check, const tw_processor_state *processor);

/* An instruction of its kernel, with no callers. */
tw_spot tw_spot_at(tw_check *check, const tw_processor_state *processor, uint32_t pc);

static inline const tw_call_site *tw_site_of(const tw_check *check, tw_spot spot) {
    return &check->sites.items[spot.site - 1];
}
