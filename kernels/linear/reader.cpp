// Produces the weight's strips and the bias, and then fills a Prefetch.
// Tensors: the weight, its room in a Prefetch, the bias, then those to prefetch.
#include "api/dataflow/dataflow_api.h"
#include "common/arguments.h"
#include "common/prefetch.h"
#include "linear/operands.h"

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto args = tw::core_args<linear_weight_args>();
    const auto weight = tw::tensor<0>();
    linear::WeightSender sender(schedule, args, weight, tw::address<1>(), tw::tensor<2>());
    for (uint32_t first = 0; first < schedule.x_strips; first += schedule.group_strips) {
        sender.send_group(first);
    }
    tw::prefetch<3>(tw::words_in<linear_weight_args>);
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
