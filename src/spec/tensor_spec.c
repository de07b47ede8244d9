#include "spec/tensor_spec.h"

#include "base/error.h"
#include "base/numbers.h"
#include "spec/core_sets.h"

size_t tw_spec_elements(const tw_tensor_spec *spec) {
    size_t elements = 1;
    for (uint32_t i = 0; i < tw_min(spec->rank, TW_MAX_RANK); i++) {
        elements *= spec->shape[i];
    }
    return elements;
}

tw_geometry tw_spec_geometry(const tw_tensor_spec *spec) {
    tw_geometry geometry = {.height = spec->rank > 1 ? spec->shape[spec->rank - 2] : 1,
                            .width = spec->rank > 0 ? spec->shape[spec->rank - 1] : 1,
                            .batch = 1};
    for (uint32_t i = 0; i + 2 < spec->rank; i++) {
        geometry.batch = tw_min64(geometry.batch * spec->shape[i], 1ULL << 32);
    }
    if (spec->layout == TW_TILE_LAYOUT) {
        geometry.page_height = geometry.page_width = TW_TILE;
    } else {
        geometry.page_height = 1;
        geometry.page_width = tw_is_sharded(spec) ? spec->memory.shard_width : geometry.width;
    }
    geometry.padded_height = tw_round_up(geometry.height, geometry.page_height);
    return geometry;
}

static tw_status check_fields(const tw_tensor_spec *spec, tw_error *error) {
    if (spec->rank > TW_MAX_RANK) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a tensor of rank %u; the limit is %d", spec->rank, TW_MAX_RANK);
    }
    for (uint32_t i = 0; i < spec->rank; i++) {
        if (spec->shape[i] == 0 || spec->shape[i] > 1U << 29) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "dimension %u of the tensor is %u; it must be from 1 to 2^29", i,
                           spec->shape[i]);
        }
    }
    if (!tw_tile_bytes(spec->dtype) || (uint32_t)spec->layout > TW_ROW_MAJOR_LAYOUT ||
        (uint32_t)spec->memory.buffer > TW_L1 || (uint32_t)spec->memory.layout > TW_BLOCK_SHARDED) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the tensor's type, layout or memory is not a value of its enum");
    }
    if (tw_is_block_float(spec->dtype) && spec->layout != TW_TILE_LAYOUT) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a %s tensor must be in tile layout", tw_dtype_name(spec->dtype));
    }
    return TW_OK;
}

static tw_status check_shard_shape(const tw_tensor_spec *spec, tw_error *error) {
    const uint32_t height = spec->memory.shard_height;
    const uint32_t width = spec->memory.shard_width;
    if (height == 0 || width == 0 || height > 1U << 29 || width > 1U << 29) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a shard of %u x %u; each side must be from 1 to 2^29", height, width);
    }
    if (spec->layout == TW_TILE_LAYOUT && (height % TW_TILE || width % TW_TILE)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a shard of %u x %u is not made of whole 32 x 32 tiles", height,
                       width);
    }
    return TW_OK;
}

/* How many shards there are down and across. */
typedef struct {
    uint32_t down, across;
} shard_counts;

static shard_counts count_shards(const tw_tensor_spec *spec) {
    const tw_geometry geometry = tw_spec_geometry(spec);
    const uint64_t rows = geometry.batch * geometry.padded_height;
    const uint64_t down = (rows + spec->memory.shard_height - 1) / spec->memory.shard_height;
    return (shard_counts){(uint32_t)tw_min64(down, UINT32_MAX), tw_divide_up(geometry.width, spec->memory.shard_width)};
}

static tw_status check_block_grid(const tw_memory_config *memory, shard_counts shards, tw_error *error) {
    const tw_core_range bounds = tw_core_set_bounds(&memory->shard_grid);
    const uint32_t grid_x = bounds.end.x - bounds.start.x + 1U;
    const uint32_t grid_y = bounds.end.y - bounds.start.y + 1U;
    if (tw_core_set_size(&memory->shard_grid) != grid_x * grid_y) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the grid of a block-sharded tensor must be one rectangle");
    }
    const uint32_t needed_x = memory->shards_by_columns ? shards.down : shards.across;
    const uint32_t needed_y = memory->shards_by_columns ? shards.across : shards.down;
    if (needed_x > grid_x || needed_y > grid_y) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "shards of %u x %u need a grid of %u x %u cores, and it has %u x %u",
                       memory->shard_height, memory->shard_width, needed_x, needed_y, grid_x, grid_y);
    }
    return TW_OK;
}

static tw_status check_sharding(const tw_tensor_spec *spec, const tw_target *target, tw_error *error) {
    const tw_memory_config *memory = &spec->memory;
    const bool in_dram = memory->buffer == TW_DRAM;
    TW_TRY(check_shard_shape(spec, error));
    TW_TRY(tw_core_set_check(&memory->shard_grid, in_dram ? target->dram_banks : target->grid_x,
                             in_dram ? 1 : target->grid_y, in_dram ? "the DRAM shard grid" : "the shard grid", error));

    const shard_counts shards = count_shards(spec);
    const tw_geometry geometry = tw_spec_geometry(spec);
    const unsigned long long rows = geometry.batch * geometry.padded_height;
    const uint32_t columns = tw_round_up(geometry.width, geometry.page_width);
    if (memory->layout == TW_HEIGHT_SHARDED && memory->shard_width != columns) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a height shard must be as wide as the tensor, %u, not %u",
                       spec->layout == TW_TILE_LAYOUT ? columns : geometry.width, memory->shard_width);
    }
    if (memory->layout == TW_WIDTH_SHARDED && memory->shard_height != rows) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a width shard must be as high as the tensor, %llu, not %u", rows,
                       memory->shard_height);
    }
    const unsigned long long needed = (unsigned long long)shards.down * shards.across;
    const uint32_t cores = tw_core_set_size(&memory->shard_grid);
    if (needed > cores) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%llu x %u makes %llu shards of %u x %u, and the grid has %u cores",
                       rows, columns, needed, memory->shard_height, memory->shard_width, cores);
    }
    return memory->layout == TW_BLOCK_SHARDED ? check_block_grid(memory, shards, error) : TW_OK;
}

uint32_t tw_spec_shard_cores(const tw_tensor_spec *spec, tw_core cores[TW_MAX_CORES]) {
    const tw_memory_config *memory = &spec->memory;
    if (memory->layout != TW_BLOCK_SHARDED) {
        return tw_core_set_list(&memory->shard_grid, !memory->shards_by_columns, cores);
    }
    /* Blocks keep their arrangement, so those of a small tensor take a corner of the grid. */
    const shard_counts shards = count_shards(spec);
    tw_core_set corner = {1, {tw_core_set_bounds(&memory->shard_grid)}};
    tw_core_range *range = &corner.ranges[0];
    range->end.x = (uint8_t)(range->start.x + (memory->shards_by_columns ? shards.down : shards.across) - 1);
    range->end.y = (uint8_t)(range->start.y + (memory->shards_by_columns ? shards.across : shards.down) - 1);
    return tw_core_set_list(&corner, !memory->shards_by_columns, cores);
}

tw_status tw_spec_paging(const tw_tensor_spec *spec, const tw_target *target, tw_paging *paging, tw_error *error) {
    TW_TRY(check_fields(spec, error));
    if (tw_is_sharded(spec)) {
        TW_TRY(check_sharding(spec, target, error));
    }
    const tw_geometry geometry = tw_spec_geometry(spec);
    const bool in_dram = spec->memory.buffer == TW_DRAM;
    const uint64_t page_rows = geometry.batch * (geometry.padded_height / geometry.page_height);
    *paging = (tw_paging){
        .page_bytes = spec->layout == TW_TILE_LAYOUT ? tw_tile_bytes(spec->dtype)
                                                     : geometry.page_width * tw_element_bytes(spec->dtype),
        .page_rows = (uint32_t)tw_min64(page_rows, UINT32_MAX),
        .page_columns = tw_divide_up(geometry.width, geometry.page_width),
        .banks = in_dram ? target->dram_banks : target->grid_x * target->grid_y,
    };
    paging->aligned_page_bytes = tw_round_up(paging->page_bytes, in_dram ? TW_DRAM_ALIGNMENT : TW_L1_ALIGNMENT);
    if (paging->banks == 0) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "the target has no banks of %s", in_dram ? "DRAM" : "L1");
    }

    const uint64_t pages = (uint64_t)paging->page_rows * paging->page_columns;
    uint64_t bank_pages = (pages + paging->banks - 1) / paging->banks;
    if (tw_is_sharded(spec)) {
        tw_core cores[TW_MAX_CORES];
        paging->banks = tw_spec_shard_cores(spec, cores);
        paging->shard_page_rows = spec->memory.shard_height / geometry.page_height;
        paging->shard_page_columns = spec->memory.shard_width / geometry.page_width;
        bank_pages = (uint64_t)paging->shard_page_rows * paging->shard_page_columns;
    }
    if (pages >= UINT32_MAX || bank_pages > (UINT32_MAX - TW_DRAM_ALIGNMENT) / paging->aligned_page_bytes) {
        return tw_fail(error, TW_ERROR_DEVICE_FULL, "the tensor is too large: it needs over 4 GiB in each of %u banks",
                       paging->banks);
    }
    paging->bank_bytes = (uint32_t)bank_pages * paging->aligned_page_bytes;
    return TW_OK;
}

void tw_list_banks(const tw_tensor_spec *spec, const tw_paging *paging, const tw_chip_spec *chip,
                   const uint8_t *l1_bank_cores, uint8_t *banks) {
    tw_core cores[TW_MAX_CORES];
    const uint32_t shards = tw_is_sharded(spec) ? tw_spec_shard_cores(spec, cores) : 0;
    for (uint32_t i = 0; i < paging->banks; i++) {
        if (i < shards) {
            banks[i] = (uint8_t)tw_core_number(chip, cores[i]);
        } else {
            banks[i] = spec->memory.buffer == TW_DRAM ? (uint8_t)i : l1_bank_cores[i];
        }
    }
}

tw_page_place tw_locate_page(const tw_paging *paging, const uint8_t *banks, uint32_t page) {
    if (paging->shard_page_rows == 0) {
        return (tw_page_place){banks[page % paging->banks], page / paging->banks * paging->aligned_page_bytes};
    }
    const uint32_t row = page / paging->page_columns;
    const uint32_t column = page % paging->page_columns;
    const uint32_t shards_across = (paging->page_columns - 1) / paging->shard_page_columns + 1;
    const uint32_t shard = row / paging->shard_page_rows * shards_across + column / paging->shard_page_columns;
    const uint32_t slot =
        row % paging->shard_page_rows * paging->shard_page_columns + column % paging->shard_page_columns;
    return (tw_page_place){banks[shard], slot * paging->aligned_page_bytes};
}
