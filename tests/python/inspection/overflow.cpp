// CB 16 = 0 * (CB 0 + CB 0) in hand-written vector code, so a large number gives an infinity and then a NaN.
#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/tile_move_copy.h"

#ifdef TRISC_MATH
#include "llk_math_eltwise_unary_sfpu_macros.h"
#include "sfpi.h"

inline void overflow() {
    _llk_math_eltwise_sfpu_start_(0);
    for (uint32_t i = 0; i < 32; ++i) {
        const sfpi::vFloat value = sfpi::dst_reg[i], doubled = value + value;
        sfpi::dst_reg[i] = doubled;
        sfpi::dst_reg[i] = doubled * 0.0f;
    }
    _llk_math_eltwise_sfpu_done_();
}
#endif

void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    copy_init(0);
    MATH((SFPU_UNARY_INIT(unused)));
    for (uint32_t tile = 0; tile < get_arg_val<uint32_t>(0); ++tile) {
        cb_wait_front(0, 1);
        cb_reserve_back(16, 1);
        tile_regs_acquire();
        copy_tile(0, 0, 0);
        MATH((overflow()));
        tile_regs_commit();
        tile_regs_wait();
        pack_tile(0, 16);
        tile_regs_release();
        cb_pop_front(0, 1);
        cb_push_back(16, 1);
    }
}
