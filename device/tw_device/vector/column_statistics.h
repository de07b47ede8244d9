// The running mean and spread of each of 32 columns, which the calls of api/compute/welford.h share.
#pragma once

#include "tw_device/vector/tile_rows.h"

namespace tw_device {

// Results go to two consecutive tiles, the mean and the spread: as rows, or as raw vectors with a place for each group.
class ColumnStatistics {
    using vFloat = sfpi::vFloat;

public:
    void clear() {
        mean_ = sums_[0] = sums_[1] = sfpi::vConst0;
        note<TW_NOTE_KEEPS_REGISTERS>();
    }

    // Welford's recurrence. `share` is 1 / the number of rows so far, this one included.
    void include(vFloat row, vFloat share) {
        const vFloat before = row - mean_;
        mean_ = before * share + mean_;
        sums_[0] = before * (row - mean_) + sums_[0];
    }

    // The two passes. With `dual`, odd rows have a sum of their own.
    void add_shifted(uint32_t tile, uint32_t first, uint32_t count, bool dual, bool starts) {
        for_rows(tile, first, count, [&](uint32_t number, vFloat row) {
            if (starts && number == first) {
                clear();
                mean_ = row;
            }
            sums_[dual && number % 2] += row - mean_;
        });
    }

    void finish_mean(uint32_t share, bool dual, bool keeps_anchor) {
        if (keeps_anchor) {
            anchor_ = mean_;
        }
        mean_ = take_sum(dual) * from_bits(share) + mean_;
        sums_[0] = sfpi::vConst0;
    }

    void add_squares(uint32_t tile, uint32_t first, uint32_t count, bool dual) {
        for_rows(tile, first, count, [&](uint32_t number, vFloat row) {
            const vFloat centred = row - mean_;
            sums_[dual && number % 2] += centred * centred;
        });
    }

    void save(uint32_t tile, uint32_t group, bool dual) { store_raw(tile, group, take_sum(dual)); }

    void restore(uint32_t tile, uint32_t group) {
        note<TW_NOTE_KEEPS_REGISTERS>();
        at_tile(tile, [&] {
            mean_ = sfpi::dst_reg[2 * group];
            sums_[0] = sfpi::dst_reg[vectors_in_a_tile + 2 * group];
        });
    }

    void save_anchor(uint32_t tile, int vector) {
        at_tile(tile, [&] { sfpi::dst_reg[vector] = anchor_; });
    }
    void restore_anchor(uint32_t tile, int vector) {
        at_tile(tile, [&] { anchor_ = sfpi::dst_reg[vector]; });
    }

    // Merges the saved statistics of earlier rows with those of a block of `rows` more.
    void combine(uint32_t tile, uint32_t share_of_all, uint32_t rows, bool dual) {
        const vFloat weight = from_bits(share_of_all) * from_bits(rows);
        const vFloat cross_weight = weight * -from_bits(rows) + from_bits(rows);
        const vFloat own_mean = mean_, own_sum = take_sum(dual);
        restore(tile, 0);
        const vFloat gap = own_mean - mean_;
        mean_ = gap * weight + mean_;
        sums_[0] = unfused(gap * gap * cross_weight) + (sums_[0] + own_sum);
        save(tile, 0, false);
    }

    void finish_raw(uint32_t tile, uint32_t group, uint32_t share, bool dual) {
        sums_[0] = take_sum(dual) * from_bits(share);
        save(tile, group, false);
    }

    void finish_rows(uint32_t tile, uint32_t share, bool dual, bool with_mean) {
        at_tile(tile, [&] {
            if (with_mean) {
                store_row(0, 0, mean_);
            }
            store_row(1, 0, take_sum(dual) * from_bits(share));
        });
    }

    // Row 0 gets the anchor and row 16 the anchor less the mean, which together keep more bits than the mean.
    void finish_split(uint32_t tile, uint32_t share, bool dual) {
        at_tile(tile, [&] {
            store_row(0, 0, anchor_);
            store_row(0, 4, anchor_ - mean_);
            store_row(1, 0, take_sum(dual) * from_bits(share));
        });
    }

    // The variance of all is the columns' mean variance plus that of their means, which are taken relative to the
    // first. It is left in the first row of lanes only.
    void finish_across_columns(uint32_t tile, uint32_t group, uint32_t share, bool dual, bool averages) {
        at_tile(tile, [&] {
            constexpr int scratch = 2 * vectors_in_a_tile;
            const vFloat variances = first_row_of(total(take_sum(dual) * from_bits(share)));
            vFloat first = sfpi::vConst0;
            v_if(sfpi::vConstTileId == 0) { first = mean_; }
            v_endif;
            first = total(first);
            const vFloat offsets = mean_ - first;
            store_twice(scratch, offsets);
            store_twice(scratch + 2, first);
            const vFloat mean_offset = unfused(total(offsets) * (1.0F / 32));
            store_twice(2 * group, mean_offset + vFloat(sfpi::dst_reg[scratch + 2]));
            const vFloat gaps = vFloat(sfpi::dst_reg[scratch]) - mean_offset;
            const vFloat spread = first_row_of(total(gaps * gaps)) + variances;
            store_twice(vectors_in_a_tile + 2 * group, averages ? spread * (1.0F / 32) : spread);
        });
    }

private:
    // The sum of all lanes, in every lane.
    static vFloat total(vFloat lanes) {
        for (int distance = 4; distance > 0; distance /= 2) {
            vFloat turned = lanes;
            for (int step = 0; step < distance; ++step) {
                turned = sfpi::subvec_shflror1(turned);
            }
            lanes += turned;
        }
        Band band{{lanes, lanes, lanes, lanes}};
        band.transpose();
        return band.rows[0] + band.rows[1] + band.rows[2] + band.rows[3];
    }

    static vFloat first_row_of(vFloat lanes) {
        v_if(sfpi::vConstTileId >= 16) { lanes = sfpi::vConst0; }
        v_endif;
        return lanes;
    }

    static void store_twice(int vector, vFloat value) {
        sfpi::dst_reg[vector] = value;
        sfpi::dst_reg[vector + 1] = value;
    }

    // A product that has been read is no longer fused into a sum.
    static vFloat unfused(vFloat product) { return sfpi::setsgn(product, product); }

    vFloat take_sum(bool dual) {
        if (dual) {
            sums_[0] += sums_[1];
        }
        sums_[1] = sfpi::vConst0;
        return sums_[0];
    }

    void store_raw(uint32_t tile, uint32_t group, vFloat spread) {
        at_tile(tile, [&] {
            sfpi::dst_reg[2 * group] = mean_;
            sfpi::dst_reg[vectors_in_a_tile + 2 * group] = spread;
        });
    }

    static void store_row(int tile, int band, vFloat row) {
        Band rows;
        rows.rows[0] = row;
        rows.store(tile, band);
    }

    vFloat mean_ = sfpi::vConst0, anchor_ = sfpi::vConst0;
    vFloat sums_[2] = {sfpi::vConst0, sfpi::vConst0};
};

inline ColumnStatistics column_statistics;

// The bits of 1 / (index + 1), from the kernel's table if it has one.
template <typename Table>
uint32_t share_at(uint32_t index, const Table& table) {
    return table.size() ? table.data()[index] : __builtin_bit_cast(uint32_t, 1.0F / static_cast<float>(index + 1));
}

}  // namespace tw_device
