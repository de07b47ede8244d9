#include "check/memory/tensors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "spec/tensor_spec.h"

/* How many tensors start at or below the address. */
static size_t count_up_to(const tw_known_tensors *tensors, tw_buffer_type buffer, uint32_t address) {
    size_t low = 0;
    size_t high = tensors->of[buffer].count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (tensors->of[buffer].items[middle].address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

tw_known_tensor *tw_tensor_at(const tw_known_tensors *tensors, tw_buffer_type buffer, uint32_t address) {
    const size_t count = count_up_to(tensors, buffer, address);
    tw_known_tensor *tensor = count ? &tensors->of[buffer].items[count - 1] : NULL;
    return tensor && address - tensor->address < tensor->paging.bank_bytes ? tensor : NULL;
}

static void note_first_page(tw_known_tensor *known, const tw_checked_tensor *tensor, uint32_t page) {
    const uint32_t bank = tw_locate_page(&tensor->paging, tensor->banks, page).bank;
    known->first_page[tensor->spec->memory.buffer == TW_DRAM ? TW_FIRST_BANK + bank : bank] = page;
}

static void find_first_pages(tw_known_tensor *known, const tw_checked_tensor *tensor) {
    const tw_paging *paging = &tensor->paging;
    memset(known->first_page, 0xFF, sizeof known->first_page);
    if (!paging->shard_page_rows) {
        for (uint32_t page = 0; page < tw_min(paging->banks, tw_tensor_pages(known)); page++) {
            note_first_page(known, tensor, page);
        }
        return;
    }
    for (uint32_t row = 0; row < paging->page_rows; row += paging->shard_page_rows) {
        for (uint32_t column = 0; column < paging->page_columns; column += paging->shard_page_columns) {
            note_first_page(known, tensor, row * paging->page_columns + column);
        }
    }
}

static tw_known_tensor describe(const tw_checked_tensor *tensor) {
    const tw_tensor_spec *spec = tensor->spec;
    tw_known_tensor known = {.address = tensor->address,
                             .paging = tensor->paging,
                             .dtype = spec->dtype,
                             .is_opaque = tensor->is_opaque,
                             .is_tiled = spec->layout == TW_TILE_LAYOUT,
                             .height = spec->rank > 1 ? spec->shape[spec->rank - 2] : 1,
                             .width = spec->rank > 0 ? spec->shape[spec->rank - 1] : 1};
    known.has_padding = known.is_tiled && (known.height % TW_TILE || known.width % TW_TILE);
    snprintf(known.label, sizeof known.label, "%s", tensor->label);
    find_first_pages(&known, tensor);
    return known;
}

bool tw_tensors_add(tw_known_tensors *tensors, const tw_checked_tensor *tensor) {
    const tw_buffer_type buffer = tensor->spec->memory.buffer;
    tw_known_tensor known = describe(tensor);
    tw_known_tensor *same = tw_tensor_at(tensors, buffer, tensor->address);
    if (same) {
        known.is_written = same->is_written || same->written_pages;
        free(same->written_pages);
        *same = known;
        return true;
    }
    const size_t index = count_up_to(tensors, buffer, tensor->address);
    if (!TW_LIST_RESERVE(&tensors->of[buffer], tensors->of[buffer].count + 1)) {
        return false;
    }
    tw_known_tensor *place = &tensors->of[buffer].items[index];
    memmove(place + 1, place, (tensors->of[buffer].count++ - index) * sizeof *place);
    *place = known;
    return true;
}

void tw_tensors_remove(tw_known_tensors *tensors, tw_buffer_type buffer, uint32_t address) {
    tw_known_tensor *tensor = tw_tensor_at(tensors, buffer, address);
    if (tensor) {
        const tw_known_tensor *last = &tensors->of[buffer].items[--tensors->of[buffer].count];
        free(tensor->written_pages);
        memmove(tensor, tensor + 1, (size_t)(last - tensor) * sizeof *tensor);
    }
}

void tw_tensors_free(tw_known_tensors *tensors) {
    for (size_t buffer = 0; buffer < TW_COUNT_OF(tensors->of); buffer++) {
        for (size_t i = 0; i < tensors->of[buffer].count; i++) {
            free(tensors->of[buffer].items[i].written_pages);
        }
        free(tensors->of[buffer].items);
    }
}

void tw_tensors_assume_written(tw_known_tensors *tensors) {
    for (size_t buffer = 0; buffer < TW_COUNT_OF(tensors->of); buffer++) {
        for (size_t i = 0; i < tensors->of[buffer].count; i++) {
            tensors->of[buffer].items[i].is_written = true;
        }
    }
}

uint32_t tw_tensor_page_at(const tw_known_tensor *tensor, uint32_t memory, uint32_t address) {
    const tw_paging *paging = &tensor->paging;
    const uint32_t first = tensor->first_page[memory];
    const uint32_t slot = (address - tensor->address) / paging->aligned_page_bytes;
    if (first == TW_NO_PAGE) {
        return TW_NO_PAGE;
    }
    if (!paging->shard_page_rows) {
        const uint64_t page = first + (uint64_t)slot * paging->banks;
        return page < tw_tensor_pages(tensor) ? (uint32_t)page : TW_NO_PAGE;
    }
    const uint32_t row = first / paging->page_columns + slot / paging->shard_page_columns;
    const uint32_t column = first % paging->page_columns + slot % paging->shard_page_columns;
    return row < paging->page_rows && column < paging->page_columns ? row * paging->page_columns + column : TW_NO_PAGE;
}

uint32_t tw_tensor_page_offset(const tw_known_tensor *tensor, uint32_t page) {
    const tw_paging *paging = &tensor->paging;
    if (!paging->shard_page_rows) {
        return page / paging->banks * paging->aligned_page_bytes;
    }
    const uint32_t row = page / paging->page_columns % paging->shard_page_rows;
    const uint32_t column = page % paging->page_columns % paging->shard_page_columns;
    return (row * paging->shard_page_columns + column) * paging->aligned_page_bytes;
}

tw_page_extent tw_tensor_page_extent(const tw_known_tensor *tensor, uint32_t page) {
    const uint32_t page_height = tensor->is_tiled ? TW_TILE : 1;
    const uint32_t page_width =
        tensor->is_tiled ? TW_TILE : tensor->paging.page_bytes / tw_element_bytes(tensor->dtype);
    const uint32_t row = page / tensor->paging.page_columns % tw_divide_up(tensor->height, page_height);
    const uint32_t column = page % tensor->paging.page_columns;
    return (tw_page_extent){tw_min(page_height, tensor->height - row * page_height),
                            tw_min(page_width, tensor->width - column * page_width)};
}

void tw_tensor_mark_written(tw_known_tensor *tensor, uint32_t page) {
    if (tensor->is_written || page == TW_NO_PAGE) {
        return;
    }
    if (!tensor->written_pages) {
        tensor->written_pages = calloc(tw_tensor_pages(tensor), 1);
    }
    if (tensor->written_pages) {
        tensor->written_pages[page] = 1;
    } else {
        tensor->is_written = true; /* with no room to remember, stay silent */
    }
}
