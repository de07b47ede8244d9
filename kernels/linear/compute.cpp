// Consumes strips of x and of the weight, and the bias. Produces activation(x @ weight + bias), a block to a push.
#include "api/compute/common.h"
#include "common/arguments.h"
#include "linear/activation.h"
#include "linear/product.h"

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    compute_kernel_hw_startup<SrcOrder::Reverse>(LINEAR_CB_X, LINEAR_CB_WEIGHT, LINEAR_CB_OUT);
    const linear::Product product(schedule, tw::core_args<linear_part>());

    for (uint32_t first = 0; first < schedule.x_strips; first += schedule.group_strips) {
        product.group(first, [&](const linear::Block& block) {
            linear::activate(schedule.activation, block.tiles());
            tile_regs_commit();
            cb_reserve_back(LINEAR_CB_OUT, LINEAR_BLOCK_TILES);
            tile_regs_wait();
            for (uint32_t tile = 0; tile < block.tiles(); ++tile) {
                pack_tile(tile, LINEAR_CB_OUT);
            }
            tile_regs_release();
            cb_push_back(LINEAR_CB_OUT, LINEAR_BLOCK_TILES);
        });
    }
}
