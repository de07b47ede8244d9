// Consumes what the compute kernels of linear and of LayerNorm do. A copy of h stays in L1, in fp32.
#include "layer_norm/compute.h"

#include "linear/finisher.h"
#include "linear_layer_norm/groups.h"

namespace {

constexpr uint32_t kept_cb = TW_NORM_CB_X;

// Packs `count` tiles of the block, from `first`.
void keep(const linear::Block& block, uint32_t first, uint32_t count, uint32_t first_row, uint32_t row_pages) {
    pack_reconfig_data_format(kept_cb);
    for (uint32_t row = 0, tile = 0; row < block.rows.count; ++row) {
        const uint32_t page = (block.rows.first + row - first_row) * row_pages + block.columns.first;
        for (uint32_t column = 0; column < block.columns.count; ++column, ++tile) {
            if (tile - first < count) {
                pack_tile<true>(tile - first, kept_cb, page + column);
            }
        }
    }
    pack_reconfig_data_format(LINEAR_CB_OUT);
}

}  // namespace

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto kept = tw::common_args<linear_kept_product>(linear::linear_common_words);
    const auto part = tw::core_args<linear_part>();
    compute_kernel_hw_startup<SrcOrder::Reverse>(LINEAR_CB_X, LINEAR_CB_WEIGHT, LINEAR_CB_OUT);
    const linear::Finisher finisher(schedule, part);
    const linear::Product product(schedule, part);

    // Every group takes the whole CB, so that its rows never wrap.
    linear::for_groups(schedule, part, [&](uint32_t first_strip, tw::Lines rows) {
        pack_reconfig_data_format(LINEAR_CB_OUT);
        cb_reserve_back(kept_cb, kept.rows * kept.row_pages);
        product.group(first_strip, [&](const linear::Block& block) {
            finisher.finish(
                block, [] {},
                [&](uint32_t first, uint32_t count) { keep(block, first, count, rows.first, kept.row_pages); });
        });
        cb_push_back(kept_cb, kept.rows * kept.row_pages);

        tw::norm::Compute<linear::norm_settings>(linear::linear_common_words + tw::words_in<linear_kept_product>,
                                                 tw::words_in<linear_part>)
            .run(part.first_row + rows.first, rows.count);
        if (const uint32_t unused = (kept.rows - rows.count) * kept.row_pages; unused != 0) {
            cb_wait_front(kept_cb, unused);
            cb_pop_front(kept_cb, unused);
        }
    });
}
