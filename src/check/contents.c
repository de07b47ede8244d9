#include "check/contents.h"

#include "base/numbers.h"
#include "check/races.h"

static void add_piece(tw_check *check, const tw_contact *contact, uint32_t start, uint32_t end, uint32_t stain,
                      uint32_t anchor) {
    tw_stains *stains = check->stains;
    const tw_piece piece = {start - contact->address, end - contact->address, stain,
                            (anchor - contact->address) % TW_BUCKET_BYTES};
    if (stains->pieces.count) {
        tw_piece *last = &stains->pieces.items[stains->pieces.count - 1];
        if (last->end == piece.start && last->stain == stain && last->anchor == piece.anchor) {
            last->end = piece.end;
            return;
        }
    }
    if (stain) {
        *TW_APPEND(&check->store, &stains->pieces) = piece;
    }
}

static void add_undefined(tw_check *check, const tw_contact *contact, uint32_t start, uint32_t end) {
    const tw_source source = {contact->act->spot, contact->memory, start};
    add_piece(check, contact, start, end, tw_stain_of_source(check, TW_STAIN_UNDEFINED, source), 0);
}

/* Adds the piece of one page, and returns where that page ends. */
static uint32_t add_page(tw_check *check, const tw_contact *contact, const tw_known_tensor *tensor, uint32_t address,
                         uint32_t limit) {
    if (tensor->is_written && !tensor->has_padding) {
        return tw_min(limit, tensor->address + tensor->paging.bank_bytes);
    }
    const uint32_t page = tw_tensor_page_at(tensor, contact->memory, address);
    const uint32_t start = tw_tensor_page_start(tensor, address);
    const uint32_t end = tw_min(limit, start + tensor->paging.aligned_page_bytes);
    if (!tw_tensor_page_is_written(tensor, page)) {
        add_undefined(check, contact, address, end);
    } else if (tensor->has_padding && page != TW_NO_PAGE) {
        const tw_page_extent logical = tw_tensor_page_extent(tensor, page);
        if (logical.rows < TW_TILE || logical.columns < TW_TILE) {
            add_piece(check, contact, address, end, tw_stain_of_padding(check, logical, tensor->dtype), start);
        }
    }
    return end;
}

/* Of bytes that the launch has not written. Outside tensors they hold what some earlier program left. */
static void add_original(tw_check *check, const tw_contact *contact, uint32_t address, uint32_t limit) {
    const tw_buffer_type buffer = tw_buffer_of(contact->memory);
    while (address < limit && (buffer == TW_DRAM || address >= TW_ARGUMENTS_END)) {
        const tw_known_tensor *tensor = tw_tensor_at(check->tensors, buffer, address);
        if (!tensor) {
            add_undefined(check, contact, address, limit);
            return;
        }
        address = add_page(check, contact, tensor, address, limit);
    }
}

void tw_find_pieces(tw_check *check, const tw_contact *contact, uint32_t bytes) {
    const uint32_t limit = contact->address + bytes;
    tw_clear_pieces(check);
    for (uint32_t address = contact->address, end = 0; address < limit; address = end) {
        const tw_span *span = tw_shadow_at(check, contact->memory, address, &end);
        end = tw_min(end, limit);
        if (span->writer) {
            add_piece(check, contact, address, end, span->paint.stain, span->paint.anchor);
        } else {
            add_original(check, contact, address, end);
        }
    }
}

void tw_set_piece(tw_check *check, uint32_t bytes, uint32_t stain) {
    tw_clear_pieces(check);
    if (stain) {
        *TW_APPEND(&check->store, &check->stains->pieces) = (tw_piece){0, bytes, stain, 0};
    }
}

static tw_paint paint_of(const tw_check *check, const tw_piece *piece, uint32_t address) {
    const bool is_tile = tw_stain_of(check, piece->stain)->kind == TW_STAIN_TILE;
    return (tw_paint){(uint16_t)piece->stain, (uint16_t)(is_tile ? (piece->anchor + address) % TW_BUCKET_BYTES : 0)};
}

void tw_write_pieces(tw_check *check, const tw_contact *contact, uint32_t bytes) {
    const tw_piece *pieces = check->stains->pieces.items;
    const uint32_t count = check->stains->pieces.count;
    const bool is_one = count == 1 && pieces->end - pieces->start == bytes;
    tw_record_write(check, contact, bytes, is_one ? paint_of(check, pieces, contact->address) : (tw_paint){0});
    for (uint32_t i = 0; i < count && !is_one; i++) {
        tw_shadow_paint(check, contact->memory, contact->address + pieces[i].start, pieces[i].end - pieces[i].start,
                        paint_of(check, &pieces[i], contact->address));
    }
}

void tw_mark_pieces(const tw_check *check, int32_t tile_start, tw_tile_form form, tw_marks *marks) {
    for (uint32_t i = 0; i < check->stains->pieces.count; i++) {
        tw_mark_piece(check, &check->stains->pieces.items[i], tile_start, form, marks);
    }
}

uint32_t tw_stain_of_pieces(tw_check *check, uint32_t bytes) {
    const tw_piece *piece = check->stains->pieces.items;
    if (check->stains->pieces.count != 1 || piece->end - piece->start != bytes) {
        return 0;
    }
    const tw_stain *stain = tw_stain_of(check, piece->stain);
    if (stain->kind != TW_STAIN_TILE) {
        return piece->stain;
    }
    if (!tw_has_plane(&stain->marks, TW_UNDEFINED)) {
        return 0;
    }
    /* As the first bytes of a tile of bytes. */
    tw_marks marks;
    marks.planes = 0;
    tw_mark_piece(check, piece, 0, (tw_tile_form){TW_UINT8, true}, &marks);
    const bool is_undefined = tw_mask_of(&marks, TW_UNDEFINED)->rows[0] == (1U << bytes) - 1;
    return is_undefined ? tw_stain_of_source(check, TW_STAIN_UNDEFINED, stain->marks.undefined_from) : 0;
}
