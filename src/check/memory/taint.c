#include "check/memory/taint.h"

#include <xxhash.h>

#include "base/numbers.h"
#include "check/memory/shadow.h"

enum { FACE = 16, ELEMENTS = TW_TILE * TW_TILE, EXPONENT_BYTES = 64 };

/* The number of a key's taint, and in `fresh` a taint to fill in if it is new. With no numbers left, there is none. */
static uint32_t number(tw_check *check, uint64_t key, tw_taint **fresh) {
    tw_taints *taints = check->taints;
    *fresh = NULL;
    if (taints->all.count == UINT16_MAX) {
        return 0;
    }
    uint32_t *found = tw_map_at(&check->arena, &taints->numbers, key);
    if (!found || *found) {
        return found ? *found : 0;
    }
    *fresh = TW_ARENA_NEW(&check->arena, tw_taint, 1);
    if (*fresh && TW_LIST_RESERVE_IN(&check->arena, &taints->all, taints->all.count + 1)) {
        taints->all.items[taints->all.count++] = *fresh;
        *found = (uint32_t)taints->all.count;
    }
    return *found;
}

uint32_t tw_taint_of_source(tw_check *check, tw_taint_kind kind, tw_taint_origin source) {
    /* Of undefined bytes, the first that a site reads stand for all. */
    const uint64_t detail =
        kind == TW_TAINT_ARGUMENT ? (uint64_t)(2 * source.site.processor + source.memory) << 32 | source.address : 0;
    tw_taint *fresh = NULL;
    const uint32_t taint = number(check, tw_mix(tw_mix(kind, (uint64_t)source.site.stack << 32), detail), &fresh);
    if (fresh) {
        fresh->kind = kind;
        fresh->elements.undefined_from = source;
    }
    return taint;
}

uint32_t tw_taint_of_tile(tw_check *check, const tw_tile_taint *elements, tw_tile_storage storage) {
    if (!elements->planes) {
        return 0;
    }
    uint64_t key = tw_mix(tw_mix(elements->planes, (uint64_t)storage.dtype << 32), storage.by_rows);
    key = tw_mix(key, tw_has_plane(elements, TW_UNDEFINED) ? elements->undefined_from.site.stack : 0);
    key = tw_mix(key, tw_has_plane(elements, TW_SUMMED) ? elements->summed_at.stack : 0);
    key = tw_mix(key, tw_has_plane(elements, TW_SWALLOWED) ? elements->swallowed_at.stack : 0);
    for (tw_plane plane = 0; plane < TW_PLANES; plane++) {
        key = tw_has_plane(elements, plane) ? tw_mix(key, XXH3_64bits(&elements->masks[plane], sizeof(tw_mask))) : key;
    }
    tw_taint *fresh = NULL;
    const uint32_t taint = number(check, key, &fresh);
    if (fresh) {
        *fresh = (tw_taint){TW_TAINT_TILE, storage, false, *elements};
    }
    return taint;
}

uint32_t tw_taint_of_padding(tw_check *check, tw_page_extent logical, tw_dtype dtype) {
    tw_taints *taints = check->taints;
    if (taints->last_padding.taint && taints->last_padding.dtype == dtype &&
        taints->last_padding.logical.rows == logical.rows && taints->last_padding.logical.columns == logical.columns) {
        return taints->last_padding.taint;
    }
    tw_mask padding = tw_corner_mask(logical.rows, logical.columns);
    TW_EACH_ROW(padding, ~padding.rows[r])
    tw_tile_taint elements = {0};
    tw_set_plane(&elements, TW_PADDING, &padding);
    taints->last_padding.logical = logical;
    taints->last_padding.dtype = dtype;
    taints->last_padding.taint = tw_taint_of_tile(check, &elements, (tw_tile_storage){dtype, false});
    return taints->last_padding.taint;
}

typedef struct {
    uint32_t header, bits; /* bytes before the first element; bits of each, a power of two */
    bool by_rows;
} layout;

static layout layout_of(tw_tile_storage storage) {
    const uint32_t bytes = tw_tile_bytes(storage.dtype);
    const uint32_t header = storage.dtype == TW_BFLOAT8_B || storage.dtype == TW_BFLOAT4_B ? EXPONENT_BYTES : 0;
    return (layout){header, (bytes - header) * 8 / ELEMENTS, storage.by_rows};
}

/* The first element that starts at or after a byte of the tile. */
static uint32_t element_from(layout tile, int64_t byte) {
    const uint64_t bit = byte <= tile.header ? 0 : (uint64_t)(byte - tile.header) * 8;
    return (uint32_t)tw_min64((bit + tile.bits - 1) >> __builtin_ctz(tile.bits), ELEMENTS);
}

static uint32_t row_of(layout tile, uint32_t element) {
    return tile.by_rows ? element / TW_TILE : element / 512 * FACE + element / FACE % FACE;
}

static uint32_t column_of(layout tile, uint32_t element) {
    return tile.by_rows ? element % TW_TILE : element / 256 % 2 * FACE + element % FACE;
}

bool tw_range_misses_padding(const tw_check *check, const tw_tainted_range *range) {
    const tw_taint *taint = tw_taint_of(check, range->taint);
    const uint32_t bytes = range->end - range->start;
    if (bytes > FACE * sizeof(uint32_t) || taint->kind != TW_TAINT_TILE || taint->elements.planes != 1U << TW_PADDING) {
        return false;
    }
    const layout tile = layout_of(taint->storage);
    const uint32_t start = (range->start - range->anchor) % TW_BUCKET_BYTES;
    const uint32_t first = start * 8 >> __builtin_ctz(tile.bits);
    const uint32_t last = ((start + bytes) * 8 - 1) >> __builtin_ctz(tile.bits);
    return !tile.header && last < ELEMENTS && first / FACE == last / FACE &&
           !(taint->elements.masks[TW_PADDING].rows[row_of(tile, first)] >> column_of(tile, first) &
             ((2U << (last - first)) - 1));
}

static void taint_run(tw_tile_taint *elements, tw_plane plane, layout tile, uint32_t element, uint32_t bits) {
    if (bits && !tw_has_plane(elements, plane)) {
        elements->masks[plane] = tw_no_elements;
        elements->planes |= 1U << plane;
    }
    if (bits) {
        elements->masks[plane].rows[row_of(tile, element)] |= bits << column_of(tile, element);
    }
}

/* Copies the taint of up to `run` elements that stay within a face's row on both sides. Returns how many. */
static uint32_t copy_run(tw_tile_taint *elements, layout tile, uint32_t element, uint32_t run, const tw_taint *taint,
                         layout source, uint32_t source_byte) {
    const uint32_t from =
        ((source_byte - source.header) * 8 >> __builtin_ctz(source.bits)) + (tile.bits < 8 ? element % 2 : 0);
    if (source_byte < source.header || from >= ELEMENTS) {
        return 1;
    }
    run = source.bits == tile.bits ? tw_min(run, FACE - from % FACE) : 1;
    for (uint32_t planes = taint->elements.planes; planes; planes &= planes - 1) {
        const tw_plane plane = (tw_plane)__builtin_ctz(planes);
        const uint32_t row = taint->elements.masks[plane].rows[row_of(source, from)];
        taint_run(elements, plane, tile, element, row >> column_of(source, from) & ((1U << run) - 1));
    }
    return run;
}

void tw_taint_tile_from_range(const tw_check *check, const tw_tainted_range *range, int32_t tile_start,
                              tw_tile_storage storage, tw_tile_taint *elements) {
    const tw_taint *taint = tw_taint_of(check, range->taint);
    const layout tile = layout_of(storage);
    const uint32_t first = element_from(tile, (int64_t)range->start - tile_start);
    const uint32_t end = element_from(tile, (int64_t)range->end - tile_start);
    const uint32_t shift = ((uint32_t)tile_start - range->anchor) % TW_BUCKET_BYTES;
    if (taint->kind != TW_TAINT_TILE) {
        elements->undefined_from =
            tw_has_plane(elements, TW_UNDEFINED) ? elements->undefined_from : taint->elements.undefined_from;
    } else if (end - first == ELEMENTS && !shift && taint->storage.dtype == storage.dtype &&
               taint->storage.by_rows == storage.by_rows) {
        *elements = taint->elements;
        return;
    } else {
        tw_inherit_blame(elements, &taint->elements);
    }
    const layout source = taint->kind == TW_TAINT_TILE ? layout_of(taint->storage) : tile;
    for (uint32_t element = first; element < end;) {
        uint32_t run = tw_min(end - element, FACE - element % FACE);
        if (taint->kind == TW_TAINT_TILE) {
            const uint32_t byte = (shift + tile.header + element * tile.bits / 8) % TW_BUCKET_BYTES;
            run = copy_run(elements, tile, element, run, taint, source, byte);
        } else {
            taint_run(elements, TW_UNDEFINED, tile, element, (1U << run) - 1);
        }
        element += run;
    }
}
