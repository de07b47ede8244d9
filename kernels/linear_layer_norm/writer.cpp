// Produces the strips of x, the residual, the gate and LayerNorm's vectors; consumes h and y.
// Tensors: those of linear's writer, then those of LayerNorm's writer.
#include "layer_norm/writer.h"

#include "linear/blocks.h"
#include "linear/operands.h"
#include "linear_layer_norm/groups.h"

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto args = tw::core_args<linear_x_args>();
    const auto x = tw::tensor<0>();
    linear::XSender sender(schedule, args, x);
    linear::BlockMover<1> mover(schedule, args.part);
    tw::norm::Writer<linear::norm_settings, 4> norm(linear::linear_common_words, tw::words_in<linear_x_args>);

    linear::for_groups(schedule, args.part, [&](uint32_t first_strip, tw::Lines rows) {
        uint32_t unwritten = 0;
        sender.send_group(first_strip, [&](uint32_t blocks) { mover.write(std::exchange(unwritten, blocks)); });
        if (first_strip == 0) {
            norm.read_vectors();
        }
        mover.write(unwritten);
        norm.write_rows(args.part.first_row + rows.first, rows.count);  // its write barrier covers the sender's too
    });
    noc_async_atomic_barrier();
}
