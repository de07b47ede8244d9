/* What the control side tells the datapath. Every row, address and format in a record is resolved and in range.
 *
 * SrcA, SrcB and the packer's pipeline hold each datum as an fp32 pattern. A format with five exponent bits keeps them,
 * with its own bias, in the low bits of that exponent field. An 8-bit integer is a sign, and a magnitude in the ten
 * highest mantissa bits. */
#pragma once

#include "front/hw/tensix/sfpu/sfpu.h"
#include "front/hw/tensix/tensix.h"

/* Records number the rows of Src through both banks of SrcA, and then both of SrcB. */
enum { TW_BANK_ROWS = 64, TW_SRC_ROWS = 4 * TW_BANK_ROWS, TW_FACE_ROWS = 16 };

typedef enum {
    TW_RECORD_VECTOR,
    TW_RECORD_UNPACK,
    TW_RECORD_PACK,
    TW_RECORD_FILL_BANK,
    TW_RECORD_ZERO_FLAGS,
    /* The rest are tw_matrix_record. */
    TW_RECORD_MATMUL,
    TW_RECORD_ADD,
    TW_RECORD_MULTIPLY,
    TW_RECORD_MAX_POOL,
    TW_RECORD_SRC_TO_DEST,
    TW_RECORD_DEST_TO_SRC,
    TW_RECORD_B_TO_A,
    TW_RECORD_TRANSPOSE,
    TW_RECORD_SHIFT,
} tw_record_kind;

enum { TW_RECORD_OPS = 6 };

typedef struct {
    uint8_t kind, count;
    uint32_t shared_count;
    const tw_sfpu_op *shared; /* a routine's, which run after the record's own */
    tw_sfpu_op ops[TW_RECORD_OPS];
} tw_vector_record;

/* ---- The matrix unit ---- */

enum {
    TW_MODE_WORDS = 1 << 0, /* the 32-bit view of Dest */
    TW_MODE_FP16 = 1 << 1,  /* five exponent bits */
    TW_MODE_INT8 = 1 << 2,
    TW_MODE_A_TF32 = 1 << 3, /* ten mantissa bits count, not seven */
    TW_MODE_B_TF32 = 1 << 4,
    TW_MODE_B_FP16 = 1 << 5,
    TW_MODE_KEEP_DENORMALS = 1 << 6,
    TW_MODE_IGNORE_ZERO_FLAGS = 1 << 7,
    TW_MODE_ONE_ROW = 1 << 8, /* broadcasts */
    TW_MODE_ONE_COLUMN = 1 << 9,
    TW_MODE_ACCUMULATE = 1 << 10,
    TW_MODE_SUBTRACT = 1 << 11,
    TW_MODE_LOW_HALF = 1 << 12,
    TW_MODE_ARGMAX = 1 << 13,
    TW_MODE_ROTATE = 1 << 14,
};

/* What adjacent instructions must have in common to share a record. */
typedef struct {
    uint8_t kind, rows;
    uint16_t mode;
} tw_matrix_form;

/* One instruction. A move between Dest and either Src has its row in `a_row`. */
typedef struct {
    uint32_t dest_row : 10, phase : 6, a_row : 8, b_row : 8;
} tw_matrix_step;

enum { TW_MATRIX_STEPS = 14 };

typedef struct {
    tw_matrix_form form;
    uint16_t blocked_columns; /* that a move leaves alone */
    uint16_t count;
    tw_matrix_step steps[TW_MATRIX_STEPS];
} tw_matrix_record;

typedef struct {
    uint8_t kind, first_row;
    uint32_t datum;
} tw_fill_record;

/* Flags are numbered by rows of cells. With `words`, only those that belong to rows of words change. */
typedef struct {
    uint8_t kind, is_zero, words;
    uint16_t first, count;
} tw_flags_record;

/* ---- The unpackers ---- */

typedef enum {
    TW_UNPACK_FP32,
    TW_UNPACK_TF32,
    TW_UNPACK_FP32_TO_BF16,
    TW_UNPACK_FP32_TO_FP16,
    TW_UNPACK_BF16,
    TW_UNPACK_FP16,
    TW_UNPACK_INT16,
    TW_UNPACK_BFP,
    TW_UNPACK_BFP_A,
    TW_UNPACK_FP8_E5M2,
    TW_UNPACK_FP8_E4M3,
    TW_UNPACK_INT8,
    TW_UNPACK_UINT8,
    TW_UNPACK_ZERO,
} tw_unpack_conversion;

typedef enum { TW_TO_SRC, TW_TO_SRC_TRANSPOSED, TW_TO_WORDS, TW_TO_CELLS, TW_TO_FP16_CELLS } tw_unpack_target;

typedef struct {
    uint8_t kind, conversion, datum_bits, target;
    uint8_t bank_row; /* the first row of the bank, within which rows wrap */
    bool forces_exponent;
    uint8_t forced_exponent;
    uint8_t run_shift;        /* L1 holds runs of 2^run_shift datums, 16 or more, ... */
    uint32_t run_stride_bits; /* ... this far apart */
    uint32_t first_bit;
    uint32_t first_exponent; /* in sixteenths of a byte, one for each datum */
    uint32_t count;
    uint32_t first_output; /* 16 times the row, plus the column */
} tw_unpack_record;

/* ---- The packer ---- */

/* The early conversion, of what was read from Dest. */
typedef enum {
    TW_EARLY_CUT,
    TW_EARLY_ROUND,
    TW_EARLY_FP16_CUT,
    TW_EARLY_FP16_ROUND,
    TW_EARLY_BF16_TO_FP16,
    TW_EARLY_INT16,
    TW_EARLY_INT8,
    TW_EARLY_UINT8,
    TW_EARLY_LOW_INT8,
    TW_EARLY_LOW_UINT8,
} tw_early_conversion;

/* The late conversion's change of the exponent's width. */
typedef enum { TW_LATE_KEEP, TW_LATE_FLUSH, TW_LATE_NARROW, TW_LATE_WIDEN, TW_LATE_WIDEN_AND_FLUSH } tw_late_conversion;

typedef enum {
    TW_ENCODE_FP32,
    TW_ENCODE_INT32,
    TW_ENCODE_BF16,
    TW_ENCODE_INT16,
    TW_ENCODE_FP16,
    TW_ENCODE_FP8_E5M2,
    TW_ENCODE_FP8_E4M3,
    TW_ENCODE_INT8,
    TW_ENCODE_UINT8,
    TW_ENCODE_BLOCKS,
} tw_encoding;

typedef enum { TW_PACK_NO_RELU, TW_PACK_RELU_AT_ZERO, TW_PACK_RELU_ABOVE, TW_PACK_RELU_UP_TO } tw_pack_relu;

typedef struct {
    uint8_t early, late, encoding, datum_bits;
    uint8_t amount; /* the mantissa bits that the early conversion keeps, or an integer's shift */
    uint8_t least_exponent;
    bool words, ignores_zero_flags, masks_to_infinity, accumulates;
    uint16_t relu;
    uint32_t relu_threshold;
} tw_pack_form;

/* Rows of Dest that share an edge mask. */
typedef struct {
    uint16_t first_row, edge_mask;
    uint8_t rows, stride;
} tw_pack_span;

enum { TW_PACK_SPANS = 6, TW_PACK_ROWS = 64, TW_ALL_COLUMNS = 0xFFFF };

typedef struct {
    uint8_t kind, span_count;
    uint16_t columns; /* a bit for each that is packed; all of them for a block format */
    tw_pack_form form;
    uint32_t address, exponent_address;
    tw_pack_span spans[TW_PACK_SPANS]; /* TW_PACK_ROWS rows at most */
} tw_pack_record;

typedef union {
    uint8_t kind;
    tw_vector_record vector;
    tw_matrix_record matrix;
    tw_fill_record fill;
    tw_flags_record flags;
    tw_unpack_record unpack;
    tw_pack_record pack;
    uint64_t words[TW_TENSIX_RECORD_BYTES / sizeof(uint64_t)];
} tw_tensix_record;

_Static_assert(sizeof(tw_tensix_record) == TW_TENSIX_RECORD_BYTES, "the owner copies this many bytes");
