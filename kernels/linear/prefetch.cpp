// Fills a Prefetch on a core that has nothing else to do in the launch. Tensors: the weight and the room.
#include "common/prefetch.h"
#include "api/dataflow/dataflow_api.h"
#include "common/arguments.h"

// The other cores wait for their first reads, so those must not queue behind all of these.
void kernel_main() {
    auto prefetcher = tw::prefetcher<0>(0);
    while (prefetcher.step()) {
    }
    prefetcher.finish();
}
