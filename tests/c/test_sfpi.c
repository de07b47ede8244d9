/* Hand-written vector code: the reuse of values, faults, marks and cycles. The values are tested through kernels. */
#include "front/api/sfpi/sfpi.h"
#include "support/vector_tiles.h"
#include "tw_abi/sfpi_ops.h"

enum { ALL_LANES = -1, TWO = 0x40000000 };

typedef struct {
    tw_sfpi *sfpi;
    tw_sfpi_context context;
    uint32_t registers[32], ram[64];
    uint32_t cycles;
} processor;

static int set_up(void **state) {
    processor *p = test_calloc(1, sizeof *p);
    p->sfpi = tw_sfpi_create();
    p->context = (tw_sfpi_context){.regs = tw_tile_regs_create(tw_simd_best()),
                                   .first_tile = 4,
                                   .tiles = 4,
                                   .fp32_dest = true,
                                   .simd = tw_simd_best(),
                                   .registers = p->registers,
                                   .private_ram = (const uint8_t *)p->ram,
                                   .private_bytes = sizeof p->ram};
    *state = p;
    return !p->sfpi || !p->context.regs;
}

static int tear_down(void **state) {
    processor *p = *state;
    tw_sfpi_destroy(p->sfpi);
    tw_tile_regs_destroy(p->context.regs);
    test_free(p);
    return 0;
}

static tw_sfpi_result try(processor *p, uint32_t code, uint32_t first, uint32_t second, uint32_t third) {
    uint32_t *args = &p->registers[10];
    args[0] = code;
    args[1] = first;
    args[2] = second;
    args[3] = third;
    return tw_sfpi_run(p->sfpi, &p->context, args);
}

static uint32_t run(processor *p, uint32_t code, uint32_t first, uint32_t second, uint32_t third) {
    const tw_sfpi_result result = try(p, code, first, second, third);
    assert_null(result.fault);
    assert_null(result.refusal);
    p->cycles += result.cycles;
    return result.value;
}

static uint32_t constant(processor *p, uint32_t scalar) {
    return run(p, TW_SFPI_CONSTANT | TW_SFPI_SCALAR(0), scalar, 0, 0);
}

static uint32_t first_lane(processor *p, uint32_t handle) {
    run(p, TW_SFPI_STORE | TW_SFPI_FORMAT(TW_SFPI_INT32), 0, handle, ALL_LANES);
    return tw_tile_regs_dest(p->context.regs, 4)->at[0][0];
}

static void values_that_are_named_outlast_the_pool(void **state) {
    processor *p = *state;
    p->ram[63] = constant(p, 111);
    p->registers[31] = constant(p, 222);
    p->ram[0] = run(p, TW_SFPI_MULTIPLY | TW_SFPI_SCALAR(0) | TW_SFPI_SCALAR(1), TWO, TWO, 0);
    uint32_t count = constant(p, 0);
    for (uint32_t i = 0; i < 5000; i++) {
        count = run(p, TW_SFPI_ADD_INT | TW_SFPI_SCALAR(1), count, 1, 0);
    }
    assert_int_equal(first_lane(p, count), 5000);
    assert_int_equal(first_lane(p, p->ram[63]), 111);
    assert_int_equal(first_lane(p, p->registers[31]), 222);
    const uint32_t six = 0x40C00000;
    assert_int_equal(first_lane(p, run(p, TW_SFPI_ADD | TW_SFPI_SCALAR(1), p->ram[0], TWO, 0)), six);
}

/* Negates the lanes of a mask in each vector of a tile, through a merge or through a masked store. */
static void every_form_finds_each_lane_in_dest(void **state) {
    enum { MASK = 0x1234ABCD };
    processor *p = *state;
    uint64_t seed = 1;
    for (p->context.simd = TW_SIMD_PORTABLE; p->context.simd <= tw_simd_best(); p->context.simd++) {
        tw_tile tiles[3];
        fill_vector_operands(tiles, 0, &seed);
        tw_tile *dest = tw_tile_regs_dest(p->context.regs, 5);
        *dest = tiles[0];
        for (uint32_t vector = 0; vector < 32; vector++) {
            const uint32_t old = run(p, TW_SFPI_LOAD, 32 + vector, 0, 0);
            p->ram[0] = old;
            const uint32_t negated = run(p, TW_SFPI_NEGATE, old, 0, 0);
            if (vector % 3) {
                run(p, TW_SFPI_STORE, 32 + vector, negated, MASK);
            } else {
                run(p, TW_SFPI_STORE, 32 + vector, run(p, TW_SFPI_MERGE, old, negated, MASK), ALL_LANES);
            }
        }
        for (uint32_t i = 0; i < 1024; i++) {
            const tw_lane_place place = tw_lane_place_of(i / 32, i % 32);
            assert_int_equal(dest->at[place.row][place.column],
                             tiles[0].at[place.row][place.column] ^ (uint32_t)MASK >> i % 32 << 31);
        }
    }
}

static void mistakes_are_faults_and_gaps_are_refusals(void **state) {
    processor *p = *state;
    assert_non_null(try(p, TW_SFPI_NOT, TW_NO_VALUE, 0, 0).fault);
    assert_int_equal(try(p, TW_SFPI_LOAD, 127, 0, 0).tile, 7);
    assert_non_null(try(p, TW_SFPI_LOAD, 128, 0, 0).fault);
    assert_non_null(try(p, TW_SFPI_STORE, (uint32_t)-1, constant(p, 0), ALL_LANES).fault);
    assert_non_null(try(p, TW_SFPI_LOAD | TW_SFPI_FORMAT(TW_SFPI_BF16), 0, 0, 0).refusal);
    assert_null(try(p, TW_SFPI_TO_FLOAT | TW_SFPI_STOCHASTIC, constant(p, 1 << 24), 0, 0).refusal);
    assert_non_null(try(p, TW_SFPI_TO_FLOAT | TW_SFPI_STOCHASTIC, constant(p, (1 << 24) + 1), 0, 0).refusal);
    assert_non_null(try(p, 255, 0, 0, 0).refusal);
}

static uint32_t undefined_lanes(processor *p, uint32_t handle) {
    return try(p, TW_SFPI_STORE, 0, handle, ALL_LANES).stored_taint;
}

static void taint_follows_its_lanes(void **state) {
    processor *p = *state;
    const uint32_t clean = constant(p, TWO);
    const uint32_t tainted = run(p, TW_SFPI_LOAD, 0, 0, 0);
    *tw_sfpi_taint(p->sfpi, tainted) = 0x8100;
    assert_int_equal(undefined_lanes(p, run(p, TW_SFPI_ADD, clean, run(p, TW_SFPI_MULTIPLY, tainted, clean, 0), 0)),
                     0x8100);
    assert_int_equal(undefined_lanes(p, run(p, TW_SFPI_MERGE, tainted, clean, 0x0100)), 0x8000);
    assert_int_equal(undefined_lanes(p, run(p, TW_SFPI_ROTATE, tainted, 0, 0)), 0x0300);
    run(p, TW_SFPI_STAGE, clean, clean, tainted);
    assert_int_equal(undefined_lanes(p, run(p, TW_SFPI_TRANSPOSED, clean, 1, 0)), 0x810000);
    assert_int_equal(undefined_lanes(p, run(p, TW_SFPI_TRANSPOSED, clean, 0, 0)), 0);
}

/* A card takes 124 cycles to load and store a tile, and two for each step of a dependent chain. */
static void cycles_are_the_cards(void **state) {
    processor *p = *state;
    run(p, TW_SFPI_POINT, 0, 0, 0);
    for (uint32_t vector = 1; vector <= 32; vector++) {
        run(p, TW_SFPI_STORE, 0, run(p, TW_SFPI_LOAD, 0, 0, 0), ALL_LANES);
        run(p, TW_SFPI_ADVANCE, 1, 0, 0);
        if (vector % 8 == 0) {
            run(p, TW_SFPI_NEXT_FACE, 8, 0, 0);
        }
    }
    run(p, TW_SFPI_REWIND, 0, 0, 0);
    assert_int_equal(p->cycles, 124);

    const uint32_t x = constant(p, TWO);
    uint32_t chain = run(p, TW_SFPI_ADD, x, x, 0);
    p->cycles = 0;
    for (uint32_t i = 0; i < 10; i++) {
        chain = run(p, TW_SFPI_ADD, run(p, TW_SFPI_MULTIPLY, chain, x, 0), x, 0);
    }
    assert_int_equal(p->cycles, 20);
}

static void a_stale_handle_may_name_the_result(void **state) {
    const uint32_t next_free = constant(*state, TWO) + 1;
    assert_int_equal(run(*state, TW_SFPI_ROTATE, next_free, 1, 0), next_free);
    assert_int_equal(first_lane(*state, next_free), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(values_that_are_named_outlast_the_pool, set_up, tear_down),
        cmocka_unit_test_setup_teardown(every_form_finds_each_lane_in_dest, set_up, tear_down),
        cmocka_unit_test_setup_teardown(mistakes_are_faults_and_gaps_are_refusals, set_up, tear_down),
        cmocka_unit_test_setup_teardown(taint_follows_its_lanes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_stale_handle_may_name_the_result, set_up, tear_down),
        cmocka_unit_test_setup_teardown(cycles_are_the_cards, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
