// For each set of three tiles in CB 0: copies them to Dest 0 to 2, runs the case that the next runtime argument names,
// and packs Dest 0 into CB 16. The launcher defines CASES, the body of a switch.
#define WELFORD_SFPU_LOCAL_COMBINE  // The vendor declares two_pass_stats_finalize_and_combine_to_face only with this.
#include "api/compute/add_int_sfpu.h"
#include "api/compute/atan2.h"
#include "api/compute/binary_bitwise_sfpu.h"
#include "api/compute/binary_comp.h"
#include "api/compute/binary_fmod.h"
#include "api/compute/binary_max_min.h"
#include "api/compute/binary_remainder.h"
#include "api/compute/binary_shift.h"
#include "api/compute/clamped_silu_glu.h"
#include "api/compute/common.h"
#include "api/compute/compute_kernel_api.h"
#include "api/compute/copy_dest_values.h"
#include "api/compute/cumsum.h"
#include "api/compute/div_int32_floor.h"
#include "api/compute/div_int32_sfpu.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/activations.h"
#include "api/compute/eltwise_unary/addcdiv.h"
#include "api/compute/eltwise_unary/addcmul.h"
#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "api/compute/eltwise_unary/bitwise.h"
#include "api/compute/eltwise_unary/bitwise_not.h"
#include "api/compute/eltwise_unary/cbrt.h"
#include "api/compute/eltwise_unary/clamp.h"
#include "api/compute/eltwise_unary/comp.h"
#include "api/compute/eltwise_unary/digamma.h"
#include "api/compute/eltwise_unary/elu.h"
#include "api/compute/eltwise_unary/erf_erfc.h"
#include "api/compute/eltwise_unary/erfinv.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/eltwise_unary/fmod.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "api/compute/eltwise_unary/hardmish.h"
#include "api/compute/eltwise_unary/hardtanh.h"
#include "api/compute/eltwise_unary/i0.h"
#include "api/compute/eltwise_unary/i1.h"
#include "api/compute/eltwise_unary/identity.h"
#include "api/compute/eltwise_unary/isinf_isnan.h"
#include "api/compute/eltwise_unary/lerp.h"
#include "api/compute/eltwise_unary/lgamma.h"
#include "api/compute/eltwise_unary/log1p.h"
#include "api/compute/eltwise_unary/logical_not.h"
#include "api/compute/eltwise_unary/mac.h"
#include "api/compute/eltwise_unary/mish.h"
#include "api/compute/eltwise_unary/negative.h"
#include "api/compute/eltwise_unary/prelu.h"
#include "api/compute/eltwise_unary/rdiv.h"
#include "api/compute/eltwise_unary/recip.h"
#include "api/compute/eltwise_unary/relu.h"
#include "api/compute/eltwise_unary/remainder.h"
#include "api/compute/eltwise_unary/rounding.h"
#include "api/compute/eltwise_unary/rpow.h"
#include "api/compute/eltwise_unary/rsqrt.h"
#include "api/compute/eltwise_unary/rsub.h"
#include "api/compute/eltwise_unary/selu.h"
#include "api/compute/eltwise_unary/sfpu_int_sum.h"
#include "api/compute/eltwise_unary/shift.h"
#include "api/compute/eltwise_unary/snake_beta.h"
#include "api/compute/eltwise_unary/softcap.h"
#include "api/compute/eltwise_unary/softplus.h"
#include "api/compute/eltwise_unary/sqrt.h"
#include "api/compute/eltwise_unary/tanh_derivative.h"
#include "api/compute/eltwise_unary/tanhshrink.h"
#include "api/compute/eltwise_unary/threshold.h"
#include "api/compute/eltwise_unary/trigonometry.h"
#include "api/compute/eltwise_unary/typecast.h"
#include "api/compute/eltwise_unary/where.h"
#include "api/compute/eltwise_unary/xielu.h"
#include "api/compute/ema.h"
#include "api/compute/gcd.h"
#include "api/compute/isclose.h"
#include "api/compute/lcm.h"
#include "api/compute/logaddexp.h"
#include "api/compute/logaddexp2.h"
#include "api/compute/logsigmoid.h"
#include "api/compute/mask.h"
#include "api/compute/mul_int_sfpu.h"
#include "api/compute/nextafter.h"
#include "api/compute/quantization.h"
#include "api/compute/reshuffle.h"
#include "api/compute/sfpu_binary_bcast.h"
#include "api/compute/situ_glu.h"
#include "api/compute/sub_int_sfpu.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/topk.h"
#include "api/compute/welford.h"
#include "api/compute/xlogy.h"

#ifdef TRISC_MATH
#include "ckernel_sfpu_exp.h"
#include "ckernel_sfpu_sqrt.h"
#include "llk_math_eltwise_unary_sfpu_macros.h"
#include "sfpi.h"
#include "sfpu/ckernel_sfpu_log.h"

// Stores function(x, y, z) of each vector of the three tiles.
template <typename Vector, typename Function>
void map_vectors(Function function) {
    SFPU_UNARY_INIT(unused);
    _llk_math_eltwise_unary_sfpu_params_(
        [&] {
            for (int i = 0; i < 8; ++i) {
                const Vector x = sfpi::dst_reg[0], y = sfpi::dst_reg[32], z = sfpi::dst_reg[64];
                sfpi::dst_reg[0] = function(x, y, z);
                sfpi::dst_reg++;
            }
        },
        0, VectorMode::RC);
}
#endif

#define SFPI(Vector, ...)                                                                                              \
    MATH(                                                                                                              \
        (map_vectors<sfpi::Vector>([](sfpi::Vector x, sfpi::Vector y, sfpi::Vector z) __attribute__((always_inline)) { \
            using namespace sfpi;                                                                                      \
            __VA_ARGS__;                                                                                               \
        })))

void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    for (uint32_t set = 0; set < get_arg_val<uint32_t>(0); ++set) {
        cb_wait_front(0, 3);
        tile_regs_acquire();
        copy_init(0);
        for (uint32_t i = 0; i < 3; ++i) {
            copy_tile(0, i, i);
        }
        switch (get_arg_val<uint32_t>(1 + set)) { CASES }
        tile_regs_commit();
        cb_pop_front(0, 3);
        cb_reserve_back(16, 1);
        tile_regs_wait();
        pack_tile(0, 16);
        tile_regs_release();
        cb_push_back(16, 1);
    }
}
