/* The instructions of hand-written vector code that compute. The commonest are here in full; the rest are formulas. */
#pragma once

#include "front/api/sfpi/call.h"
#include "tile/vector/formulas.h"
#include "tw_abi/vector_ops.h"

typedef enum { SIMPLE, IMMEDIATE, MULTIPLIER, TEST } instruction_class;

#define COMPUTATION_ROW(name, operands, formula, class) {operands, TW_FORMULA_##formula, class},
static const struct { uint8_t operands, formula, class; } computations[] = {TW_SFPI_COMPUTATIONS(COMPUTATION_ROW)};

TW_INLINE tw_sfpi_value *apply(const call *now, tw_formula formula, tw_sfpi_value *const values[], uint32_t count) {
    tw_sfpi_value *result = fresh_value(now);
    tw_formula_input inputs[TW_FORMULA_INPUTS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        inputs[i] = (tw_formula_input){values[i]->at, ~0U};
        result->taint |= values[i]->taint;
    }
    const uint32_t switches = now->code & TW_SFPI_UNSIGNED ? TW_VECTOR_UNSIGNED : 0;
    tw_formulas(now->context->simd)[formula](inputs, switches, result->at, TW_LANES);
    return result;
}

TW_INLINE tw_sfpi_value *negated(const call *now, const tw_sfpi_value *value) {
    tw_sfpi_value *result = fresh_value(now);
    FOR_LANES(lane) { v_store(result->at + lane, lanes_of(value, lane) ^ TW_SIGN); }
    result->taint = value->taint;
    return result;
}

TW_INLINE tw_sfpi_value *product(const call *now, tw_sfpi_value *left, tw_sfpi_value *right) {
    tw_sfpi_value *result = fresh_value(now);
    result->factors[0] = left;
    result->factors[1] = right;
    result->fuses = true;
    result->taint = left->taint | right->taint;
    now->sfpi->unfinished = result;
    return result;
}

TW_INLINE tw_sfpi_value *multiplication(const call *now) {
    tw_sfpi_value *left = operand(now, 0, false);
    tw_sfpi_value *right = operand(now, 1, false);
    read_value(now, left);
    read_value(now, right);
    charge(now, 1);
    return product(now, left, right);
}

/* The multiplier negates its operands for nothing. */
TW_INLINE tw_sfpi_value *negate(const call *now) {
    tw_sfpi_value *value = operand(now, 0, false);
    if (value->fuses) {
        return product(now, negated(now, value->factors[0]), value->factors[1]);
    }
    read_value(now, value);
    charge(now, 1);
    return negated(now, value);
}

/* The product's cycle, which has been charged, pays for the sum too. The signs are those of the two terms. */
TW_INLINE void fuse(const call *now, tw_sfpi_value *term, uint32_t term_sign, tw_sfpi_value *addend,
                    uint32_t addend_sign, tw_sfpi_value *result) {
    term->fuses = false;
    read_value(now, addend);
    FOR_LANES(lane) {
        v_store(result->at + lane,
                multiply_add(lanes_of(term->factors[0], lane) ^ term_sign, lanes_of(term->factors[1], lane),
                             lanes_of(addend, lane) ^ addend_sign));
    }
}

/* Of two products the left one is fused, and the right one takes its sign into a factor. */
TW_INLINE tw_sfpi_value *sum(const call *now, uint32_t right_sign) {
    tw_sfpi_value *left = operand(now, 0, false);
    tw_sfpi_value *right = operand(now, 1, false);
    if (right_sign && left->fuses && right->fuses && left != right) {
        right = product(now, negated(now, right->factors[0]), right->factors[1]);
        right_sign = 0;
    }
    tw_sfpi_value *result = fresh_value(now);
    if ((left->fuses || right->fuses) && left != right) {
        const bool on_left = left->fuses;
        fuse(now, on_left ? left : right, on_left ? 0 : right_sign, on_left ? right : left, on_left ? right_sign : 0,
             result);
    } else {
        read_value(now, left);
        read_value(now, right);
        charge(now, 1);
        FOR_LANES(lane) { v_store(result->at + lane, add(lanes_of(left, lane), lanes_of(right, lane) ^ right_sign)); }
    }
    result->taint = left->taint | right->taint;
    now->sfpi->unfinished = result;
    return result;
}

TW_INLINE uint32_t mask_of(const tw_sfpi_value *truths) {
    uint32_t mask = 0;
    FOR_LANES(lane) { mask |= v_lane_bits(lanes_of(truths, lane) != 0) << lane; }
    return mask;
}

TW_INLINE void refuse_random_rounding(const call *now, const tw_sfpi_value *integers) {
    for (uint32_t lane = 0; lane < TW_LANES; lane++) {
        const uint32_t size = integers->at[lane] & ~TW_SIGN;
        if ((uint32_t)(float)size != size) {
            now->result->refusal = "stochastic rounding";
        }
    }
}

TW_INLINE uint32_t compute(const call *now, tw_sfpi_instruction instruction) {
    const instruction_class class = computations[instruction].class;
    const uint32_t count = computations[instruction].operands;
    tw_sfpi_value *const zero = &now->sfpi->pool.values[TW_ZERO];
    tw_sfpi_value *values[] = {zero, zero, zero};
    for (uint32_t i = 0; i < count; i++) {
        values[i] = operand(now, i, class == IMMEDIATE);
    }
    for (uint32_t i = 0; i < count; i++) {
        read_value(now, values[i]);
    }
    /* A test is followed by an instruction that enables the lanes again. */
    charge(now, class == TEST ? 2 : 1);
    if (now->code & TW_SFPI_STOCHASTIC) {
        refuse_random_rounding(now, values[0]);
    }
    const tw_sfpi_value *result = apply(now, computations[instruction].formula, values, count);
    now->sfpi->unfinished = class == MULTIPLIER ? result : NULL;
    return class == TEST ? mask_of(result) : tw_values_handle(&now->sfpi->pool, result);
}
