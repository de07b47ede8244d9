/* One SFPI call in progress, and its operands. Like the other lanes_*.h of this kind, it is built for each SIMD form.
 */
#pragma once

#include "front/api/sfpi/state.h"
#include "tile/vector/arithmetic.h"

#define FOR_LANES(lane) TW_UNROLL for (uint32_t lane = 0; (lane) < TW_LANES; (lane) += TW_WIDTH)

TW_INLINE vbits lanes_of(const tw_sfpi_value *value, uint32_t lane) { return v_load(value->at + lane); }
TW_INLINE vint enabled(uint32_t mask, uint32_t lane) { return v_lanes_of(mask >> lane); }

typedef struct {
    tw_sfpi *sfpi;
    const tw_sfpi_context *context;
    uint32_t code;
    const uint32_t *operands;
    tw_sfpi_result *result;
} call;

TW_INLINE void charge(const call *now, uint32_t cycles) {
    now->result->cycles += cycles;
    if (cycles) {
        now->sfpi->unfinished = NULL;
    }
}

TW_INLINE tw_sfpi_value *fresh_value(const call *now) { return tw_values_take(&now->sfpi->pool); }

/* An instruction loads 16 bits, and the card holds three numbers ready. */
TW_INLINE uint32_t cycles_to_load(uint32_t scalar) {
    if (scalar == 0 || (scalar & ~TW_SIGN) == TW_ONE) {
        return 0;
    }
    return scalar << 16 == 0 || scalar + 0x8000 < 0x18000 ? 1 : 2;
}

/* After a fault it gives zeros, so that the caller need not stop. */
TW_INLINE tw_sfpi_value *operand(const call *now, uint32_t index, bool may_be_immediate) {
    tw_sfpi_values *pool = &now->sfpi->pool;
    if (now->code & TW_SFPI_SCALAR(index)) {
        charge(now, may_be_immediate ? 0 : cycles_to_load(now->operands[index]));
        tw_sfpi_value *scalar = fresh_value(now);
        FOR_LANES(lane) { v_store(scalar->at + lane, v_splat(now->operands[index])); }
        return scalar;
    }
    tw_sfpi_value *value = tw_values_find(pool, now->operands[index]);
    if (!value) {
        now->result->fault = "a vector is used before it has a value";
        return &pool->values[TW_ZERO];
    }
    return value;
}

/* A product is worked out only now, as most are fused into a sum and never read. */
TW_INLINE tw_sfpi_value *worked_out(tw_sfpi_value *value) {
    if (value->factors[0]) {
        FOR_LANES(lane) {
            v_store(value->at + lane, multiply(lanes_of(value->factors[0], lane), lanes_of(value->factors[1], lane)));
        }
        value->factors[0] = NULL;
        value->fuses = false;
    }
    return value;
}

/* Whether a product that has not been worked out loses bits when it is rounded. */
TW_INLINE bool is_inexact(const tw_sfpi_value *product) {
    uint32_t lanes = 0;
    FOR_LANES(lane) {
        const vbits left = lanes_of(product->factors[0], lane);
        const vbits right = lanes_of(product->factors[1], lane);
        const vbits rest = multiply_add(left, right, multiply(left, right) ^ TW_SIGN);
        lanes |= v_lane_bits(((rest & ~TW_SIGN) != 0) & ~is_special(rest));
    }
    return lanes;
}

TW_INLINE tw_sfpi_value *read_value(const call *now, tw_sfpi_value *value) {
    charge(now, value == now->sfpi->unfinished);
    if (value->factors[0] && !value->fuses && is_inexact(value)) {
        now->result->rereads_fused = true;
    }
    return worked_out(value);
}
