/* Data through the unpackers, the matrix unit and the packer, in every SIMD back end and in the general form.
 * Whole tiles are compared with the element-wise reference; other values are worked out from the ISA documents. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "support/tensix_rig.h"
#include "support/tile_inputs.h"
#include "support/tile_reference.h"

#define RUN(client, ...) TENSIX_RUN(&rig, client, __VA_ARGS__)

/* The last turn is the general form. */
#define EACH_FORM                                                                                            \
    for (uint32_t turn = 0; turn <= tw_simd_best() + 1 &&                                                    \
                            (tensix_rig_start(&rig, turn % (tw_simd_best() + 1), turn > tw_simd_best()), 1); \
         turn++)

enum {
    AT_A = 0x1000,
    AT_B = 0x2000,
    AT_DEST = 0x3000,
    AT_RESULT = 0x4000,
    WORDS = 1,
    UNSIGNED = 2,
    RAW = 4,
    ROUND_10 = 8
};

static tensix_rig rig;

static uint32_t *words_at(uint32_t address) { return (uint32_t *)(rig.l1 + address); }
static uint16_t *halves_at(uint32_t address) { return (uint16_t *)(rig.l1 + address); }
static size_t in_faces(size_t row, size_t column) {
    return row / 16 * 512 + column / 16 * 256 + row % 16 * 16 + column % 16;
}

static void unpack(uint32_t src, uint32_t from, uint32_t to, uint32_t address, uint32_t datums) {
    tensix_aim_unpacker(&rig, src, from, to, false, address, datums);
    RUN(UNPACK, UNPACR(src, 1));
}

static void unpack_to_dest(uint32_t from, uint32_t to, uint32_t datums) {
    tensix_aim_unpacker(&rig, SRC_A, from, to, true, AT_DEST, datums);
    RUN(UNPACK, UNPACR(SRC_A, 0));
}

static void pack(uint32_t read_control, uint32_t through, uint32_t to, uint32_t rows) {
    tensix_aim_packer(&rig, read_control, through, to, AT_RESULT);
    tensix_pack(&rig, 0, rows);
}

static void use_words(bool words) { tensix_configure(&rig, 1, 1 << 29, (uint32_t)words << 29); }

static void point_at(uint32_t a_row, uint32_t b_row, uint32_t phase) {
    RUN(MATH, SETRWC(0, 3), SETC16(11, phase));
    for (uint32_t row = 0; row < 64; row += 8) {
        RUN(MATH, INCRWC(row < a_row ? 8 : 0, row < b_row ? 8 : 0));
    }
}

/* ---- Whole tiles ---- */

static void put_random_tile(tw_tile *tile, uint32_t address, uint32_t bits, tile_kind kind, uint64_t *seed) {
    random_tile(tile, kind, seed);
    for (size_t i = 0; i < 1024; i++) {
        uint32_t *x = &tile->at[i / 32][i % 32];
        *x &= *x & 0x7F800000 ? bits : 0x80000000;
        words_at(address)[in_faces(i / 32, i % 32)] = *x;
    }
}

static void assert_dest(const tw_tile *expected, bool words) {
    pack(words ? WORDS : RAW, words ? FP32 : BF16, FP32, 64);
    for (size_t i = 0; i < 1024; i++) {
        assert_int_equal(words_at(AT_RESULT)[in_faces(i / 32, i % 32)], expected->at[i / 32][i % 32]);
    }
}

typedef enum { MATMUL, MULTIPLY, ADD, SUBTRACT, OPERATIONS } operation;

static void run_on_tiles(operation op, uint32_t phases, uint32_t broadcast) {
    for (uint32_t phase = 0; phase < phases; phase++) {
        for (uint32_t step = 0; step < (op == MATMUL ? 16U : 8U); step++) {
            const uint32_t row = step % 8 * 8;
            const uint32_t k = step / 8;
            if (op == MATMUL) {
                point_at(32 * k + (row & 16), (row & 40) + 16 * k, phase);
            } else {
                point_at(row, row, phase);
            }
            const uint32_t forms[] = {MVMUL(row), ELWMUL(broadcast, row), ELWADD(1, broadcast, row),
                                      ELWSUB(1, broadcast, row)};
            RUN(MATH, forms[op]);
        }
    }
}

static void check_tiles(operation op, tile_kind kind, uint64_t seed) {
    const tw_math_mode mode = {.phases = op < ADD ? 1 + tw_random(&seed) % 4 : 1, .fp32_dest = tw_random(&seed) & 1};
    const uint32_t format = mode.fp32_dest ? TF32 : BF16;
    const uint32_t bits = mode.fp32_dest ? 0xFFFFE000 : 0xFFFF0000;
    const uint32_t broadcast = tw_random(&seed) % 4;
    tw_tile a, b, dest;
    put_random_tile(&a, AT_A, bits, kind, &seed);
    put_random_tile(&b, AT_B, bits, kind, &seed);
    put_random_tile(&dest, AT_DEST, mode.fp32_dest ? ~0U : bits, kind, &seed);
    use_words(mode.fp32_dest);
    unpack_to_dest(FP32, format, 1024);
    unpack(SRC_A, FP32, format, AT_A, 1024);
    unpack(SRC_B, FP32, format, AT_B, 1024);
    run_on_tiles(op, mode.phases, broadcast);
    RUN(MATH, SETRWC(3, 0));
    if (op == MATMUL) {
        reference_matmul(&dest, &b, &a, mode);
    }
    for (size_t i = 0; op != MATMUL && i < 1024; i++) {
        uint32_t *x = &dest.at[i / 32][i % 32];
        const uint32_t of_a = a.at[i / 32][i % 32];
        const uint32_t of_b = b.at[i / 32 & (broadcast & 2 ? 24 : 31)][i & (broadcast & 1 ? 16 : 31)];
        *x = op == MULTIPLY ? reference_multiply(*x, of_a, of_b, mode)
                            : reference_add(*x, of_a, of_b ^ (uint32_t)(op == SUBTRACT) << 31, mode.fp32_dest);
    }
    assert_dest(&dest, mode.fp32_dest);
}

static void arithmetic_equals_the_reference(void **state) {
    (void)state;
    EACH_FORM {
        for (uint32_t i = 0; i < 4 * OPERATIONS * TILE_KINDS; i++) {
            check_tiles(i % OPERATIONS, i / OPERATIONS % TILE_KINDS, i + 1000 * turn);
        }
    }
}

static void packed_tiles_equal_the_reference(void **state) {
    (void)state;
    static const uint32_t forms[][4] = {{FP32, FP32, TW_FLOAT32, 4096},
                                        {BF16, BF16, TW_BFLOAT16, 2048},
                                        {BFP8, BFP8, TW_BFLOAT8_B, 1088},
                                        {BFP8, BFP4, TW_BFLOAT4_B, 576}};
    uint64_t seed = 1;
    EACH_FORM {
        for (uint32_t i = 0; i < 2 * TW_COUNT_OF(forms) * TILE_KINDS; i++) {
            const uint32_t *form = forms[i % 4];
            tw_tile tile, old;
            uint8_t expected[4096];
            const tw_pack_job job = {.dtype = form[2], .accumulate = i / 4 % 2 && i % 4 < 2};
            put_random_tile(&tile, AT_DEST, ~0U, i / 8, &seed);
            put_random_tile(&old, AT_RESULT, ~0U, i / 8, &seed);
            reference_pack(memcpy(expected, rig.l1 + AT_RESULT, sizeof expected), &tile, &job, true);
            unpack_to_dest(FP32, FP32, 1024);
            tensix_configure(&rig, 71, ~0U, (uint32_t)job.accumulate << 19);
            pack(WORDS, form[0], form[1], 64);
            assert_memory_equal(rig.l1 + AT_RESULT, expected, sizeof expected);

            tensix_configure(&rig, 71, ~0U, 0);
            memcpy(rig.l1 + AT_DEST, expected, form[3]);
            reference_unpack(&tile, expected, &(tw_unpack_job){.dtype = form[2]}, true);
            if (form[1] != FP32) {
                unpack_to_dest(form[1], form[1], 1024);
                assert_dest(&tile, false);
            }
        }
    }
}

/* ---- Formats ---- */

static void formats_convert_as_documented(void **state) {
    (void)state;
    /* A block's exponent is in the byte above its code. */
    static const struct {
        uint32_t from, as, datum, read_control, through, to, result, config_71;
    } cases[] = {
        {FP32, FP32, 0x3F808000, WORDS, BF16, BF16, 0x3F81, 0}, /* a tie goes away from zero */
        {FP32, FP32, 0x3F80FFFF, WORDS | RAW, BF16, BF16, 0x3F80, 0},
        {FP32, FP32, 0x3F80FFFF, WORDS, FP32, BF16, 0x3F80, 0},
        {FP32, FP32, 0xFFC00000, WORDS, BF16, BF16, 0xFF80, 0},
        {FP32, FP32, 0x3F801000, WORDS, TF32, TF32, 0x3F802000, 0},
        {FP32, FP32, 0xC0201FFF, WORDS, FP32, FP16, 0xC100, 0},
        {FP32, FP32, 0xC0201000, WORDS | ROUND_10, FP16, FP16, 0xC101, 0},
        {FP32, FP32, 0x48000000, WORDS, FP32, FP16, 0x7FFF, 0},
        {FP32, FP32, 0x40600000, WORDS | ROUND_10, FP16, FP8, 0x46, 1 << 23}, /* 3.5 */
        {FP32, FP32, 0x40600000, WORDS, FP32, FP8, 0x43, 0},
        {FP32, FP32, 0x3E000000, WORDS, FP32, FP32, 0, 125U << 24 | 1 << 20},
        {FP32, FP16, 0xC0200000, 0, FP16, FP16, 0xC100, 0},
        {FP16, FP16, 0xC101, 0, FP16, FP32, 0xC0202000, 0},
        {FP16, FP16, 0x0001, 0, FP16, FP16, 0, 0},
        {FP16, FP16, 0x0001, RAW, FP16, FP16, 1, 0},
        {FP16, FP16, 0x4100, 0, BFP8_A, BFP8_A, 16 << 8 | 0x50, 0},
        {FP8, FP8, 0x46, 0, FP16, BF16, 0x4060, 1 << 22},
        {FP8, FP8, 0xC3, 0, FP16, BF16, 0xC060, 0},
        {BFP8_A, BFP8_A, 17 << 8 | 0xA8, 0, FP16, FP16, 0xC100, 0},
        {BFP2, BFP2, 128 << 8 | 3, 0, BF16, BF16, 0xC000, 0},
        {BF16, BF16, 0xC060, 0, BF16, BFP2, 128 << 8 | 3, 0},
        {INT16, INT16, 0x8123, 0, INT16, INT16, 0x8123, 0},
        {INT32, INT32, 0x80000200, WORDS, INT8, INT8, 0xFF, 0},
        {INT32, INT32, 0x00000200, WORDS | UNSIGNED, INT8, INT8, 0xFF, 0},
        {INT32, INT32, 0x80000005, WORDS | UNSIGNED, INT8, INT8, 0, 0},
        {INT32, INT32, 0x00000283, WORDS | UNSIGNED | RAW, INT8, INT8, 0x83, 0},
    };
    static const uint8_t bits[16] = {32, 16, 8, 4, 32, 16, 8, 4, 32, 16, 8, 2, 0, 0, 8, 2};
    const uint32_t blocks = 1 << BFP8_A | 1 << BFP2;
    for (size_t i = 0; i < TW_COUNT_OF(cases); i++) {
        EACH_FORM {
            rig.l1[AT_DEST] = (uint8_t)(cases[i].datum >> 8);
            words_at(AT_DEST)[blocks >> cases[i].from & 1 ? 4 : 0] = cases[i].datum & ~0U >> (32 - bits[cases[i].from]);
            tensix_configure(&rig, 71, ~0U, cases[i].config_71);
            unpack_to_dest(cases[i].from, cases[i].as, 64);
            pack(cases[i].read_control, cases[i].through, cases[i].to, 4);
            const uint32_t result = blocks >> cases[i].to & 1
                                        ? (uint32_t)rig.l1[AT_RESULT] << 8 | words_at(AT_RESULT)[16]
                                        : words_at(AT_RESULT)[0];
            if (result != cases[i].result) {
                fail_msg("case %zu gives 0x%x", i, result);
            }
        }
    }
}

static void integers_multiply_in_four_phases_and_saturate(void **state) {
    (void)state;
    EACH_FORM {
        memset(rig.l1 + AT_A, 0x80 | 100, 256);
        memset(rig.l1 + AT_B, 201, 256);
        words_at(AT_DEST)[0] = 5;
        words_at(AT_DEST)[1] = 0xFFFFFF00;
        tensix_configure(&rig, 1, ~0U, 1U << 31 | 1 << 16); /* SrcB is unsigned */
        unpack_to_dest(INT32, INT32, 128);
        unpack(SRC_A, INT8, INT8, AT_A, 256);
        unpack(SRC_B, INT8, INT8, AT_B, 256);
        for (uint32_t phase = 0; phase < 4; phase++) {
            RUN(MATH, SETC16(11, phase), MVMUL(0));
        }
        words_at(AT_RESULT)[2] = 16 * 100 * 201 + 7;
        tensix_configure(&rig, 71, ~0U, 1 << 19);
        pack(WORDS, INT32, INT32, 4);
        assert_memory_equal(words_at(AT_RESULT), ((uint32_t[]){0x80000000 | (16 * 100 * 201 - 5), 0xFFFFFFFF, 7}), 12);
    }
}

static void a_product_with_one_row_fills_every_other_row(void **state) {
    (void)state;
    EACH_FORM {
        halves_at(AT_A)[2] = 0x4000;      /* 2 */
        halves_at(AT_B)[5 * 16] = 0x4040; /* 3 */
        unpack(SRC_A, BF16, BF16, AT_A, 256);
        unpack(SRC_B, BF16, BF16, AT_B, 256);
        RUN(MATH, INCRWC(0, 5), MVMUL(1 << 19 | 11));
        pack(0, BF16, BF16, 16);
        for (size_t i = 0; i < 256; i++) {
            assert_int_equal(halves_at(AT_RESULT)[i], i > 128 && i % 32 == 18 ? 0x40C0 : 0);
        }
    }
}

static void fp16_keeps_ten_bits_and_saturates(void **state) {
    (void)state;
    EACH_FORM {
        memcpy(halves_at(AT_A), (uint16_t[]){0x3C01, 0x7C00}, 4);
        memcpy(halves_at(AT_B), (uint16_t[]){0x3400, 0x7C00}, 4);
        unpack(SRC_A, FP16, FP16, AT_A, 256);
        unpack(SRC_B, FP16, FP16, AT_B, 256);
        RUN(MATH, ELWADD(0, 0, 0), ELWMUL(0, 8));
        pack(0, FP16, FP16, 16);
        assert_memory_equal(halves_at(AT_RESULT), ((uint16_t[]){0x3D01, 0x7FFF}), 4);
        assert_memory_equal(halves_at(AT_RESULT) + 128, ((uint16_t[]){0x3400, 0x7FFF}), 4);
    }
}

/* ---- Addresses ---- */

/* Datum i is the bf16 with the pattern NUMBERED + i. */
enum { NUMBERED = 0x4000 };

static void put_numbered(uint32_t address) {
    for (uint32_t i = 0; i < 2048; i++) {
        halves_at(address)[i] = (uint16_t)(NUMBERED + i);
    }
}

static void an_unpack_transposes_and_tilizes(void **state) {
    (void)state;
    EACH_FORM {
        put_numbered(AT_A);
        tensix_aim_unpacker(&rig, SRC_A, BF16, BF16, false, AT_A, 256);
        tensix_configure(&rig, 72, 0xFFFF00, 10 << 16 | 3 << 8); /* runs of 32 lie 160 bytes apart */
        RUN(UNPACK, UNPACR(SRC_A, 0), SETADCXX(1, 8, 8 + 18), UNPACR(SRC_A, 1));
        RUN(MATH, MOVA2D(0, 0, 1, 0), MOVA2D(0, 8, 1, 8));
        pack(0, BF16, BF16, 16);
        for (uint32_t i = 0; i < 256; i++) {
            assert_int_equal(halves_at(AT_RESULT)[i % 16 * 16 + i / 16],
                             NUMBERED + (i < 19 ? 8 + i : i / 32 * 80 + i % 32));
        }
    }
}

static void a_pack_gathers_masks_and_narrows_rows(void **state) {
    (void)state;
    EACH_FORM {
        put_numbered(AT_DEST);
        unpack_to_dest(BF16, BF16, 1024);
        tensix_aim_packer(&rig, 0, BF16, BF16, AT_RESULT);
        memset(rig.l1 + AT_RESULT, 0xEE, 64);
        tensix_configure(&rig, 220, ~0U, 3);
        tensix_configure(&rig, 20, ~0U, 1 << 2); /* the second row takes the second mask */
        tensix_configure(&rig, 24, 1 << 16, 1 << 16);
        tensix_configure(&rig, 25, ~0U, 1 << 3);
        RUN(PACK, SETADC(4, 0, 1, 1), SETADCXX(4, 2, 4), PACR(5, 1) | 1 << 17);
        tensix_rig_run_records(&rig);
        const uint16_t expected[] = {
            NUMBERED + 18, NUMBERED + 19, NUMBERED + 20, 0xFF80, NUMBERED + 33 * 16 + 3, 0xFF80, 0, 0, 0xEEEE};
        assert_memory_equal(halves_at(AT_RESULT), expected, sizeof expected);
    }
}

static void moves_carry_both_halves_of_a_word(void **state) {
    (void)state;
    EACH_FORM {
        uint64_t seed = 7;
        for (size_t i = 0; i < 256; i++) {
            words_at(AT_DEST)[i] = (uint32_t)tw_random(&seed);
        }
        unpack_to_dest(INT32, INT32, 256);
        use_words(true);
        tensix_configure(&rig, 2, 1, 1);
        RUN(UNPACK, CLEAR_AND_HAND_OVER(SRC_B));
        RUN(MATH, SETC16(2, 1));
        for (uint32_t low = 0; low < 2; low++) {
            tensix_configure(&rig, 1, 15 << 17, BF16 << 17);
            RUN(MATH, MOVD2B(low, 16, 1, 0), MOVD2B(low, 20, 1, 4), MOVD2B(low, 24, 1, 8), MOVD2B(low, 28, 1, 12),
                OP(0x16, 0));
            tensix_configure(&rig, 1, 15 << 17, (low ? BF16 : TF32) << 17);
            RUN(MATH, MOVB2D(low, 16, 4, 16), MOVB2D(low, 20, 4, 20), MOVB2D(low, 24, 4, 24), MOVB2D(low, 28, 4, 28));
        }
        pack(WORDS, INT32, INT32, 32);
        for (size_t i = 0; i < 256; i++) {
            assert_int_equal(words_at(AT_RESULT)[256 + i], words_at(AT_DEST)[i % 16 * 16 + i / 16]);
        }
    }
}

static void a_zeroed_row_is_nothing_to_a_sum_and_to_a_maximum(void **state) {
    (void)state;
    EACH_FORM {
        put_numbered(AT_DEST);
        for (size_t i = 0; i < 256; i++) {
            halves_at(AT_A)[i] = i / 16 == 5 ? 0xC000 : 0xC100;
            halves_at(AT_B)[i] = i == 5 ? 0x4000 : 0x3F80; /* doubles row 5 */
        }
        unpack_to_dest(BF16, BF16, 1024);
        unpack(SRC_A, BF16, BF16, AT_A, 256);
        unpack(SRC_B, BF16, BF16, AT_B, 256);
        RUN(MATH, ZEROACC(1, 0, 0), GMPOOL(0, 0), ELWADD(1, 0, 8), GMPOOL(0, 16), ZEROACC(0, 0, 21));
        pack(0, BF16, BF16, 24);
        const uint32_t rows[][2] = {{0, 0xC080},          {4, 0}, {8, 0xC0E0}, {16, NUMBERED + 256}, {17, 0},
                                    {20, NUMBERED + 320}, {21, 0}};
        for (size_t i = 0; i < TW_COUNT_OF(rows); i++) {
            assert_int_equal(halves_at(AT_RESULT)[16 * rows[i][0]], rows[i][1]);
        }
        use_words(true);
        RUN(MATH, ZEROACC(3, 1, 0), GMPOOL(1, 0));
        pack(WORDS, INT32, INT32, 4);
        assert_int_equal(words_at(AT_RESULT)[0], 0xC0800007); /* row 5 has the index 7 */
    }
}

static void a_processor_reads_and_writes_dest(void **state) {
    (void)state;
    tensix_rig_start(&rig, tw_simd_best(), false);
    words_at(AT_DEST)[17] = 0x80000003;
    unpack_to_dest(INT32, INT32, 64);
    tensix_configure(&rig, 3, ~0U, 1 << 21); /* the math thread sees two's complement */
    assert_int_equal(tensix_load(&rig, MATH, 0xFFBD8000U + 4 * 17).value, (uint32_t)-3);
    assert_int_equal(tensix_load(&rig, PACK, 0xFFBD8000U + 4 * 17).value, 0x80000003);
    tensix_store(&rig, MATH, 0xFFBD8004U, (uint32_t)-9);
    pack(WORDS, INT32, INT32, 4);
    assert_int_equal(words_at(AT_RESULT)[1], 0x80000009);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_equals_the_reference),
        cmocka_unit_test(packed_tiles_equal_the_reference),
        cmocka_unit_test(formats_convert_as_documented),
        cmocka_unit_test(integers_multiply_in_four_phases_and_saturate),
        cmocka_unit_test(a_product_with_one_row_fills_every_other_row),
        cmocka_unit_test(fp16_keeps_ten_bits_and_saturates),
        cmocka_unit_test(an_unpack_transposes_and_tilizes),
        cmocka_unit_test(a_pack_gathers_masks_and_narrows_rows),
        cmocka_unit_test(moves_carry_both_halves_of_a_word),
        cmocka_unit_test(a_zeroed_row_is_nothing_to_a_sum_and_to_a_maximum),
        cmocka_unit_test(a_processor_reads_and_writes_dest),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tensix_rig_end(&rig);
    return failures;
}
