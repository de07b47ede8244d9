/* The matrix unit's arithmetic in its general form: one instruction at a time, for any format and any operands.
 * The fast forms fall back on it, and are tested against it. */
#pragma once

#include "front/hw/tensix/datapath/moves.h"
#include "tile/matrix/eltwise_vector.h"

TW_INLINE uint32_t operand_bits(uint32_t mode, uint32_t tf32_flag) {
    if (mode & (TW_MODE_FP16 | TW_MODE_INT8)) {
        return FP16_BITS;
    }
    return mode & tf32_flag ? TW_TF32_BITS : TW_BF16_BITS;
}

TW_INLINE uint32_t a_bits(uint32_t mode) { return operand_bits(mode, TW_MODE_A_TF32); }
TW_INLINE uint32_t b_bits(uint32_t mode) { return operand_bits(mode, TW_MODE_B_TF32 | TW_MODE_B_FP16); }

/* ---- Integers ---- */

/* The bits of an 8-bit integer's magnitude that each phase multiplies. SrcA's two highest are never used. */
TW_INLINE uint32_t integer_slice_of_a(size_t phase) { return slice_of_a(phase) ? 0x1F : 0xE0; }
TW_INLINE uint32_t integer_slice_of_b(size_t phase) { return slice_of_b(phase) ? 0xF : 0x3F0; }

TW_INLINE vint integer_operand(vbits x, uint32_t slice_bits, uint32_t mode) {
    return v_signed_as((vint)(flush_in_mode(x, mode) >> 13 & slice_bits), x);
}

TW_INLINE vint integer_product(vbits a, vbits b, size_t phase, uint32_t mode) {
    return integer_operand(a, integer_slice_of_a(phase), 0) * integer_operand(b, integer_slice_of_b(phase), mode);
}

TW_INLINE vbits accumulate_integer(vbits dest, vint n) {
    return sign_and_magnitude(add_saturating(integer_of(dest), n));
}

/* ---- Floats ---- */

/* An fp16 Dest has ten mantissa bits, no infinity, and saturates. */
TW_INLINE vbits accumulate_fp16(vbits cell, const term *terms, size_t count) {
    const term sum = aligned_sum(fp16_of_cell(cell), terms, count, false);
    const vbits rounded = ((vbits)v_to_float(sum.integer) + 0x1000) & TW_TF32_BITS;
    const vint scale = sum.exponent - 137;
    const vint exponent = v_exponent(rounded) + scale;
    const vbits result =
        v_where(exponent < 32, rounded + ((vbits)scale << 23), (rounded & TW_SIGN) | (FP16_BITS & ~TW_SIGN));
    return cell_of_fp16(v_zero_unless(v_min(v_abs(sum.integer), exponent) > 0, result));
}

TW_INLINE vbits accumulate_in_mode(vbits dest, const term *terms, size_t count, uint32_t mode) {
    if (mode & TW_MODE_WORDS) {
        return accumulate(dest, terms, count, true);
    }
    return mode & TW_MODE_FP16 ? accumulate_fp16(dest, terms, count) : accumulate(dest, terms, count, false);
}

/* What turns the sum of two fp16 exponents, less 127, into Dest's bias. */
TW_INLINE int32_t product_rebias(uint32_t mode) {
    return !(mode & TW_MODE_FP16) ? 0 : mode & TW_MODE_WORDS ? 2 * FP16_BIAS_GAP : FP16_BIAS_GAP;
}

/* An absent product counts as having two zero exponents. Only fp16 into fp32 makes that a positive one. */
TW_INLINE term product_term(vint integer, vint exponent, size_t phase, uint32_t mode) {
    return term_of(integer, v_max(exponent, v_splat_int(-127)) + product_rebias(mode) - exponent_drop(phase));
}

static __attribute__((noinline)) vbits multiply_vector(vbits dest, vbits a, vbits b, size_t phase, uint32_t mode) {
    if (mode & TW_MODE_INT8) {
        return accumulate_integer(dest, integer_product(a, b, phase, mode));
    }
    /* Without the flush, a zero exponent of SrcB is an ordinary one. */
    const vint counts = v_has_exponent(a) & (mode & TW_MODE_KEEP_DENORMALS ? ~(vint){0} : v_has_exponent(b));
    const vint exponent = (vint)v_zero_unless(counts, (vbits)(v_exponent(a) + v_exponent(b))) - 127;
    const term product = product_term(product_integer(a, b, phase) & counts, exponent, phase, mode);
    return accumulate_in_mode(dest, &product, 1, mode);
}

static __attribute__((noinline)) vbits add_in_mode(vbits dest, vbits a, vbits b, uint32_t mode) {
    if (mode & TW_MODE_INT8) {
        return accumulate_integer(dest, integer_operand(a, 0x3FF, 0) + integer_operand(b, 0x3FF, mode));
    }
    const vint has_b = mode & TW_MODE_KEEP_DENORMALS ? b != 0 : v_has_exponent(b);
    term sum = sum_term(a, v_mantissa(a), b, (vint)v_zero_unless(has_b, (b & TW_FRACTION) | TW_HIDDEN_BIT));
    if ((mode & TW_MODE_FP16) && (mode & TW_MODE_WORDS)) {
        sum.exponent += FP16_BIAS_GAP + ((sum.exponent == 0) & -15);
    }
    const vbits of_dest = mode & TW_MODE_FP16 && !(mode & TW_MODE_WORDS) ? fp16_of_cell(dest) : dest;
    return v_zero_unless((sum.exponent > 0) | v_has_exponent(of_dest), accumulate_in_mode(dest, &sum, 1, mode));
}

/* One vector of Dest plus a row of SrcB times 16 rows of SrcA. */
static __attribute__((noinline)) vbits dot_vector(vbits dest, const uint32_t *of_a, const uint32_t *of_b, size_t phase,
                                                  uint32_t mode) {
    uint32_t a[FACE * TW_WIDTH];
    uint32_t b[FACE];
    vint integer_sum = {0};
    for (size_t k = 0; k < FACE; k++) {
        vbits x = v_load(of_a + k * ROW) & a_bits(mode);
        b[k] = of_b[k] & b_bits(mode);
        if (mode & TW_MODE_INT8) {
            integer_sum += integer_product(x, v_splat(b[k]), phase, mode);
        } else if (mode & TW_MODE_FP16) {
            /* SrcA takes the whole change of bias, which its exponent field has room for. */
            x += v_zero_unless(v_has_exponent(x), v_splat((uint32_t)product_rebias(mode) << 23));
        }
        v_store(a + k * TW_WIDTH, x);
    }
    if (mode & TW_MODE_INT8) {
        return accumulate_integer(dest, integer_sum);
    }
    term terms[MAX_PHASES][2];
    for (size_t group = 0; group < 2; group++) {
        sum_group(terms, (strand){a, TW_WIDTH}, (strand){b, 0}, group, phase + 1);
        const term nothing = product_term((vint){0}, v_splat_int(-127), phase, mode);
        terms[phase][group].exponent = v_max(terms[phase][group].exponent, nothing.exponent);
    }
    return accumulate_in_mode(dest, terms[phase], 2, mode);
}

static void run_plain_step(tw_datapath *datapath, tw_matrix_form form, tw_matrix_step step) {
    const uint32_t mode = form.mode;
    const dest_view view = view_in_mode(datapath, step.dest_row, mode);
    const uint32_t *of_a = datapath->src[step.a_row];
    const uint32_t *of_b = datapath->src[step.b_row];
    const bool alternates = form.kind == TW_RECORD_MATMUL && mode & TW_MODE_ONE_ROW;
    for (size_t row = 0; row < form.rows; row += 1U + alternates) {
        for (size_t column = 0; column < ROW; column += TW_WIDTH) {
            vbits x = mode & TW_MODE_ACCUMULATE ? dest_load(view, row, column) : v_splat(0);
            const vbits a = v_load(of_a + row * ROW + column) & a_bits(mode);
            const vbits b = broadcast_load(of_b, row, column, mode) & b_bits(mode);
            if (form.kind == TW_RECORD_MATMUL) {
                x = dot_vector(x, of_a + column, alternates ? of_b : of_b + row * ROW, step.phase, mode);
            } else if (form.kind == TW_RECORD_MULTIPLY) {
                x = multiply_vector(x, a, b, step.phase, mode);
            } else {
                x = add_in_mode(x, a, b ^ (mode & TW_MODE_SUBTRACT ? TW_SIGN : 0), mode);
            }
            dest_store(view, row, column, x);
        }
        view.is_zero[row] = 0;
    }
}

static void run_plain(tw_datapath *datapath, const tw_matrix_record *record) {
    for (size_t i = 0; i < record->count; i++) {
        run_plain_step(datapath, record->form, record->steps[i]);
    }
}
