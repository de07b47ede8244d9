#include "check/tiles/tile_taint.h"

const tw_mask tw_no_elements = {{0}};

tw_mask tw_corner_mask(uint32_t rows, uint32_t columns) {
    const uint32_t row = (uint32_t)((1ULL << columns) - 1);
    tw_mask mask;
    TW_EACH_ROW(mask, r < rows ? row : 0)
    return mask;
}

tw_mask tw_result_mask(tw_axis reduced) {
    return tw_corner_mask(reduced == TW_AXIS_COLUMN || reduced == TW_AXIS_SCALAR ? 1 : TW_TILE,
                          reduced == TW_AXIS_ROW || reduced == TW_AXIS_SCALAR ? 1 : TW_TILE);
}

/* Exchanges the off-diagonal halves, then quarters, and so on. */
void tw_transpose_mask(tw_mask *mask, bool faces_stay) {
    uint32_t low = faces_stay ? 0x00FF00FFU : 0xFFFFU;
    for (uint32_t context = TW_TILE / (faces_stay ? 4 : 2); context; context /= 2, low ^= low << context) {
        for (uint32_t r = 0; r < TW_TILE; r = (r + context + 1) & ~context) {
            const uint32_t differing = (mask->rows[r] >> context ^ mask->rows[r + context]) & low;
            mask->rows[r] ^= differing << context;
            mask->rows[r + context] ^= differing;
        }
    }
}

void tw_broadcast_mask(tw_mask *mask, tw_axis repeated) {
    if (repeated == TW_AXIS_ROW || repeated == TW_AXIS_SCALAR) {
        const uint32_t first = mask->rows[0];
        TW_EACH_ROW(*mask, first)
    }
    if (repeated == TW_AXIS_COLUMN || repeated == TW_AXIS_SCALAR) {
        TW_EACH_ROW(*mask, -(mask->rows[r] & 1))
    }
}

void tw_set_plane(tw_tile_taint *elements, tw_plane plane, const tw_mask *mask) {
    uint32_t any = 0;
    for (uint32_t r = 0; r < TW_TILE; r++) {
        any |= mask->rows[r];
    }
    elements->masks[plane] = *mask;
    elements->planes = (elements->planes & ~(1U << plane)) | (uint32_t)(any != 0) << plane;
}

void tw_take_first_row_from(tw_tile_taint *elements, uint32_t row) {
    for (tw_plane plane = 0; row && plane < TW_PLANES; plane++) {
        tw_mask mask = *tw_mask_of(elements, plane);
        mask.rows[0] = mask.rows[row];
        tw_set_plane(elements, plane, &mask);
    }
}

void tw_inherit_blame(tw_tile_taint *elements, const tw_tile_taint *other) {
    if (!tw_has_plane(elements, TW_UNDEFINED) && tw_has_plane(other, TW_UNDEFINED)) {
        elements->undefined_from = other->undefined_from;
    }
    if (!tw_has_plane(elements, TW_SUMMED) && tw_has_plane(other, TW_SUMMED)) {
        elements->summed_at = other->summed_at;
    }
    if (!tw_has_plane(elements, TW_SWALLOWED) && tw_has_plane(other, TW_SWALLOWED)) {
        elements->swallowed_at = other->swallowed_at;
    }
}

/* The taint of `elements` on `own` and that of `other` on `others`. */
static void combine(tw_tile_taint *elements, const tw_mask *own, const tw_tile_taint *other, const tw_mask *others) {
    tw_inherit_blame(elements, other);
    for (tw_plane plane = 0; plane < TW_PLANES; plane++) {
        if (tw_has_plane(elements, plane) || tw_has_plane(other, plane)) {
            const tw_mask *a = tw_mask_of(elements, plane);
            const tw_mask *b = tw_mask_of(other, plane);
            tw_mask result;
            TW_EACH_ROW(result, (a->rows[r] & own->rows[r]) | (b->rows[r] & others->rows[r]))
            tw_set_plane(elements, plane, &result);
        }
    }
}

void tw_add_tile_taint(tw_tile_taint *elements, const tw_tile_taint *other) {
    if (other->planes) {
        const tw_mask all = tw_result_mask(TW_AXIS_NONE);
        combine(elements, &all, other, &all);
    }
}

void tw_keep_tile_taint(tw_tile_taint *elements, const tw_mask *kept) {
    combine(elements, kept, elements, &tw_no_elements);
}

void tw_blend_tile_taint(tw_tile_taint *elements, const tw_tile_taint *other, const tw_mask *chosen) {
    tw_mask rest;
    TW_EACH_ROW(rest, ~chosen->rows[r])
    combine(elements, &rest, other, chosen);
}
