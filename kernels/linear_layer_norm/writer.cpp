// Produces the strips of x and LayerNorm's vectors; consumes h and y.
// Tensors: x, then those of LayerNorm's writer.
#include "layer_norm/writer.h"

#include "linear/operands.h"
#include "linear_layer_norm/groups.h"

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto args = tw::core_args<linear_x_args>();
    const auto x = tw::tensor<0>();
    linear::XSender sender(schedule, args, x);
    tw::norm::Writer<linear::norm_settings, 1> norm(tw::words_in<linear_schedule>, tw::words_in<linear_x_args>);

    linear::for_groups(schedule, args.part, [&](uint32_t first_strip, tw::Lines rows) {
        sender.send_group(first_strip, [](uint32_t) {});
        if (first_strip == 0) {
            norm.read_vectors();
        }
        norm.write_rows(args.part.first_row + rows.first, rows.count);  // its write barrier covers the sender's too
    });
    noc_async_atomic_barrier();
}
