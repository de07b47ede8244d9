#include "layer_norm/writer.h"

constexpr auto settings = tw::settings<tw_norm_settings>();

void kernel_main() { tw::norm::Writer<settings>().run(); }
