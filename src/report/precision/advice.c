#include "report/precision/advice.h"

#include "spec/formats.h"
#include "tile/formats/matrix_words.h"
#include "tile/formats/vector_words.h"

const char *tw_loss_cause_name(tw_loss_cause cause) {
    static const char *const names[TW_CAUSE_COUNT] = {
        [TW_CAUSE_OPERAND_CUT] = "operand cut",           [TW_CAUSE_FIDELITY] = "fidelity",
        [TW_CAUSE_MATRIX_UNIT] = "matrix unit",           [TW_CAUSE_NARROW_DEST] = "16-bit Dest",
        [TW_CAUSE_PACK_FORMAT] = "pack format",           [TW_CAUSE_CONVERSION] = "conversion",
        [TW_CAUSE_BOUNDED_FUNCTION] = "bounded function", [TW_CAUSE_APPROXIMATE_FUNCTION] = "approximate function"};
    return (size_t)cause < TW_CAUSE_COUNT ? names[cause] : "unknown";
}

const char *tw_operation_name(const tw_job *job) {
#define NAME(op, text, uses_a, uses_b) text,
    static const char *const matrix_names[] = {TW_MATRIX_OPS(NAME)};
#undef NAME
    if (job->kind == TW_JOB_MATRIX) {
        return matrix_names[TW_MATRIX_OP_OF(job->matrix.word)];
    }
    if (job->kind == TW_JOB_VECTOR) {
        return tw_vector_describe(job->vector.word).name;
    }
    if (job->kind == TW_JOB_PACK) {
        return job->pack.accumulate ? "accumulating pack" : "pack";
    }
    return job->kind == TW_JOB_UNPACK ? "unpack" : "clear";
}

/* What the matrix unit cannot do precisely, the vector unit can, or else two matmuls on halves of the bits. */
static const char *way_round(uint32_t word) {
    const tw_matrix_op op = TW_MATRIX_OP_OF(word);
    if (op == TW_MATRIX_MATMUL) {
        return "no setting helps; splitting each operand into a high and a low bf16 part does (see pack_kcat)";
    }
    if (op == TW_MATRIX_SUM || op == TW_MATRIX_MAX) {
        return "reduce on the vector unit (sfpu_reduce), with the CB set to UnpackToDestFp32";
    }
    return "compute on the vector unit (add_binary_tile, mul_binary_tile), with the CBs set to UnpackToDestFp32";
}

static const char *remedy_for_cut(const tw_job *job) {
    const uint32_t word = job->matrix.word;
    if (!tw_is_matrix_arithmetic(word)) {
        return job->fp32_dest ? "set this CB's unpack_to_dest_mode to UnpackToDestFp32"
                              : "set fp32_dest_acc_en, and this CB's unpack_to_dest_mode to UnpackToDestFp32";
    }
    if (!job->fp32_dest) {
        return "set fp32_dest_acc_en, with which fp32 operands keep 10 mantissa bits and not 7";
    }
    const bool has_bf16_register = !tw_is_wide_float(job->matrix.dtype[0]) || !tw_is_wide_float(job->matrix.dtype[1]);
    if (has_bf16_register && (tw_reuses_dest(word) || TW_MATRIX_OP_OF(word) == TW_MATRIX_MAX)) {
        return "make the other operand's CB fp32: values pass through its register, which keeps 7 mantissa bits";
    }
    return way_round(word);
}

static const char *remedy_for_pack(const tw_pack_job *pack) {
    if (pack->dtype == TW_BFLOAT16) {
        return "make the output CB fp32";
    }
    return pack->dtype == TW_BFLOAT8_B ? "make the output CB bf16" : "make the output CB bfp8_b or bf16";
}

static const char *remedy_for_function(tw_vector_facts facts) {
    if (facts.accuracy == TW_ACCURACY_APPROXIMATE) {
        return facts.is_modelled ? "turn off math_approx_mode and the call's own switch"
                                 : "none; it is computed accurately here, so the results here do not show this error";
    }
    return facts.is_modelled ? "none" : "none; it is computed accurately here, so the card's last bits may differ";
}

const char *tw_remedy_for(tw_loss_cause cause, const tw_job *job) {
    switch (cause) {
    case TW_CAUSE_OPERAND_CUT:
        return remedy_for_cut(job);
    case TW_CAUSE_FIDELITY:
        return "set math_fidelity to HiFi4";
    case TW_CAUSE_MATRIX_UNIT:
        return TW_MATRIX_OP_OF(job->matrix.word) == TW_MATRIX_MATMUL
                   ? "no setting helps: each product is rounded to the scale of the largest of its eight"
                   : way_round(job->matrix.word);
    case TW_CAUSE_NARROW_DEST:
        return "set fp32_dest_acc_en";
    case TW_CAUSE_PACK_FORMAT:
        return remedy_for_pack(&job->pack);
    case TW_CAUSE_CONVERSION:
        return "the kernel asks for bf16 here; keep the value in fp32";
    case TW_CAUSE_BOUNDED_FUNCTION:
    case TW_CAUSE_APPROXIMATE_FUNCTION:
        return remedy_for_function(tw_vector_describe(job->vector.word));
    case TW_CAUSE_COUNT:
        break;
    }
    return "";
}
