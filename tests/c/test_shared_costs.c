/* The costs that both front ends charge through one piece of code. */
/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include "chip/fetch.h"
#include "spec/unpack_ports.h"

static uint64_t fetch(tw_fetched_code *fetched, uint32_t pc) {
    tw_processor_state state = {.pc = pc};
    tw_time_fetch(fetched, &state, TW_COST_COLD_BLOCK);
    return state.cycle;
}

static void code_is_paid_for_once_and_a_jump_costs_more(void **state) {
    (void)state;
    tw_fetched_code fetched = {0};
    assert_int_equal(fetch(&fetched, 0x8000), TW_COST_COLD_BLOCK + TW_COST_COLD_JUMP);
    assert_int_equal(fetch(&fetched, 0x803C), 0);
    assert_int_equal(fetch(&fetched, 0x8040), TW_COST_COLD_BLOCK);
    assert_int_equal(fetch(&fetched, 0x9000), TW_COST_COLD_BLOCK + TW_COST_COLD_JUMP);
    assert_int_equal(fetch(&fetched, 0x8000), 0);
}

/* The cycle in which each of so many unpackers has read 7 tiles that would take it 32 cycles each. */
static uint64_t unpack(uint32_t unpackers, uint32_t tile_bytes) {
    tw_unpack_ports ports = {0};
    uint64_t ends[2] = {0, 0};
    for (uint32_t i = 0; i < 7 * unpackers; ++i) {
        ends[i % unpackers] = tw_read_through_ports(&ports, ends[i % unpackers], 32, tile_bytes);
    }
    return ends[unpackers - 1];
}

static void two_unpackers_slow_each_other_only_at_their_full_rates(void **state) {
    (void)state;
    assert_int_equal(unpack(1, 2048), 7 * 32);
    assert_int_equal(unpack(2, 1088), 7 * 32);
    assert_int_equal(unpack(2, 2048), 14 * 2048 / TW_TENSIX_UNPACK_PORT_BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_is_paid_for_once_and_a_jump_costs_more),
        cmocka_unit_test(two_unpackers_slow_each_other_only_at_their_full_rates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
