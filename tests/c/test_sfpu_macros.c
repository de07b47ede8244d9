/* SFPLOADMACRO: what runs in which cycle, and which values it sees there. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "support/sfpu_rig.h"

#define RUN(...) assert_int_equal(RIG_RUN(&rig, __VA_ARGS__), TW_OK)
#define MACRO(lreg, address) SFP_VD(LOADMACRO, (lreg) % 4, 0, (address) | (lreg) / 4)

/* A byte of a sequence. */
enum { STORE = 3, FIRST = 4, SECOND = 5, THIRD = 6, LREG_16 = 0x40, AS_VB = 0x80 };
#define AFTER(delay) ((delay) << 3)

enum { VECTORS = 8, COUNT_INSTRUCTIONS = 0xF00 };

static sfpu_rig rig;

static float input(uint32_t vector, uint32_t lane) { return (float)(vector * 32 + lane) - 100; }

static void start(uint32_t simple, uint32_t mad, uint32_t round, uint32_t store, uint32_t misc) {
    rig_reset(&rig, tw_simd_best());
    for (uint32_t i = 0; i < VECTORS * TW_SFPU_LANES; i++) {
        *rig_word(&rig, i / 32 * 2, i % 32) = bits_of(input(i / 32, i % 32));
    }
    RUN(SFP_VD(LOADI, 0, 10, mad << 8 | simple), SFP_VD(LOADI, 0, 8, store << 8 | round), SFP_16(CONFIG, 0, 4, 0),
        SFP_16(CONFIG, misc, 8, 1));
}

static void expect_all(float (*function)(float)) {
    assert_int_equal(rig_finish(&rig), TW_OK);
    for (uint32_t i = 0; i < VECTORS * TW_SFPU_LANES; i++) {
        assert_int_equal(*rig_word(&rig, i / 32 * 2, i % 32), bits_of(function(input(i / 32, i % 32))));
    }
}

static float whole_pipeline(float x) { return fminf(roundf(fabsf(2.5F * x)), 255); }

/* All five sub-units work in each cycle, and a register is loaded again in the cycle in which it is last read. */
static void a_vector_a_cycle_goes_through_every_sub_unit(void **state) {
    (void)state;
    start(THIRD | AFTER(3) | LREG_16, FIRST, SECOND | AFTER(2), STORE | AFTER(4) | LREG_16, 0);
    RUN(SFP_16(MULI, 0x4020, 12, 0), SFP(STOCHRND, 0, 0, 13, 2), SFP(CAST, 0, 0, 14, 0));
    const uint64_t first = rig.cycle + 1;
    for (uint32_t vector = 0; vector < VECTORS; vector++) {
        RUN(MACRO(4 + vector % 4, 2 * vector));
    }
    assert_int_equal(rig.cycle - first, VECTORS - 1);
    expect_all(whole_pipeline);
}

static float unchanged(float x) { return x; }
static float plus_two(float x) { return x + 2; }

static void a_product_arrives_after_two_cycles(void **state) {
    (void)state;
    for (uint32_t delay = 1; delay <= 2; delay++) {
        start(0, FIRST, 0, STORE | AFTER(delay), 0);
        RUN(SFP_16(ADDI, 0x4000, 12, 0));
        for (uint32_t vector = 0; vector < VECTORS; vector++) {
            RUN(MACRO(vector % 4, 2 * vector));
        }
        expect_all(delay == 1 ? unchanged : plus_two);
    }
}

static float at_most_one(float x) { return fminf(x, 1); }
static float at_least_one(float x) { return fmaxf(x, 1); }

/* With the loaded register as VC it keeps VC's result, the greater. */
static void a_swap_takes_two_cycles(void **state) {
    (void)state;
    for (uint32_t as_vb = 0; as_vb <= AS_VB; as_vb += AS_VB) {
        start(FIRST | as_vb, 0, 0, STORE | AFTER(2), 0);
        const uint32_t swap = SFP(SWAP, 0, 10, 10, 1);
        RUN(SFP_VD(LOADI, 0, 10, swap & 0xFFFF), SFP_VD(LOADI, 0, 8, swap >> 16), SFP_16(CONFIG, 0, 0, 0));
        for (uint32_t vector = 0; vector < VECTORS; vector++) {
            RUN(MACRO(vector % 2, 2 * vector), SFP_NOP);
        }
        expect_all(as_vb ? at_most_one : at_least_one);
    }
}

static void a_load_wins_over_a_swap_of_its_register(void **state) {
    (void)state;
    start(FIRST | AS_VB, 0, 0, 0, 0);
    rig_fill(&rig, 5, bits_of(-1000));
    RUN(SFP(SWAP, 0, 5, 12, 1), MACRO(1, 0), SFP_NOP, SFP_VD(LOAD, 1, 0, 2));
    assert_int_equal(rig.registers.lregs[5][3], bits_of(input(0, 3)));
    assert_int_equal(rig.registers.lregs[1][3], bits_of(input(1, 3)));
}

static float negated(float x) { return -x; }

/* The thread pauses after each macro, and then negates the register that is to be stored. */
static void a_delay_counts_cycles_or_instructions(void **state) {
    (void)state;
    for (uint32_t misc = 0; misc <= COUNT_INSTRUCTIONS; misc += COUNT_INSTRUCTIONS) {
        start(0, 0, 0, STORE | AFTER(1), misc);
        for (uint32_t vector = 0; vector < VECTORS; vector++) {
            RUN(MACRO(1, 2 * vector));
            rig.cycle += 50;
            RUN(SFP(MOV, 0, 1, 1, 1));
        }
        expect_all(misc ? negated : unchanged);
    }
}

static void expect_refusal(tw_status status, const char *text) {
    assert_int_not_equal(status, TW_OK);
    if (!strstr(rig.error.message, text)) {
        fail_msg("%s", rig.error.message);
    }
}

static void faulty_schedules_are_refused_by_name(void **state) {
    (void)state;
    start(0, 0, 0, STORE | AFTER(2), COUNT_INSTRUCTIONS);
    RUN(MACRO(0, 0), SFP_NOP);
    expect_refusal(rig_finish(&rig), "never ends");

    start(FIRST, 0, 0, 0, 0);
    expect_refusal(RIG_RUN(&rig, SFP(NOT, 0, 0, 12, 0), MACRO(0, 0), SFP(ABS, 0, 1, 1, 0)), "would drop it");
    start(0, FIRST, 0, 0, 0);
    expect_refusal(RIG_RUN(&rig, SFP_16(ADDI, 0, 12, 0), MACRO(0, 0), SFP_NOP, MACRO(0, 2)), "write one LReg");
    start(FIRST, 0, 0, 0, 0);
    expect_refusal(RIG_RUN(&rig, SFP(NOT, 0, 0, 12, 0), MACRO(0, 0), SFP(SHFT2, 1, 2, 3, 5)), "write port");
    start(FIRST, 0, 0, 0, 0);
    expect_refusal(RIG_RUN(&rig, SFP(SWAP, 0, 0, 12, 1), MACRO(0, 0), MACRO(1, 2), SFP_NOP), "second half");
    start(0, 0, 0, FIRST, 0);
    expect_refusal(RIG_RUN(&rig, MACRO(0, 0)), "other than SFPSTORE");
    start(0, 0, 0, STORE, 0);
    expect_refusal(RIG_RUN(&rig, SFP_16(CONFIG, 1, 5, 9), MACRO(0, 0)), "differs among lanes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vector_a_cycle_goes_through_every_sub_unit),
        cmocka_unit_test(a_product_arrives_after_two_cycles),
        cmocka_unit_test(a_swap_takes_two_cycles),
        cmocka_unit_test(a_load_wins_over_a_swap_of_its_register),
        cmocka_unit_test(a_delay_counts_cycles_or_instructions),
        cmocka_unit_test(faulty_schedules_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
