/* A stain is what is wrong with some bytes of memory or with a register. It has a number, which the shadow and the
 * interpreter's tags carry; 0 is none. */
#pragma once

#include "check/marks.h"

typedef enum {
    TW_STAIN_UNDEFINED, /* every byte */
    TW_STAIN_ARGUMENT,  /* a runtime argument that was not given */
    TW_STAIN_TILE       /* the marks of a tile that lies at an anchor */
} tw_stain_kind;

/* How a tile lies in memory. */
typedef struct {
    tw_dtype dtype;
    bool by_rows; /* and not by faces */
} tw_tile_form;

typedef struct {
    tw_stain_kind kind;
    tw_tile_form form;
    bool was_used;
    tw_marks marks; /* of the other kinds, only `undefined_from` counts */
} tw_stain;

/* Stained bytes, counted from the start of an access. */
typedef struct {
    uint32_t start, end;
    uint32_t stain, anchor;
} tw_piece;

typedef struct tw_stains {
    TW_ARRAY(tw_stain *) all;
    tw_map numbers;
    TW_ARRAY(tw_piece) pieces; /* of the access at hand */
} tw_stains;

static inline const tw_stain *tw_stain_of(const tw_check *check, uint32_t stain) {
    return check->stains->all.items[stain - 1];
}

/* A word that is put together by masks, a part at a time, counts as written. */
static inline uint32_t tw_stain_to_store(uint32_t taint) { return taint & TW_TAINT_IN_PART ? 0 : taint; }

static inline bool tw_is_first_use(tw_check *check, uint32_t stain) {
    tw_stain *found = check->stains->all.items[stain - 1];
    const bool is_first = !found->was_used;
    found->was_used = true;
    return is_first;
}

uint32_t tw_stain_of_source(tw_check *check, tw_stain_kind kind, tw_source source);
uint32_t tw_stain_of_marks(tw_check *check, const tw_marks *marks, tw_tile_form form);
uint32_t tw_stain_of_padding(tw_check *check, tw_page_extent logical, tw_dtype dtype);

/* Adds a piece's marks to those of a tile that starts `tile_start` bytes into the access, which may be negative. */
void tw_mark_piece(const tw_check *check, const tw_piece *piece, int32_t tile_start, tw_tile_form form,
                   tw_marks *marks);
