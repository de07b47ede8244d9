// Fills a Prefetch on a core that has nothing else to do in the launch. Tensors: the weight and the room.
#include "common/prefetch.h"
#include "api/dataflow/dataflow_api.h"
#include "common/arguments.h"

void kernel_main() { tw::prefetch<0>(0); }
