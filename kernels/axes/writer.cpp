// Consumes the output's tiles. Produces y (tensor 0).
#include "api/dataflow/dataflow_api.h"

#include "axes/layout.h"
#include "common/arguments.h"
#include "common/routes.h"

void kernel_main() {
    constexpr uint32_t tile_bytes = get_tile_size(AXES_CB_Y);
    const auto share = tw::core_args<axes_share>();
    const auto y = tw::tensor<0>();
    for (uint32_t page = share.first; page < share.first + share.tiles; ++page) {
        cb_wait_front(AXES_CB_Y, 1);
        noc_async_write<tile_bytes>(get_read_ptr(AXES_CB_Y), y.get_noc_addr(page), tile_bytes, noc_index,
                                    page % tw::unicast_channels);
        noc_async_writes_flushed();
        cb_pop_front(AXES_CB_Y, 1);
    }
    noc_async_write_barrier();
}
