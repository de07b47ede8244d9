/* The SFPU's instructions one at a time, in every SIMD back end. Expected values are worked out from the ISA
 * documents by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "support/sfpu_rig.h"

#define EACH_BACKEND for (tw_simd simd = TW_SIMD_PORTABLE; simd <= tw_simd_best() && (rig_reset(&rig, simd), 1); simd++)
#define RUN(...) assert_int_equal(RIG_RUN(&rig, __VA_ARGS__), TW_OK)
#define LREG(number) rig.registers.lregs[number]
#define ROUND(rounding, distance, mode) SFP(STOCHRND, (rounding) << 9 | (distance) << 4 | 2, 1, 0, mode)

static sfpu_rig rig;

typedef struct {
    uint32_t word, result; /* in LReg 0 */
    uint32_t before[8];    /* LReg 0 to 7 */
} example;

static const example examples[] = {
    {SFP_VD(LOADI, 0, 1, 0xC100), 0xC0200000, {0}},
    {SFP_VD(LOADI, 0, 1, 0), 0x38000000, {0}}, /* an fp16 zero is 2^-15 */
    {SFP_VD(LOADI, 0, 4, 0x8000), 0xFFFF8000, {0}},
    {SFP_VD(LOADI, 0, 8, 0x1234), 0x1234BBBB, {0xAAAABBBB}},
    {SFP_VD(LOADI, 0, 10, 0x1234), 0xAAAA1234, {0xAAAABBBB}},
    {SFP_3(MAD, 1, 2, 3, 0, 3), 0xC0E00000, {0, 0x40000000, 0x40400000, 0x3F800000}}, /* -(2 * 3) - 1 */
    {SFP_3(MAD, 1, 1, 11, 0, 0), 0x34880000, {0, 0x3F800001}}, /* 2^-22 and the sticky bit, not 2^-22 + 2^-46 */
    {SFP_3(MAD, 0, 2, 9, 0, 4), 0x41700000, {0, 0, 0x40400000, 0, 0, 0x40A00000, 0, 5}}, /* LReg 7 names VA */
    {SFP_3(MAD, 1, 1, 9, 5, 8), 0x41100000, {0, 0x40400000, 0, 0, 0, 0, 0, 16}},         /* and VD */
    {SFP_3(MUL, 1, 2, 9, 0, 0), 0, {1, 0x80000000, 0x3F800000}},
    {SFP_3(MUL, 1, 2, 9, 0, 2), 0x80000000, {1, 0x80000000, 0x3F800000}},
    {SFP_3(ADD, 10, 1, 2, 0, 0), 0x7FC00000, {0, 0x7F800000, 0xFF800000}},
    {SFP_16(ADDI, 0x4000, 0, 2), 0xBF800000, {0x40400000}},
    {SFP_16(MULI, 0x3F00, 0, 0), 0, {0x00800000}},
    {SFP_3(MUL24, 1, 2, 9, 0, 0), 1, {0, 0xFFFFFFFF, 0x7FFFFF}},
    {SFP_3(MUL24, 1, 2, 9, 0, 1), 0x7FFFFE, {0, 0xFFFFFFFF, 0x7FFFFF}},
    {SFP_VD(LUT, 0, 4, 0), 0xBF800000, {0, 0x1020, 0, 0xBFC00000}},                           /* 1.5 / 2 + 1 / 4 */
    {SFP(LUTFP32, 0, 0, 0, 0), 0x40E00000, {0, 0, 0x40000000, 0xC0400000, 0, 0, 0x3F800000}}, /* 2 * 3 + 1 */
    {SFP(LUTFP32, 0, 0, 0, 6), 0xC0E00000, {0, 0, 0x40003800, 0xC0400000, 0, 0, 0x3C007C00}}, /* the same */
    {SFP(LUTFP32, 0, 0, 0, 3), 0x3FC00000, {0, 0, 0x40003800, 0xC0400000, 0, 0, 0x3C007C00}}, /* 3 / 2 + 0 */
    {SFP(LUTFP32, 0, 0, 5, 10), 0x3FC00000, {0x40003C00, 0, 0, 0x3E800000}},                  /* 2 / 4 + 1 */
    {SFP(ARECIP, 0, 1, 0, 0), 0xBF7F0000, {0, 0xBF800000}},
    {SFP(ARECIP, 2, 1, 0, 1), 0x3EFF0000, {0, 0xC0000000, 0x80000000}},
    {SFP(ARECIP, 2, 1, 0, 1), 0xC0000000, {0, 0xC0000000, 0}},
    {SFP(ARECIP, 0, 1, 0, 2), 0xC02D1234, {0, 0xBF801234}}, /* e is 2.703125 */
    {SFP(ABS, 0, 1, 0, 0), 5, {0, 0xFFFFFFFB}},
    {SFP(ABS, 0, 1, 0, 1), 0xFFC00000, {0, 0xFFC00000}},
    {SFP(DIVP2, 0x81, 1, 0, 1), 0x00400000, {0, 0x3FC00000}},
    {SFP(DIVP2, 1, 1, 0, 1), 0xFF800000, {0, 0xFF800000}},
    {SFP(EXEXP, 0, 1, 0, 0), 0xFFFFFFFE, {0, 0xBE800000}},
    {SFP(EXMAN, 0, 1, 0, 0), 0xC00001, {0, 0xBFC00001}},
    {SFP(SETEXP, 0, 1, 0, 0), 0xC0400000, {0x180, 0xBFC00000}},
    {SFP(SETEXP, 0, 1, 0, 2), 0xC0C00000, {0x40800000, 0xBFC00000}},
    {SFP(SETMAN, 0x801, 1, 0, 1), 0xBFC00800, {0, 0xBF812345}},
    {SFP(SETSGN, 0, 1, 0, 0), 0x80000007, {0xF0000000, 7}},
    {SFP(IADD, -3, 1, 0, 5), 0xFFFFFFFF, {0, 2}},
    {SFP(IADD, 0, 1, 0, 6), 3, {7, 10}},
    {SFP(AND, 2, 1, 0, 1), 8, {0, 12, 10}},
    {SFP(OR, 2, 1, 0, 0), 13, {1, 12, 10}},
    {SFP(XOR, 0, 1, 0, 0), 6, {10, 12}},
    {SFP(NOT, 0, 1, 0, 0), 0xFFFFFFF3, {0, 12}},
    {SFP(LZ, 0, 1, 0, 4), 32, {0, 0x80000000}},
    {SFP(LZ, 0, 1, 0, 0), 7, {0, 0x01FFFFFF}},
    {SFP(SHFT, 0, 1, 0, 2), 0xF8000000, {0x80000000, 0xFFFFFFDC}}, /* right by 36 modulo 32 */
    {SFP(SHFT, -4, 1, 0, 5), 0x08000000, {0, 0x80000000}},
    {SFP(SHFT2, 2, 1, 0, 5), 24, {0, 3, 3}},
    {SFP(GT, 0, 1, 0, 8), 0xFFFFFFFF, {0, 0x80000000}},
    {SFP(LE, 0, 1, 0, 8), 0, {0x7FC00000, 0x7F800000}},
    {SFP(MOV, 0, 8, 0, 1), 0xBF56594B, {0}},
    {SFP(SWAP, 0, 10, 0, 1), 0x3F800000, {0x7FC00000}},
    {SFP(CAST, 0, 1, 0, 0), 0xCB800002, {0, 0x81000003}},
    {SFP(CAST, 0, 1, 0, 3), 0xFFFFFFFD, {0, 0x80000003}},
    {ROUND(0, 0, 1), 0xBF810000, {0, 0xBF808000}},
    {ROUND(0, 0, 0), 0x3F802000, {0, 0x3F801000}},
    {ROUND(0, 0, 1), 0xFF800000, {0, 0xFFC00000}},
    {ROUND(2, 0, 1), 0x3F800000, {0, 0x3F80FFFE}},
    {ROUND(2, 0, 1), 0x3F810000, {0, 0x3F80FFFF}}, /* the card's rounding to zero has this fault */
    {ROUND(0, 0, 7), 0x80000003, {0, 0xC0200000}},
    {ROUND(0, 0, 3), 0, {1, 0xBEFFFFFF}},
    {ROUND(0, 0, 2), 255, {0, 0xC3960000}},
    {ROUND(0, 0, 6), 65535, {0, 0x7FC00000}},
    {ROUND(0, 2, 13), 0x80000003, {0, 0x8000000A}},
    {ROUND(0, 0, 4), 255, {0, 4000, 3}},
};

static void each_instruction_gives_its_result(void **state) {
    (void)state;
    for (size_t i = 0; i < TW_COUNT_OF(examples); i++) {
        EACH_BACKEND {
            for (uint32_t lreg = 0; lreg < 8; lreg++) {
                rig_fill(&rig, lreg, examples[i].before[lreg]);
            }
            RUN(examples[i].word);
            for (uint32_t lane = 0; lane < TW_SFPU_LANES; lane++) {
                if (LREG(0)[lane] != examples[i].result) {
                    fail_msg("0x%08X gives 0x%08X in lane %u of back end %d", examples[i].word, LREG(0)[lane], lane,
                             simd);
                }
            }
        }
    }
}

/* What is stored in one format and loaded in another shows the card's order of bits in Dest. */
static void formats_share_the_raw_bits_of_dest(void **state) {
    (void)state;
    static const uint32_t trips[][4] = {
        {0xBFC1FFFF, TW_SFPU_BF16, TW_SFPU_BF16, 0xBFC10000},
        {0xBFC10000, TW_SFPU_BF16, TW_SFPU_UINT16, 0xC17F},
        {0x80400000, TW_SFPU_FP32, TW_SFPU_INT32, 0x80000000},
        {0x80400000, TW_SFPU_INT32, TW_SFPU_FP32, 0x80400000},
        {0x3FC03FFF, TW_SFPU_FP16, TW_SFPU_FP16, 0x3FC02000},
        {0x7F800000, TW_SFPU_FP16, TW_SFPU_FP16, 0x47FFE000},
        {0x80000305, TW_SFPU_INT8, TW_SFPU_INT8, 0x80000005},
        {0x80000305, TW_SFPU_INT8, TW_SFPU_LO16, 0xE0B0},
        {0x80011234, TW_SFPU_INT16, TW_SFPU_INT16, 0x80001234},
        {0x5678007F, TW_SFPU_LO16, TW_SFPU_FP32, 0x3F805678},
        {0x12345678, TW_SFPU_HI16_ONLY, TW_SFPU_HI16_ONLY, 0x1234BBBB},
    };
    for (uint32_t i = 0; i < 2 * TW_COUNT_OF(trips); i++) {
        const uint32_t *trip = trips[i / 2];
        const uint32_t address = i % 2 ? 10 : 0;
        EACH_BACKEND {
            rig_fill(&rig, 0, trip[0]);
            rig_fill(&rig, 1, 0xAAAABBBB);
            RUN(SFP_VD(STORE, 0, trip[1], address), SFP_VD(LOAD, 1, trip[2], address), SFP_VD(LOAD, 2, 3, address ^ 2));
            assert_int_equal(LREG(1)[19], trip[3]);
            assert_int_equal(LREG(2)[19], 0);
        }
    }
}

static void a_zeroed_row_reads_as_zero_until_it_is_written(void **state) {
    (void)state;
    EACH_BACKEND {
        *rig_word(&rig, 6, 8) = *rig_word(&rig, 6, 16) = 77;
        *tw_dest_words(&rig.dest, 5).is_zero = true;
        RUN(SFP_VD(LOAD, 0, TW_SFPU_INT32, 6), SFP_VD(STORE, 10, 0, 4), SFP_VD(LOAD, 1, 0, 4));
        assert_true(LREG(0)[8] == 0 && LREG(0)[16] == 77 && LREG(1)[8] == bits_of(1));
    }
}

/* if (2 lane < 20) { if (lane is 0) 1 else 2 } else 3 */
static void conditions_nest(void **state) {
    (void)state;
    EACH_BACKEND {
        RUN(SFP_PREDICATE, SFP(IADD, -20, 15, 1, 1), SFP(PUSHC, 0, 0, 0, 0), SFP(SETCC, 0, 15, 0, 6),
            SFP_VD(LOADI, 0, 2, 1), SFP(COMPC, 0, 0, 0, 0), SFP_VD(LOADI, 0, 2, 2), SFP(POPC, 0, 0, 0, 0),
            SFP(COMPC, 0, 0, 0, 0), SFP_VD(LOADI, 0, 2, 3), SFP_VD(STORE, 0, TW_SFPU_INT32, 0));
        for (uint32_t lane = 0; lane < TW_SFPU_LANES; lane++) {
            assert_int_equal(LREG(0)[lane], lane == 0 ? 1 : lane < 10 ? 2 : 3);
            assert_int_equal(*rig_word(&rig, 0, lane), lane < 10 ? 0 : 3);
        }
    }
}

static void lanes_move_within_rows_and_among_registers(void **state) {
    (void)state;
    EACH_BACKEND {
        RUN(SFP(SHFT2, 0, 15, 4, 3), SFP(SHFT2, 0, 15, 5, 4), SFP(MOV, 0, 15, 0, 0), SFP(SHFT2, 0, 0, 0, 1));
        assert_true(LREG(4)[8] == 30 && LREG(4)[9] == 16 && LREG(5)[8] == 0 && LREG(5)[9] == 16);
        assert_true(LREG(0)[5] == 0 && LREG(3)[5] == 26 && LREG(3)[24] == 0);
        RUN(SFP(TRANSP, 0, 0, 0, 0));
        assert_true(LREG(1)[24 + 2] == 36 && LREG(6)[8 + 3] == 36);
    }
}

static void argmax_moves_indices_with_values(void **state) {
    (void)state;
    EACH_BACKEND {
        *rig_word(&rig, 0, 9) = bits_of(-1);
        *rig_word(&rig, 6, 10) = bits_of(-1);
        RUN(SFP_16(CONFIG, 12, 15, 1), SFP_VD(LOAD, 0, 0, 0), SFP_VD(LOAD, 1, 0, 6), SFP(SWAP, 0, 1, 0, 1));
        assert_true(LREG(0)[9] == bits_of(-1) && LREG(4)[9] == 0x12 && LREG(5)[9] == 0x53);
        assert_true(LREG(0)[10] == bits_of(-1) && LREG(4)[10] == 0x55 && LREG(5)[10] == 0x14);
        assert_int_equal(RIG_RUN(&rig, SFP(MOV, 0, 0, 4, 0)), TW_ERROR_KERNEL);
    }
}

static void configuration_needs_the_datapath_only_for_computed_values(void **state) {
    (void)state;
    EACH_BACKEND {
        RUN(SFP_VD(LOADI, 0, 10, 0x5678), SFP_VD(LOADI, 0, 8, 0x1234), SFP_16(CONFIG, 0, 5, 0), SFP(MOV, 0, 5, 1, 8));
        assert_true(LREG(1)[31] == 0x12345678 && rig.drains == 0);
        RUN(SFP(MOV, 0, 15, 0, 0), SFP_16(CONFIG, 0, 5, 0), SFP(MOV, 0, 5, 1, 8), SFP_16(CONFIG, 0x0010, 13, 8));
        assert_true(LREG(1)[31] == 14 && rig.drains == 1 && LREG(13)[26] == 4 && LREG(13)[27] == 0xBF2CC4C7);
        /* Row 1 of column 0 is masked. */
        RUN(SFP_VD(LOADI, 0, 2, 0x2000), SFP_16(CONFIG, 1, 15, 8), SFP(MOV, 0, 10, 2, 0));
        assert_true(LREG(2)[8] == 0 && LREG(2)[0] == bits_of(1) && LREG(2)[9] == bits_of(1));
    }
}

static void stochastic_rounding_follows_the_dropped_bits(void **state) {
    (void)state;
    EACH_BACKEND {
        rig.registers.random[0] = 0x80000001;
        RUN(SFP(MOV, 0, 9, 0, 8), SFP(MOV, 0, 9, 1, 8), SFP(MOV, 0, 9, 2, 8));
        assert_true(LREG(0)[0] == 0x80000001 && LREG(1)[0] == 0xC0000000 && LREG(2)[0] == 0x60000000);
        tw_sfpu_seed(&rig.sfpu, 12345);
        rig_fill(&rig, 1, bits_of(7.25F));
        uint32_t sum = 0;
        for (uint32_t i = 0; i < 4000; i++) {
            RUN(ROUND(1, 0, 2));
            sum += LREG(0)[i % TW_SFPU_LANES];
        }
        assert_in_range(sum, 7 * 4000 + 880, 7 * 4000 + 1120);
    }
}

static uint64_t cycles_between(uint32_t first, uint32_t second) {
    rig_reset(&rig, TW_SIMD_PORTABLE);
    RUN(first, second);
    return rig.cycle;
}

static void slow_results_stall_their_readers(void **state) {
    (void)state;
    const uint32_t product = SFP_3(MAD, 1, 2, 3, 0, 0);
    assert_int_equal(cycles_between(product, SFP_3(MAD, 0, 2, 3, 4, 0)), 2);
    assert_int_equal(cycles_between(product, SFP_VD(STORE, 0, 0, 0)), 2);
    assert_int_equal(cycles_between(product, product), 1);
    assert_int_equal(cycles_between(SFP(MOV, 0, 1, 0, 0), SFP_VD(STORE, 0, 0, 0)), 1);
    assert_int_equal(cycles_between(SFP(SWAP, 0, 1, 0, 1), SFP_VD(LOADI, 5, 0, 0)), 2);
    assert_int_equal(cycles_between(SFP(SWAP, 0, 1, 0, 1), SFP_NOP), 1);
}

static void what_is_undefined_is_refused_by_name(void **state) {
    (void)state;
    static const struct {
        uint32_t word, times;
        const char *text;
    } faults[] = {{SFP_VD(LOADI, 0, 3, 0), 1, "SFPLOADI"},
                  {ROUND(3, 0, 1), 1, "rounding mode 3"},
                  {SFP(POPC, 0, 0, 0, 0), 1, "empty"},
                  {SFP(PUSHC, 0, 0, 0, 3), 1, "empty"},
                  {SFP(PUSHC, 0, 0, 0, 0), 9, "full"}};
    for (size_t i = 0; i < TW_COUNT_OF(faults); i++) {
        rig_reset(&rig, TW_SIMD_PORTABLE);
        for (uint32_t time = 1; time < faults[i].times; time++) {
            RUN(faults[i].word);
        }
        assert_int_not_equal(RIG_RUN(&rig, faults[i].word), TW_OK);
        assert_non_null(strstr(rig.error.message, faults[i].text));
    }
}

static uint32_t random_word(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 32);
}

/* Macros are among them, with whatever templates and sequences the words before have left. */
static void run_random_words(uint64_t seed) {
    for (uint32_t i = 0; i < 64 * TW_ROW_DATUMS; i++) {
        rig.dest.words[i / TW_ROW_DATUMS][i % TW_ROW_DATUMS] = random_word(&seed);
    }
    for (uint32_t i = 0; i < 400; i++) {
        const uint32_t word =
            (TW_SFPU_FIRST_OPCODE + random_word(&seed) % TW_SFPU_OPCODES) << 24 | random_word(&seed) >> 8;
        RIG_RUN(&rig, word, SFP_VD(LOAD, i % 8, 0, i % 64));
    }
}

static void any_words_give_the_same_bits_in_every_back_end(void **state) {
    (void)state;
    static sfpu_rig first;
    for (uint64_t seed = 0; seed < 100; seed++) {
        EACH_BACKEND {
            run_random_words(seed);
            if (simd == TW_SIMD_PORTABLE) {
                first = rig;
            }
            assert_memory_equal(rig.registers.lregs, first.registers.lregs, sizeof rig.registers.lregs);
            assert_memory_equal(rig.dest.words, first.dest.words, sizeof rig.dest.words);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_gives_its_result),
        cmocka_unit_test(formats_share_the_raw_bits_of_dest),
        cmocka_unit_test(a_zeroed_row_reads_as_zero_until_it_is_written),
        cmocka_unit_test(conditions_nest),
        cmocka_unit_test(lanes_move_within_rows_and_among_registers),
        cmocka_unit_test(argmax_moves_indices_with_values),
        cmocka_unit_test(configuration_needs_the_datapath_only_for_computed_values),
        cmocka_unit_test(stochastic_rounding_follows_the_dropped_bits),
        cmocka_unit_test(slow_results_stall_their_readers),
        cmocka_unit_test(what_is_undefined_is_refused_by_name),
        cmocka_unit_test(any_words_give_the_same_bits_in_every_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
