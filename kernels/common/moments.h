// The mean and variance of a tile row's 32 rows, in one pass and in true fp32. For the math thread.
//
// Sums are taken about a centre that stays near the mean, so nothing cancels when the mean is large:
//     sum = Σ (h - centre),   squares = Σ (h - centre)².
// Data tiles are transposed, so that a row's elements meet in one lane. Moments of disjoint columns can be merged, and
// one routine merges both the four sub-rows of a core's vectors and the cores that share a row.
// All steps work on Dest tile 0, which holds the state, and tile 1. Without `centred`, the centre stays 0.
#pragma once

#include "common/lanes.h"

#ifdef TRISC_MATH

namespace tw::moments {

using namespace lanes;

constexpr uint32_t data = tile_vectors;

// While tiles are added, the state is a band of each of these.
constexpr uint32_t lane_centre = band_at(0), lane_sum = band_at(1), lane_squares = band_at(2);

// A partial is four vectors with a lane for each row: 512 bytes, eight to a tile. Merging leaves one at the state's
// start.
constexpr uint32_t count_field = 0, centre_field = 1, sum_field = 2, squares_field = 3, partial_vectors = 4;

// Moves the centre by about sum / count, and corrects the sums for the move that rounding allowed.
inline void recentre(uint32_t count_log2) {
    const vFloat less_count = from_bits((0x17F + count_log2) << 23), inverse = from_bits((0x7F - count_log2) << 23);
#pragma GCC unroll 1
    for (uint32_t quarter = 0; quarter < quarters; ++quarter) {
        const vFloat centre = dst_reg[lane_centre + quarter_at(quarter)], sum = dst_reg[lane_sum + quarter_at(quarter)];
        const vFloat moved = sum * inverse + centre;
        dst_reg[lane_centre + quarter_at(quarter)] = moved;
        const vFloat step = moved - centre;
        const vFloat rest = step * less_count + sum;
        dst_reg[lane_sum + quarter_at(quarter)] = rest;
        const vFloat squares = dst_reg[lane_squares + quarter_at(quarter)];
        dst_reg[lane_squares + quarter_at(quarter)] = squares - step * (sum + rest);
    }
}

// A tile's terms are summed apart and then join the state, which keeps the rounding of a long row small.
template <bool centred>
sfpi_inline void add_half_tile() {
    vFloat centre0, centre1, sum0, sum1, squares0, squares1;
    if constexpr (centred) {
        centre0 = dst_reg[lane_centre];
        centre1 = dst_reg[lane_centre + 1];
    }
    TW_UNROLL
    for (uint32_t band = 0; band < bands; ++band) {
        vFloat a = dst_reg[data + band_at(band)], b = dst_reg[data + band_at(band) + 1];
        if constexpr (centred) {
            a -= centre0;
            b -= centre1;
            sum0 = band ? vFloat(sum0 + a) : a;
            sum1 = band ? vFloat(sum1 + b) : b;
        }
        squares0 = band ? vFloat(a * a + squares0) : vFloat(a * a);
        squares1 = band ? vFloat(b * b + squares1) : vFloat(b * b);
    }
    const auto join = [](uint32_t field, vFloat first, vFloat second) __attribute__((always_inline)) {
        first += dst_reg[field];
        second += dst_reg[field + 1];
        dst_reg[field] = first;
        dst_reg[field + 1] = second;
    };
    if constexpr (centred) {
        join(lane_sum, sum0, sum1);
    }
    join(lane_squares, squares0, squares1);
}

// The first centre of a lane is the mean of four of its values, or in a row too short for that its first.
template <bool centred>
inline void begin(uint32_t columns) {
#pragma GCC unroll 1
    for (uint32_t quarter = 0; quarter < quarters; ++quarter) {
        const uint32_t at = quarter_at(quarter);
        vFloat centre = 0.0f;
        dst_reg[lane_sum + at] = centre;
        dst_reg[lane_squares + at] = centre;
        if (centred && columns >= 4 * band_rows) {
            const vFloat upper = vFloat(dst_reg[data + at]) + dst_reg[data + at + band_at(1)];
            const vFloat lower = vFloat(dst_reg[data + at + band_at(2)]) + dst_reg[data + at + band_at(3)];
            centre = (upper + lower) * 0.25f;
        } else if (centred) {
            v_if(sub_row() < static_cast<int>(columns)) { centre = dst_reg[data + at]; }
            v_endif;
        }
        dst_reg[lane_centre + at] = centre;
    }
}

// Adds the first `columns` of the transposed tile that comes after `index` whole ones.
template <bool centred>
inline void add_tile(uint32_t index, uint32_t columns) {
    if (index == 0) {
        begin<centred>(columns);
    } else if (centred && (index == 8 || index == 64)) {
        // So the centre is always the mean of a sixteenth or more of what is summed about it.
        recentre(__builtin_ctz(index * bands));
    }
    if (columns < 32) {
        fill_rows(data, columns, [](uint32_t quarter) { return vFloat(dst_reg[lane_centre + quarter_at(quarter)]); });
    }
    on_left_and_right([](uint32_t) { add_half_tile<centred>(); });
}

// Turns the state after `columns` columns into four partials in tile 1, one for each sub-row.
template <bool centred>
inline void split_sub_rows(uint32_t columns) {
    const auto move = [](uint32_t from, uint32_t field) __attribute__((always_inline)) {
        store_transposed(dst_reg[from], dst_reg[from + 1], dst_reg[from + quarter_at(2)], dst_reg[from + quarter_at(3)],
                         [field](uint32_t part) { return data + part * partial_vectors + field; });
    };
    move(lane_squares, squares_field);
    if constexpr (centred) {
        move(lane_centre, centre_field);
        move(lane_sum, sum_field);
        TW_UNROLL
        for (uint32_t part = 0; part < band_rows; ++part) {
            const uint32_t count = (columns + band_rows - 1 - part) / band_rows;
            dst_reg[data + part * partial_vectors + count_field] = from_bits(float_bits_of(count));
        }
    }
}

// Merging is begin_merge, locate for each tile of partials, settle, then absorb for each tile again.
template <bool centred>
inline void begin_merge() {
    const vFloat zero = 0.0f;
    dst_reg[sum_field] = zero;
    dst_reg[squares_field] = zero;
    dst_reg[centre_field] = centred ? vFloat(dst_reg[data + centre_field]) : zero;
}

inline void locate(uint32_t partials) {
    const vFloat centre = dst_reg[centre_field];
    vFloat sum = dst_reg[sum_field];
    for (uint32_t at = data; at < data + partials * partial_vectors; at += partial_vectors) {
        const vFloat offset = vFloat(dst_reg[at + centre_field]) - centre;
        sum += dst_reg[at + sum_field];
        sum = offset * dst_reg[at + count_field] + sum;
    }
    dst_reg[sum_field] = sum;
}

inline void settle(uint32_t count, uint32_t inverse_count_bits) {
    const vFloat sum = dst_reg[sum_field], centre = dst_reg[centre_field];
    dst_reg[centre_field] = sum * from_bits(inverse_count_bits) + centre;
    dst_reg[sum_field] = 0.0f;
    dst_reg[count_field] = from_bits(float_bits_of(count));
}

template <bool centred>
inline void absorb(uint32_t partials) {
    const vFloat centre = dst_reg[centre_field];
    vFloat sum = dst_reg[sum_field], squares = 0.0f;
    for (uint32_t at = data; at < data + partials * partial_vectors; at += partial_vectors) {
        vFloat more = dst_reg[at + squares_field];
        if constexpr (centred) {
            const vFloat offset = vFloat(dst_reg[at + centre_field]) - centre;
            const vFloat own_sum = dst_reg[at + sum_field];
            const vFloat moved_sum = offset * dst_reg[at + count_field] + own_sum;
            sum += moved_sum;
            more = offset * (own_sum + moved_sum) + more;
        }
        squares += more;
    }
    dst_reg[sum_field] = sum;
    dst_reg[squares_field] = squares + dst_reg[squares_field];
}

// Newton's method from the usual first guess. The last step adds a small correction, so it rounds once.
sfpi_inline vFloat inverse_root(vFloat x) {
    vFloat y = sfpi::as<vFloat>(vInt(0x5F375A86) - sfpi::as<vInt>(sfpi::as<sfpi::vUInt>(x) >> 1));
    const vFloat half = 0.5f, one = 1.0f;
    TW_UNROLL
    for (uint32_t step = 0; step < 3; ++step) {
        const vFloat root = x * y, half_y = half * y;
        const vFloat shortfall = one - root * y;
        y = shortfall * half_y + y;
    }
    return y;
}

// Fills half of tile 1, from `first_band`, with rows that each hold all of `value`.
sfpi_inline void spread(vFloat value, uint32_t first_band) {
    vFloat a = value, b = value, c = value, d = value;
    sfpi::subvec_transp(a, b, c, d);
    TW_UNROLL
    for (uint32_t band = first_band; band < first_band + bands / 2; ++band) {
        dst_reg[data + band_at(band) + quarter_at(0)] = a;
        dst_reg[data + band_at(band) + quarter_at(1)] = b;
        dst_reg[data + band_at(band) + quarter_at(2)] = c;
        dst_reg[data + band_at(band) + quarter_at(3)] = d;
    }
}

// From the merged partial, makes tile 1 the transpose of the statistics tile. A row of that holds its offset all over
// the left face and its scale all over the right, such that h * scale + offset = (h - mean) / sqrt(variance + eps).
template <bool centred>
inline void conclude(uint32_t inverse_count_bits, uint32_t eps_bits) {
    const vFloat inverse_count = from_bits(inverse_count_bits);
    vFloat squares = dst_reg[squares_field], residue;
    if constexpr (centred) {
        const vFloat sum = dst_reg[sum_field];
        residue = sum * inverse_count;
        squares = sfpi::abs(vFloat(squares - residue * sum));  // rounding may leave it just below zero
    }
    vFloat scale = inverse_root(squares * inverse_count + from_bits(eps_bits));
    if constexpr (centred) {
        // A row of equal values gives exactly 0, and not the rounding error of a large offset.
        v_if(squares == 0.0f) { scale = 0.0f; }
        v_endif;
        dst_reg[sum_field] = -residue * scale;
        dst_reg[centre_field] = -vFloat(dst_reg[centre_field]) * scale + dst_reg[sum_field];
    }
    spread(scale, bands / 2);
    if constexpr (centred) {
        spread(dst_reg[centre_field], 0);
    }
}

}  // namespace tw::moments

#endif
