/* The five RISC-V processors of a core, with what they share: L1, CB counters, mailboxes and the coprocessor. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "support/card.h"

static void all_five_run_with_ram_of_their_own(void **state) {
    (void)state;
    card_run(2, EVERY_PROCESSOR, CODE({
                 WORD(0xFFB00000) = 10 * core + self;
                 pause(100);
                 out[self] = WORD(0xFFB00000);
             }));
    ASSERT_OUT(0, 0, 1, 2, 3, 4);
    ASSERT_OUT(1, 10, 11, 12, 13, 14);
}

static void bit_manipulation(void **state) {
    (void)state;
    card_run(1, ONLY(TRISC1), CODE({
                 out[0] = ASM("sh3add %0, %1, %2", 5, 2);
                 out[1] = ASM("clz %0, %1", 0x10000, 0);
                 out[2] = ASM("min %0, %1, %2", -3, 2);
                 out[3] = ASM("rev8 %0, %1", 0x01020304, 0);
                 out[4] = ASM(".insn r 0x33, 4, 4, %0, %1, %2", 0x11112222, 0x33334444); /* pack */
                 out[5] = ASM(".insn i 0x13, 5, %0, %1, 0x687", 0x01020380, 0);          /* brev8 */
                 out[6] = ASM(".insn i 0x13, 5, %0, %1, 0x69F", 0x00000006, 0);          /* grevi 31 */
             }));
    ASSERT_OUT(0, 42, 15, -3U, 0x04030201, 0x44442222, 0x8040C001, 0x60000000);
}

static void atomics_lose_no_update(void **state) {
    (void)state;
    card_run(1, EVERY_PROCESSOR, CODE({
                 for (uint32_t i = 0; i < 500; ++i) {
                     ASM("amoadd.w %0, %2, (%1)", &out[0], 1);
                 }
                 ASM("amoor.w %0, %2, (%1)", &out[1], 1 << self);
                 ASM("amomin.w %0, %2, (%1)", &out[2], 2 - self);
             }));
    ASSERT_OUT(0, 2500, 31, -2U);
}

static void csrs(void **state) {
    (void)state;
    card_run(1, ONLY(BRISC), CODE({
                 out[0] = ASM("csrr %0, misa", 0, 0);
                 out[1] = ASM("csrrs %0, 0x7C0, %1", 0xA, 0);
                 out[2] = ASM("csrrci %0, 0x7C0, 2", 0, 0);
                 out[3] = ASM("csrr %0, 0x7C0", 0, 0);
                 out[4] = ASM("csrw 0x7C3, %1; csrw 0xBC9, %2; csrr %0, 0x7C3", 77, 88);
                 out[5] = ASM("csrr %0, 0xBC9", 0, 0);
                 out[6] = ASM("csrw mhartid, %1; csrr %0, mhartid", 5, 0);
             }));
    ASSERT_OUT(0, 0x40201123, 0x20000, 0x2000A, 0x20008, 77, 88, 0);
}

static void the_clocks_count_the_launchs_cycles(void **state) {
    (void)state;
    const uint64_t cycles = card_run(1, ONLY(NCRISC), CODE({
                                         const uint32_t start = ASM("rdcycle %0", 0, 0);
                                         pause(50000);
                                         out[0] = ASM("rdcycle %0", 0, 0) - start;
                                     }));
    assert_in_range(card_word(CORE(0), OUTPUT), 50000, 50200);
    assert_in_range(cycles, card_word(CORE(0), OUTPUT), 50400);
}

static void code_that_is_written_to_l1_runs(void **state) {
    (void)state;
    card_run(1, ONLY(BRISC), CODE({
                 for (uint32_t i = 0; i < 2; ++i) {
                     in[0] = (7 + i) << 20 | 0x513; /* li a0, 7 + i */
                     in[1] = 0x8067;                /* ret */
                     CONFIG(185) = 31;
                     out[i] = ((uint32_t(*)(void))INPUT)();
                 }
             }));
    ASSERT_OUT(0, 7, 8);
}

static void mail_arrives_in_order_through_a_full_mailbox(void **state) {
    (void)state;
    card_run(1, ONLY(BRISC) | ONLY(TRISC0) | ONLY(TRISC2), CODE({
                 if (self == TRISC2) {
                     out[1] = HAS_MAIL(TRISC1);
                     pause(2000);
                     out[2] = HAS_MAIL(TRISC0);
                 }
                 for (uint32_t i = 1; i <= 8; ++i) {
                     if (self == BRISC) {
                         MAILBOX(TRISC0) = i;
                     } else if (self == TRISC0) {
                         MAILBOX(TRISC2) = MAILBOX(BRISC) + 1;
                     } else {
                         out[0] = out[0] << 4 | MAILBOX(TRISC0);
                     }
                 }
             }));
    ASSERT_OUT(0, 0x23456789, 0, 1);
}

static void a_cb_hands_over_every_page_through_its_counters(void **state) {
    (void)state;
    card_run(1, ONLY(BRISC) | ONLY(NCRISC), CODE({
                 for (uint32_t page = 0; page < 300; ++page) {
                     if (self == NCRISC) {
                         AWAIT(page - WORD(CB_POPPED(63)) < 2);
                         in[page % 2] = page;
                         WORD(CB_PUSHED(63)) = page + 1;
                     } else {
                         AWAIT(WORD(CB_PUSHED(63)) != page);
                         pause(page % 7 * 20);
                         out[0] += in[page % 2] == page;
                         WORD(CB_POPPED(63)) = page + 1;
                     }
                 }
             }));
    ASSERT_OUT(0, 300);
    assert_int_equal(card_word(CORE(0), CB_POPPED(63)), 300);
}

static void stream_registers_keep_and_add(void **state) {
    (void)state;
    card_run(1, ONLY(BRISC), CODE({
                 STREAM(5, 36) = 0x12345678;
                 STREAM(5, 10) = 40;
                 STREAM(5, 270) = 3 << 6;
                 STREAM(5, 270) = -1U << 6;
                 out[0] = STREAM(5, 36);
                 out[1] = STREAM(5, 297);
                 out[2] = STREAM(6, 297);
             }));
    ASSERT_OUT(0, 0x345678, 42, 0);
}

/* Each core adds 32 pairs of bf16 faces. The three threads hand Src and Dest on, and BRISC learns of each result by a
 * CB's counter, which the pack thread stores. */
static const char *const add_faces = CODE({
    for (uint32_t face = 0; face < 32; ++face) {
        if (self == TRISC0) {
            for (uint32_t src = SRC_A; src <= SRC_B; ++src) {
                const uint32_t section = 48 * src;
                PUSH = STALLWAIT(0x1FF, 6);
                (void)WORD(0xFFE80004);
                CONFIG(section + 64) = 256 << 16 | BF16;
                CONFIG(section + 65) = 1;
                CONFIG(section + 72) = BF16;
                CONFIG(section + 73) = 1;
                CONFIG(section + 76) = (INPUT + 512 * (face + src)) / 16 - 1;
                CONFIG(section + 84) = 64;
                CONFIG(section + 86) = 256;
                PUSH = SETC16(5, 4);
                PUSH = SETADCXX(1 << src, 0, 255);
                PUSH = UNPACR(src, 1);
            }
        } else if (self == TRISC1) {
            PUSH = face ? NOP : SEMINIT(1, 0, 1);
            PUSH = SEMWAIT(0x1FF, 1, 2);
            PUSH = ELWADD(0, 0, 0);
            PUSH = INCRWC(8, 8);
            PUSH = ELWADD(0, 0, 8);
            PUSH = SETRWC(3, 3);
            PUSH = STALLWAIT(0x1FF, 16);
            PUSH = SEMPOST(1);
        } else if (self == TRISC2) {
            (void)WORD(0xFFE80004);
            CONFIG(1) = BF16 << 25;
            CONFIG(12) = 32 << 16;
            CONFIG(18) = 4;
            CONFIG(24) = 0xFFFF;
            CONFIG(28) = 16 << 8;
            CONFIG(69) = (OUTPUT + 512 * (face + 1)) / 16 - 1;
            CONFIG(70) = BF16 << 8 | BF16 << 4 | 1;
            PUSH = SEMWAIT(0x1FF, 1, 1);
            PUSH = SETC16(37, 4);
            PUSH = SETADCXX(4, 0, 15);
            PUSH = SETADC(4, 0, 1, 0);
            for (uint32_t row = 4; row <= 16; row += 4) {
                PUSH = PACR(0, row == 16);
            }
            PUSH = STALLWAIT(0x1FF, 8);
            PUSH = SEMGET(1);
            PUSH = SETDMAREG(8, face + 1);
            PUSH = STOREREG(4, CB_PUSHED(0));
        } else if (self == BRISC) {
            AWAIT(WORD(CB_PUSHED(0)) > face);
            out[face] = out[128 * (face + 2) - 1];
        }
    }
});

static uint16_t bf16_of(uint32_t number) {
    const float value = (float)number;
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)(bits >> 16);
}

static uint64_t check_sums(void) {
    enum { FACE = 256, FACES = 32 };
    uint16_t faces[(FACES + 1) * FACE];
    for (uint32_t i = 0; i < (FACES + 1) * FACE; ++i) {
        faces[i] = bf16_of(i % 101);
    }
    for (uint32_t core = 0; core < CARD_CORES; ++core) {
        card_write(CORE(core), INPUT, faces, sizeof faces);
    }
    const uint64_t cycles = card_run(CARD_CORES, EVERY_PROCESSOR, add_faces);
    for (uint32_t core = 0; core < CARD_CORES; ++core) {
        card_read(CORE(core), OUTPUT, faces, sizeof faces);
        for (uint32_t i = 0; i < FACES * FACE; ++i) {
            assert_int_equal(faces[FACE + i], bf16_of(i % 101 + (i + FACE) % 101));
        }
        for (uint32_t face = 0; face < FACES; ++face) {
            assert_memory_equal(&faces[2 * face], &faces[(face + 2) * FACE - 2], 4);
        }
    }
    return cycles;
}

static void a_tensix_program_has_the_same_bits_and_cycles_on_any_host(void **state) {
    const uint64_t cycles = check_sums();
    const char *hosts[][5] = {{"threads", "1", "simd", "portable"}, {"threads", "4", "simd", "best"}};
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; ++i) {
        assert_int_equal(card_close(state), 0);
        card_open(&(void *){hosts[i]});
        assert_int_equal(check_sums(), cycles);
    }
}

/* As dprint_tensix_dest_reg does. A bf16 is kept as sign, mantissa, exponent, and row 8 is remapped to 32. */
static void the_debug_registers_read_dest(void **state) {
    (void)state;
    card_run(1, ONLY(TRISC1), CODE({
                 CONFIG(220) = 2;
                 PUSH = OP(0x71, 0x3FC0);      /* SFPLOADI of 1.5 */
                 PUSH = OP(0x72, 2 << 16 | 8); /* SFPSTORE as bf16, to the even columns of four rows */
                 (void)WORD(0xFFE80004);
                 WORD(0xFFB12060) = 1;
                 for (uint32_t i = 0; i < 2; ++i) {
                     WORD(0xFFB12064) = 2 << 16 | 7 << 12 | (i ? 8 : 32);
                     out[i] = WORD(0xFFB1206C);
                 }
                 WORD(SOFT_RESET) = 4;
                 WORD(SOFT_RESET) = 0;
             }));
    ASSERT_OUT(0, 0x407F, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CARD_TEST(all_five_run_with_ram_of_their_own),
        CARD_TEST(bit_manipulation),
        CARD_TEST(atomics_lose_no_update),
        CARD_TEST(csrs),
        CARD_TEST(the_clocks_count_the_launchs_cycles),
        CARD_TEST(code_that_is_written_to_l1_runs),
        CARD_TEST(mail_arrives_in_order_through_a_full_mailbox),
        CARD_TEST(a_cb_hands_over_every_page_through_its_counters),
        CARD_TEST(stream_registers_keep_and_add),
        CARD_TEST(a_tensix_program_has_the_same_bits_and_cycles_on_any_host),
        CARD_TEST(the_debug_registers_read_dest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
