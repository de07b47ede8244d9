#include "layer_norm/writer.h"

#include "common/prefetch.h"

constexpr auto settings = tw::settings<tw_norm_settings>();

void kernel_main() {
    tw::norm::Writer<settings>().run();
    tw::prefetch<TW_NORM_WRITER_TENSORS>(tw::norm::Writer<settings>::core_words);
}
