// Produces the weight's strips and the bias, exchanges the moments, and fills a Prefetch.
// Tensors: the weight, its room, the bias, those to prefetch, then those of LayerNorm's reader.
#include "layer_norm/reader.h"

#include "common/prefetch.h"
#include "linear/operands.h"
#include "linear_layer_norm/groups.h"

void kernel_main() {
    constexpr uint32_t part_at = tw::words_in<linear_weight_args>, prefetch_at = part_at + tw::words_in<linear_part>;
    const auto schedule = tw::common_args<linear_schedule>();
    const auto args = tw::core_args<linear_weight_args>();
    const auto part = tw::core_args<linear_part>(part_at);
    const auto weight = tw::tensor<0>();
    linear::WeightSender sender(schedule, args, weight, tw::address<1>(), tw::tensor<2>());
    tw::norm::Reader<linear::norm_settings, 5> norm(tw::words_in<linear_schedule>,
                                                    prefetch_at + tw::words_in<tw_prefetch_part>);
    auto prefetcher = tw::prefetcher<3>(prefetch_at);

    linear::for_groups(schedule, part, [&](uint32_t first_strip, tw::Lines rows) {
        sender.send_group(first_strip);
        norm.run(part.first_row + rows.first, rows.count, prefetcher);  // its atomic barrier covers the sender's too
    });
    prefetcher.finish();
    noc_async_write_barrier();
}
