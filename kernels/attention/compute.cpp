// softmax(q k^T * scale + mask) v for a core's rows of queries, in one sweep over the keys with a running maximum and
// running sums. Consumes the queries, keys, values and masks. Produces the output, row by row.
#include "api/compute/compute_kernel_hw_startup.h"

#include "attention/scores.h"
#include "attention/sums.h"

namespace attention {
namespace {

void make_ones() {
    cb_reserve_back(ones, 1);
    tile_regs_acquire();
    fill_tile_init();
    fill_tile(0, 1.0f);
    hand_to_packer();
    pack_tile(0, ones);
    tile_regs_release();
    cb_push_back(ones, 1);
    cb_wait_front(ones, 1);
}

}  // namespace
}  // namespace attention

void kernel_main() {
    using namespace attention;
    const auto shape = tw::common_args<attention_shape>();
    compute_kernel_hw_startup<SrcOrder::Reverse>(queries, keys, scores);
    if constexpr (precise) {
        make_ones();
    }
    for_each_pass(shape, [&](const Pass& pass) {
        cb_wait_front(queries, shape.pass_rows * shape.depth.tiles);
        for_each_part({0, pass.keys}, shape.block_keys, [&](Keys block) {
            score_block(pass, block);
            if (block.end() == pass.keys) {
                cb_pop_front(queries, shape.pass_rows * shape.depth.tiles);
            }
            find_maxima(pass, block);
            average_values(pass, block);
        });
        cb_pop_front(maxima, shape.pass_rows);
        cb_wait_front(sums, pass_sums(shape));  // a core without rows has not waited yet
        cb_pop_front(sums, pass_sums(shape));
    });
}
