/* The operations of the matrix unit and the settings of the packer, as kernels describe them to the chip. */
#pragma once

/* X(NAME, the name that messages use, uses SrcA, uses SrcB) */
#define TW_MATRIX_OPS(X)                                                   \
    X(NONE, "nothing", 0, 0)                                               \
    X(COPY, "copy", 1, 0)                                                  \
    X(TRANSPOSE, "transpose", 1, 0)                                        \
    X(TILIZE, "tilize", 1, 0)                                              \
    X(UNTILIZE, "untilize", 1, 0) /* a copy, for the packer to untilize */ \
    X(BROADCAST, "unary broadcast", 0, 1)                                  \
    X(TRANSPOSE_DEST, "transpose of Dest", 0, 0)                           \
    X(ADD, "add", 1, 1)                                                    \
    X(SUBTRACT, "subtract", 1, 1)                                          \
    X(MULTIPLY, "multiply", 1, 1)                                          \
    X(MATMUL, "matmul", 1, 1)  /* left in SrcB, right in SrcA */           \
    X(SUM, "sum reduce", 1, 1) /* see TW_AXIS_ROW */                       \
    X(MAX, "max reduce", 1, 1) /* data in SrcA, scaler in SrcB */

#define TW_MATRIX_ENUMERATOR(name, text, uses_a, uses_b) TW_MATRIX_##name,
typedef enum { TW_MATRIX_OPS(TW_MATRIX_ENUMERATOR) TW_MATRIX_OP_COUNT } tw_matrix_op;
#undef TW_MATRIX_ENUMERATOR

/* Of a broadcast, the part of SrcB that is repeated. Of a reduction, the vendor's ReduceDim: a ROW reduction leaves
 * column 0. A ROW sum has its data in SrcB and its scaler in SrcA; the other sums have them the other way round. */
typedef enum { TW_AXIS_NONE, TW_AXIS_ROW, TW_AXIS_COLUMN, TW_AXIS_SCALAR } tw_axis;

/* `phases` is 1 (LoFi) to 4 (HiFi4) and counts only in MATH_INIT. */
#define TW_MATRIX_WORD(op, axis, phases, switches) \
    ((uint32_t)(op) | (uint32_t)(axis) << 4 | (uint32_t)(phases) << 6 | (uint32_t)(switches))
#define TW_MATRIX_OP_OF(word) ((word)&15U)
#define TW_MATRIX_AXIS_OF(word) ((word) >> 4 & 3U)
#define TW_MATRIX_PHASES_OF(word) ((word) >> 6 & 7U)

/* Switches that MATH_INIT sets. */
#define TW_MATRIX_ACCUMULATE 0x200U   /* add and subtract add to Dest */
#define TW_MATRIX_TRANSPOSE_A 0x400U  /* SrcA is turned first */
#define TW_MATRIX_FACES_STAY 0x10000U /* a copy that turns SrcA does so within each face */
/* Switches of both MATH_INIT and MATH: this operand is the Dest tile, not an unpacked one. */
#define TW_MATRIX_DEST_TO_A 0x800U
#define TW_MATRIX_DEST_TO_B 0x1000U
/* A switch of UNPACK alone: the fast tilize, which carries 16 bits whatever Dest's width. */
#define TW_MATRIX_FAST 0x20000U
/* Switches of MATH alone. */
#define TW_MATRIX_KEEP_A 0x2000U /* the operand stays for the next operation */
#define TW_MATRIX_KEEP_B 0x4000U
#define TW_MATRIX_IN_BLOCK 0x8000U /* a step of a block call, which needs no set-up of its own */

typedef enum {
    TW_PACK_ACCUMULATE,  /* 0 or 1: add to what L1 holds */
    TW_PACK_REDUCE_MASK, /* a tw_axis: zero all but the reduction's result */
    TW_PACK_FAST_TILIZE, /* 0 or 1: a 32-bit Dest is read as bf16, so block floats are packed precisely */
    TW_PACK_RELU         /* the vendor's word: the mode in the low bits, the threshold in the high half */
} tw_pack_setting;
