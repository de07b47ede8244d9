/* A taint says why some bytes of memory, or a register, must not be relied on. It has a number, which the shadow and
 * a hart's tags carry; 0 is none. */
#pragma once

#include "check/tiles/tile_taint.h"

typedef enum {
    TW_TAINT_UNDEFINED, /* every byte */
    TW_TAINT_ARGUMENT,  /* a runtime argument that was not given */
    TW_TAINT_TILE       /* that of each element of a tile that lies at an anchor */
} tw_taint_kind;

/* How a tile lies in memory. */
typedef struct {
    tw_dtype dtype;
    bool by_rows; /* and not by faces */
} tw_tile_storage;

typedef struct {
    tw_taint_kind kind;
    tw_tile_storage storage;
    bool was_used;
    tw_tile_taint elements; /* of the other kinds, only `undefined_from` counts */
} tw_taint;

/* Tainted bytes, counted from the start of an access. */
typedef struct {
    uint32_t start, end;
    uint32_t taint, anchor;
} tw_tainted_range;

typedef struct tw_taints {
    TW_LIST(tw_taint *) all;
    tw_map numbers;
    TW_LIST(tw_tainted_range) ranges; /* of the access at hand */
    struct {
        tw_page_extent logical;
        tw_dtype dtype;
        uint32_t taint;
    } last_padding; /* a kernel that reads a page by rows asks again and again */
} tw_taints;

static inline const tw_taint *tw_taint_of(const tw_check *check, uint32_t taint) {
    return check->taints->all.items[taint - 1];
}

/* A word that is put together by masks, a part at a time, counts as written. */
static inline uint32_t tw_taint_to_store(uint32_t tagged) { return tagged & TW_TAINT_IN_PART ? 0 : tagged; }

static inline bool tw_is_first_use(tw_check *check, uint32_t taint) {
    tw_taint *found = check->taints->all.items[taint - 1];
    const bool is_first = !found->was_used;
    found->was_used = true;
    return is_first;
}

uint32_t tw_taint_of_source(tw_check *check, tw_taint_kind kind, tw_taint_origin source);
uint32_t tw_taint_of_tile(tw_check *check, const tw_tile_taint *elements, tw_tile_storage storage);
uint32_t tw_taint_of_padding(tw_check *check, tw_page_extent logical, tw_dtype dtype);
/* Whether a range's taint is only that of a tile's padding, and the range is a piece of a face's row that has none.
 * Such rows are copied about by kernels that broadcast for themselves. */
bool tw_range_misses_padding(const tw_check *check, const tw_tainted_range *range);

/* Adds a range's taint to that of a tile that starts `tile_start` bytes into the access, which may be negative. */
void tw_taint_tile_from_range(const tw_check *check, const tw_tainted_range *range, int32_t tile_start,
                              tw_tile_storage storage, tw_tile_taint *elements);
