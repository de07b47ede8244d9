/* What a launch left in memory, and who wrote it. */
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "host/page_format.h"
#include "host/tensor.h"
#include "report/profile/position.h"
#include "run/inspect.h"
#include "run/run.h"
#include "spec/formats.h"

enum { FACE = 16, TILE_ELEMENTS = TW_TILE * TW_TILE, BLOCK_EXPONENT_BYTES = TILE_ELEMENTS / FACE };

/* Of one element, without a block float's shared exponent. */
static uint32_t stored_bytes(tw_dtype dtype) { return tw_max(tw_tile_bytes(dtype) / TILE_ELEMENTS, 1); }

/* Of the first byte of an element, in a page of rows or of whole tiles. */
static uint32_t offset_of(tw_dtype dtype, bool tiled, uint32_t element) {
    const uint32_t tile_bytes = tw_tile_bytes(dtype);
    if (!tiled) {
        return element * stored_bytes(dtype);
    }
    const uint32_t row = element / TW_TILE % TW_TILE;
    const uint32_t column = element % TW_TILE;
    const uint32_t place = ((row / FACE * 2 + column / FACE) * FACE + row % FACE) * FACE + column % FACE;
    const uint32_t exponents = tw_is_block_float(dtype) ? BLOCK_EXPONENT_BYTES : 0;
    return element / TILE_ELEMENTS * tile_bytes + exponents + place * (tile_bytes - exponents) / TILE_ELEMENTS;
}

static tw_status need_bytes(uint32_t address, uint32_t count, tw_error *error) {
    if ((uint64_t)address + count > TW_L1_BYTES) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%u B from 0x%X do not lie in L1, which ends at 0x%X", count, address,
                       TW_L1_BYTES);
    }
    return TW_OK;
}

tw_status tw_run_read_l1(tw_run *run, tw_core core, uint32_t address, void *bytes, uint32_t count, tw_error *error) {
    uint32_t number = 0;
    TW_TRY(tw_need_live_core(run, core, &number, error));
    TW_TRY(need_bytes(address, count, error));
    memcpy(bytes, run->runner->chip->cores[number].l1 + address, count);
    return TW_OK;
}

typedef struct {
    uint32_t core, address, elements;
    tw_dtype dtype;
} cb_page;

static tw_status find_page(const tw_run *run, tw_core core, uint32_t index, uint32_t page, bool tiled, cb_page *found,
                           tw_error *error) {
    TW_TRY(tw_need_live_core(run, core, &found->core, error));
    const tw_core_info *info = &run->runner->info->cores[found->core];
    if (index >= TW_CBS || !(info->cb_mask >> index & 1)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "core (%u, %u) had no CB %u", core.x, core.y, index);
    }
    const tw_cb_info *cb = &info->cbs[index];
    if (((uint64_t)page + 1) * cb->page_bytes > cb->bytes) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "CB %u has no page %u: it has %u", index, page,
                       cb->bytes / cb->page_bytes);
    }
    const uint32_t tile_bytes = tw_tile_bytes(cb->dtype);
    if (tiled ? cb->page_bytes % tile_bytes != 0 : tw_is_block_float(cb->dtype)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a page of CB %u, %u B of %s, cannot be read as %s", index,
                       cb->page_bytes, tw_dtype_name(cb->dtype), tiled ? "tiles" : "a row");
    }
    found->address = cb->address + page * cb->page_bytes;
    found->elements = (uint32_t)((uint64_t)cb->page_bytes * TILE_ELEMENTS / tile_bytes);
    found->dtype = cb->dtype;
    return TW_OK;
}

tw_status tw_run_read_page(tw_run *run, tw_core core, uint32_t cb, uint32_t page, bool tiled, void *elements,
                           uint32_t *count, tw_error *error) {
    cb_page found = {0};
    TW_TRY(find_page(run, core, cb, page, tiled, &found, error));
    const tw_page_format *floats = tw_page_format_from_float(found.dtype);
    const tw_page_format *format = floats ? floats : tw_page_format_of(found.dtype);
    const uint8_t *bytes = run->runner->chip->cores[found.core].l1 + found.address;
    const size_t row_bytes = (size_t)TW_TILE * format->host_bytes;
    for (size_t tile = 0; tiled && tile < found.elements / TILE_ELEMENTS; tile++) {
        format->decode_tile((uint8_t *)elements + tile * TW_TILE * row_bytes, row_bytes,
                            bytes + tile * tw_tile_bytes(found.dtype));
    }
    if (!tiled) {
        format->decode_row(elements, bytes, found.elements);
    }
    *count = found.elements;
    return TW_OK;
}

/* Of the first of `bytes` that a kernel wrote. */
static tw_status find_writer(const tw_run *run, tw_buffer_type buffer, uint32_t bank, uint32_t address, uint32_t bytes,
                             tw_position *position, tw_error *error) {
    if (run->checks.mode == TW_CHECKS_OFF) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "only a launch with checks on knows who wrote what");
    }
    *position = (tw_position){.processor = "", .kernel = "", .file = "", .text = ""};
    for (uint32_t i = 0; i < bytes; i++) {
        tw_writer writer;
        if (tw_checker_last_writer(run->runner->checker, buffer, bank, address + i, &writer)) {
            const uint32_t processor = writer.core * TW_PROCESSORS_PER_CORE + writer.kind;
            *position = tw_position_at(run->recording, processor, writer.pc, writer.callers, writer.depth);
            break;
        }
    }
    return tw_recording_lost_lines(run->recording) ? tw_out_of_memory(error) : TW_OK;
}

tw_status tw_run_l1_writer(tw_run *run, tw_core core, uint32_t address, tw_position *writer, tw_error *error) {
    uint32_t number = 0;
    TW_TRY(tw_need_live_core(run, core, &number, error));
    TW_TRY(need_bytes(address, 1, error));
    return find_writer(run, TW_L1, number, address, 1, writer, error);
}

tw_status tw_run_page_writer(tw_run *run, tw_core core, uint32_t cb, uint32_t page, bool tiled, uint32_t element,
                             tw_position *writer, tw_error *error) {
    cb_page found = {0};
    TW_TRY(find_page(run, core, cb, page, tiled, &found, error));
    if (element >= found.elements) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a page of CB %u has no element %u: it has %u", cb, element,
                       found.elements);
    }
    return find_writer(run, TW_L1, found.core, found.address + offset_of(found.dtype, tiled, element),
                       stored_bytes(found.dtype), writer, error);
}

static tw_page_place locate_element(const tw_tensor *tensor, uint64_t element) {
    const tw_tensor_spec *spec = &tensor->spec;
    const uint32_t width = spec->rank > 0 ? spec->shape[spec->rank - 1] : 1;
    const uint32_t height = spec->rank > 1 ? spec->shape[spec->rank - 2] : 1;
    const bool tiled = spec->layout == TW_TILE_LAYOUT;
    const uint32_t page_height = tiled ? TW_TILE : 1;
    const uint32_t page_width = tiled ? TW_TILE : tensor->paging.page_bytes / stored_bytes(spec->dtype);
    const uint32_t column = (uint32_t)(element % width);
    const uint32_t row = (uint32_t)(element / width % height);
    const uint32_t page_row =
        (uint32_t)(element / width / height) * tw_divide_up(height, page_height) + row / page_height;
    tw_page_place place = tw_tensor_locate(tensor, page_row * tensor->paging.page_columns + column / page_width);
    place.offset += offset_of(spec->dtype, tiled, row % page_height * page_width + column % page_width);
    return place;
}

tw_status tw_run_tensor_writer(tw_run *run, const tw_tensor *tensor, uint64_t element, tw_position *writer,
                               tw_error *error) {
    TW_TRY(tw_need_live(run, error));
    if (!tensor->device || &tensor->device->runner != run->runner) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the tensor is not on the device of this launch");
    }
    if (element >= tw_spec_elements(&tensor->spec)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the tensor has no element %llu: it has %zu",
                       (unsigned long long)element, tw_spec_elements(&tensor->spec));
    }
    const tw_page_place place = locate_element(tensor, element);
    return find_writer(run, tensor->spec.memory.buffer, place.bank, tensor->address + place.offset,
                       stored_bytes(tensor->spec.dtype), writer, error);
}
