#include "layer_norm/compute.h"

constexpr auto settings = tw::settings<tw_norm_settings>();

void kernel_main() {
    compute_kernel_hw_startup(TW_NORM_CB_X, TW_NORM_CB_Y);
    tw::norm::Compute<settings>().run();
}
