// An exponential moving average down each column: output = alpha * the output before + beta * input.
#pragma once

#include "tw_device/vector/tile_ops.h"

#ifdef TRISC_MATH
#include "tw_device/vector/tile_rows.h"

namespace tw_device {

struct MovingAverage {
    void run(uint32_t tile) {
        note<TW_NOTE_USES_REGISTERS>();
        at_tile(tile, [&] {
            for (int number = 0; number < 32 / rows_in_a_band; ++number) {
                Band band = Band::load(0, number);
                for (sfpi::vFloat& row : band.rows) {
                    last = row = beta * row + alpha * last;
                }
                band.store(1, number);
            }
        });
    }

    sfpi::vFloat alpha, beta, last;
};

inline MovingAverage moving_average;

}  // namespace tw_device
#endif

namespace ckernel {

ALWI void ema_init([[maybe_unused]] uint32_t alpha, [[maybe_unused]] uint32_t beta) {
    MATH(tw_device::vector_init(TW_VECTOR_IDENTITY));
    MATH(tw_device::moving_average.alpha = tw_device::from_bits(alpha));
    MATH(tw_device::moving_average.beta = tw_device::from_bits(beta));
    MATH(tw_device::note<TW_NOTE_KEEPS_REGISTERS>());
}

ALWI void ema_clear_previous_output() { MATH(tw_device::moving_average.last = sfpi::vConst0); }

// The output goes to the next tile.
ALWI void ema_tile([[maybe_unused]] uint32_t tile) { MATH(tw_device::moving_average.run(tile)); }

}  // namespace ckernel
