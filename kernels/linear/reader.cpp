// Produces the weight's strips and the bias, and then fills a Prefetch. It may consume blocks of the result.
// Tensors: the weight, its room in a Prefetch, the bias, those to prefetch, then the output.
#include "api/dataflow/dataflow_api.h"
#include "common/arguments.h"
#include "common/prefetch.h"
#include "linear/blocks.h"
#include "linear/operands.h"

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto args = tw::core_args<linear_weight_args>();
    const auto weight = tw::tensor<0>();
    linear::WeightSender sender(schedule, args, weight, tw::address<1>(), tw::tensor<2>());
    constexpr bool writes = tw::settings<linear_settings>().weight_side_writes;
    linear::send_groups<writes, 5>(schedule, sender, tw::words_in<linear_weight_args> + tw::words_in<tw_prefetch_part>);
    tw::prefetch<3>(tw::words_in<linear_weight_args>);
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
