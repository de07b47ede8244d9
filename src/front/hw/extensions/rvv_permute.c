/* The vector instructions that move elements, and those on masks. */
#include <string.h>

#include "front/hw/extensions/rvv.h"

enum { GATHER = 0x0C, SLIDE_UP = 0x0E, SLIDE_DOWN, TO_OR_FROM_SCALAR, SCANS_MASK = 0x14, COMPRESS = 0x17 };
enum { FIRST_MASK_LOGIC = 0x18, MOVES_REGISTERS = 0x27 };
enum { FIRST_ELEMENT, COUNT = 16, FIND_FIRST };                               /* vs1 of TO_OR_FROM_SCALAR */
enum { BEFORE_FIRST = 1, ONLY_FIRST, UP_TO_FIRST, COUNT_BEFORE = 16, INDEX }; /* vs1 of SCANS_MASK */

static uint32_t source(tw_rvv_op *op, uint64_t index) {
    return index < op->capacity ? tw_rvv_get(op, op->vs2, (uint32_t)index, op->bits) : 0;
}

static void put(tw_rvv_op *op, uint32_t index, uint32_t value) { tw_rvv_put(op, op->vd, index, op->bits, value); }

static bool has_groups(tw_rvv_op *op) {
    return tw_rvv_is_group(op, op->vd, op->bits) && tw_rvv_is_group(op, op->vs2, op->bits);
}

static uint32_t distance(const tw_rvv_op *op) { return op->form == RVV_IVI ? op->vs1 : op->scalar; }

static void gather(tw_rvv_op *op, uint32_t index_bits) {
    const bool is_valid = has_groups(op) && (!tw_rvv_has_vs1(op) || tw_rvv_is_group(op, op->vs1, index_bits));
    for (uint32_t i = 0; is_valid && i < op->length; ++i) {
        if (tw_rvv_is_active(op, i)) {
            put(op, i, source(op, tw_rvv_has_vs1(op) ? tw_rvv_get(op, op->vs1, i, index_bits) : distance(op)));
        }
    }
}

/* A slide by one takes the scalar in at the end that it leaves open. */
static void slide(tw_rvv_op *op, bool is_up, bool by_one) {
    const uint64_t by = by_one ? 1 : distance(op);
    for (uint32_t i = 0; has_groups(op) && i < op->length; ++i) {
        if (!tw_rvv_is_active(op, i)) {
            continue;
        }
        if (by_one && i == (is_up ? 0 : op->length - 1)) {
            put(op, i, op->scalar);
        } else if (!is_up || i >= by) {
            put(op, i, source(op, is_up ? i - by : i + by));
        }
    }
}

static void compress(tw_rvv_op *op) {
    for (uint32_t i = 0, kept = 0; has_groups(op) && i < op->length; ++i) {
        if (tw_rvv_bit(op, op->vs1, i)) {
            put(op, kept++, source(op, i));
        }
    }
}

static bool move_registers(tw_rvv_op *op) {
    const uint32_t count = op->vs1 + 1;
    const bool is_valid = count <= 8 && !(count & op->vs1) && op->vd % count == 0 && op->vs2 % count == 0;
    if (is_valid) {
        memcpy(op->own->extensions.v + op->vd * TW_RVV_REGISTER_BYTES, op->old + op->vs2 * TW_RVV_REGISTER_BYTES,
               count * TW_RVV_REGISTER_BYTES);
    }
    return is_valid;
}

static void combine_masks(tw_rvv_op *op) {
    /* andn, and, or, xor, orn, nand, nor, xnor. Bit 2a + b of each is its result. */
    static const uint8_t truth_tables[] = {0x4, 0x8, 0xE, 0x6, 0xD, 0x7, 0x1, 0x9};
    for (uint32_t i = 0; i < op->length; ++i) {
        const uint32_t row = 2 * tw_rvv_bit(op, op->vs2, i) + tw_rvv_bit(op, op->vs1, i);
        tw_rvv_put_bit(op, i, truth_tables[op->funct6 - FIRST_MASK_LOGIC] >> row & 1);
    }
}

static bool scan_mask(tw_rvv_op *op) {
    const bool gives_mask = op->vs1 >= BEFORE_FIRST && op->vs1 <= UP_TO_FIRST;
    if (!gives_mask && !((op->vs1 == COUNT_BEFORE || op->vs1 == INDEX) && tw_rvv_is_group(op, op->vd, op->bits))) {
        return false;
    }
    for (uint32_t i = 0, before = 0; i < op->length; ++i) {
        const bool is_set = tw_rvv_bit(op, op->vs2, i);
        if (!tw_rvv_is_active(op, i)) {
            continue;
        }
        if (gives_mask) {
            tw_rvv_put_bit(op, i, !before && op->vs1 & (is_set ? ONLY_FIRST : BEFORE_FIRST));
        } else {
            put(op, i, op->vs1 == INDEX ? i : before);
        }
        before += is_set;
    }
    return true;
}

static bool to_scalar(tw_rvv_op *op) {
    uint32_t count = 0;
    uint32_t first = UINT32_MAX;
    for (uint32_t i = 0; i < op->length; ++i) {
        if (tw_rvv_is_active(op, i) && tw_rvv_bit(op, op->vs2, i)) {
            first = count++ ? first : i;
        }
    }
    const uint32_t element = (uint32_t)tw_rvv_signed(source(op, 0), op->bits);
    if (op->form == RVV_FVV) {
        op->own->extensions.f[op->vd] = element;
        return op->vs1 == FIRST_ELEMENT;
    }
    tw_hart_deliver(&op->own->base.hart, op->at,
                    op->vs1 == COUNT        ? count
                    : op->vs1 == FIND_FIRST ? first
                                            : element,
                    (tw_tag){0}, 1);
    return op->vs1 == FIRST_ELEMENT || op->vs1 == COUNT || op->vs1 == FIND_FIRST;
}

static bool permute_integers(tw_rvv_op *op) {
    if (op->funct6 == GATHER || (op->funct6 == SLIDE_UP && op->form == RVV_IVV)) {
        gather(op, op->funct6 == GATHER ? op->bits : 16);
    } else if ((op->funct6 == SLIDE_UP || op->funct6 == SLIDE_DOWN) && op->form != RVV_IVV) {
        slide(op, op->funct6 == SLIDE_UP, false);
    } else {
        return op->funct6 == MOVES_REGISTERS && op->form == RVV_IVI && move_registers(op);
    }
    return true;
}

static bool take_scalar(tw_rvv_op *op) {
    if (op->funct6 == SLIDE_UP || op->funct6 == SLIDE_DOWN) {
        slide(op, op->funct6 == SLIDE_UP, true);
        return true;
    }
    if (op->funct6 == TO_OR_FROM_SCALAR && op->length) {
        put(op, 0, op->scalar);
    }
    return op->funct6 == TO_OR_FROM_SCALAR;
}

static bool use_masks(tw_rvv_op *op) {
    if (op->funct6 == COMPRESS) {
        compress(op);
    } else if (op->funct6 - FIRST_MASK_LOGIC < 8) {
        combine_masks(op);
    } else {
        return op->funct6 == SCANS_MASK ? scan_mask(op) : op->funct6 == TO_OR_FROM_SCALAR && to_scalar(op);
    }
    return true;
}

bool tw_rvv_permute(tw_rvv_op *op) {
    switch (op->form) {
    case RVV_IVV:
    case RVV_IVI:
    case RVV_IVX:
        return permute_integers(op);
    case RVV_MVV:
        return use_masks(op);
    case RVV_MVX:
        return take_scalar(op);
    case RVV_FVF:
        return op->bits == 32 && take_scalar(op);
    case RVV_FVV:
        return op->bits == 32 && op->funct6 == TO_OR_FROM_SCALAR && to_scalar(op);
    case RVV_CONFIGURES:
        break;
    }
    return false;
}
