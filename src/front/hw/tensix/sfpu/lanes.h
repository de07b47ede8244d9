/* How the SFPU's datapath reads and writes its 32 lanes, a SIMD vector at a time. */
#pragma once

#include "front/hw/tensix/sfpu/ops.h"
#include "tile/vector/instructions.h"

#if TW_WIDTH == 4
#define FOR_LANES(lane) for (uint32_t lane = 0; (lane) < TW_SFPU_LANES; (lane) += TW_WIDTH)
#else
#define FOR_LANES(lane) TW_UNROLL for (uint32_t lane = 0; (lane) < TW_SFPU_LANES; (lane) += TW_WIDTH)
#endif

TW_INLINE vbits get(const tw_sfpu_registers *r, uint32_t lreg, uint32_t lane) { return v_load(r->lregs[lreg] + lane); }
TW_INLINE vint among(uint32_t lanes, uint32_t lane) { return v_lanes_of(lanes >> lane); }

/* Unpredicated code is the rule, and need not wait for the old value. */
TW_INLINE void put(uint32_t *row, uint32_t lanes, uint32_t lane, vbits x) {
    if (__builtin_expect(lanes != TW_SFPU_ALL_LANES, 0)) {
        x = v_where(among(lanes, lane), x, v_load(row + lane));
    }
    v_store(row + lane, x);
}

/* These serve functions that have the registers in `r` and the op in `op`. An expression may use `lane`. */
#define VA get(r, op.a, lane)
#define VB get(r, op.b, lane)
#define VC get(r, op.c, lane)

#define WRITE_LANES(lanes, expression)                                      \
    do {                                                                    \
        const uint32_t written = r->written[op.d] = (lanes);                \
        FOR_LANES(lane) { put(r->lregs[op.d], written, lane, expression); } \
    } while (0)

#define WRITE(expression) WRITE_LANES(r->enabled, expression)

/* Sets `lanes` to those in which a comparison holds. */
#define FIND(lanes, comparison)                                         \
    do {                                                                \
        (lanes) = 0;                                                    \
        FOR_LANES(lane) { (lanes) |= v_lane_bits(comparison) << lane; } \
    } while (0)

TW_INLINE vbits signed_immediate(tw_sfpu_op op) { return v_splat((op.immediate ^ 0x800U) - 0x800); }
