/* The words from which a kernel's TensorAccessor finds a tensor's pages. */
#include "spec/tensor_spec.h"

enum { FLAG_SHARDED = 1, FLAG_DRAM = 2 };

/* As the vendor does, two dimensions become one where each shard is a run of consecutive pages. */
static uint32_t *add_shapes(const tw_paging *paging, uint32_t *at) {
    const bool whole_rows = paging->shard_page_columns == paging->page_columns;
    const bool even_parts_of_a_row =
        paging->shard_page_rows == 1 && paging->page_columns % paging->shard_page_columns == 0;
    const bool squeezed = whole_rows || even_parts_of_a_row;
    *at++ = squeezed ? 1 : 2;
    *at++ = paging->banks;
    if (squeezed) {
        *at++ = paging->page_rows * paging->page_columns;
        *at++ = paging->shard_page_rows * paging->shard_page_columns;
        return at;
    }
    *at++ = paging->page_rows;
    *at++ = paging->page_columns;
    *at++ = paging->shard_page_rows;
    *at++ = paging->shard_page_columns;
    return at;
}

/* A worker goes by its virtual coordinates, and DRAM bank b as (b, 0). */
static uint32_t *add_banks(const tw_tensor_spec *spec, const tw_target *target, uint32_t *at) {
    tw_core cores[TW_MAX_CORES];
    const uint32_t count = tw_spec_shard_cores(spec, cores);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t place = spec->memory.buffer == TW_DRAM
                                   ? (uint32_t)cores[i].x << 8
                                   : (uint32_t)target->noc_x[cores[i].x] << 8 | target->noc_y[cores[i].y];
        at[i / 2] = i % 2 ? at[i / 2] | place << 16 : place;
    }
    return at + (count + 1) / 2;
}

uint32_t tw_spec_accessor_args(const tw_tensor_spec *spec, const tw_target *target,
                               uint32_t words[TW_MAX_ACCESSOR_ARGS]) {
    words[0] = words[1] = 0;
    tw_paging paging;
    if (!spec || tw_spec_paging(spec, target, &paging, NULL) != TW_OK) {
        return 2;
    }
    words[0] = (tw_is_sharded(spec) ? FLAG_SHARDED : 0) | (spec->memory.buffer == TW_DRAM ? FLAG_DRAM : 0);
    words[1] = paging.aligned_page_bytes;
    if (!tw_is_sharded(spec)) {
        return 2;
    }
    return (uint32_t)(add_banks(spec, target, add_shapes(&paging, words + 2)) - words);
}
