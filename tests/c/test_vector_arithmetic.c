/* The vector unit's exact arithmetic in every SIMD form, against a scalar statement of the card's rules. */
#include "spec/formats.h"
#include "support/vector_tiles.h"

static int64_t exponent(uint32_t x) { return x >> 23 & 255; }
static int64_t mantissa(uint32_t x) { return exponent(x) ? (x & TW_FRACTION) | TW_HIDDEN_BIT : 0; }
static bool is_nan(uint32_t x) { return (x & ~TW_SIGN) > TW_EXPONENT; }
static int64_t length_of(int64_t n) { return n ? 64 - __builtin_clzll((uint64_t)n) : 0; }
static int64_t sticky(int64_t n, int64_t shift) { return n >> shift | ((n & (((int64_t)1 << shift) - 1)) != 0); }
static int64_t aligned(int64_t n, int64_t shift) { return length_of(n) > shift ? sticky(n, shift) : 0; }

static uint32_t rounded(int64_t total, int64_t top) {
    const int64_t size = total < 0 ? -total : total;
    const int64_t result_exponent = top + length_of(size) - 27;
    const int64_t normal = sticky(size << 27, length_of(size) + (result_exponent <= 0));
    int64_t pattern = ((result_exponent > 1 ? result_exponent - 1 : 0) << 23) + ((normal + 3 + (normal >> 3 & 1)) >> 3);
    pattern = pattern > TW_EXPONENT ? TW_EXPONENT : pattern;
    return (total < 0 ? TW_SIGN : 0) | (pattern < TW_HIDDEN_BIT ? 0 : (uint32_t)pattern);
}

static uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t sign = (a ^ b) & TW_SIGN;
    const int64_t product_exponent = exponent(a) + exponent(b) - 127;
    const int64_t product = sticky(mantissa(a) * mantissa(b), 20);
    const bool infinite = exponent(a) == 255 || exponent(b) == 255;
    const bool opposed = exponent(c) == 255 && (c & TW_SIGN) != sign;
    if (is_nan(a) || is_nan(b) || is_nan(c) || (infinite && (product == 0 || opposed))) {
        return TW_NAN;
    }
    if (exponent(c) == 255) {
        return c;
    }
    if (infinite || product_exponent >= 255) {
        return sign | TW_EXPONENT;
    }
    if (product == 0 || product_exponent < 0) {
        return exponent(c) ? c : sign & c;
    }
    const int64_t top = product_exponent > exponent(c) ? product_exponent : exponent(c);
    const int64_t total = (sign ? -1 : 1) * aligned(product, top - product_exponent) +
                          (c & TW_SIGN ? -1 : 1) * aligned(mantissa(c) << 3, top - exponent(c));
    return total ? rounded(total, top) : sign & c;
}

static uint32_t sum(uint32_t a, uint32_t b) { return multiply_add(a, TW_ONE, b); }

static uint32_t expected(tw_vector_op op, uint32_t a, uint32_t b, uint32_t c) {
    switch (op) {
    case TW_VECTOR_ADD:
        return sum(a, b);
    case TW_VECTOR_SUB:
        return sum(a, b ^ TW_SIGN);
    case TW_VECTOR_MUL:
        return multiply_add(a, b, 0);
    default:
        return multiply_add(a, b, c);
    }
}

/* Makes tile 2 nearly the negated product, so that most of the sum's bits cancel. */
static void cancel_product(tw_tile tiles[3], uint64_t *seed) {
    for (uint32_t i = 0; i < 1024; i++) {
        const uint32_t product = multiply_add(tiles[0].at[i / 32][i % 32], tiles[1].at[i / 32][i % 32], 0);
        tiles[2].at[i / 32][i % 32] = (product ^ TW_SIGN) + (uint32_t)(tw_random(seed) % 5) - 2;
    }
}

static void check_arithmetic(tw_vector_op op, const tw_tile tiles[3]) {
    const tw_tile got = run_in_every_form(TW_VECTOR_WORD(op, TW_VECTOR_ALL_FACES, 0), NULL, tiles, true);
    for (uint32_t i = 0; i < 1024; i++) {
        const uint32_t a = tiles[0].at[i / 32][i % 32];
        const uint32_t b = tiles[1].at[i / 32][i % 32];
        const uint32_t c = tiles[2].at[i / 32][i % 32];
        if (got.at[i / 32][i % 32] != expected(op, a, b, c)) {
            fail_msg("%s of %08x, %08x, %08x is %08x, not %08x", tw_vector_describe(op).name, a, b, c,
                     got.at[i / 32][i % 32], expected(op, a, b, c));
        }
    }
}

static void arithmetic_gives_the_cards_bits(void **state) {
    (void)state;
    static const tw_vector_op ops[] = {TW_VECTOR_ADD, TW_VECTOR_SUB, TW_VECTOR_MUL, TW_VECTOR_MAC};
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 600; round++) {
        tw_tile tiles[3];
        fill_vector_operands(tiles, round, &seed);
        if (round % 7 == 0) {
            cancel_product(tiles, &seed);
        }
        for (size_t i = 0; i < TW_COUNT_OF(ops); i++) {
            check_arithmetic(ops[i], tiles);
        }
    }
}

static void every_operation_gives_the_same_bits_in_every_form(void **state) {
    (void)state;
    static const uint32_t switches[] = {0, TW_VECTOR_NARROW | TW_VECTOR_BY_ROW, TW_VECTOR_UNSIGNED | TW_VECTOR_VARIANT,
                                        TW_VECTOR_UNSIGNED | TW_VECTOR_SHORT};
    uint64_t seed = 2;
    for (uint32_t round = 0; round < 12; round++) {
        tw_tile tiles[3];
        fill_vector_operands(tiles, round, &seed);
        for (uint32_t op = 0; op < TW_VECTOR_OP_COUNT; op++) {
            const uint32_t word = TW_VECTOR_WORD(op, TW_VECTOR_ALL_FACES, switches[round % 4] | TW_VECTOR_BLOCK(1, 1));
            run_in_every_form(word, tiles[2].at[op % 32], tiles, !(word & TW_VECTOR_NARROW));
        }
    }
}

static void faces_that_are_left_out_keep_their_values(void **state) {
    (void)state;
    uint64_t seed = 3;
    tw_tile tiles[3];
    fill_vector_operands(tiles, 0, &seed);
    for (uint32_t faces = 0; faces <= TW_VECTOR_ALL_FACES; faces++) {
        const tw_tile got = run_in_every_form(TW_VECTOR_WORD(TW_VECTOR_NEGATIVE, faces, 0), NULL, tiles, true);
        for (uint32_t i = 0; i < 1024; i++) {
            const bool computed = faces >> (i / 512 * 2 + i % 32 / 16) & 1;
            assert_int_equal(got.at[i / 32][i % 32], tiles[0].at[i / 32][i % 32] ^ (computed ? TW_SIGN : 0));
        }
    }
}

static uint32_t sum_of_four(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return sum(a, sum(b, sum(c, d))); }

static uint32_t row_total(const uint32_t x[32]) {
    uint32_t parts[8];
    for (size_t i = 0; i < 8; i++) {
        parts[i] = sum_of_four(x[2 * i], x[2 * i + 1], x[2 * i + 16], x[2 * i + 17]);
    }
    for (uint32_t half = 4; half > 0; half /= 2) {
        for (uint32_t i = 0; i < half; i++) {
            parts[i] = sum(parts[i], parts[i + half]);
        }
    }
    return parts[0];
}

static uint32_t column_total(const tw_tile *x, uint32_t column) {
    uint32_t parts[4];
    for (uint32_t i = 0; i < 4; i++) {
        parts[i] = sum(
            sum_of_four(x->at[i][column], x->at[i + 4][column], x->at[i + 8][column], x->at[i + 12][column]),
            sum_of_four(x->at[i + 16][column], x->at[i + 20][column], x->at[i + 24][column], x->at[i + 28][column]));
    }
    return sum_of_four(parts[0], parts[1], parts[2], parts[3]);
}

static void sums_add_in_the_cards_order(void **state) {
    (void)state;
    uint64_t seed = 4;
    tw_tile tiles[3];
    fill_vector_operands(tiles, 0, &seed);
    const uint32_t word = TW_VECTOR_WORD(TW_VECTOR_REDUCE_SUM, TW_VECTOR_ALL_FACES, 0);
    const tw_tile columns = run_in_every_form(word, NULL, tiles, true);
    const tw_tile rows = run_in_every_form(word | TW_VECTOR_BY_ROW | TW_VECTOR_BLOCK(1, 3), NULL, tiles, true);
    for (uint32_t i = 0; i < 32; i++) {
        assert_int_equal(columns.at[0][i], column_total(&tiles[0], i));
        assert_int_equal(rows.at[i][0],
                         sum(sum(row_total(tiles[0].at[i]), row_total(tiles[1].at[i])), row_total(tiles[2].at[i])));
    }
}

static void what_is_not_modelled_is_refused(void **state) {
    (void)state;
    const uint32_t rows = TW_VECTOR_REDUCE_SUM | TW_VECTOR_BY_ROW;
    assert_null(tw_vector_refusal(&(tw_vector_job){.word = TW_VECTOR_ADD_INT}, true));
    assert_null(tw_vector_refusal(&(tw_vector_job){.word = rows | TW_VECTOR_BLOCK(2, 4)}, false));
    assert_non_null(tw_vector_refusal(&(tw_vector_job){.word = TW_VECTOR_ADD_INT}, false));
    assert_non_null(tw_vector_refusal(&(tw_vector_job){.word = TW_VECTOR_OP_COUNT}, true));
    assert_non_null(tw_vector_refusal(&(tw_vector_job){.word = rows | TW_VECTOR_BLOCK(0, 4)}, true));
    assert_non_null(tw_vector_refusal(&(tw_vector_job){.word = TW_VECTOR_REDUCE_MAX | TW_VECTOR_BLOCK(2, 1)}, true));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_gives_the_cards_bits),
        cmocka_unit_test(every_operation_gives_the_same_bits_in_every_form),
        cmocka_unit_test(faces_that_are_left_out_keep_their_values),
        cmocka_unit_test(sums_add_in_the_cards_order),
        cmocka_unit_test(what_is_not_modelled_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
