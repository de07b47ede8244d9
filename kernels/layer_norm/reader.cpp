#include "layer_norm/reader.h"

#include "common/prefetch.h"

constexpr auto settings = tw::settings<tw_norm_settings>();

void kernel_main() {
    tw::norm::Reader<settings> reader;
    auto prefetcher = tw::prefetcher<TW_NORM_READER_TENSORS>(reader.core_words());
    reader.run(prefetcher);
    prefetcher.finish();
}
