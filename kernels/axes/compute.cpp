// Consumes tiles of x. Produces those of its transpose or its mean, with their padding zeroed.
#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/transpose.h"

#include "axes/tiles.h"
#include "layer_norm/steps.h"

namespace {

constexpr uint32_t op = tw::settings<axes_settings>().op;

#ifdef TRISC_MATH
using namespace tw::lanes;

// Leaves each row's sum, times `factor`, in column 0.
void sum_rows(uint32_t factor) {
    for (uint32_t band = 0; band < bands; ++band) {
        const uint32_t at = band_at(band);
        vFloat sum = vFloat(dst_reg[at]) + dst_reg[at + quarter_at(1)];
        sum += vFloat(dst_reg[at + quarter_at(2)]) + dst_reg[at + quarter_at(3)];
        dst_reg[at] = sub_row_sum(sum) * from_bits(factor);
    }
}

// Leaves each column's sum, times `factor`, in row 0.
void sum_columns(uint32_t factor) {
    for (uint32_t quarter = 0; quarter < quarters; ++quarter) {
        vFloat sum = dst_reg[quarter_at(quarter)];
        TW_UNROLL
        for (uint32_t band = 1; band < bands; ++band) {
            sum += dst_reg[quarter_at(quarter) + band_at(band)];
        }
        dst_reg[quarter_at(quarter)] = sum * from_bits(factor);
    }
    vFloat a = dst_reg[quarter_at(0)], b = dst_reg[quarter_at(1)], c = dst_reg[quarter_at(2)],
           d = dst_reg[quarter_at(3)];
    sfpi::subvec_transp(a, b, c, d);
    a = (a + b) + (c + d);
    store_transposed(a, a, a, a, [](uint32_t quarter) { return quarter_at(quarter); });
}
#endif

// Into Dest 0.
void take_mean(const axes_shape& shape) {
    for (uint32_t term = 0; term < shape.terms; ++term) {
        const uint32_t dest = term == 0 ? 0 : 1;
        cb_wait_front(AXES_CB_X, 1);
        copy_tile(AXES_CB_X, 0, dest);
        cb_pop_front(AXES_CB_X, 1);
        if (term + 1 == shape.terms) {
            [[maybe_unused]] const uint32_t kept = shape.last_term_elements;
            TW_ON_TILE(dest, op == AXES_MEAN_OF_ROW ? zero_padding(32, kept) : zero_padding(kept, 32));
        }
        if (term != 0) {
            TW_ON_TILE(0, tw::norm::add_residual<false>(0));
        }
    }
    TW_ON_TILE(0, op == AXES_MEAN_OF_ROW ? sum_rows(shape.inverse_count) : sum_columns(shape.inverse_count));
}

}  // namespace

void kernel_main() {
    const auto shape = tw::common_args<axes_shape>();
    compute_kernel_hw_startup(AXES_CB_X, AXES_CB_Y);
    MATH((SFPU_UNARY_INIT(unused)));
    if constexpr (op == AXES_TRANSPOSE) {
        transpose_init(AXES_CB_X);
    } else {
        copy_init(AXES_CB_X);
    }
    axes::for_each_tile(shape, [&](uint32_t, uint32_t row, uint32_t column) {
        tile_regs_acquire();
        if constexpr (op == AXES_TRANSPOSE) {
            cb_wait_front(AXES_CB_X, 1);
            transpose_tile(AXES_CB_X, 0, 0);
            cb_pop_front(AXES_CB_X, 1);
        } else {
            take_mean(shape);
        }
        const uint32_t height = row + 1 == shape.rows ? shape.last_height : 32;
        const uint32_t width = column + 1 == shape.columns ? shape.last_width : 32;
        if (height < 32 || width < 32) {
            TW_ON_TILE(0, zero_padding(height, width));
        }
        tile_regs_commit();
        cb_reserve_back(AXES_CB_Y, 1);
        tile_regs_wait();
        pack_tile(0, AXES_CB_Y);
        tile_regs_release();
        cb_push_back(AXES_CB_Y, 1);
    });
}
