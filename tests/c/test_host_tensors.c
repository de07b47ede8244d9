/* Tensors: where their pages lie, what comes back from them, and the allocator. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "host/tensor.h"
#include "support/host_device.h"

enum { MOST_ELEMENTS = 3 * 70 * 100 };

static tw_tensor *create(tw_device *device, const tw_tensor_spec *spec) {
    tw_tensor *tensor = NULL;
    tw_error error;
    if (tw_tensor_create(device, spec, &tensor, &error) != TW_OK) {
        fail_msg("%s", error.message);
    }
    return tensor;
}

static uint32_t below(uint64_t *seed, uint32_t limit) { return (uint32_t)(tw_random(seed) % limit); }

static tw_tensor_spec random_spec(uint64_t *seed, tw_dtype dtype, const uint32_t shape[3]) {
    tw_tensor_spec spec = {.rank = 3, .shape = {shape[0], shape[1], shape[2]}, .dtype = dtype};
    spec.layout = dtype == TW_BFLOAT8_B || dtype == TW_BFLOAT4_B ? TW_TILE_LAYOUT : (tw_layout)below(seed, 2);
    const uint32_t unit = spec.layout == TW_TILE_LAYOUT ? TW_TILE : 1;
    const uint32_t rows = shape[0] * tw_round_up(shape[1], unit);
    const uint32_t columns = tw_round_up(shape[2], unit);
    tw_memory_config *memory = &spec.memory;
    memory->layout = (tw_memory_layout)below(seed, 4);
    memory->buffer = memory->layout == TW_BLOCK_SHARDED ? TW_L1 : (tw_buffer_type)below(seed, 2);
    memory->shards_by_columns = below(seed, 2);
    memory->shard_height = memory->layout == TW_WIDTH_SHARDED ? rows : tw_round_up(tw_divide_up(rows, 3), unit);
    memory->shard_width = memory->layout == TW_HEIGHT_SHARDED ? columns : tw_round_up(tw_divide_up(columns, 3), unit);
    const tw_core_range in_l1 = {{5, 1}, {8, 3}};
    const tw_core_range in_dram = {{2, 0}, {6, 0}};
    memory->shard_grid = (tw_core_set){1, {memory->buffer == TW_L1 ? in_l1 : in_dram}};
    return spec;
}

/* Whole numbers up to 7 are exact in every float type. */
static void test_values_survive_any_two_placements(void **state) {
    static const tw_dtype types[] = {TW_FLOAT32, TW_BFLOAT16, TW_BFLOAT8_B, TW_BFLOAT4_B};
    static float written[MOST_ELEMENTS];
    static float read[MOST_ELEMENTS];
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 300; round++) {
        const uint32_t shape[] = {1 + below(&seed, 3), 1 + below(&seed, 70), 1 + below(&seed, 100)};
        const tw_tensor_spec first = random_spec(&seed, types[round % 4], shape);
        const tw_tensor_spec second = random_spec(&seed, types[round % 4], shape);
        tw_tensor *source = create(*state, &first);
        tw_tensor *target = create(round % 5 ? *state : NULL, &second);
        const size_t count = tw_spec_elements(&first);
        for (size_t i = 0; i < count; i++) {
            written[i] = (float)below(&seed, 15) - 7;
            read[i] = NAN;
        }
        assert_int_equal(tw_tensor_write(source, written, count, NULL), TW_OK);
        assert_int_equal(tw_tensor_copy(target, source, NULL), TW_OK);
        assert_int_equal(tw_tensor_read(target, read, count, NULL), TW_OK);
        assert_memory_equal(read, written, count * sizeof(float));
        tw_tensor_destroy(source);
        tw_tensor_destroy(target);
    }
}

static void test_a_width_shard_in_dram_is_whole_in_its_bank(void **state) {
    const tw_tensor_spec spec = {
        .rank = 2,
        .shape = {64, 128},
        .dtype = TW_UINT8,
        .memory = {TW_DRAM, TW_WIDTH_SHARDED, 64, 64, false, {1, {{{0, 0}, {1, 0}}}}},
    };
    tw_tensor *tensor = create(*state, &spec);
    uint8_t tile_numbers[64][128];
    for (uint32_t i = 0; i < sizeof tile_numbers; i++) {
        tile_numbers[i / 128][i % 128] = (uint8_t)(i / 128 / TW_TILE * 4 + i % 128 / TW_TILE);
    }
    assert_int_equal(tw_tensor_write_elements(tensor, tile_numbers, sizeof tile_numbers, NULL, NULL), TW_OK);
    static const uint8_t held[2][4] = {{0, 1, 4, 5}, {2, 3, 6, 7}};
    for (uint32_t page = 0; page < 8; page++) {
        assert_int_equal(tw_tensor_bank(tensor, page / 4)[page % 4 * 1024 + 1023], held[page / 4][page % 4]);
    }
}

/* The words are those that ttnn 0.81.1 gives. */
static void test_accessor_words(void **state) {
    static const struct {
        uint32_t shape[2];
        tw_memory_config memory;
        uint32_t count, words[12];
    } cases[] = {
        {{160, 64},
         {TW_L1, TW_HEIGHT_SHARDED, 64, 64, false, {1, {{{0, 0}, {2, 1}}}}},
         9,
         {1, 2048, 1, 6, 10, 4, 0x2020102, 0x1030302, 0x3030203}},
        {{64, 160},
         {TW_L1, TW_WIDTH_SHARDED, 64, 64, false, {1, {{{0, 0}, {2, 1}}}}},
         11,
         {1, 2048, 2, 6, 2, 5, 2, 2, 0x2020102, 0x1030302, 0x3030203}},
        {{64, 64},
         {TW_L1, TW_BLOCK_SHARDED, 32, 32, true, {1, {{{0, 0}, {2, 2}}}}},
         8,
         {1, 2048, 1, 4, 4, 1, 0x1030102, 0x2030202}},
        {{64, 512},
         {TW_DRAM, TW_WIDTH_SHARDED, 64, 64, false, {1, {{{0, 0}, {7, 0}}}}},
         12,
         {3, 2048, 2, 8, 2, 16, 2, 2, 0x1000000, 0x3000200, 0x5000400, 0x7000600}},
    };
    tw_target target;
    tw_device_target(*state, &target);
    for (size_t i = 0; i < TW_COUNT_OF(cases); i++) {
        const tw_tensor_spec spec = {.rank = 2,
                                     .shape = {cases[i].shape[0], cases[i].shape[1]},
                                     .dtype = TW_BFLOAT16,
                                     .memory = cases[i].memory};
        uint32_t words[TW_MAX_ACCESSOR_ARGS];
        assert_int_equal(tw_spec_accessor_args(&spec, &target, words), cases[i].count);
        assert_memory_equal(words, cases[i].words, cases[i].count * sizeof words[0]);
    }
}

static void test_impossible_tensors_are_refused_by_their_cause(void **state) {
    static const struct {
        tw_tensor_spec spec;
        tw_status status;
        const char *cause;
    } cases[] = {
        {{.rank = 9}, TW_ERROR_ARGUMENT, "rank 9"},
        {{.rank = 2, .shape = {4, 0}}, TW_ERROR_ARGUMENT, "dimension 1"},
        {{.dtype = (tw_dtype)99}, TW_ERROR_ARGUMENT, "enum"},
        {{.dtype = TW_BFLOAT8_B, .layout = TW_ROW_MAJOR_LAYOUT}, TW_ERROR_ARGUMENT, "tile layout"},
        {{.rank = 4, .shape = {1 << 29, 1 << 29, 1 << 29, 1 << 29}}, TW_ERROR_DEVICE_FULL, "too large"},
        {{.rank = 2, .shape = {8192, 8192}, .memory = {.buffer = TW_L1}}, TW_ERROR_DEVICE_FULL, "each bank of L1"},
        {{.memory = {.layout = TW_HEIGHT_SHARDED}}, TW_ERROR_ARGUMENT, "a shard of 0 x 0"},
        {{.memory = {TW_L1, TW_HEIGHT_SHARDED, 32, 32, false, {0}}}, TW_ERROR_ARGUMENT, "the grid has 0 cores"},
        {{.memory = {TW_L1, TW_HEIGHT_SHARDED, 32, 64, false, {.count = 1}}}, TW_ERROR_ARGUMENT, "as wide as"},
        {{.memory = {TW_DRAM, TW_WIDTH_SHARDED, 32, 32, false, {1, {{{0, 0}, {8, 0}}}}}}, TW_ERROR_ARGUMENT, "8 x 1"},
        {{.memory = {TW_L1, TW_WIDTH_SHARDED, 32, 32, false, {.count = 2}}}, TW_ERROR_ARGUMENT, "(0, 0) twice"},
    };
    for (size_t i = 0; i < TW_COUNT_OF(cases); i++) {
        tw_tensor *tensor = NULL;
        tw_error error;
        assert_refused(tw_tensor_create(*state, &cases[i].spec, &tensor, &error), &error, cases[i].status,
                       cases[i].cause);
        assert_null(tensor);
    }
}

static void test_an_array_of_another_size_or_type_is_refused(void **state) {
    float values[4] = {0};
    tw_error error;
    tw_tensor *floats = create(*state, &(tw_tensor_spec){.rank = 1, .shape = {5}});
    tw_tensor *integers = create(*state, &(tw_tensor_spec){.rank = 1, .shape = {4}, .dtype = TW_INT32});
    assert_refused(tw_tensor_read(floats, values, 4, &error), &error, TW_ERROR_ARGUMENT, "4 elements");
    assert_refused(tw_tensor_write(integers, values, 4, &error), &error, TW_ERROR_ARGUMENT, "not floats");
    assert_refused(tw_tensor_copy(floats, integers, &error), &error, TW_ERROR_ARGUMENT, "int32");
}

static void test_blocks_never_overlap_and_a_gap_that_fits_is_found(void **state) {
    (void)state;
    for (int from_top = 0; from_top < 2; from_top++) {
        tw_allocator allocator = {.name = "L1", .start = 640, .end = 64000, .from_top = from_top};
        tw_block live[16] = {{0}};
        uint64_t seed = 2;
        uint32_t refusals = 0;
        for (int round = 0; round < 4000; round++) {
            tw_block *block = &live[below(&seed, 16)];
            if (block->end) {
                tw_allocator_give_back(&allocator, block->start);
                *block = (tw_block){0};
                continue;
            }
            const uint32_t bytes = 1 + below(&seed, 16000);
            uint32_t free_bytes = 0;
            uint32_t largest = 0;
            uint32_t address = 0;
            tw_allocator_free_space(&allocator, &free_bytes, &largest);
            const tw_status status = tw_allocator_take(&allocator, bytes, &address, NULL);
            assert_int_equal(status, bytes <= largest ? TW_OK : TW_ERROR_DEVICE_FULL);
            refusals += status != TW_OK;
            for (size_t i = 0; status == TW_OK && i < TW_COUNT_OF(live); i++) {
                assert_true(address % 64 == 0 && address >= 640 && address + bytes <= 64000);
                assert_true(live[i].end <= address || live[i].start >= address + bytes);
            }
            *block = status == TW_OK ? (tw_block){address, address + bytes} : (tw_block){0};
        }
        assert_in_range(refusals, 1, 2000);
        free(allocator.taken.items);
    }
}

static void test_a_given_address_must_be_free(void **state) {
    const tw_tensor_spec spec = {.rank = 1, .shape = {1}, .memory = {.buffer = TW_L1}};
    tw_tensor *tensor = NULL;
    tw_error error;
    assert_int_equal(tw_tensor_create_at(*state, &spec, 0x100000, &tensor, NULL), TW_OK);
    assert_int_equal(tw_tensor_address(tensor), 0x100000);
    tw_target target;
    tw_device_target(*state, &target);
    assert_int_equal(target.l1_free_bytes, 0x100000 - 111744);
    assert_refused(tw_tensor_create_at(*state, &spec, 0xFFFC0, &tensor, &error), &error, TW_ERROR_DEVICE_FULL,
                   "0xFFFC0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(test_values_survive_any_two_placements),
        DEVICE_TEST(test_a_width_shard_in_dram_is_whole_in_its_bank),
        DEVICE_TEST(test_accessor_words),
        DEVICE_TEST(test_impossible_tensors_are_refused_by_their_cause),
        DEVICE_TEST(test_an_array_of_another_size_or_type_is_refused),
        cmocka_unit_test(test_blocks_never_overlap_and_a_gap_that_fits_is_found),
        DEVICE_TEST(test_a_given_address_must_be_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
