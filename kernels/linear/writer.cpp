// Produces the strips of x, the residual and the gate, and consumes blocks of the result.
// Tensors: x, the output, the residual and the gate.
#include "api/dataflow/dataflow_api.h"
#include "linear/blocks.h"
#include "linear/operands.h"

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto args = tw::core_args<linear_x_args>();
    const auto x = tw::tensor<0>();
    linear::XSender sender(schedule, args, x);
    linear::BlockMover mover(schedule, args.part);

    // Writing lags one send behind, so that compute always has its next operands.
    uint32_t unwritten = 0;
    for (uint32_t first = 0; first < schedule.x_strips; first += schedule.group_strips) {
        sender.send_group(first, [&](uint32_t blocks) { mover.write(std::exchange(unwritten, blocks)); });
    }
    mover.write(unwritten);
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
