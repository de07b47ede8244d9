// What the vendor has dropped from api/compute/binary_comp.h, which includes this at its end.
#pragma once

#include "compat/dropped.h"

namespace ckernel {

#define TW_INT32_COMPARISON(name, successor)                                                 \
    TW_DROPPED_CALL(name##_init, "0.70", "use " #successor "_init<DataFormat::Int32>()")() { \
        successor##_init<DataFormat::Int32>();                                               \
    }                                                                                        \
    TW_DROPPED_CALL(name, "0.70", "use " #successor "<DataFormat::Int32>()")                 \
    (uint32_t left, uint32_t right, uint32_t result) { successor<DataFormat::Int32>(left, right, result); }

TW_INT32_COMPARISON(lt_int32_tile, lt_int_tile)
TW_INT32_COMPARISON(le_int32_tile, le_int_tile)
TW_INT32_COMPARISON(gt_int32_tile, gt_int_tile)
TW_INT32_COMPARISON(ge_int32_tile, ge_int_tile)

}  // namespace ckernel
