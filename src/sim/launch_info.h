/* What is known of a launch besides its events. The API front end knows all of it. One that runs the card's own
 * binaries may not, and then the rules that need the missing part are not applied. */
#pragma once

#include "sim/processor_state.h"
#include "tilewright/spec.h"

typedef enum {
    TW_KNOWS_REGIONS = 1 << 0,    /* which parts of L1 are not for CBs and tensors */
    TW_KNOWS_CBS = 1 << 1,        /* their places, and each processor's pointers into them */
    TW_KNOWS_SEMAPHORES = 1 << 2, /* their places and first values */
    TW_KNOWS_ARGUMENTS = 1 << 3,  /* their places and counts */
    TW_KNOWS_TENSORS = 1 << 4,    /* the checker has been told of every live one */
    TW_KNOWS_INTENT = 1 << 5, /* what the author's calls mean: settings of kernels, inits, the order of Dest's use */
    TW_KNOWS_ORDER = 1 << 6,  /* every way in which kernels wait for each other has its events */
    TW_KNOWS_SOURCE = 1 << 7, /* every call with its arguments, so each tile's way through the units is a job */
    TW_KNOWS_ALL = (1 << 8) - 1
} tw_knowledge;

/* Empty if it is not known. */
typedef struct {
    uint32_t address, bytes;
} tw_l1_range;

static inline bool tw_range_holds(tw_l1_range range, uint32_t address) { return address - range.address < range.bytes; }

/* A CB that a core lacks has no bytes. */
typedef struct {
    uint32_t address, bytes, page_bytes;
    tw_dtype dtype;
} tw_cb_info;

typedef struct {
    uint32_t address, count;
} tw_arguments_info;

typedef struct {
    const tw_code_info *code;                /* NULL for a processor that idles */
    tw_arguments_info own_args, common_args; /* the common ones lie higher */
    uint8_t noc;
    bool dynamic_noc;
    bool names_tensors_by_argument; /* an argument that is a tensor's address serves only to find its pages */
} tw_processor_info;

typedef struct {
    tw_processor_info processors[TW_PROCESSORS_PER_CORE];
    bool is_unknown;      /* nothing is, as it runs no kernel; it may have CBs and semaphores all the same */
    tw_l1_range reserved; /* all that lies below the CBs; the three others are parts of it */
    tw_l1_range zeros, semaphore_slots, arguments;
    uint32_t semaphore_mask;
    uint32_t semaphores[TW_SEMAPHORES];
    bool full_sync;
    uint64_t unpack_to_dest; /* a bit for each CB */
    uint64_t cb_mask;        /* a bit for each entry of `cbs` that is set */
    tw_cb_info cbs[TW_CBS];
} tw_core_info;

typedef struct {
    uint32_t known;      /* tw_knowledge */
    tw_core_info *cores; /* one for each core of the chip */
} tw_launch_info;

static inline bool tw_core_runs_kernel(const tw_core_info *core) {
    return core->processors[TW_BRISC].code || core->processors[TW_NCRISC].code || core->processors[TW_MATH].code;
}

/* Whether a CB's tiles reach Dest with all 32 bits, and not through SrcA. */
static inline bool tw_cb_unpacks_to_dest(const tw_core_info *core, uint32_t cb) {
    if (cb >= TW_CBS || !(core->cb_mask >> cb & 1)) {
        return false;
    }
    const tw_dtype dtype = core->cbs[cb].dtype;
    return dtype == TW_INT32 || dtype == TW_UINT32 || (dtype == TW_FLOAT32 && (core->unpack_to_dest >> cb & 1));
}
