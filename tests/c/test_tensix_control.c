/* The coprocessor's control side: expanders, waits, configuration, the scalar unit, times and refusals. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "support/tensix_rig.h"

#define RUN(client, ...) TENSIX_RUN(&rig, client, __VA_ARGS__)
#define SEMAPHORE(index) (0xFFE80020U + 4 * (index))
#define THREAD_DONE 0xFFE80004U
#define MOP_DONE 0xFFE80008U

/* Stores the number of its GPR, once `start` has run. */
#define MARK(number) STOREREG(number, 0xFFB40000U)
#define INCREMENT(gpr) OP(0x58, 1 << 23 | (gpr) << 12 | 1 << 6 | (gpr))

static tensix_rig rig;

static int start(void **state) {
    (void)state;
    tensix_rig_start(&rig, tw_simd_best(), false);
    for (uint32_t i = 0; i < 3 * 64; i++) {
        tensix_store(&rig, TW_TENSIX_BRISC, 0xFFE00000U + 4 * i, i % 64);
    }
    return 0;
}

static void assert_marks(const char *expected) {
    char marks[TW_COUNT_OF(rig.stored_values) + 1] = "";
    for (size_t i = 0; i < rig.stores; i++) {
        marks[i] = (char)('0' + rig.stored_values[i]);
    }
    assert_string_equal(marks, expected);
    rig.stores = 0;
}

static void set_mop(const uint32_t words[9]) {
    for (uint32_t i = 0; i < 9; i++) {
        tensix_store(&rig, MATH, 0xFFB80000U + 4 * i, words[i]);
    }
}

static void assert_stuck(uint32_t thread, const char *expected) {
    tw_tensix_hold hold;
    assert_true(tw_coprocessor_stuck(rig.coprocessor, thread, &hold));
    assert_string_equal(hold.text, expected);
    assert_int_equal(hold.origin.pc, 0x1000 * (thread + 1));
}

static uint64_t done_at(uint32_t thread) {
    const tw_tensix_reply reply = tensix_load(&rig, thread, THREAD_DONE);
    assert_int_equal(reply.outcome, TW_TENSIX_DONE);
    return reply.cycle;
}

static void a_mop_runs_its_nested_loops(void **state) {
    (void)state;
    set_mop((uint32_t[]){2, 2, MARK(1), MARK(2), MARK(3), MARK(4), MARK(5), MARK(6), MARK(7)});
    RUN(MATH, MOP(1, 0));
    assert_marks("14547231454623");
    set_mop((uint32_t[]){1, 3, NOP, NOP, MARK(3), MARK(4), NOP, MARK(6), MARK(7)});
    RUN(MATH, MOP(1, 0));
    assert_marks("446");
    RUN(MATH, MOP(1, 2 << 10 | 2));
    assert_marks("4746");
}

static void a_mop_skips_by_its_mask(void **state) {
    (void)state;
    set_mop((uint32_t[]){0, 3, MARK(2), MARK(3), MARK(4), MARK(5), MARK(6), MARK(7), MARK(8)});
    RUN(MATH, MOP(0, 2 << 16 | 2));
    assert_marks("345627834562");
    tensix_store(&rig, MATH, 0xFFB80004U, 0);
    RUN(MATH, OP(0x03, 1), MOP(0, 17 << 16 | 0xFFFE));
    assert_marks("377777777777777773");
}

static void a_replay_wraps_and_may_come_from_a_mop(void **state) {
    (void)state;
    RUN(MATH, REPLAY(31, 2, 1), MARK(1), MARK(2), REPLAY(1, 1, 3), MARK(3));
    assert_marks("3");
    set_mop((uint32_t[]){1, 2, NOP, NOP, NOP, REPLAY(31, 3, 0), NOP, REPLAY(0, 1, 0), NOP});
    RUN(MATH, MOP(1, 0));
    assert_marks("1232");
}

static void a_recording_takes_the_start_of_a_mop(void **state) {
    (void)state;
    set_mop((uint32_t[]){1, 3, MARK(1), MARK(2), NOP, MARK(4), NOP, MARK(6), NOP});
    RUN(MATH, REPLAY(0, 2, 1), MOP(1, 0));
    assert_marks("462");
    RUN(MATH, REPLAY(0, 2, 0));
    assert_marks("14");
}

static void a_mop_of_thousands_of_instructions_runs_each_once(void **state) {
    (void)state;
    set_mop((uint32_t[]){5, 1000, MARK(1), MARK(2), NOP, INCREMENT(9), NOP, MARK(6), MARK(7)});
    RUN(MATH, MOP(1, 0));
    assert_marks("172172172172162");
    assert_int_equal(tensix_gpr(&rig, MATH, 9), 9 + 5 * 999);
}

static void a_wait_holds_only_the_units_that_it_names(void **state) {
    (void)state;
    RUN(PACK, SEMWAIT(0x80, 3, 1), MARK(1), SETC16(1, 0), MARK(2));
    assert_marks("1");
    assert_stuck(PACK, "SEMWAIT waits for Tensix semaphore 3 to rise above 0");
    assert_int_equal(tensix_load(&rig, PACK, THREAD_DONE).outcome, TW_TENSIX_BLOCKED);
    rig.cycle = 1000;
    RUN(MATH, SEMPOST(3));
    assert_marks("2");
    assert_in_range(rig.stored_at, 1005, 1030);
    assert_int_equal(rig.wakes[PACK], 1);
    assert_int_equal(rig.woken_at[PACK], rig.stored_at);
}

static void a_wait_notes_the_first_step_that_would_have_ended_it(void **state) {
    (void)state;
    RUN(MATH, SEMINIT(3, 0, 1), SEMPOST(1), SEMPOST(1), SEMPOST(1));
    RUN(PACK, SEMGET(1), SEMWAIT(0x20, 1, 1));
    assert_int_equal(rig.notes[TW_NOTE_POST].number, 3);
    assert_int_equal(rig.notes[TW_NOTE_POST_WAIT].number, 2);
    assert_int_equal(rig.notes[TW_NOTE_POST_WAIT].thread, PACK);
    RUN(PACK, SEMGET(1));
    RUN(MATH, SEMWAIT(0x20, 1, 2));
    assert_int_equal(rig.notes[TW_NOTE_GET].number, 2);
    assert_int_equal(rig.notes[TW_NOTE_GET_WAIT].number, 1);
}

static void a_wait_that_was_met_stays_met(void **state) {
    (void)state;
    RUN(MATH, SEMINIT(2, 2, 1), SEMWAIT(0x20, 1, 2));
    assert_stuck(MATH, "SEMWAIT waits for Tensix semaphore 1 to fall below 2");
    RUN(PACK, SEMGET(1), SEMPOST(1));
    RUN(MATH, MARK(1));
    assert_marks("1");
}

static void a_processor_sees_a_semaphore_as_it_is_at_its_own_cycle(void **state) {
    (void)state;
    assert_int_equal(tensix_load(&rig, UNPACK, SEMAPHORE(5)).changes_at, TW_TENSIX_NEVER);
    tensix_load(&rig, UNPACK, SEMAPHORE(6)); /* a loop may poll several */
    rig.cycle = 100;
    tensix_store(&rig, MATH, SEMAPHORE(5), 0);
    assert_int_equal(rig.woken_at[UNPACK], 100);
    rig.cycle = 200;
    tensix_store(&rig, MATH, SEMAPHORE(5), 0);
    assert_int_equal(rig.wakes[UNPACK], 1);
    const uint64_t expected[][3] = {{99, 0, 100}, {100, 1, 200}, {200, 2, TW_TENSIX_NEVER}};
    for (size_t i = 0; i < TW_COUNT_OF(expected); i++) {
        rig.cycle = expected[i][0];
        const tw_tensix_reply reply = tensix_load(&rig, UNPACK, SEMAPHORE(5));
        assert_int_equal(reply.value, expected[i][1]);
        assert_int_equal(reply.changes_at, expected[i][2]);
    }
    rig.cycle = 0;
    RUN(PACK, SEMWAIT(0x1FF, 5, 1), NOP);
    assert_in_range(done_at(PACK), 101, 103); /* the first post suffices */
}

static void a_mutex_admits_one_thread(void **state) {
    (void)state;
    RUN(UNPACK, OP(0xA0, 2));
    RUN(PACK, OP(0xA1, 2), OP(0xA0, 2), MARK(2));
    assert_stuck(PACK, "ATGETM waits for another thread to release the mutex");
    RUN(UNPACK, MARK(1), OP(0xA1, 2));
    assert_marks("12");
}

static void banks_pass_between_the_unpacker_and_the_matrix_unit(void **state) {
    (void)state;
    RUN(MATH, ELWADD(0, 0, 0), MARK(1), SETRWC(1, 0));
    assert_stuck(MATH, "ELWADD waits for the unpacker to fill SrcA");
    RUN(UNPACK, CLEAR_AND_HAND_OVER(SRC_A), CLEAR_AND_HAND_OVER(SRC_A), CLEAR_AND_HAND_OVER(SRC_A), MARK(2));
    assert_stuck(MATH, "ELWADD waits for the unpacker to fill SrcB");
    assert_stuck(UNPACK, "UNPACR_NOP waits for the matrix unit to release SrcA");
    RUN(PACK, CLEAR_AND_HAND_OVER(SRC_B));
    assert_marks("12");
}

static void a_full_queue_holds_up_its_processor(void **state) {
    (void)state;
    RUN(MATH, SEMWAIT(0x1FF, 0, 1));
    for (int i = 0; i < 28; i++) {
        RUN(MATH, NOP);
    }
    assert_int_equal(tensix_push(&rig, MATH, MARK(1)).outcome, TW_TENSIX_BLOCKED);
    rig.cycle = 500;
    tensix_store(&rig, PACK, SEMAPHORE(0), 0);
    assert_int_equal(rig.woken_at[MATH], 501);
    rig.cycle = 0;
    assert_int_equal(tensix_push(&rig, MATH, MARK(2)).cycle, 501);
    assert_int_equal(tensix_push(&rig, MATH, NOP).cycle, 502);
    assert_marks("2");
}

static void a_long_mop_is_not_done_while_its_thread_waits(void **state) {
    (void)state;
    set_mop((uint32_t[]){1, 40, NOP, NOP, NOP, NOP, NOP, NOP, NOP});
    RUN(MATH, SEMWAIT(0x1FF, 0, 1), MOP(1, 2));
    assert_int_equal(tensix_load(&rig, MATH, MOP_DONE).outcome, TW_TENSIX_DONE);
    RUN(MATH, MOP(1, 0));
    assert_int_equal(tensix_load(&rig, MATH, MOP_DONE).outcome, TW_TENSIX_BLOCKED);
    rig.cycle = 100;
    tensix_store(&rig, PACK, SEMAPHORE(0), 0);
    assert_in_range(rig.woken_at[MATH], 130, 145);
}

static void sums_into_one_block_of_dest_wait_for_each_other(void **state) {
    (void)state;
    RUN(UNPACK, CLEAR_AND_HAND_OVER(SRC_A), CLEAR_AND_HAND_OVER(SRC_B));
    for (uint32_t blocks = 1; blocks <= 8; blocks *= 8) {
        rig.cycle += 1000;
        RUN(MATH, MVMUL(0));
        const uint64_t first_done_at = done_at(MATH);
        for (uint32_t i = 1; i <= 16; i++) {
            RUN(MATH, MVMUL(8 * (i % blocks)));
        }
        assert_int_equal(done_at(MATH) - first_done_at, blocks == 1 ? 6 * 16 : 16);
    }
}

static void a_stall_waits_for_the_packer(void **state) {
    (void)state;
    tensix_aim_packer(&rig, 0, BF16, BF16, 0x100);
    rig.cycle = 1000;
    tensix_pack(&rig, 0, 64);
    RUN(PACK, MARK(1));
    const uint64_t unordered_at = rig.stored_at;
    RUN(PACK, STALLWAIT(0x20, 8), MARK(2));
    assert_in_range(unordered_at, 1032, 1050);
    assert_in_range(rig.stored_at - unordered_at, 10, 20);
}

static void the_scalar_unit_calculates(void **state) {
    (void)state;
    const uint32_t examples[][2] = {
        {OP(0x58, 0), 0x80030008}, {OP(0x59, 0), 0x8000FFFE},       {OP(0x5A, 0), 15},
        {OP(0x5B, 0), 0x00000001}, {OP(0x5B, 1 << 18), 0x80030007}, {OP(0x5B, 2 << 18), 0x80030006},
        {OP(0x5C, 0), 0x00400060}, {OP(0x5C, 1 << 18), 0x04001000}, {OP(0x5D, 0), 1},
        {OP(0x5D, 1 << 18), 0},    {OP(0x5D, 2 << 18), 0},          {OP(0x58, 1 << 23), 0x80020005},
    };
    RUN(PACK, SETDMAREG(2, 3), SETDMAREG(3, 0x8002), SETDMAREG(4, 5), SETDMAREG(5, 1));
    for (size_t i = 0; i < TW_COUNT_OF(examples); i++) {
        RUN(PACK, examples[i][0] | 9 << 12 | 2 << 6 | 1);
        assert_int_equal(tensix_gpr(&rig, PACK, 9), examples[i][1]);
    }
    assert_int_equal(tensix_gpr(&rig, MATH, 9), 9);
}

static void the_scalar_unit_reaches_l1_and_registers(void **state) {
    (void)state;
    /* GPR 16 gives the address 0x100, and the low half of GPR 0 the offset, which steps by 16 and then by 2. */
    RUN(MATH, OP(0x66, 1 << 23 | 3 << 12 | 5 << 6 | 16), OP(0x66, 1 << 23 | 2 << 21 | 1 << 12 | 33 << 6 | 16));
    assert_memory_equal(rig.l1 + 0x100, ((uint32_t[]){4, 5, 6, 7, 33}), 20);
    assert_int_equal(tensix_gpr(&rig, MATH, 0), 18);
    RUN(MATH, OP(0x49, 1 << 22 | 40 << 6 | 16), OP(0x61, 2 << 14 | 3 << 12 | 10 << 6 | 16),
        OP(0x64, 9 << 18 | 4 << 14 | 16), OP(0x63, 4 << 14 | 20 << 6 | 16), OP(0x62, 1 << 18 | 4 << 14 | 11 << 6 | 16));
    assert_int_equal(tensix_gpr(&rig, MATH, 40), 33);
    assert_int_equal(tensix_gpr(&rig, MATH, 10), 7);
    assert_int_equal(tensix_gpr(&rig, MATH, 11), 9);
    assert_memory_equal(rig.l1 + 0x100, ((uint32_t[]){11, 21, 6, 1}), 16); /* 7 + 10 in three bits */
    RUN(MATH, OP(0x68, 12 << 18 | 0x41028 / 4), STOREREG(12, 0xFFB42020U));
    assert_int_equal(rig.stored_values[0], 0xFFB41028U);
    assert_int_equal(rig.stored_address, 0xFFB42020U);
    tensix_configure(&rig, 88, ~0U, 0x10);
    tensix_configure(&rig, 89, ~0U, 0x30);
    tensix_configure(&rig, 90, ~0U, 3U << 30 | 1);
    RUN(MATH, OP(0x40, 0));
    assert_memory_equal(rig.l1 + 0x300, ((uint32_t[]){11, 21, 6, 1, 0}), 20);
}

static void configuration_has_two_banks_and_some_shared_words(void **state) {
    (void)state;
    RUN(MATH, OP(0xB0, 8 << 16 | 1 << 15 | 76), SETC16(0, 1), OP(0xB0, 7 << 16 | 76), OP(0xB0, 13 << 16 | 210),
        OP(0xB5, 0xF0 << 16 | 0xAB << 8 | 76), OP(0xB1, 1 << 16 | 76));
    assert_int_equal(tensix_gpr(&rig, MATH, 1), 0xA00007);
    const uint32_t words[][2] = {{76, 8}, {79, 11}, {224 + 76, 0xA00007}, {210, 13}, {224 + 210, 13}, {672 + 68, 1}};
    for (size_t i = 0; i < TW_COUNT_OF(words); i++) {
        assert_int_equal(tensix_load(&rig, UNPACK, 0xFFEF0000U + 4 * words[i][0]).value, words[i][1]);
    }
    /* Subtracts the thread's scratch value, cut to three bits and rotated to bit 20. */
    RUN(MATH, OP(0xB8, 1 << 23 | 7 << 20 | 2 << 15 | 12 << 10 | 3 << 8 | 76));
    assert_int_equal(tw_coprocessor_config_word(rig.coprocessor, 224 + 76), 0x500007);
    RUN(MATH, OP(0xB0, 4));
    assert_int_equal(tw_coprocessor_config_word(rig.coprocessor, 224 + 76), 0);
    assert_int_equal(tw_coprocessor_config_word(rig.coprocessor, 76), 8);
}

static void what_is_not_modelled_is_refused_by_name(void **state) {
    static const struct {
        uint32_t word, bits, instruction; /* the bits are flipped in a working configuration */
        const char *message;
    } cases[] = {
        {0, 0, OP(0x22, 0), "CONV3S1 (0x22000000): this instruction is not modelled"},
        {0, 0, OP(0xEE, 0), "0xee000000 is not a Tensix instruction"},
        {0, 0, MVMUL(1 << 12), "bits 0x1000 have no documented meaning"},
        {0, 0, OP(0xA0, 1), "no mutex 1"},
        {0, 0, OP(0xB0, 224), "no configuration word 224"},
        {0, 0, OP(0xB3, 1 << 16 | 1 << 8 | 1), "ALU_ROUNDING_MODE_Fpu_srnd_en"},
        {0, 0, STOREREG(0, 0xFFB00000U), "register at 0xffb00000"},
        {0, 0, OP(0x64, 1 << 14), "retry"},
        {0, 0, PACR(0, 2), "Flush is undefined"},
        {0, 0, MOVD2B(1, 0, 0, 0), "low halves from a 16-bit Dest"},
        {2, 1, MVMUL(0), "Zero_Flag_disabled_src"},
        {69, 0x7FF ^ 0xF, PACR(0, 1), "128 bytes at 0x8000 are not all in L1"},
        {70, 1, PACR(0, 1), "zero compression"},
        {70, 1 << 16, PACR(0, 1), "Source_interface_selection"},
        {70, (BF16 ^ INT32) << 4, PACR(0, 1), "16-bit Dest through bf16 to int32"},
        {72, 1 << 12, UNPACR(SRC_A, 0), "Upsample_rate"},
        {72, BF16 ^ FP16, UNPACR(SRC_A, 0), "unpacking bf16 as fp16 to Src"},
        {76, 0x7FE ^ 0xF, UNPACR(SRC_A, 0), "512 bytes at 0x7ff0 are not all in L1"},
    };
    for (size_t i = 0; i < TW_COUNT_OF(cases); i++) {
        start(state);
        tensix_aim_unpacker(&rig, SRC_A, BF16, BF16, false, 0x100, 256);
        tensix_aim_packer(&rig, 0, BF16, BF16, 0x100);
        RUN(UNPACK, CLEAR_AND_HAND_OVER(SRC_A), CLEAR_AND_HAND_OVER(SRC_B));
        tensix_configure(&rig, cases[i].word, ~0U,
                         tw_coprocessor_config_word(rig.coprocessor, cases[i].word) ^ cases[i].bits);
        const uint32_t thread = cases[i].instruction >> 24 == 0x41 ? PACK : UNPACK;
        assert_int_equal(tensix_push(&rig, thread, cases[i].instruction).outcome, TW_TENSIX_REFUSED);
        if (!strstr(rig.refusal, cases[i].message)) {
            fail_msg("expected '%s' in '%s'", cases[i].message, rig.refusal);
        }
        assert_int_equal(tensix_push(&rig, MATH, MARK(1)).outcome, TW_TENSIX_REFUSED);
        assert_int_equal(tensix_load(&rig, MATH, SEMAPHORE(0)).outcome, TW_TENSIX_REFUSED);
        assert_false(rig.stores && rig.stored_values[0] == 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_mop_runs_its_nested_loops, start),
        cmocka_unit_test_setup(a_mop_skips_by_its_mask, start),
        cmocka_unit_test_setup(a_replay_wraps_and_may_come_from_a_mop, start),
        cmocka_unit_test_setup(a_recording_takes_the_start_of_a_mop, start),
        cmocka_unit_test_setup(a_mop_of_thousands_of_instructions_runs_each_once, start),
        cmocka_unit_test_setup(a_wait_holds_only_the_units_that_it_names, start),
        cmocka_unit_test_setup(a_wait_notes_the_first_step_that_would_have_ended_it, start),
        cmocka_unit_test_setup(a_wait_that_was_met_stays_met, start),
        cmocka_unit_test_setup(a_processor_sees_a_semaphore_as_it_is_at_its_own_cycle, start),
        cmocka_unit_test_setup(a_mutex_admits_one_thread, start),
        cmocka_unit_test_setup(banks_pass_between_the_unpacker_and_the_matrix_unit, start),
        cmocka_unit_test_setup(a_full_queue_holds_up_its_processor, start),
        cmocka_unit_test_setup(a_long_mop_is_not_done_while_its_thread_waits, start),
        cmocka_unit_test_setup(sums_into_one_block_of_dest_wait_for_each_other, start),
        cmocka_unit_test_setup(a_stall_waits_for_the_packer, start),
        cmocka_unit_test_setup(the_scalar_unit_calculates, start),
        cmocka_unit_test_setup(the_scalar_unit_reaches_l1_and_registers, start),
        cmocka_unit_test_setup(configuration_has_two_banks_and_some_shared_words, start),
        cmocka_unit_test(what_is_not_modelled_is_refused_by_name),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tensix_rig_end(&rig);
    return failures;
}
