// What the threads that can run vector code start from. The build precompiles it, so nothing in it may depend on a
// launch or a thread.

// clang-format off
#include "tw_device/compute/standard.h"
// clang-format on

#include "compat/sfpu_calls.h"
#include "compat/vector_tile_calls.h"
#include "tw_device/vector/elementary.h"
