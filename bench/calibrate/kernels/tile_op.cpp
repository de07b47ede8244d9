// Repeats the call TILE_OP, after TILE_INIT, on Dest tile 0. Operands come eight at a time from CBs 0 and 1.
// The thread named by TIMED_THREAD leaves its start and end. Common arguments: the address for those, the count.
#include "api/compute/common.h"
#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "api/compute/eltwise_unary/identity.h"
#include "api/compute/eltwise_unary/rounding.h"
#include "api/compute/eltwise_unary/trigonometry.h"
#include "api/compute/matmul.h"
#include "api/compute/reduce.h"
#include "api/compute/transpose.h"
#include "risc_common.h"

constexpr uint32_t batch = 8;

void kernel_main() {
    const uint32_t count = get_common_arg_val<uint32_t>(1);
    compute_kernel_hw_startup(0, 1, 16);
    TILE_INIT;
    cb_wait_front(1, batch);
    read_tile_value(1, 0, 0);  // which holds every thread until the operands are there
    tile_regs_acquire();
    const uint32_t start = reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L);
    for (uint32_t done = 0; done < count; done += batch) {
        cb_wait_front(0, batch);
        cb_wait_front(1, batch);
        for (uint32_t i = 0; i < batch; ++i) {
            TILE_OP;
        }
        cb_pop_front(0, batch);
        cb_pop_front(1, batch);
    }
    if constexpr (COMPILE_FOR_TRISC == TIMED_THREAD) {
        auto *result = reinterpret_cast<volatile uint32_t *>(get_common_arg_val<uint32_t>(0));
        result[1] = reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L);
        result[0] = start;
    }
    tile_regs_commit();
    tile_regs_wait();
    tile_regs_release();
}
