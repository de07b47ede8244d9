#include "support/tile_reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "spec/formats.h"

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t sign_of(uint32_t x) { return 1 - 2 * (int64_t)(x >> 31); }
static int64_t exponent_of(uint32_t x) { return x >> 23 & 255; }
static int64_t mantissa_of(uint32_t x) { return exponent_of(x) > 0 ? (x & TW_FRACTION) | TW_HIDDEN_BIT : 0; }
static bool is_nan(uint32_t x) { return (x & ~TW_SIGN) > TW_EXPONENT; }
static uint32_t flush(uint32_t x) { return exponent_of(x) > 0 ? x : x & TW_SIGN; }
static int64_t bit_length(int64_t n) { return n ? 64 - __builtin_clzll((uint64_t)n) : 0; }

static int64_t up(int64_t n, int64_t shift) {
    shift = smaller(shift, 40);
    return (n + (INT64_C(1) << shift >> 1)) >> shift;
}

static int64_t away(int64_t n, int64_t shift) { return n < 0 ? -up(-n, shift) : up(n, shift); }

/* The matrix unit */

typedef struct {
    int64_t integer, exponent;
} term;

static term group_sum(const term *terms, size_t count) {
    int64_t top = terms[0].exponent;
    int64_t total = 0;
    for (size_t i = 1; i < count; i++) {
        top = larger(top, terms[i].exponent);
    }
    for (size_t i = 0; i < count; i++) {
        total += away(terms[i].integer, top - terms[i].exponent);
    }
    return top > 0 ? (term){total, top} : (term){0, 0};
}

static uint32_t accumulate(uint32_t dest, const term *terms, size_t count, bool fp32_dest) {
    int64_t top = exponent_of(dest);
    for (size_t i = 0; i < count; i++) {
        top = larger(top, terms[i].exponent);
    }
    const int64_t coarse = fp32_dest ? 0 : 13;
    int64_t total = away(away(sign_of(dest) * mantissa_of(dest), top - exponent_of(dest)), coarse);
    for (size_t i = 0; i < count; i++) {
        total += up(up(terms[i].integer * 8192, top - terms[i].exponent), coarse);
    }
    const int64_t size = llabs(total) << coarse;
    const int64_t precision = fp32_dest ? 24 : 8;
    const int64_t mantissa = up(size << precision, bit_length(size)) << (24 - precision);
    const int64_t magnitude = (top + bit_length(size) - 25) * TW_HIDDEN_BIT + mantissa;
    if (total == 0 || magnitude < TW_HIDDEN_BIT) {
        return 0;
    }
    return (total < 0 ? TW_SIGN : 0) | (uint32_t)smaller(magnitude, TW_EXPONENT);
}

static term product(uint32_t src_a, uint32_t src_b, uint32_t phase) {
    const int64_t a = mantissa_of(src_a) >> 13;
    const int64_t b = mantissa_of(src_b) >> 13;
    const int64_t a_slice = phase & 1 ? a >> 1 & 31 : a >> 6;
    const int64_t b_slice = phase & 2 ? (b & 15) << 3 : b >> 4;
    const int64_t exponent = exponent_of(src_a) + exponent_of(src_b) - 127 - (phase & 1 ? 5 : 0) - (phase & 2 ? 7 : 0);
    return (term){sign_of(src_a ^ src_b) * a_slice * b_slice, a > 0 && b > 0 ? exponent : 0};
}

static uint32_t dot16(uint32_t dest, const uint32_t *left, const uint32_t *right, size_t right_stride, uint32_t phase,
                      bool fp32_dest) {
    term products[16];
    for (size_t k = 0; k < 16; k++) {
        products[k] = product(right[k * right_stride], left[k], phase);
    }
    const term groups[2] = {group_sum(products, 8), group_sum(products + 8, 8)};
    return accumulate(dest, groups, 2, fp32_dest);
}

static uint32_t dot32(uint32_t dest, const uint32_t *left, const uint32_t *right, size_t right_stride,
                      tw_math_mode mode) {
    for (uint32_t phase = 0; phase < mode.phases; phase++) {
        for (size_t k = 0; k < 32; k += 16) {
            dest = dot16(dest, left + k, right + k * right_stride, right_stride, phase, mode.fp32_dest);
        }
    }
    return dest;
}

void reference_matmul(tw_tile *dest, const tw_tile *left, const tw_tile *right, tw_math_mode mode) {
    for (size_t row = 0; row < 32; row++) {
        for (size_t column = 0; column < 32; column++) {
            dest->at[row][column] = dot32(dest->at[row][column], left->at[row], &right->at[0][column], 32, mode);
        }
    }
}

uint32_t reference_add(uint32_t dest, uint32_t a, uint32_t b, bool fp32_dest) {
    const term pair[2] = {{sign_of(a) * (mantissa_of(a) >> 13), exponent_of(a)},
                          {sign_of(b) * (mantissa_of(b) >> 13), exponent_of(b)}};
    const term sum = group_sum(pair, 2);
    return accumulate(dest, &sum, 1, fp32_dest);
}

uint32_t reference_multiply(uint32_t dest, uint32_t a, uint32_t b, tw_math_mode mode) {
    for (uint32_t phase = 0; phase < mode.phases; phase++) {
        const term alone = product(a, b, phase);
        const term group = group_sum(&alone, 1);
        dest = accumulate(dest, &group, 1, mode.fp32_dest);
    }
    return dest;
}

/* Reductions */

static void pool(uint32_t *dest, const uint32_t *scaler, const uint32_t *data, size_t stride, tw_math_mode mode) {
    for (uint32_t phase = 0; phase < mode.phases; phase++) {
        *dest = dot16(*dest, scaler, data, stride, phase, mode.fp32_dest);
    }
}

void reference_sum(tw_tile *dest, const tw_tile *data, const tw_tile *scaler, tw_axis axis, uint32_t passed_bits,
                   tw_math_mode mode) {
    if (axis == TW_AXIS_ROW) {
        for (size_t row = 0; row < 32; row++) {
            dest->at[row][0] = dot32(dest->at[row][0], data->at[row], scaler->at[0], 1, mode);
        }
        return;
    }
    uint32_t partial[16];
    memcpy(partial, dest->at[4], sizeof partial);
    for (size_t face = 0; face < 4; face++) {
        const size_t row = face / 2 * 16;
        const size_t column = face % 2 * 16;
        for (size_t i = 0; i < 16; i++) {
            uint32_t *sum = axis == TW_AXIS_COLUMN ? &dest->at[0][column + i] : &partial[i];
            pool(sum, &scaler->at[row][column], &data->at[row][column + i], 32, mode);
        }
    }
    if (axis == TW_AXIS_SCALAR) {
        for (size_t i = 0; i < 16; i++) {
            partial[i] &= passed_bits;
            dest->at[4][i] = 0;
        }
        pool(&dest->at[0][0], &scaler->at[16][16], partial, 1, mode);
    }
}

static int64_t rank_of(uint32_t x) { return x & TW_SIGN ? ~(int64_t)(x & ~TW_SIGN) : x; }

void reference_max(tw_tile *dest, const tw_tile *data, uint32_t count, tw_axis axis, uint32_t scaler_bits,
                   bool fp32_dest) {
    uint32_t largest[32];
    memset(largest, 0xFF, sizeof largest);
    for (size_t i = 0; i < (size_t)count * 1024; i++) {
        const uint32_t x = data[i / 1024].at[i / 32 % 32][i % 32];
        const uint32_t seen = exponent_of(x) > 0 ? x : 0;
        uint32_t *best = &largest[axis == TW_AXIS_ROW ? i / 32 % 32 : axis == TW_AXIS_COLUMN ? i % 32 : 0];
        *best = rank_of(seen) > rank_of(*best) ? seen : *best;
    }
    for (size_t i = 0; i < 32; i++) {
        if (axis == TW_AXIS_ROW) {
            dest->at[i / 16 * 16][i % 16] = largest[i] & scaler_bits;
            dest->at[i][0] = reference_add(0, 0, largest[i] & scaler_bits, fp32_dest);
        } else if (axis == TW_AXIS_COLUMN) {
            dest->at[0][i] = largest[i];
        } else {
            dest->at[0][0] = largest[0] & scaler_bits;
        }
    }
}

/* Unpack and pack. `place` counts elements in the order of L1. */

static size_t row_of(size_t place) { return place / 512 * 16 + place / 16 % 16; }
static size_t column_of(size_t place) { return place / 256 % 2 * 16 + place % 16; }

static size_t offset_of(size_t place, size_t bytes, size_t row_bytes) {
    return row_bytes ? row_of(place) * row_bytes + column_of(place) * bytes : place * bytes;
}

static size_t word_bytes(uint32_t dtype) { return tw_tile_bytes(dtype == TW_TF32 ? TW_FLOAT32 : dtype) / 1024; }

static uint32_t read_word(const uint8_t *at, uint32_t dtype) {
    uint32_t word = 0;
    memcpy(&word, at, word_bytes(dtype));
    return dtype == TW_BFLOAT16 ? word << 16 : word;
}

static uint32_t read_block_float(const uint8_t *tile, size_t place, uint32_t dtype) {
    const uint32_t code = dtype == TW_BFLOAT8_B ? tile[64 + place] : (tile[64 + place / 2] >> place % 2 * 4 & 15) << 4;
    const uint32_t magnitude = code & 127;
    const uint32_t zeros = 7 - (uint32_t)bit_length(magnitude);
    if (magnitude == 0) {
        return code ? TW_SIGN | TW_EXPONENT : 0;
    }
    return code >> 7 << 31 | ((tile[place / 16] - zeros) & 255) << 23 | (magnitude << zeros & 63) << 17;
}

void reference_unpack(tw_tile *to, const uint8_t *l1, const tw_unpack_job *job, bool fp32_dest) {
    const uint8_t *tile = l1 + job->address;
    for (size_t place = 0; place < 1024; place++) {
        uint32_t x = tw_is_block_float(job->dtype)
                         ? read_block_float(tile, place, job->dtype)
                         : read_word(tile + offset_of(place, word_bytes(job->dtype), job->row_bytes), job->dtype);
        if (tw_is_wide_float(job->dtype) && !job->direct) {
            x &= fp32_dest ? TW_TF32_BITS : TW_BF16_BITS;
        }
        to->at[row_of(place)][column_of(place)] = x;
    }
}

static uint32_t pack_round(uint32_t x, int64_t mantissa_bits) {
    const int64_t magnitude = up(smaller(x & ~TW_SIGN, TW_EXPONENT), 23 - mantissa_bits) << (23 - mantissa_bits);
    return magnitude < TW_HIDDEN_BIT ? 0 : (x & TW_SIGN) | (uint32_t)magnitude;
}

static uint32_t relu(uint32_t x, uint32_t setting) {
    const uint32_t mode = TW_RELU_MODE_OF(setting);
    const uint32_t threshold = setting & TW_BF16_BITS;
    if ((mode != TW_RELU_OFF && x & TW_SIGN) || (mode == TW_RELU_ABOVE_THRESHOLD && x <= threshold)) {
        return 0;
    }
    return mode == TW_RELU_UP_TO_THRESHOLD && x >> 13 > threshold >> 13 ? threshold : x;
}

static uint32_t value_to_pack(const tw_tile *from, size_t place, const tw_pack_job *job, bool fp32_dest) {
    const bool row_passes = row_of(place) % 16 == 0 || job->mask == TW_AXIS_NONE || job->mask == TW_AXIS_ROW;
    const bool column_passes = column_of(place) % 16 == 0 || job->mask == TW_AXIS_NONE || job->mask == TW_AXIS_COLUMN;
    uint32_t x = row_passes && column_passes ? from->at[row_of(place)][column_of(place)] : 0;
    if (tw_is_float(job->dtype) && (!fp32_dest || job->dtype == TW_BFLOAT16)) {
        x = pack_round(x, 7);
    }
    if (job->dtype == TW_UINT8) {
        return (uint32_t)smaller(larger((int32_t)x, 0), 255);
    }
    if (!tw_is_block_float(job->dtype)) {
        return relu(x, job->relu);
    }
    return relu(job->precise ? x : pack_round(x, 6), job->relu) & TW_BF16_BITS;
}

static uint32_t add_in_l1(uint32_t old, uint32_t packed, uint32_t dtype) {
    union {
        uint32_t bits;
        float value;
    } x = {flush(old)}, y = {flush(packed)};
    x.value += y.value;
    uint32_t total = isnan(x.value) ? TW_NAN : flush(x.bits);
    if (dtype != TW_BFLOAT16) {
        return total;
    }
    if (is_nan(old)) {
        total = exponent_of(packed) == 255 ? packed : old & (TW_SIGN | TW_EXPONENT);
    }
    return total + 0x7FFF + (total >> 16 & 1);
}

static void write_block(uint8_t *tile, size_t first, const uint32_t values[16], uint32_t dtype) {
    int64_t shared = 0;
    for (size_t i = 0; i < 16; i++) {
        shared = larger(shared, exponent_of(values[i]));
    }
    tile[first / 16] = (uint8_t)shared;
    for (size_t i = 0; i < 16; i++) {
        const int64_t rounded = smaller(up(mantissa_of(values[i]), 17 + shared - exponent_of(values[i])), 127);
        const uint32_t magnitude = (uint32_t)rounded & (dtype == TW_BFLOAT4_B ? 0x70 : 0x7F);
        const uint8_t code = (uint8_t)(magnitude ? values[i] >> 31 << 7 | magnitude : 0);
        if (dtype == TW_BFLOAT8_B) {
            tile[64 + first + i] = code;
        } else {
            tile[64 + (first + i) / 2] = i % 2 ? tile[64 + (first + i) / 2] | code : code >> 4;
        }
    }
}

void reference_pack(uint8_t *l1, const tw_tile *from, const tw_pack_job *job, bool fp32_dest) {
    uint32_t values[1024];
    for (size_t place = 0; place < 1024; place++) {
        values[place] = value_to_pack(from, place, job, fp32_dest);
    }
    if (tw_is_block_float(job->dtype)) {
        for (size_t first = 0; first < 1024; first += 16) {
            write_block(l1 + job->address, first, values + first, job->dtype);
        }
        return;
    }
    for (size_t place = 0; place < 1024; place++) {
        uint8_t *at = l1 + job->address + offset_of(place, word_bytes(job->dtype), job->row_bytes);
        uint32_t word =
            job->accumulate ? add_in_l1(read_word(at, job->dtype), values[place], job->dtype) : values[place];
        word >>= job->dtype == TW_BFLOAT16 ? 16 : 0;
        memcpy(at, &word, word_bytes(job->dtype));
    }
}
