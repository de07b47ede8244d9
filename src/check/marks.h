/* What may be wrong with each element of a tile. Nearly all tiles have no marks, and cost nothing. */
#pragma once

#include "check/check.h"
#include "tw_abi/matrix_ops.h"

/* Bit c of rows[r] is element (r, c). */
typedef struct {
    uint32_t rows[TW_TILE];
} tw_mask;

typedef enum {
    TW_UNDEFINED, /* computed from bytes that nothing wrote */
    TW_PADDING,   /* computed from a tensor's padding alone, or in its place */
    TW_SUMMED,    /* a sum that a non-zero value from padding went into */
    TW_PLANES
} tw_plane;

/* Where bytes that nothing wrote were first read. */
typedef struct {
    tw_spot spot;
    uint32_t memory, address;
} tw_source;

typedef struct {
    uint32_t planes; /* a bit for each mask that is not empty; the others are not kept up */
    tw_source undefined_from;
    tw_spot summed_at;
    tw_mask masks[TW_PLANES];
} tw_marks;

extern const tw_mask tw_no_elements;

static inline bool tw_has_plane(const tw_marks *marks, tw_plane plane) { return marks->planes >> plane & 1; }

static inline const tw_mask *tw_mask_of(const tw_marks *marks, tw_plane plane) {
    return tw_has_plane(marks, plane) ? &marks->masks[plane] : &tw_no_elements;
}

static inline void tw_copy_marks(tw_marks *copy, const tw_marks *marks) {
    if (marks->planes) {
        *copy = *marks;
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

void tw_set_plane(tw_marks *marks, tw_plane plane, const tw_mask *mask);
/* Takes from `other` the places to blame for the planes that `marks` lacks. Call it before changing those. */
void tw_inherit_blame(tw_marks *marks, const tw_marks *other);
void tw_add_marks(tw_marks *marks, const tw_marks *other);
void tw_keep_marks(tw_marks *marks, const tw_mask *kept);
/* The elements of `chosen` take the marks of `other`. */
void tw_blend_marks(tw_marks *marks, const tw_marks *other, const tw_mask *chosen);
