#pragma once

#include "tw_device/vector/tile_ops.h"

#define TW_HEAD_ERF TW_HEAD_FAST
#define TW_INIT_ERF TW_INIT_FAST
#ifdef INP_FLOAT32
#define TW_FORM_ERF (TW_FORM_FAST | TW_VECTOR_VARIANT)
#else
#define TW_FORM_ERF TW_FORM_FAST
#endif

namespace ckernel {

TW_VECTOR_OP(erf_tile, ERF, UNARY, ERF);
TW_VECTOR_OP(erfc_tile, ERFC, UNARY, FAST);

}  // namespace ckernel
