// Consumes q, k, v and the mask (tensors 0 to 3). Produces each pass's queries, and the blocks of both its sweeps.
// It reads on both NoCs.
#include "attention/operand.h"

void kernel_main() {
    using namespace attention;
    const auto shape = tw::common_args<attention_shape>();
    const Operand<0, ATTENTION_CB_QUERIES> queries;
    const Operand<1, ATTENTION_CB_KEYS> keys;
    const Operand<2, ATTENTION_CB_VALUES> values;

    const auto fetch_mask = [&](const Pass& pass, const Block& block) {
        const Operand<3, masked ? ATTENTION_CB_MASK : ATTENTION_CB_KEYS> mask;
        for (uint32_t row = 0; masked && row < pass.rows; ++row) {
            mask.fetch(pass, with_padding(pass.row + row, 1, 0), {block.first, block.keys, 1, shape.keys},
                       shape.block_keys);
        }
    };
    const auto fetch_keys = [&](const Pass& pass, const Block& block) {
        keys.fetch(pass, {block.first, block.keys, 1, shape.keys}, whole(shape.depth, shape.block_keys),
                   shape.block_keys * shape.depth.tiles);
    };

    for_each_pass(shape, [&](const Pass& pass) {
        const Span rows = with_padding(pass.row, pass.rows, shape.depth.tiles), columns = whole(shape.depth, 1);
        const uint32_t room = shape.pass_rows * shape.depth.tiles;
        queries.start(pass, rows, columns, room);
        for_each_block(shape, [&](const Block& block) {
            fetch_keys(pass, block);
            if (block.first == 0) {
                queries.finish(rows, columns, room);
            }
            fetch_mask(pass, block);
        });
        for_each_block(shape, [&](const Block& block) {
            if (keys_stream(shape)) {
                fetch_keys(pass, block);
            }
            values.fetch(pass, {block.first, block.keys, shape.value_depth.tiles, shape.keys},
                         whole(shape.value_depth, 1), shape.block_keys * shape.value_depth.tiles);
            fetch_mask(pass, block);
        });
    });
}
