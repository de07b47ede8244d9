/* What the tile arithmetic does not model, by name. */
#include "spec/formats.h"
#include "tile/formats/matrix_words.h"
#include "tile/vector/vector.h"

static const char *format_refusal(uint32_t dtype, bool fp32_dest) {
    if (tw_is_wide_integer(dtype)) {
        return NULL;
    }
    if (dtype == TW_TF32 && !fp32_dest) {
        return "a tf32 tile with a 16-bit Dest (set fp32_dest_acc_en)";
    }
    if (dtype == TW_UINT8 && !fp32_dest) {
        return "a uint8 tile in a 16-bit Dest (set fp32_dest_acc_en)";
    }
    return tw_is_float(dtype) || tw_is_narrow_integer(dtype) ? NULL
                                                             : "a tile in a format such as fp16, fp8, bfp2 or int8";
}

static const char *unpack_refusal(const tw_unpack_job *job, bool fp32_dest) {
    if (job->row_bytes && tw_is_block_float(job->dtype)) {
        return "tilize from a block float format";
    }
    if (job->narrow && !tw_is_float(job->dtype)) {
        return "fast_tilize of integers";
    }
    if (job->first_row >= TW_TILE) {
        return "a broadcast of a row past the tile's 32";
    }
    if (job->first_row && tw_is_block_float(job->dtype)) {
        return "a broadcast of a block float row other than the first, which garbles the row,";
    }
    if (job->direct && job->dtype == TW_FLOAT32 && !fp32_dest) {
        return "UnpackToDestFp32 into a 16-bit Dest, which garbles the tile (set fp32_dest_acc_en),";
    }
    return format_refusal(job->dtype, fp32_dest);
}

static const char *broadcast_refusal(const tw_matrix_job *job, bool fp32_dest) {
    const uint32_t dtype = job->dtype[TW_SRC_B];
    if (tw_is_narrow_integer(dtype)) {
        return "unary_bcast of uint16 or uint8";
    }
    if (tw_is_wide_integer(dtype) && !fp32_dest) {
        return "unary_bcast of 32-bit integers into a 16-bit Dest (set fp32_dest_acc_en)";
    }
    if (fp32_dest && TW_MATRIX_AXIS_OF(job->word) == TW_AXIS_ROW &&
        (dtype == TW_BFLOAT16 || tw_is_block_float(dtype))) {
        return "unary_bcast of a row of bf16 or block floats into a 32-bit Dest, which garbles the tile,";
    }
    return NULL;
}

static const char *matrix_refusal(const tw_matrix_job *job, bool fp32_dest) {
    const tw_matrix_op op = TW_MATRIX_OP_OF(job->word);
    const bool reduces = op == TW_MATRIX_SUM || op == TW_MATRIX_MAX;
    const bool multiplies = tw_has_fidelity(job->word);
    if (op == TW_MATRIX_NONE || op >= TW_MATRIX_OP_COUNT) {
        return "this operation of the matrix unit";
    }
    if (tw_is_matrix_arithmetic(job->word) &&
        !(tw_is_float(job->dtype[TW_SRC_A]) && tw_is_float(job->dtype[TW_SRC_B]))) {
        return "integer arithmetic on the matrix unit";
    }
    if (multiplies && (TW_MATRIX_PHASES_OF(job->word) < 1 || TW_MATRIX_PHASES_OF(job->word) > 4)) {
        return "a fidelity other than LoFi, HiFi2, HiFi3 or HiFi4";
    }
    if (op == TW_MATRIX_MATMUL && (TW_MATRIX_AXIS_OF(job->word) || tw_reuses_dest(job->word))) {
        return "a matmul with a broadcast or with Dest as an operand";
    }
    if ((reduces || op == TW_MATRIX_BROADCAST) && TW_MATRIX_AXIS_OF(job->word) == TW_AXIS_NONE) {
        return "a reduction or broadcast along no axis";
    }
    return op == TW_MATRIX_BROADCAST ? broadcast_refusal(job, fp32_dest) : NULL;
}

static const char *relu_refusal(const tw_pack_job *job) {
    const uint32_t mode = TW_RELU_MODE_OF(job->relu);
    if (mode > TW_RELU_UP_TO_THRESHOLD) {
        return "this mode of the packer's ReLU";
    }
    if (mode != TW_RELU_OFF && job->relu & TW_SIGN) {
        return "the packer's ReLU with a negative threshold";
    }
    const bool plain_on_int32 = mode == TW_RELU_PLAIN && job->dtype == TW_INT32;
    return mode == TW_RELU_OFF || tw_is_float(job->dtype) || plain_on_int32 ? NULL
                                                                            : "this ReLU of the packer on integers";
}

static const char *pack_refusal(const tw_pack_job *job, bool fp32_dest) {
    if (job->dtype == TW_TF32) {
        return "packing to tf32";
    }
    if (job->dtype == TW_UINT16 && fp32_dest) {
        return "packing uint16 from a 32-bit Dest";
    }
    if (job->row_bytes && tw_is_block_float(job->dtype)) {
        return "untilize to a block float format";
    }
    if (job->accumulate && job->dtype != TW_FLOAT32 && job->dtype != TW_BFLOAT16) {
        return "accumulation in L1 in a format other than fp32 or bf16";
    }
    const char *refusal = format_refusal(job->dtype, fp32_dest);
    return refusal ? refusal : relu_refusal(job);
}

const char *tw_job_refusal(const tw_job *job) {
    switch ((tw_job_kind)job->kind) {
    case TW_JOB_UNPACK:
        return unpack_refusal(&job->unpack, job->fp32_dest);
    case TW_JOB_MATRIX:
        return matrix_refusal(&job->matrix, job->fp32_dest);
    case TW_JOB_VECTOR:
        return tw_vector_refusal(&job->vector, job->fp32_dest);
    case TW_JOB_PACK:
        return pack_refusal(&job->pack, job->fp32_dest);
    case TW_JOB_CLEAR:
        break;
    }
    return NULL;
}
