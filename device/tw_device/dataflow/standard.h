// What a data-movement kernel starts from. The build precompiles it, so nothing in it may depend on a launch.

// clang-format off
#include "tw_device/standard.h"
// clang-format on

#include "api/debug/kernel_profiler.hpp"
#include "api/tensor/tensor_accessor.h"
#include "tw_device/dataflow/semaphores.h"
#include "tw_device/dataflow/stateful.h"
#include "tw_device/dataflow/transfers.h"
