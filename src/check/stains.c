#include "check/stains.h"

#include <xxhash.h>

#include "base/numbers.h"
#include "check/shadow.h"

enum { FACE = 16, ELEMENTS = TW_TILE * TW_TILE, EXPONENT_BYTES = 64 };

/* The number of a key's stain, and in `fresh` a stain to fill in if it is new. With no numbers left, there is none. */
static uint32_t number(tw_check *check, uint64_t key, tw_stain **fresh) {
    tw_stains *stains = check->stains;
    *fresh = NULL;
    if (stains->all.count == UINT16_MAX) {
        return 0;
    }
    uint32_t *found = tw_map_at(&check->store, &stains->numbers, key);
    if (!*found) {
        *fresh = TW_NEW(&check->store, tw_stain, 1);
        *TW_APPEND(&check->store, &stains->all) = *fresh;
        *found = stains->all.count;
    }
    return *found;
}

uint32_t tw_stain_of_source(tw_check *check, tw_stain_kind kind, tw_source source) {
    /* Of undefined bytes, the first that a site reads stand for all. */
    const uint64_t detail = kind == TW_STAIN_ARGUMENT ? (uint64_t)source.spot.processor << 32 | source.address : 0;
    tw_stain *fresh = NULL;
    const uint32_t stain = number(check, tw_mix(tw_mix(kind, (uint64_t)source.spot.site << 32), detail), &fresh);
    if (fresh) {
        fresh->kind = kind;
        fresh->marks.undefined_from = source;
    }
    return stain;
}

uint32_t tw_stain_of_marks(tw_check *check, const tw_marks *marks, tw_tile_form form) {
    if (!marks->planes) {
        return 0;
    }
    uint64_t key = tw_mix(tw_mix(marks->planes, (uint64_t)form.dtype << 32), form.by_rows);
    key = tw_mix(key, tw_has_plane(marks, TW_UNDEFINED) ? marks->undefined_from.spot.site : 0);
    key = tw_mix(key, tw_has_plane(marks, TW_SUMMED) ? marks->summed_at.site : 0);
    for (tw_plane plane = 0; plane < TW_PLANES; plane++) {
        key = tw_has_plane(marks, plane) ? tw_mix(key, XXH3_64bits(&marks->masks[plane], sizeof(tw_mask))) : key;
    }
    tw_stain *fresh = NULL;
    const uint32_t stain = number(check, key, &fresh);
    if (fresh) {
        *fresh = (tw_stain){TW_STAIN_TILE, form, false, *marks};
    }
    return stain;
}

uint32_t tw_stain_of_padding(tw_check *check, tw_page_extent logical, tw_dtype dtype) {
    tw_mask padding = tw_corner_mask(logical.rows, logical.columns);
    TW_EACH_ROW(padding, ~padding.rows[r])
    tw_marks marks = {0};
    tw_set_plane(&marks, TW_PADDING, &padding);
    return tw_stain_of_marks(check, &marks, (tw_tile_form){dtype, false});
}

typedef struct {
    uint32_t header, bits; /* bytes before the first element; bits of each */
    bool by_rows;
} layout;

static layout layout_of(tw_tile_form form) {
    const uint32_t bytes = tw_tile_bytes(form.dtype);
    const uint32_t header = form.dtype == TW_BFLOAT8_B || form.dtype == TW_BFLOAT4_B ? EXPONENT_BYTES : 0;
    return (layout){header, (bytes - header) * 8 / ELEMENTS, form.by_rows};
}

/* The first element that starts at or after a byte of the tile. */
static uint32_t element_from(layout tile, int64_t byte) {
    return byte <= tile.header
               ? 0
               : (uint32_t)tw_min64(((uint64_t)(byte - tile.header) * 8 + tile.bits - 1) / tile.bits, ELEMENTS);
}

static uint32_t row_of(layout tile, uint32_t element) {
    return tile.by_rows ? element / TW_TILE : element / 512 * FACE + element / FACE % FACE;
}

static uint32_t column_of(layout tile, uint32_t element) {
    return tile.by_rows ? element % TW_TILE : element / 256 % 2 * FACE + element % FACE;
}

static void mark_run(tw_marks *marks, tw_plane plane, layout tile, uint32_t element, uint32_t bits) {
    if (bits && !tw_has_plane(marks, plane)) {
        marks->masks[plane] = tw_no_elements;
        marks->planes |= 1U << plane;
    }
    if (bits) {
        marks->masks[plane].rows[row_of(tile, element)] |= bits << column_of(tile, element);
    }
}

/* Copies the marks of up to `run` elements that stay within a face's row on both sides. Returns how many. */
static uint32_t copy_run(tw_marks *marks, layout tile, uint32_t element, uint32_t run, const tw_stain *stain,
                         layout source, uint32_t source_byte) {
    const uint32_t from = (source_byte - source.header) * 8 / source.bits + (tile.bits < 8 ? element % 2 : 0);
    if (source_byte < source.header || from >= ELEMENTS) {
        return 1;
    }
    run = source.bits == tile.bits ? tw_min(run, FACE - from % FACE) : 1;
    for (tw_plane plane = 0; plane < TW_PLANES; plane++) {
        const uint32_t row = tw_mask_of(&stain->marks, plane)->rows[row_of(source, from)];
        mark_run(marks, plane, tile, element, row >> column_of(source, from) & ((1U << run) - 1));
    }
    return run;
}

void tw_mark_piece(const tw_check *check, const tw_piece *piece, int32_t tile_start, tw_tile_form form,
                   tw_marks *marks) {
    const tw_stain *stain = tw_stain_of(check, piece->stain);
    const layout tile = layout_of(form);
    const uint32_t first = element_from(tile, (int64_t)piece->start - tile_start);
    const uint32_t end = element_from(tile, (int64_t)piece->end - tile_start);
    const uint32_t shift = ((uint32_t)tile_start - piece->anchor) % TW_BUCKET_BYTES;
    if (stain->kind != TW_STAIN_TILE) {
        marks->undefined_from = tw_has_plane(marks, TW_UNDEFINED) ? marks->undefined_from : stain->marks.undefined_from;
    } else if (end - first == ELEMENTS && !shift && stain->form.dtype == form.dtype &&
               stain->form.by_rows == form.by_rows) {
        *marks = stain->marks;
        return;
    } else {
        tw_inherit_blame(marks, &stain->marks);
    }
    const layout source = stain->kind == TW_STAIN_TILE ? layout_of(stain->form) : tile;
    for (uint32_t element = first; element < end;) {
        uint32_t run = tw_min(end - element, FACE - element % FACE);
        if (stain->kind == TW_STAIN_TILE) {
            const uint32_t byte = (shift + tile.header + element * tile.bits / 8) % TW_BUCKET_BYTES;
            run = copy_run(marks, tile, element, run, stain, source, byte);
        } else {
            mark_run(marks, TW_UNDEFINED, tile, element, (1U << run) - 1);
        }
        element += run;
    }
}
