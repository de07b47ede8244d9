// Consumes strips of x and of the weight, the bias, the residual and the gate.
// Produces residual + gate * activation(x @ weight + bias) with its padding zeroed, a block to a push.
#define TW_LANES_ON_PACK_THREAD
#include "api/compute/common.h"
#include "linear/activation.h"
#include "linear/finisher.h"

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto part = tw::core_args<linear_part>();
    compute_kernel_hw_startup<SrcOrder::Reverse>(LINEAR_CB_X, LINEAR_CB_WEIGHT, LINEAR_CB_OUT);
    const linear::Finisher finisher(schedule, part);
    const linear::Product product(schedule, part);

    for (uint32_t first = 0; first < schedule.x_strips; first += schedule.group_strips) {
        product.group(first, [&](const linear::Block& block) {
            const auto activate = [&] {
                linear::activate(schedule.activation, block.tiles());
                if (schedule.dropped_bits != 0) {
                    linear::round_outward(schedule.dropped_bits, block.tiles());
                }
            };
            finisher.finish(block, activate, [](uint32_t, uint32_t) {});
        });
    }
}
