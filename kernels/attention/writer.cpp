// Consumes the output's tiles. Produces the tail, and y (tensor 0) with its padding zeroed.
#include "attention/operand.h"

namespace attention {
namespace {

void push_tail(uint32_t keys) {
    constexpr uint32_t minus_infinity = 0xFF800000;
    cb_reserve_back(ATTENTION_CB_TAIL, 1);
    tw::fill_columns<4>(get_write_ptr(ATTENTION_CB_TAIL), 0, 0, 1);
    tw::fill_columns<4>(get_write_ptr(ATTENTION_CB_TAIL), keys, minus_infinity, 1);
    cb_push_back(ATTENTION_CB_TAIL, 1);
}

void write_row(const attention_shape& shape, const Pass& pass, uint32_t row) {
    using Out = Operand<0, ATTENTION_CB_OUT>;
    const Out out;
    const Span columns = whole(shape.value_depth, 1);
    const uint32_t height = whole(shape.queries, 1).elements(row);
    for (uint32_t first = 0; first < columns.count; first += ATTENTION_OUT_TILES) {
        const uint32_t end = tw::least(first + ATTENTION_OUT_TILES, columns.count);
        cb_wait_front(ATTENTION_CB_OUT, ATTENTION_OUT_TILES);
        const auto tile = [&](uint32_t c) { return get_read_ptr(ATTENTION_CB_OUT) + (c - first) * Out::tile_bytes; };
        if (height < tw::tile_side || columns.elements(end - 1) < tw::tile_side) {
            for (uint32_t c = first; c < end; ++c) {
                tw::start_zeroing_padding<Out::element_bytes>(tile(c), height, columns.elements(c));
            }
            noc_async_read_barrier();
        }
        for (uint32_t c = first; c < end; ++c) {
            noc_async_write<Out::tile_bytes>(tile(c), out.tensor.get_noc_addr(out.page_of(pass, row, c)),
                                             Out::tile_bytes);
        }
        noc_async_writes_flushed();
        cb_pop_front(ATTENTION_CB_OUT, ATTENTION_OUT_TILES);
    }
}

}  // namespace
}  // namespace attention

void kernel_main() {
    using namespace attention;
    const auto shape = tw::common_args<attention_shape>();
    push_tail(shape.keys.last_elements);
    for_each_pass(shape, [&](const Pass& pass) {
        for (uint32_t row = pass.row; row < pass.row + pass.rows; ++row) {
            write_row(shape, pass, row);
        }
    });
    noc_async_write_barrier();
}
