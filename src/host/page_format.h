/* Between a page's bytes and elements on the host, which lie in rows. Rounding is the vendor's host's, to nearest
 * even; the card's packer differs. */
#pragma once

#include "tilewright/spec.h"

typedef struct {
    uint32_t host_bytes; /* of an element */
    /* Of 32 x 32 elements whose rows start `stride` bytes apart. */
    void (*encode_tile)(uint8_t *page, const uint8_t *rows, size_t stride);
    void (*decode_tile)(uint8_t *rows, size_t stride, const uint8_t *page);
    /* NULL for the block floats, which have only tiles. */
    void (*encode_row)(uint8_t *page, const uint8_t *row, size_t elements);
    void (*decode_row)(uint8_t *row, const uint8_t *page, size_t elements);
} tw_page_format;

/* For host elements of the tensor's own type. */
const tw_page_format *tw_page_format_of(tw_dtype dtype);
/* For host elements that are floats. NULL for the integer types. */
const tw_page_format *tw_page_format_from_float(tw_dtype dtype);
