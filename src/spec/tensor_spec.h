/* A tensor as a matrix: its last dimension gives the columns, and all the others, each padded, give the rows. */
#pragma once

#include "spec/chips.h"
#include "spec/formats.h"

typedef struct {
    uint32_t height, width;           /* of the last two dimensions */
    uint32_t padded_height;           /* rows from one matrix of the batch to the next */
    uint32_t page_height, page_width; /* in elements */
    uint64_t batch;                   /* the product of the other dimensions, capped at 2^32 */
} tw_geometry;

tw_geometry tw_spec_geometry(const tw_tensor_spec *spec);

static inline bool tw_is_sharded(const tw_tensor_spec *spec) { return spec->memory.layout != TW_INTERLEAVED; }

/* Fills in the core or DRAM bank that each of a tensor's own banks is. `l1_bank_cores` is from tw_l1_bank_cores. */
void tw_list_banks(const tw_tensor_spec *spec, const tw_paging *paging, const tw_chip_spec *chip,
                   const uint8_t *l1_bank_cores, uint8_t *banks);

/* Where a page lies: a DRAM bank or a core, and the distance from the tensor's address. */
typedef struct {
    uint32_t bank, offset;
} tw_page_place;

tw_page_place tw_locate_page(const tw_paging *paging, const uint8_t *banks, uint32_t page);
