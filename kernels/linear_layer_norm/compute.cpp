// Consumes what the compute kernels of linear and of LayerNorm do. The product stays in L1, in fp32.
#include "layer_norm/compute.h"

#include "linear/product.h"
#include "linear_layer_norm/groups.h"

namespace {

constexpr uint32_t product_cb = TW_NORM_CB_RESIDUAL;

void keep(const linear::Block& block, uint32_t first_row, uint32_t row_pages) {
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t row = 0, dest = 0; row < block.rows.count; ++row) {
        const uint32_t page = (block.rows.first + row - first_row) * row_pages + block.columns.first;
        for (uint32_t column = 0; column < block.columns.count; ++column) {
            pack_tile<true>(dest++, product_cb, page + column);
        }
    }
    tile_regs_release();
}

}  // namespace

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto kept = tw::common_args<linear_kept_product>(tw::words_in<linear_schedule>);
    const auto part = tw::core_args<linear_part>();
    compute_kernel_hw_startup<SrcOrder::Reverse>(LINEAR_CB_X, LINEAR_CB_WEIGHT, product_cb);
    const linear::Product product(schedule, part);

    // Every group takes the whole CB, so that its rows never wrap.
    linear::for_groups(schedule, part, [&](uint32_t first_strip, tw::Lines rows) {
        pack_reconfig_data_format(product_cb);
        cb_reserve_back(product_cb, kept.rows * kept.row_pages);
        product.group(first_strip, [&](const linear::Block& block) { keep(block, rows.first, kept.row_pages); });
        cb_push_back(product_cb, kept.rows * kept.row_pages);

        tw::norm::Compute<linear::norm_settings>(tw::words_in<linear_schedule> + tw::words_in<linear_kept_product>,
                                                 tw::words_in<linear_part>)
            .run(part.first_row + rows.first, rows.count);
        if (const uint32_t unused = (kept.rows - rows.count) * kept.row_pages; unused != 0) {
            cb_wait_front(product_cb, unused);
            cb_pop_front(product_cb, unused);
        }
    });
}
