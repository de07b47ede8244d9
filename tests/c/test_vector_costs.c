#include "spec/vector_costs.h"
#include "support/vector_tiles.h"

static void every_operation_has_a_cost_that_grows_with_its_faces(void **state) {
    (void)state;
    static const uint32_t switches[] = {0, TW_VECTOR_NARROW, TW_VECTOR_APPROXIMATE};
    for (uint32_t op = 0; op < TW_VECTOR_OP_COUNT; op++) {
        assert_in_range(tw_vector_init_cycles(op), 1, 100);
        for (size_t i = 0; i < TW_COUNT_OF(switches); i++) {
            const uint32_t half = tw_vector_cycles(TW_VECTOR_WORD(op, 5, switches[i]), i == 0);
            const uint32_t whole = tw_vector_cycles(TW_VECTOR_WORD(op, TW_VECTOR_ALL_FACES, switches[i]), i == 0);
            assert_in_range(whole, 32, 10000);
            assert_in_range(half, whole / 2, whole - 1);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_operation_has_a_cost_that_grows_with_its_faces)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
