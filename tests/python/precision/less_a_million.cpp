// Subtracts 1,000,000 from a tile of CB 0. Unless that CB unpacks straight to Dest, the copy keeps 10 mantissa bits.
#include "api/compute/common.h"
#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "api/compute/tile_move_copy.h"

void kernel_main() {
    constexpr uint32_t one_million = 0x4974'2400;
    compute_kernel_hw_startup(0, 16);
    copy_init(0);
    binop_with_scalar_tile_init();
    cb_wait_front(0, 1);
    tile_regs_acquire();
    copy_tile(0, 0, 0);
    sub_unary_tile(0, one_million);
    tile_regs_commit();
    cb_pop_front(0, 1);
    cb_reserve_back(16, 1);
    tile_regs_wait();
    pack_tile(0, 16);
    tile_regs_release();
    cb_push_back(16, 1);
}
