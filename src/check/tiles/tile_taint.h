/* The taint of each element of a tile, as a bit mask for each kind. Nearly all tiles have none, and cost nothing. */
#pragma once

#include "check/check.h"
#include "tile/formats/job.h"

/* Bit c of rows[r] is element (r, c). */
typedef struct {
    uint32_t rows[TW_TILE];
} tw_mask;

typedef enum {
    TW_UNDEFINED, /* computed from bytes that nothing wrote */
    TW_PADDING,   /* computed from a tensor's padding alone, or in its place */
    TW_SUMMED,    /* a sum that a non-zero value from padding went into */
    TW_SWALLOWED, /* an ordinary number that the matrix unit made of a NaN or an infinity */
    TW_PLANES
} tw_plane;

/* Where bytes that nothing wrote were first read. Values that a reduction's mask has dropped count as such. */
typedef struct {
    tw_call_site site;
    uint32_t memory, address;
    tw_call_site mask_site; /* where that mask was set; `site` is then the pack */
} tw_taint_origin;

typedef struct {
    uint32_t planes; /* a bit for each mask that is not empty; the others are not kept up */
    tw_taint_origin undefined_from;
    tw_call_site summed_at, swallowed_at;
    tw_mask masks[TW_PLANES];
} tw_tile_taint;

extern const tw_mask tw_no_elements;

static inline bool tw_has_plane(const tw_tile_taint *elements, tw_plane plane) { return elements->planes >> plane & 1; }

static inline const tw_mask *tw_mask_of(const tw_tile_taint *elements, tw_plane plane) {
    return tw_has_plane(elements, plane) ? &elements->masks[plane] : &tw_no_elements;
}

static inline void tw_copy_tile_taint(tw_tile_taint *copy, const tw_tile_taint *elements) {
    if (elements->planes) {
        *copy = *elements;
    } else {
        copy->planes = 0;
    }
}

/* Statement-like: row `r` of `mask` becomes `value`. */
#define TW_EACH_ROW(mask, value)             \
    for (uint32_t r = 0; r < TW_TILE; r++) { \
        (mask).rows[r] = (value);            \
    }

/* The first rows and columns. */
tw_mask tw_corner_mask(uint32_t rows, uint32_t columns);
/* What a reduction along an axis leaves: column 0, row 0 or one element; with TW_AXIS_NONE, everything. */
tw_mask tw_result_mask(tw_axis reduced);
void tw_transpose_mask(tw_mask *mask, bool faces_stay);
void tw_broadcast_mask(tw_mask *mask, tw_axis repeated);

void tw_set_plane(tw_tile_taint *elements, tw_plane plane, const tw_mask *mask);
/* Takes from `other` the places to blame for the planes that `elements` lacks. Call it before changing those. */
void tw_inherit_blame(tw_tile_taint *elements, const tw_tile_taint *other);
void tw_add_tile_taint(tw_tile_taint *elements, const tw_tile_taint *other);
void tw_take_first_row_from(tw_tile_taint *elements, uint32_t row);
void tw_keep_tile_taint(tw_tile_taint *elements, const tw_mask *kept);
/* The elements of `chosen` take the taint of `other`. */
void tw_blend_tile_taint(tw_tile_taint *elements, const tw_tile_taint *other, const tw_mask *chosen);
