#include <stdlib.h>
#include <string.h>

#include "support/descriptors.h"

enum { MOST_MOVED_ELEMENTS = 1 << 15 };

void draw_memory(input *in, tw_tensor_spec *spec) {
    tw_memory_config *memory = &spec->memory;
    const uint32_t form = pick(in, 8);
    *memory = (tw_memory_config){.buffer = (tw_buffer_type)usually(in, form >= 4),
                                 .layout = (tw_memory_layout)usually(in, form >= 5   ? form - 4
                                                                         : form == 3 ? 2
                                                                                     : 0)};
    if (memory->layout == TW_INTERLEAVED) {
        return;
    }
    tw_core_set *grid = &memory->shard_grid;
    draw_cores(in, grid);
    if (memory->buffer == TW_DRAM && !rarely(in)) {
        *grid = (tw_core_set){1, {{.end = {(uint8_t)pick(in, 8), 0}}}};
    }
    memory->shards_by_columns = maybe(in);
    const uint32_t unit = spec->layout == TW_TILE_LAYOUT ? TW_TILE : 1;
    const uint32_t rank = tw_min(spec->rank, TW_MAX_RANK);
    uint32_t rows = 1;
    for (uint32_t i = 0; i + 1 < rank; i++) {
        rows *= i + 2 == rank ? tw_round_up(spec->shape[i], unit) : spec->shape[i];
    }
    const tw_core_range first = grid->ranges[0];
    const uint32_t sides[] = {first.end.y - first.start.y + 1U, first.end.x - first.start.x + 1U};
    const bool in_blocks = memory->layout == TW_BLOCK_SHARDED;
    const uint32_t cores = tw_core_set_size(grid);
    const uint32_t down = in_blocks                             ? sides[memory->shards_by_columns]
                          : memory->layout == TW_HEIGHT_SHARDED ? cores
                                                                : 1;
    const uint32_t across = in_blocks ? sides[!memory->shards_by_columns] : cores / tw_max(down, 1);
    const uint32_t columns = rank ? spec->shape[rank - 1] : 1;
    memory->shard_height = usually(in, tw_round_up(tw_divide_up(rows, tw_max(down, 1)), unit));
    memory->shard_width = usually(in, tw_round_up(tw_divide_up(columns, tw_max(across, 1)), unit));
}

static void draw_spec(input *in, tw_tensor_spec *spec) {
    static const uint32_t lengths[] = {1, 1, 1, 2, 3, 7, 16, 31, 32, 33, 64, 100};
    *spec = (tw_tensor_spec){.rank = usually(in, rarely(in) ? TW_MAX_RANK : pick(in, 5))};
    spec->dtype = (tw_dtype)usually(in, known_dtype(in));
    spec->layout = (tw_layout)usually_below(in, 2);
    for (uint32_t i = 0; i < tw_min(spec->rank, TW_MAX_RANK); i++) {
        spec->shape[i] = pick(in, 8) == 1 ? hostile_word(in) : PICK_FROM(in, lengths);
    }
    draw_memory(in, spec);
}

static bool is_quick_to_move(const tw_tensor *tensor) {
    const tw_paging *paging = tw_tensor_paging(tensor);
    return (uint64_t)paging->page_rows * paging->page_columns * paging->page_bytes <= 16 * MOST_MOVED_ELEMENTS &&
           tw_spec_elements(tw_tensor_spec_of(tensor)) <= MOST_MOVED_ELEMENTS;
}

/* Every type holds 0 and 1 exactly. */
static void require_round_trip(input *in, tw_tensor *source, tw_tensor *target) {
    const tw_tensor_spec *spec = tw_tensor_spec_of(source);
    const size_t count = tw_spec_elements(spec);
    const size_t bytes = tw_element_bytes(spec->dtype);
    const bool as_floats = spec->dtype == TW_BFLOAT8_B || spec->dtype == TW_BFLOAT4_B;
    uint8_t *written = calloc(count, bytes);
    uint8_t *read = malloc(count * bytes);
    REQUIRE(written && read);
    uint64_t state = pick(in, 256);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = tw_random(&state);
        memcpy(written + i * bytes, as_floats ? (const void *)&(float){(float)(bits & 1)} : &bits, bytes);
    }
    REQUIRE(succeeds(tw_tensor_write_elements(source, written, count, maybe(in) ? written : NULL, &said)));
    const bool copied = target && succeeds(tw_tensor_copy(target, source, &said));
    REQUIRE(succeeds(tw_tensor_read_elements(copied ? target : source, read, count, &said)));
    REQUIRE(memcmp(written, read, count * bytes) == 0);
    if (target) {
        succeeds(tw_tensor_copy_pages(target, source, &said));
    }
    free(written);
    free(read);
}

/* NULL if it is refused, or too large to be filled. */
static tw_tensor *create(input *in, tw_device *device, const tw_tensor_spec *spec) {
    tw_target target;
    tw_paging paging;
    tw_device_target(device, &target);
    if (!succeeds(tw_spec_paging(spec, &target, &paging, &said))) {
        return NULL;
    }
    uint32_t words[TW_MAX_ACCESSOR_ARGS];
    REQUIRE(tw_spec_accessor_args(spec, &target, words) <= TW_MAX_ACCESSOR_ARGS);
    const bool on_host = pick(in, 4) == 1 && paging.bank_bytes < MOST_MOVED_ELEMENTS;
    tw_tensor *tensor = NULL;
    succeeds(tw_tensor_create_at(on_host ? NULL : device, spec, usually(in, 0), &tensor, &said));
    if (tensor && !is_quick_to_move(tensor)) {
        tw_tensor_destroy(tensor);
        return NULL;
    }
    return tensor;
}

void try_tensor(input *in, tw_device *device) {
    tw_tensor_spec spec;
    draw_spec(in, &spec);
    tw_tensor *source = create(in, device, &spec);
    if (!source) {
        return;
    }
    if (spec.rank >= 2 && maybe(in)) {
        const uint32_t first = spec.shape[0];
        spec.shape[0] = spec.shape[spec.rank - 1];
        spec.shape[spec.rank - 1] = first;
    }
    spec.layout = (tw_layout)pick(in, 2);
    draw_memory(in, &spec);
    if (rarely(in)) {
        draw_spec(in, &spec);
    }
    tw_tensor *target = create(in, device, &spec);
    require_round_trip(in, source, target);
    tw_tensor_destroy(source);
    tw_tensor_destroy(target);
}
