#pragma once

#include "api/compute/eltwise_unary/binop_with_scalar.h"

namespace ckernel {

TW_VECTOR_OP(rsub_tile, RSUB_SCALAR, UNARY_1, PLAIN);
TW_VECTOR_OP(rsub_unary_int32_tile, RSUB_SCALAR_INT, UNARY_1, INT32);

}  // namespace ckernel
