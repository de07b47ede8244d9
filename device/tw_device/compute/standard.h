// What the unpack thread starts from. The build precompiles it, so nothing in it may depend on a launch or a thread.
// The calls on CBs, Dest and tiles need an include, as they do for the vendor's compiler.

// clang-format off
#include "tw_device/standard.h"
// clang-format on

#include "ckernel.h"
#include "compat/entry.h"
#include "llk_defs.h"
#include "tw_device/vector/tile_ops.h"
