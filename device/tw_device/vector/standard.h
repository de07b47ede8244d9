// In place of tw_device/standard.h for the threads that can run vector code. The build precompiles this file too, so
// nothing in it may depend on a launch.

// clang-format off
#include "tw_device/standard.h"
// clang-format on

#include "tw_abi/vector_ops.h"
#include "tw_device/vector/sfpi_math.h"
