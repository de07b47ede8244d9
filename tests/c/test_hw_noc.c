/* The NIUs' commands and counters, through their registers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "support/card.h"

static void each_niu_knows_its_place(void **state) {
    (void)state;
    card_run(2, ONLY(BRISC), CODE({
                 out[0] = NIU(0, 0x44) & 0xFFF;
                 out[1] = NIU(1, 0x44) & 0xFFF;
                 out[2] = NIU(1, 0x148);
             }));
    ASSERT_OUT(1, TILE(2, 2), TILE(14, 9), CORE(1));
}

static void a_read_lands_only_with_its_reply_and_counts_each_packet(void **state) {
    (void)state;
    card_set(DRAM, 0x1000 + 39996, 77);
    card_run(1, ONLY(NCRISC), CODE({
                 issue(1, (command){0x1000, 0, DRAM, INPUT, 0, HERE, 5 << 10, READ, 40000});
                 out[0] = in[9999];
                 out[1] = COUNTER(1, OUTSTANDING + 5) != 0;
                 AWAIT(!COUNTER(1, OUTSTANDING + 5));
                 out[2] = in[9999];
                 out[3] = COUNTER(1, READ_REPLIES);
                 out[4] = COUNTER(0, READ_REPLIES);
             }));
    ASSERT_OUT(0, 0, 1, 77, 3, 0);
}

/* The register has eight bits, and wraps if it is cleared with packets outstanding. */
static void a_wait_on_a_transaction_ends_when_its_register_shows_the_value(void **state) {
    (void)state;
    card_run(1, ONLY(NCRISC), CODE({
                 issue(1, (command){0x1000, 0, DRAM, INPUT, 0, HERE, 5 << 10, READ, 8 * 16384});
                 NIU(1, 0x60) = 1 << 5;
                 AWAIT(COUNTER(1, OUTSTANDING + 5) == 250);
                 out[0] = COUNTER(1, READ_REPLIES);
                 AWAIT(COUNTER(1, READ_REPLIES) == 8);
             }));
    ASSERT_OUT(0, 6);
}

static void a_write_wakes_the_core_that_polls_for_it(void **state) {
    (void)state;
    card_run(CARD_CORES, ONLY(BRISC), CODE({
                 AWAIT(core == 0 || out[0]);
                 in[0] = out[0] + 1;
                 write_to(CORE((core + 1) % 4), OUTPUT, INPUT, 4);
                 AWAIT(out[0]);
                 out[1] = COUNTER(0, WRITES_SENT);
                 out[2] = COUNTER(0, WRITE_ACKS);
             }));
    ASSERT_OUT(3, 3, 1, 1);
    ASSERT_OUT(0, 4, 1, 1);
}

static void a_posted_write_has_no_acknowledgement(void **state) {
    (void)state;
    card_run(1, ONLY(BRISC), CODE({
                 in[0] = 9;
                 complete(POSTED_WRITES_SENT, (command){INPUT, 0, HERE, OUTPUT, 0, CORE(1), 0, WRITE, 4});
                 pause(2000);
                 out[0] = COUNTER(0, POSTED_WRITES_SENT);
                 out[1] = COUNTER(0, WRITE_ACKS) + COUNTER(0, WRITES_SENT);
             }));
    ASSERT_OUT(0, 1, 0);
    ASSERT_OUT(1, 9);
}

static void a_multicast_reaches_its_rectangle_and_its_source_only_if_asked(void **state) {
    (void)state;
    card_run(1, ONLY(BRISC), CODE({
                 const uint32_t cores = CORE(0) << 12 | CORE(2), control = WRITE | ANSWERED | MULTICAST;
                 in[0] = 5, in[1] = 6;
                 issue(0, (command){INPUT, 0, HERE, OUTPUT, 0, cores, 0, control, 4});
                 AWAIT(COUNTER(0, WRITE_ACKS) == 2);
                 issue(0, (command){INPUT + 4, 0, HERE, OUTPUT + 4, 0, cores, 0, control | LOOPS_BACK, 4});
                 AWAIT(COUNTER(0, WRITE_ACKS) == 5);
             }));
    ASSERT_OUT(0, 0, 6);
    ASSERT_OUT(1, 5, 6);
    ASSERT_OUT(2, 5, 6);
    ASSERT_OUT(3, 0, 0);
}

static void byte_enables_choose_what_is_written(void **state) {
    (void)state;
    card_run(
        1, ONLY(BRISC), CODE({
            in[0] = 0x44332211, in[1] = 0x88776655;
            complete(WRITE_ACKS, (command){INPUT, 0, HERE, OUTPUT, 0, CORE(1), 0, WRITE | ANSWERED | MASKED, 0x96});
            complete(WRITE_ACKS, (command){.from = CB_PUSHED(3),
                                           .from_tile = CORE(1),
                                           .control = WRITE | ANSWERED | INLINE,
                                           .length = 15 << 8,
                                           .data = 1234});
        }));
    ASSERT_OUT(1, 0x00332200, 0x88000055);
    assert_int_equal(card_word(CORE(1), CB_PUSHED(3)), 1234);
}

static void atomics_count_every_core_and_give_the_old_value(void **state) {
    (void)state;
    card_run(CARD_CORES, ONLY(NCRISC), CODE({
                 const uint32_t increment = 1 << 12 | 31 << 2;
                 pause(1000 * core);
                 complete(ATOMIC_REPLIES, (command){OUTPUT, 0, CORE(0), OUTPUT + 16, 0, HERE, 0, ATOMIC | ANSWERED,
                                                    increment, 0, 1 << core});
                 out[1] = out[4];
             }));
    ASSERT_OUT(0, 15, 0);
    ASSERT_OUT(3, 0, 7);
}

static void a_transfer_that_leaves_memory_or_the_grid_is_refused(void **state) {
    (void)state;
    card_refuses(ONLY(BRISC), CODE(read_from(DRAM, 0, L1_END - 64, 128);), "0x17FFC0");
    card_refuses(ONLY(BRISC), CODE(write_to(CORE(1), L1_END - 64, INPUT, 128);), "0x17FFC0");
    card_refuses(ONLY(BRISC), CODE(write_to(DRAM, 0xFFFFFFC0, INPUT, 128);), "0xFFFFFFC0");
    card_refuses(ONLY(BRISC), CODE(write_to(CORE(1), 1ULL << 32 | OUTPUT, INPUT, 128);), "0x100040000");
    card_refuses(ONLY(BRISC), CODE(read_from(TILE(40, 41), 0, INPUT, 64);), "(40,41)");
}

static void a_mode_that_is_not_modelled_is_refused_by_name(void **state) {
    (void)state;
    card_refuses(ONLY(BRISC), CODE(issue(0, (command){INPUT, 0, HERE, OUTPUT, 0, CORE(1), 0, WRITE | 1U << 31, 16});),
                 "NOC_CMD_L1_ACC_AT_EN");
    card_refuses(ONLY(BRISC), CODE(STREAM(0, 20) = 1;), "a stream register of the NoC overlay");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CARD_TEST(each_niu_knows_its_place),
        CARD_TEST(a_read_lands_only_with_its_reply_and_counts_each_packet),
        CARD_TEST(a_wait_on_a_transaction_ends_when_its_register_shows_the_value),
        CARD_TEST(a_write_wakes_the_core_that_polls_for_it),
        CARD_TEST(a_posted_write_has_no_acknowledgement),
        CARD_TEST(a_multicast_reaches_its_rectangle_and_its_source_only_if_asked),
        CARD_TEST(byte_enables_choose_what_is_written),
        CARD_TEST(atomics_count_every_core_and_give_the_old_value),
        CARD_TEST(a_transfer_that_leaves_memory_or_the_grid_is_refused),
        CARD_TEST(a_mode_that_is_not_modelled_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
