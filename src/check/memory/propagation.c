#include "check/memory/propagation.h"

#include "base/numbers.h"
#include "check/memory/races.h"

static void add_range(tw_check *check, const tw_access_point *point, uint32_t start, uint32_t end, uint32_t taint,
                      uint32_t anchor) {
    tw_taints *taints = check->taints;
    const tw_tainted_range range = {start - point->address, end - point->address, taint,
                                    (anchor - point->address) % TW_BUCKET_BYTES};
    if (taints->ranges.count) {
        tw_tainted_range *last = &taints->ranges.items[taints->ranges.count - 1];
        if (last->end == range.start && last->taint == taint && last->anchor == range.anchor) {
            last->end = range.end;
            return;
        }
    }
    if (taint && !tw_range_misses_padding(check, &range)) {
        TW_LIST_APPEND_IN(&check->arena, &taints->ranges, range);
    }
}

static void add_undefined(tw_check *check, const tw_access_point *point, uint32_t start, uint32_t end) {
    const tw_taint_origin source = {.site = point->access->site, .memory = point->memory, .address = start};
    add_range(check, point, start, end, tw_taint_of_source(check, TW_TAINT_UNDEFINED, source), 0);
}

/* Adds the range of one page, and returns where that page ends. */
static uint32_t add_page(tw_check *check, const tw_access_point *point, const tw_known_tensor *tensor, uint32_t address,
                         uint32_t limit) {
    if (tensor->is_written && !tensor->has_padding) {
        return tw_min(limit, tensor->address + tensor->paging.bank_bytes);
    }
    const uint32_t page = tw_tensor_page_at(tensor, point->memory, address);
    const uint32_t start = tw_tensor_page_start(tensor, address);
    const uint32_t end = tw_min(limit, start + tensor->paging.aligned_page_bytes);
    if (!tw_tensor_page_is_written(tensor, page)) {
        add_undefined(check, point, address, end);
    } else if (tensor->has_padding && page != TW_NO_PAGE) {
        const tw_page_extent logical = tw_tensor_page_extent(tensor, page);
        if (logical.rows < TW_TILE || logical.columns < TW_TILE) {
            add_range(check, point, address, end, tw_taint_of_padding(check, logical, tensor->dtype), start);
        }
    }
    return end;
}

/* Of bytes that the launch has not written. Outside tensors they hold what some earlier program left. */
static void add_original(tw_check *check, const tw_access_point *point, uint32_t address, uint32_t limit) {
    const tw_buffer_type buffer = tw_buffer_of(point->memory);
    if (!tw_check_knows(check, TW_KNOWS_TENSORS) || tw_is_unknown_core(check, point->memory)) {
        return;
    }
    while (address < limit &&
           (buffer == TW_DRAM || !tw_range_holds(check->info->cores[point->memory].reserved, address))) {
        const tw_known_tensor *tensor = tw_tensor_at(check->tensors, buffer, address);
        if (!tensor) {
            add_undefined(check, point, address, limit);
            return;
        }
        address = add_page(check, point, tensor, address, limit);
    }
}

void tw_find_tainted_ranges(tw_check *check, const tw_access_point *point, uint32_t bytes) {
    const uint32_t limit = point->address + bytes;
    tw_clear_ranges(check);
    const tw_span *span = NULL;
    for (uint32_t address = point->address, end = 0; address < limit; address = end) {
        if (span && address % TW_BUCKET_BYTES) {
            end = address - address % TW_BUCKET_BYTES + (++span)->end;
        } else {
            span = tw_shadow_at(check, point->memory, address, &end);
        }
        end = tw_min(end, limit);
        if (!span->writer) {
            add_original(check, point, address, end);
        } else if (span->label.taint) {
            add_range(check, point, address, end, span->label.taint, span->label.anchor);
        }
    }
}

uint32_t tw_end_of_defined(const tw_check *check, uint32_t core, uint32_t address, const tw_span *span) {
    if (span->writer) {
        const tw_taint *taint = span->label.taint ? tw_taint_of(check, span->label.taint) : NULL;
        const bool is_defined =
            !taint || (taint->kind == TW_TAINT_TILE && !tw_has_plane(&taint->elements, TW_UNDEFINED));
        return is_defined ? TW_L1_BYTES : address;
    }
    const tw_known_tensor *tensor = tw_tensor_at(check->tensors, TW_L1, address);
    if (!tensor || !tw_tensor_page_is_written(tensor, tw_tensor_page_at(tensor, core, address))) {
        return address;
    }
    return tw_tensor_page_start(tensor, address) + tensor->paging.aligned_page_bytes;
}

void tw_set_range(tw_check *check, uint32_t bytes, uint32_t taint) {
    tw_clear_ranges(check);
    if (taint) {
        TW_LIST_APPEND_IN(&check->arena, &check->taints->ranges, (tw_tainted_range){0, bytes, taint, 0});
    }
}

static tw_taint_label label_of(const tw_check *check, const tw_tainted_range *range, uint32_t address) {
    const bool is_tile = tw_taint_of(check, range->taint)->kind == TW_TAINT_TILE;
    return (tw_taint_label){(uint16_t)range->taint,
                            (uint16_t)(is_tile ? (range->anchor + address) % TW_BUCKET_BYTES : 0)};
}

void tw_write_with_ranges(tw_check *check, const tw_access_point *point, uint32_t bytes) {
    const tw_tainted_range *ranges = check->taints->ranges.items;
    const uint32_t count = check->taints->ranges.count;
    const bool is_one = count == 1 && ranges->end - ranges->start == bytes;
    tw_record_write(check, point, bytes, is_one ? label_of(check, ranges, point->address) : (tw_taint_label){0});
    for (uint32_t i = 0; i < count && !is_one; i++) {
        tw_shadow_taint(check, point->memory, point->address + ranges[i].start, ranges[i].end - ranges[i].start,
                        label_of(check, &ranges[i], point->address));
    }
}

void tw_taint_tile_from_ranges(const tw_check *check, int32_t tile_start, tw_tile_storage storage,
                               tw_tile_taint *elements) {
    for (uint32_t i = 0; i < check->taints->ranges.count; i++) {
        tw_taint_tile_from_range(check, &check->taints->ranges.items[i], tile_start, storage, elements);
    }
}

uint32_t tw_taint_of_ranges(tw_check *check, uint32_t bytes) {
    const tw_tainted_range *range = check->taints->ranges.items;
    if (check->taints->ranges.count != 1 || range->end - range->start != bytes) {
        return 0;
    }
    const tw_taint *taint = tw_taint_of(check, range->taint);
    if (taint->kind != TW_TAINT_TILE) {
        return range->taint;
    }
    if (!tw_has_plane(&taint->elements, TW_UNDEFINED)) {
        return 0;
    }
    /* As the first bytes of a tile of bytes. */
    tw_tile_taint elements;
    elements.planes = 0;
    tw_taint_tile_from_range(check, range, 0, (tw_tile_storage){TW_UINT8, true}, &elements);
    const bool is_undefined = tw_mask_of(&elements, TW_UNDEFINED)->rows[0] == (1U << bytes) - 1;
    return is_undefined ? tw_taint_of_source(check, TW_TAINT_UNDEFINED, taint->elements.undefined_from) : 0;
}
