/* Moves a tensor's contents to and from the host, page by page. */
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/numbers.h"
#include "host/page_format.h"
#include "host/tensor.h"
#include "run/inspect.h"
#include "spec/tensor_spec.h"

enum { MAX_ELEMENT_BYTES = 4 };

typedef struct {
    const tw_tensor *tensor;
    const tw_page_format *format;
    tw_geometry geometry;
    size_t stride; /* between the host's rows */
    uint32_t pages;
    uint8_t *banks[TW_MAX_TENSIX_CORES];
} page_walk;

/* A page, and the logical elements in it. */
typedef struct {
    uint8_t *bytes;
    size_t host_offset;
    uint32_t rows, columns;
} page_part;

static void start_walk(page_walk *walk, const tw_tensor *tensor, const tw_page_format *format) {
    walk->tensor = tensor;
    walk->format = format;
    walk->geometry = tw_spec_geometry(&tensor->spec);
    walk->stride = (size_t)walk->geometry.width * format->host_bytes;
    walk->pages = tensor->paging.page_rows * tensor->paging.page_columns;
    for (uint32_t i = 0; i < tensor->paging.banks; i++) {
        walk->banks[tensor->banks[i]] = tw_tensor_bank(tensor, tensor->banks[i]);
    }
}

static page_part part_at(const page_walk *walk, uint32_t page) {
    const tw_geometry *geometry = &walk->geometry;
    const uint32_t page_row = page / walk->tensor->paging.page_columns;
    const uint32_t page_rows_in_matrix = geometry->padded_height / geometry->page_height;
    const size_t matrix = page_row / page_rows_in_matrix;
    const uint32_t row = page_row % page_rows_in_matrix * geometry->page_height;
    const uint32_t column = page % walk->tensor->paging.page_columns * geometry->page_width;
    const tw_page_place place = tw_tensor_locate(walk->tensor, page);
    return (page_part){
        .bytes = walk->banks[place.bank] + place.offset,
        .host_offset = (matrix * geometry->height + row) * walk->stride + (size_t)column * walk->format->host_bytes,
        .rows = tw_min(geometry->page_height, geometry->height - row),
        .columns = tw_min(geometry->page_width, geometry->width - column),
    };
}

static void copy_rows(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride, uint32_t rows,
                      size_t row_bytes) {
    for (uint32_t row = 0; row < rows; row++) {
        memcpy(to + row * to_stride, from + row * from_stride, row_bytes);
    }
}

static void write_page(const page_walk *walk, page_part part, const uint8_t *from, const void *padding) {
    const size_t element = walk->format->host_bytes;
    if (walk->tensor->spec.layout == TW_ROW_MAJOR_LAYOUT) {
        const size_t used = (size_t)part.columns * tw_element_bytes(walk->tensor->spec.dtype);
        walk->format->encode_row(part.bytes, from, part.columns);
        memset(part.bytes + used, 0, walk->tensor->paging.aligned_page_bytes - used);
    } else if (part.rows == TW_TILE && part.columns == TW_TILE) {
        walk->format->encode_tile(part.bytes, from, walk->stride);
    } else {
        uint8_t whole[TW_TILE * TW_TILE * MAX_ELEMENT_BYTES] = {0};
        for (size_t i = 0; padding && i < (size_t)TW_TILE * TW_TILE; i++) {
            memcpy(whole + i * element, padding, element);
        }
        copy_rows(whole, TW_TILE * element, from, walk->stride, part.rows, part.columns * element);
        walk->format->encode_tile(part.bytes, whole, TW_TILE * element);
    }
}

static void read_page(const page_walk *walk, page_part part, uint8_t *to) {
    const size_t element = walk->format->host_bytes;
    if (walk->tensor->spec.layout == TW_ROW_MAJOR_LAYOUT) {
        walk->format->decode_row(to, part.bytes, part.columns);
    } else if (part.rows == TW_TILE && part.columns == TW_TILE) {
        walk->format->decode_tile(to, walk->stride, part.bytes);
    } else {
        uint8_t whole[TW_TILE * TW_TILE * MAX_ELEMENT_BYTES];
        walk->format->decode_tile(whole, TW_TILE * element, part.bytes);
        copy_rows(to, walk->stride, whole, TW_TILE * element, part.rows, part.columns * element);
    }
}

static void note_written(const tw_tensor *tensor) {
    if (tensor->device) {
        tw_outdate_last_run(&tensor->device->runner, "a write to a tensor");
        tw_checker_host_wrote(tensor->device->runner.checker, tensor->spec.memory.buffer, tensor->address);
    }
}

static tw_status check_transfer(const tw_tensor *tensor, const tw_page_format *format, size_t count, tw_error *error) {
    if (!format) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a tensor of %s takes and gives elements of that type, not floats",
                       tw_dtype_name(tensor->spec.dtype));
    }
    if (count != tw_spec_elements(&tensor->spec)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the array has %zu elements and the tensor %zu", count,
                       tw_spec_elements(&tensor->spec));
    }
    return TW_OK;
}

static tw_status write_all(tw_tensor *tensor, const tw_page_format *format, const void *elements, size_t count,
                           const void *padding, tw_error *error) {
    TW_TRY(check_transfer(tensor, format, count, error));
    page_walk walk;
    start_walk(&walk, tensor, format);
    for (uint32_t page = 0; page < walk.pages; page++) {
        const page_part part = part_at(&walk, page);
        write_page(&walk, part, (const uint8_t *)elements + part.host_offset, padding);
    }
    note_written(tensor);
    return TW_OK;
}

static tw_status read_all(const tw_tensor *tensor, const tw_page_format *format, void *elements, size_t count,
                          tw_error *error) {
    TW_TRY(check_transfer(tensor, format, count, error));
    page_walk walk;
    start_walk(&walk, tensor, format);
    for (uint32_t page = 0; page < walk.pages; page++) {
        const page_part part = part_at(&walk, page);
        read_page(&walk, part, (uint8_t *)elements + part.host_offset);
    }
    return TW_OK;
}

tw_status tw_tensor_write(tw_tensor *tensor, const float *values, size_t count, tw_error *error) {
    return write_all(tensor, tw_page_format_from_float(tensor->spec.dtype), values, count, NULL, error);
}

tw_status tw_tensor_read(const tw_tensor *tensor, float *values, size_t count, tw_error *error) {
    return read_all(tensor, tw_page_format_from_float(tensor->spec.dtype), values, count, error);
}

tw_status tw_tensor_write_elements(tw_tensor *tensor, const void *elements, size_t count, const void *padding,
                                   tw_error *error) {
    return write_all(tensor, tw_page_format_of(tensor->spec.dtype), elements, count, padding, error);
}

tw_status tw_tensor_read_elements(const tw_tensor *tensor, void *elements, size_t count, tw_error *error) {
    return read_all(tensor, tw_page_format_of(tensor->spec.dtype), elements, count, error);
}

static bool same_tiles(const tw_tensor_spec *a, const tw_tensor_spec *b) {
    const tw_geometry first = tw_spec_geometry(a);
    const tw_geometry second = tw_spec_geometry(b);
    const bool no_padded_rows = first.height % TW_TILE == 0 && second.height % TW_TILE == 0;
    return a->layout == TW_TILE_LAYOUT && b->layout == TW_TILE_LAYOUT && first.width == second.width &&
           (first.height == second.height || no_padded_rows);
}

tw_status tw_tensor_copy_pages(tw_tensor *target, const tw_tensor *source, tw_error *error) {
    page_walk to;
    page_walk from;
    start_walk(&to, target, tw_page_format_of(target->spec.dtype));
    start_walk(&from, source, to.format);
    if (to.pages != from.pages || target->paging.page_bytes != source->paging.page_bytes) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%u pages of %u B cannot be copied into %u pages of %u B", from.pages,
                       source->paging.page_bytes, to.pages, target->paging.page_bytes);
    }
    for (uint32_t page = 0; page < to.pages; page++) {
        memmove(part_at(&to, page).bytes, part_at(&from, page).bytes, target->paging.page_bytes);
    }
    note_written(target);
    return TW_OK;
}

uint64_t tw_tensor_digest(const tw_tensor *tensor) {
    page_walk walk;
    start_walk(&walk, tensor, tw_page_format_of(tensor->spec.dtype));
    uint64_t digest = 0;
    for (uint32_t page = 0; page < walk.pages; page++) {
        const uint64_t chain[] = {digest, XXH3_64bits(part_at(&walk, page).bytes, tensor->paging.page_bytes)};
        digest = XXH3_64bits(chain, sizeof chain);
    }
    return digest;
}

static tw_status copy_by_elements(tw_tensor *target, const tw_tensor *source, tw_error *error) {
    const size_t count = tw_spec_elements(&source->spec);
    void *elements = malloc(count * tw_element_bytes(source->spec.dtype));
    if (!elements) {
        return tw_out_of_memory(error);
    }
    tw_status status = tw_tensor_read_elements(source, elements, count, error);
    if (status == TW_OK) {
        status = tw_tensor_write_elements(target, elements, count, NULL, error);
    }
    free(elements);
    return status;
}

tw_status tw_tensor_copy(tw_tensor *target, const tw_tensor *source, tw_error *error) {
    const tw_tensor_spec *to = &target->spec;
    const tw_tensor_spec *from = &source->spec;
    if (to->dtype != from->dtype) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a tensor of %s cannot be copied into one of %s",
                       tw_dtype_name(from->dtype), tw_dtype_name(to->dtype));
    }
    if (tw_spec_elements(to) != tw_spec_elements(from)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a tensor of %zu elements cannot be copied into one of %zu",
                       tw_spec_elements(from), tw_spec_elements(to));
    }
    return same_tiles(to, from) ? tw_tensor_copy_pages(target, source, error) : copy_by_elements(target, source, error);
}
