// Consumes x (tensor 0). Produces the tiles that each tile of y comes from.
#include "api/dataflow/dataflow_api.h"

#include "axes/tiles.h"

void kernel_main() {
    constexpr uint32_t tile_bytes = get_tile_size(AXES_CB_X);
    const auto shape = tw::common_args<axes_shape>();
    const auto x = tw::tensor<0>();
    uint32_t started = 0;
    const auto push = [&] {
        noc_async_read_barrier();
        cb_push_back(AXES_CB_X, started);
        started = 0;
    };
    axes::for_each_tile(shape, [&](uint32_t batch, uint32_t row, uint32_t column) {
        uint32_t page = batch * shape.batch_step + row * shape.row_step + column * shape.column_step;
        for (uint32_t term = 0; term < shape.terms; ++term, page += shape.term_step) {
            if (started == AXES_BATCH_TILES) {
                push();
            }
            if (started == 0) {
                cb_reserve_back(AXES_CB_X, AXES_BATCH_TILES);
            }
            noc_async_read_page(page, x, get_write_ptr(AXES_CB_X) + started++ * tile_bytes);
        }
    });
    push();
}
