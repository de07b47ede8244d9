/* Hand-written vector code (SFPI), one instruction at a time. tw_abi/lanes.h lists the instructions.
 *
 * A kernel's vFloat is a handle to 32 lanes that live here and never change. When the pool runs out, the values that
 * no register, static or word of the stack names are reused, so a kernel frees nothing. Each processor that runs such
 * code therefore needs a tw_lanes of its own. */
#pragma once

#include "tile/job.h"

typedef struct tw_lanes tw_lanes;

typedef struct {
    tw_tile_regs *regs;         /* with no job waiting */
    uint32_t first_tile, tiles; /* the thread's half of Dest */
    bool fp32_dest;
    bool ideal; /* a store to a 16-bit Dest keeps all bits */
    tw_simd simd;
    const uint32_t *registers; /* the processor's 32 */
    const uint8_t *private_ram;
    uint32_t private_bytes;
    uint32_t private_base;             /* the address of its first byte */
    uint32_t first_static, end_static; /* offsets; only these bytes and the stack can hold handles */
} tw_lanes_context;

/* For the checker: masks of lanes, which follow a value through every instruction. A computed lane has the marks of
 * all its operands. */
typedef struct {
    uint32_t undefined, padding;
} tw_lane_marks;

typedef struct {
    uint32_t row, column;
} tw_lane_place;

/* Where a lane of one of a tile's 32 vectors lies in the tile. */
static inline tw_lane_place tw_lane_place_of(uint32_t vector, uint32_t lane) {
    return (tw_lane_place){vector / 16 * 16 + vector % 8 / 2 * 4 + lane / 8,
                           vector / 8 % 2 * 16 + lane % 8 * 2 + vector % 2};
}

typedef enum { TW_LANES_NO_ACCESS, TW_LANES_READ, TW_LANES_WROTE } tw_lanes_access;

typedef struct {
    uint32_t value;  /* the call's result */
    uint32_t cycles; /* of the vector unit */
    tw_lanes_access access;
    uint32_t tile;            /* that was accessed, counted from the start of all Dest */
    uint32_t vector;          /* of that tile */
    uint32_t stored_lanes;    /* a mask; the others keep their values */
    uint32_t nonfinite_lanes; /* those of them that got a float that is infinite or NaN */
    tw_lane_marks stored_marks;
    const char *fault;   /* the kernel's mistake, or NULL; a constant */
    const char *refusal; /* the name of what is not modelled, or NULL; a constant */
} tw_lanes_result;

/* NULL if there is no memory. It starts as after a reset. */
tw_lanes *tw_lanes_create(void);
void tw_lanes_destroy(tw_lanes *lanes);
void tw_lanes_reset(tw_lanes *lanes);

tw_lanes_result tw_lanes_run(tw_lanes *lanes, const tw_lanes_context *context, const uint32_t args[4]);

/* Gives the marks of Dest to the value that a load has just returned. */
void tw_lanes_mark(tw_lanes *lanes, uint32_t handle, tw_lane_marks marks);
