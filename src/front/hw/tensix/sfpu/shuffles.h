/* The SFPU instructions that move values among registers and lanes. */
#pragma once

#include "front/hw/tensix/sfpu/lanes.h"

TW_INLINE void copy_lanes(uint32_t *to, const uint32_t *from, uint32_t lanes) {
    FOR_LANES(lane) { put(to, lanes, lane, v_load(from + lane)); }
}

/* Values that are equal stay where the minimum goes to VD, and change places where the maximum does. */
TW_INLINE void compare_to_swap(tw_sfpu_registers *r, tw_sfpu_op op) {
    static const uint32_t minimum_to_vd[16] = {0,          0xFFFFFFFF, 0x0000FFFF, 0x00FF00FF, 0xFF0000FF,
                                               0x000000FF, 0x0000FF00, 0x00FF0000, 0xFF000000};
    uint32_t vc_is_less;
    FIND(vc_is_less, below(VC, VB));
    r->swapping =
        op.mode ? vc_is_less ^ ~minimum_to_vd[op.mode] ^ r->lane_modes[TW_LANE_REVERSE_SWAP] : TW_SFPU_ALL_LANES;
}

/* With argmax on, LReg 4 to 7 hold the indices of LReg 0 to 3, and take no values. If VC is VD, VC's result stays. */
TW_INLINE void finish_swap(tw_sfpu_registers *r, tw_sfpu_op op) {
    const uint32_t vd = op.immediate;
    const uint32_t indexed = r->enabled & r->lane_modes[TW_LANE_DEST_INDEX];
    const uint32_t to_vd = vd < 4 ? r->enabled : r->enabled & ~indexed;
    const uint32_t to_vc = op.c < 4 ? r->enabled : r->enabled & ~indexed;
    const uint32_t swapping = r->swapping;
    FOR_LANES(lane) {
        const vbits b = VB;
        const vbits c = VC;
        put(r->lregs[op.d], to_vd, lane, v_where(among(swapping, lane), c, b));
        put(r->lregs[op.a], to_vc, lane, v_where(among(swapping, lane), b, c));
    }
    if (indexed) {
        uint32_t *c_index = r->lregs[4 + op.c % 4];
        uint32_t *d_index = r->lregs[4 + vd % 4];
        FOR_LANES(lane) {
            const vbits c = v_load(c_index + lane);
            put(c_index, indexed & swapping, lane, v_load(d_index + lane));
            put(d_index, vd < TW_LREG_WRITABLE ? indexed & swapping : 0, lane, c);
        }
    }
}

/* In each group of four registers, row i of register j changes places with row j of register i. */
OUT_OF_LINE void transpose(tw_sfpu_registers *r) {
    alignas(64) uint32_t turned[TW_LREG_WRITABLE][TW_SFPU_LANES];
    TW_UNROLL
    for (size_t lreg = 0; lreg < TW_LREG_WRITABLE; lreg++) {
        TW_UNROLL
        for (size_t row = 0; row < 4; row++) {
            memcpy(turned[lreg] + row * TW_SFPU_COLUMNS, r->lregs[lreg / 4 * 4 + row] + lreg % 4 * TW_SFPU_COLUMNS,
                   TW_SFPU_COLUMNS * sizeof(uint32_t));
        }
    }
    for (uint32_t lreg = 0; lreg < TW_LREG_WRITABLE; lreg++) {
        copy_lanes(r->lregs[lreg], turned[lreg], r->enabled);
    }
}

/* The modes of SFPSHFT2 that move whole lanes. Up to ROTATE_IN, LReg 1 to 3 move down and the result goes to LReg 3. */
enum { ZEROS_IN, ROWS_UP_IN, ROTATE_IN, ROTATE, SHIFT_LANES };

OUT_OF_LINE void shift_lanes(tw_sfpu_registers *r, tw_sfpu_op op) {
    alignas(64) uint32_t moved[TW_SFPU_LANES] = {0};
    if (op.mode == ROWS_UP_IN) {
        memcpy(moved, r->lregs[0] + TW_SFPU_COLUMNS, (TW_SFPU_LANES - TW_SFPU_COLUMNS) * sizeof *moved);
    } else if (op.mode != ZEROS_IN) {
        rotate_rows(moved, r->lregs[op.c], op.mode != SHIFT_LANES);
    }
    if (op.mode <= ROTATE_IN) {
        for (op.d = 0; op.d < 3; op.d++) {
            WRITE(get(r, op.d + 1U, lane));
        }
    }
    WRITE(v_load(moved + lane));
}

OUT_OF_LINE void gather(tw_sfpu_registers *r, tw_sfpu_op op) {
    for (uint32_t lane = 0; lane < TW_SFPU_LANES; lane++) {
        r->lregs[op.d][lane] = r->lregs[r->lregs[TW_LREG_INDEX][lane] % 16][lane];
    }
}

OUT_OF_LINE void scatter(tw_sfpu_registers *r, tw_sfpu_op op) {
    for (uint32_t lreg = 0; lreg < TW_LREG_WRITABLE; lreg++) {
        uint32_t lanes;
        FIND(lanes, (VB & 15) == lreg);
        if (lanes) {
            copy_lanes(r->lregs[lreg], r->lregs[op.c], lanes & r->written[op.c]);
        }
    }
}

/* SFPCONFIG on LReg 11 to 14: each column takes its default, or the first row of LReg 0, by that row's flags. */
OUT_OF_LINE void set_constant(tw_sfpu_registers *r, tw_sfpu_op op) {
    const uint32_t columns = op.a & (r->predicate.flags | ~r->predicate.predicated);
    for (uint32_t lane = 0; lane < TW_SFPU_LANES; lane++) {
        if (columns >> lane % TW_SFPU_COLUMNS & 1) {
            r->lregs[op.d][lane] = op.mode & 1 ? op.value : r->lregs[0][lane % TW_SFPU_COLUMNS];
        }
    }
}
