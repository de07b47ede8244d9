// Consumes v (tensor 0) and the output's tiles. Produces each chunk's values, and y (tensor 1) with its padding zeroed.
#include "attention/stream.h"

namespace attention {
namespace {

void write_row(const Pass& pass, uint32_t row) {
    using Out = Operand<1, ATTENTION_CB_OUT>;
    const Out out;
    const tw::Compass compass;
    const attention_shape& shape = pass.shape;
    const Span rows = {pass.position(row), 1, 0, shape.queries};
    const uint32_t page = out.page_of(pass.batch, pass.query_head(row), rows.first, 0);
    const uint32_t room = tw::least(shape.value_depth.tiles, out_tiles);
    for (uint32_t first = 0; first < shape.value_depth.tiles; first += out_tiles) {
        const Span columns = {first, tw::least(shape.value_depth.tiles - first, out_tiles), 1, shape.value_depth};
        cb_wait_front(ATTENTION_CB_OUT, room);
        const uint32_t address = get_read_ptr(ATTENTION_CB_OUT);
        Out::clear_padding(rows, columns, address);
        for (uint32_t i = 0; i < columns.count; ++i) {
            const auto to = out.route<false>(page + first + i, compass);
            noc_async_write<Out::tile_bytes>(address + i * Out::tile_bytes, to.address, Out::tile_bytes, to.noc);
        }
        on_each_noc([](uint32_t noc) { noc_async_writes_flushed(noc); });
        cb_pop_front(ATTENTION_CB_OUT, room);
    }
}

}  // namespace
}  // namespace attention

void kernel_main() {
    using namespace attention;
    const auto shape = tw::common_args<attention_shape>();
    Stream<0, ATTENTION_CB_VALUES, ATTENTION_VALUE_SEMAPHORES> values(shape,
                                                                      shape.chunk_keys * shape.value_depth.tiles);
    for_each_pass(shape, [&](const Pass& pass) {
        for_each_part({0, pass.keys}, shape.block_keys, [&](Keys block) {
            for_each_part(block, shape.chunk_keys, [&](Keys chunk) {
                values.fetch(pass, {chunk.first, chunk.count, shape.value_depth.tiles, shape.keys},
                             whole(shape.value_depth, 1), [] {});
            });
            pass.for_each_row(block, [&](uint32_t row, Keys) {
                if (pass.ends_in(row, block)) {
                    write_row(pass, row);
                }
            });
        });
    });
    values.finish();
}
