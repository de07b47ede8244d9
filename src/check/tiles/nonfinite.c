#include "check/tiles/nonfinite.h"

#include <string.h>

#include "tile/formats/vector_words.h"

enum { EXPONENT_BYTES = 64, SCANNED_BYTES = 64 };

typedef uint32_t four_words __attribute__((vector_size(16)));

#define FP32_EXPONENT 0x7F800000U

/* Adding 1 to an exponent of all ones carries out of it, into the sign's place. */
static bool has_full_exponent(const uint8_t *bytes, uint32_t count, uint32_t exponents) {
    const uint32_t ones = exponents & ~(exponents << 1);
    four_words carries = {0};
    for (uint32_t done = 0; done < count; done += SCANNED_BYTES) {
#pragma GCC unroll 4
        for (size_t offset = 0; offset < SCANNED_BYTES; offset += sizeof carries) {
            four_words words;
            memcpy(&words, bytes + done + offset, sizeof words);
            carries |= (words & exponents) + ones;
        }
    }
    return (carries[0] | carries[1] | carries[2] | carries[3]) & ~exponents;
}

bool tw_unpacks_nonfinite(const tw_check *check, uint32_t core, const tw_job_event *event) {
    const tw_unpack_job *job = &event->job->unpack;
    const uint8_t *tile = check->chip->l1(check->chip, core, job->address, event->bytes);
    if (job->dtype == TW_BFLOAT8_B || job->dtype == TW_BFLOAT4_B) {
        return memchr(tile, 0xFF, EXPONENT_BYTES);
    }
    if (job->dtype != TW_BFLOAT16 && job->dtype != TW_FLOAT32) {
        return false;
    }
    const uint32_t exponents = FP32_EXPONENT | (job->dtype == TW_BFLOAT16 ? FP32_EXPONENT >> 16 : 0);
    const uint32_t runs = job->row_bytes ? TW_TILE : 1;
    for (size_t run = 0; run < runs; run++) {
        if (has_full_exponent(tile + run * job->row_bytes, tw_tile_bytes(job->dtype) / runs, exponents)) {
            return true;
        }
    }
    return false;
}

bool tw_may_give_nonfinite(const tw_vector_job *job, bool takes_difference) {
    static const bool is_singular[TW_VECTOR_OP_COUNT] = {
        [TW_VECTOR_MASK_POSINF] = true,  [TW_VECTOR_DIV] = true,           [TW_VECTOR_DIV_INT] = true,
        [TW_VECTOR_RDIV] = true,         [TW_VECTOR_RDIV_TRUNC] = true,    [TW_VECTOR_RDIV_FLOOR] = true,
        [TW_VECTOR_ADDCDIV] = true,      [TW_VECTOR_FMOD] = true,          [TW_VECTOR_REMAINDER] = true,
        [TW_VECTOR_RECIP] = true,        [TW_VECTOR_SQRT] = true,          [TW_VECTOR_RSQRT] = true,
        [TW_VECTOR_LOG] = true,          [TW_VECTOR_LOG_WITH_BASE] = true, [TW_VECTOR_LOG2] = true,
        [TW_VECTOR_LOG1P] = true,        [TW_VECTOR_XLOGY] = true,         [TW_VECTOR_POWER] = true,
        [TW_VECTOR_POWER_SCALAR] = true, [TW_VECTOR_ASIN] = true,          [TW_VECTOR_ACOS] = true,
        [TW_VECTOR_ACOSH] = true,        [TW_VECTOR_ATANH] = true,         [TW_VECTOR_ERFINV] = true};
    static const bool is_exponential[TW_VECTOR_OP_COUNT] = {
        [TW_VECTOR_EXP] = true,  [TW_VECTOR_EXP2] = true, [TW_VECTOR_EXPM1] = true, [TW_VECTOR_RPOW] = true,
        [TW_VECTOR_SINH] = true, [TW_VECTOR_COSH] = true, [TW_VECTOR_I0] = true,    [TW_VECTOR_I1] = true};
    const uint32_t op = TW_VECTOR_OP_OF(job->word);
    return is_singular[op] || (is_exponential[op] && !takes_difference) ||
           (op == TW_VECTOR_FILL && (job->parameters[0] & FP32_EXPONENT) == FP32_EXPONENT);
}

static tw_mask find_nonfinite(const tw_job_context *context, tw_register_file file, uint32_t index) {
    tw_chip_view *chip = context->check->chip;
    tw_mask found;
    chip->find_nonfinite(chip, context->processor->core, file, index, found.rows);
    return found;
}

void tw_taint_nonfinite(const tw_job_context *context, tw_tainted_operand *operand) {
    tw_tile_taint *elements = &operand->elements;
    const tw_mask found = find_nonfinite(context, (tw_register_file)operand->source, operand->index);
    const tw_mask *padding = tw_mask_of(elements, TW_PADDING);
    const tw_mask *undefined = tw_mask_of(elements, TW_UNDEFINED);
    const tw_mask *earlier = tw_mask_of(elements, TW_SWALLOWED);
    tw_mask tainted;
    TW_EACH_ROW(tainted, earlier->rows[r] | (found.rows[r] & ~padding->rows[r] & ~undefined->rows[r]))
    if (!tw_has_plane(elements, TW_SWALLOWED)) {
        elements->swallowed_at = tw_call_site_of(context->check, context->processor);
    }
    tw_set_plane(elements, TW_SWALLOWED, &tainted);
}

void tw_settle_nonfinite(const tw_job_context *context, tw_register_taint *registers, uint32_t tile) {
    tw_tile_state *dest = &registers->dest[tile];
    const tw_mask found = find_nonfinite(context, TW_IN_DEST, tile);
    const tw_mask *tainted = tw_mask_of(&dest->elements, TW_SWALLOWED);
    tw_mask ordinary;
    TW_EACH_ROW(ordinary, tainted->rows[r] & ~found.rows[r])
    tw_set_plane(&dest->elements, TW_SWALLOWED, &ordinary);
    dest->awaits_settling = false;
    dest->may_be_nonfinite = memcmp(&found, &tw_no_elements, sizeof found) != 0;
}
