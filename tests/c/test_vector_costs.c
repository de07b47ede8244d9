#include <stdio.h>

#include "spec/vector_costs.h"
#include "support/host_device.h"
#include "support/vector_tiles.h"
#include "tile/formats/vector_words.h"

enum { VECTORS_IN_TILE = 32, CALLS = 10 };

static uint64_t cycles_of(tw_device *device, const char *init, const char *call, uint32_t calls) {
    char source[1024];
    snprintf(
        source, sizeof source,
        "#include \"api/compute/common.h\"\n#include \"api/compute/compute_kernel_api.h\"\n"
        "#include \"api/compute/eltwise_unary/exp.h\"\n#include \"api/compute/eltwise_unary/gelu.h\"\n"
        "#include \"api/compute/eltwise_unary/identity.h\"\n#include \"api/compute/eltwise_unary/trigonometry.h\"\n"
        "void kernel_main() { tile_regs_acquire(); %s; for (uint32_t i = get_common_arg_val<uint32_t>(0); i; i--) %s; "
        "}",
        init, call);
    const tw_kernel kernel = {.source = source,
                              .source_is_text = true,
                              .kind = TW_KERNEL_COMPUTE,
                              .cores = {.count = 1},
                              .common_args = {&calls, 1}};
    tw_error error;
    if (tw_device_launch(device, &(tw_program){.kernels = &kernel, .kernels_count = 1}, &error) != TW_OK) {
        fail_msg("%s", error.message);
    }
    return tw_run_cycles(tw_device_last_run(device));
}

/* The figures are those that pull requests of tt-metal report from a card, for a 16-bit Dest. */
static void kernels_take_the_cycles_that_were_measured_on_a_card(void **state) {
    static const struct {
        const char *init, *call;
        uint32_t cycles;
    } measured[] = {{"identity_tile_init()", "identity_tile(0)", 124},
                    {"abs_tile_init()", "abs_tile(0)", 146},
                    {"exp_tile_init()", "exp_tile(0)", 620},
                    {"exp_tile_init<true>()", "exp_tile<true>(0)", 94},
                    {"atan_tile_init()", "atan_tile(0)", 1672},
                    {"gelu_tile_init<false>()", "gelu_tile<false>(0)", 2849},
                    {"gelu_tile_init<true>()", "gelu_tile<true>(0)", 223}};
    for (size_t i = 0; i < TW_COUNT_OF(measured); i++) {
        const uint64_t once = cycles_of(*state, measured[i].init, measured[i].call, CALLS);
        assert_int_equal(cycles_of(*state, measured[i].init, measured[i].call, 2 * CALLS) - once,
                         CALLS * measured[i].cycles);
    }
}

static uint32_t cost(uint32_t op, uint32_t faces, uint32_t switches) {
    return tw_vector_cycles(TW_VECTOR_WORD(op, faces, switches), !(switches & TW_VECTOR_NARROW));
}

/* The SFPU issues an instruction a cycle, and loads one vector of one operand with each. */
static void no_operation_is_faster_than_loading_its_operands(void **state) {
    (void)state;
    static const uint32_t switches[] = {0, TW_VECTOR_NARROW, TW_VECTOR_APPROXIMATE};
    for (uint32_t op = 0; op < TW_VECTOR_OP_COUNT; op++) {
        const tw_vector_facts facts = tw_vector_describe(op);
        const uint32_t loads = VECTORS_IN_TILE * (facts.reach == TW_REACH_ELEMENT ? tw_max(facts.operands, 1) : 1);
        for (size_t i = 0; i < TW_COUNT_OF(switches); i++) {
            const uint32_t call = cost(op, 0, switches[i]);
            const uint32_t work = cost(op, TW_VECTOR_ALL_FACES, switches[i]) - call;
            if (work < loads) {
                fail_msg("%s takes %u cycles for %u loads", facts.name, work, loads);
            }
            assert_int_equal(cost(op, 5, switches[i]) - call, work / 2);
        }
        assert_true(cost(op, TW_VECTOR_ALL_FACES, TW_VECTOR_APPROXIMATE) <= cost(op, TW_VECTOR_ALL_FACES, 0));
        assert_true(tw_vector_init_cycles(op) > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(kernels_take_the_cycles_that_were_measured_on_a_card),
                                       cmocka_unit_test(no_operation_is_faster_than_loading_its_operands)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
