/* The number formats, as L1 and the tile registers hold them. */
#pragma once

#include "tilewright/spec.h"

/* Parts of an fp32 pattern. An infinity has all of the exponent's bits and no other. */
#define TW_SIGN 0x80000000U
#define TW_EXPONENT 0x7F800000U
#define TW_FRACTION 0x007FFFFFU
#define TW_HIDDEN_BIT 0x00800000U
#define TW_NAN 0x7FC00000U
#define TW_ONE 0x3F800000U

/* The bits that each format keeps of it. */
#define TW_FP32_BITS 0xFFFFFFFFU
#define TW_TF32_BITS 0xFFFFE000U
#define TW_BF16_BITS 0xFFFF0000U

/* The vendor's code for a format that only the unpacker knows; in L1 it is fp32. */
enum { TW_TF32 = 4 };

static inline bool tw_is_block_float(uint32_t dtype) { return dtype == TW_BFLOAT8_B || dtype == TW_BFLOAT4_B; }
static inline bool tw_is_wide_float(uint32_t dtype) { return dtype == TW_FLOAT32 || dtype == TW_TF32; }
static inline bool tw_is_wide_integer(uint32_t dtype) { return dtype == TW_INT32 || dtype == TW_UINT32; }
static inline bool tw_is_narrow_integer(uint32_t dtype) { return dtype == TW_UINT16 || dtype == TW_UINT8; }

static inline bool tw_is_float(uint32_t dtype) {
    return tw_is_wide_float(dtype) || dtype == TW_BFLOAT16 || tw_is_block_float(dtype);
}

/* The bits that SrcA or SrcB keeps while it is set up for a float format. */
static inline uint32_t tw_source_bits(uint32_t dtype, bool fp32_dest) {
    return fp32_dest && tw_is_wide_float(dtype) ? TW_TF32_BITS : TW_BF16_BITS;
}
