// Produces the strips of x, the residual and the gate, and usually consumes blocks of the result.
// Tensors: x, the output, the residual and the gate.
#include "api/dataflow/dataflow_api.h"
#include "linear/blocks.h"
#include "linear/operands.h"

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto args = tw::core_args<linear_x_args>();
    const auto x = tw::tensor<0>();
    linear::XSender sender(schedule, args, x);
    constexpr bool writes = !tw::settings<linear_settings>().weight_side_writes;
    linear::send_groups<writes, 1>(schedule, sender, tw::words_in<linear_x_args> - tw::words_in<linear_part>);
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
