/* The instructions of hand-written vector code that move lanes: between values, and to and from Dest. */
#pragma once

#include "front/api/sfpi/call.h"
#include "tile/vector/instructions.h"

enum { ROW_LANES = 8, ROWS = 4, VECTORS_IN_A_TILE = 32 };

TW_INLINE uint32_t choose(uint32_t mask, uint32_t chosen, uint32_t other) { return (chosen & mask) | (other & ~mask); }

/* Costs nothing: the card computes straight into the enabled lanes. */
TW_INLINE tw_sfpi_value *merge(const call *now) {
    tw_sfpi_value *fresh = operand(now, 1, false);
    if (now->operands[0] == TW_NO_VALUE && !(now->code & TW_SFPI_SCALAR(0))) {
        return fresh;
    }
    const tw_sfpi_value *old = worked_out(operand(now, 0, false));
    worked_out(fresh);
    const uint32_t mask = now->operands[2];
    tw_sfpi_value *result = fresh_value(now);
    FOR_LANES(lane) {
        v_store(result->at + lane, v_where(enabled(mask, lane), lanes_of(fresh, lane), lanes_of(old, lane)));
    }
    result->taint = choose(mask, fresh->taint, old->taint);
    return result;
}

TW_INLINE uint32_t rotated_mask(uint32_t mask, bool wraps) {
    return (mask << 1 & 0xFEFEFEFE) | (wraps ? mask >> 7 & 0x01010101 : 0);
}

TW_INLINE tw_sfpi_value *rotate(const call *now) {
    const tw_sfpi_value *value = read_value(now, operand(now, 0, false));
    const bool wraps = !now->operands[1];
    tw_sfpi_value *result = fresh_value(now);
    rotate_rows(result->at, value->at, wraps);
    result->taint = rotated_mask(value->taint, wraps);
    charge(now, 2);
    return result;
}

TW_INLINE void stage(const call *now) {
    for (uint32_t i = 0; i < ROWS - 1; i++) {
        now->sfpi->pool.staged[i] = read_value(now, operand(now, i, false));
    }
    charge(now, 1);
}

TW_INLINE tw_sfpi_value *transposed(const call *now) {
    tw_sfpi_values *pool = &now->sfpi->pool;
    const uint32_t first = now->operands[1] % ROWS * ROW_LANES;
    tw_sfpi_value *last = read_value(now, operand(now, 0, false));
    tw_sfpi_value *result = tw_values_take(pool);
    for (uint32_t row = 0; row < ROWS; row++) {
        const tw_sfpi_value *source = row < ROWS - 1 && pool->staged[row] ? pool->staged[row] : last;
        memcpy(result->at + (size_t)row * ROW_LANES, source->at + first, ROW_LANES * sizeof(uint32_t));
        result->taint |= (source->taint >> first & 255) << row * ROW_LANES;
    }
    return result;
}

/* Finds the vector of Dest that a load or a store names. */
TW_INLINE bool locate(const call *now, tw_sfpi_access access) {
    const tw_sfpi_context *context = now->context;
    const tw_lane_format format = TW_SFPI_FORMAT_OF(now->code);
    const uint32_t vector = now->sfpi->tile * VECTORS_IN_A_TILE + now->sfpi->cursor + now->operands[0];
    if (vector / VECTORS_IN_A_TILE >= context->tiles) {
        now->result->fault = "dst_reg reaches beyond the tiles of Dest that this thread holds";
        return false;
    }
    if (format != TW_SFPI_FLOAT && (format == TW_SFPI_FP32 || format == TW_SFPI_INT32) != context->fp32_dest) {
        now->result->refusal = context->fp32_dest ? "a 16-bit view of dst_reg with fp32_dest_acc_en"
                                                  : "a 32-bit view of dst_reg without fp32_dest_acc_en";
        return false;
    }
    now->result->access = access;
    now->result->tile = context->first_tile + vector / VECTORS_IN_A_TILE;
    now->result->vector = vector % VECTORS_IN_A_TILE;
    charge(now, 1);
    return true;
}

/* Where the pair of columns that holds a lane starts, counted in elements from the start of the tile. */
TW_INLINE size_t pair_at(uint32_t vector, uint32_t lane) {
    const tw_lane_place place = tw_lane_place_of(vector & ~1U, lane);
    return (size_t)place.row * TW_LANES + place.column;
}

/* The first of each pair of lanes, or the second. */
TW_INLINE vbits one_of_each_pair(vbits low, vbits high, uint32_t which) {
#if TW_WIDTH == 16
    const vbits firsts = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return (vbits)_mm512_permutex2var_epi32((__m512i)low, (__m512i)(firsts + which), (__m512i)high);
#elif TW_WIDTH == 8
    const __m256i order = (__m256i)((vbits){0, 2, 4, 6, 0, 2, 4, 6} + which);
    return (vbits)_mm256_blend_epi32(_mm256_permutevar8x32_epi32((__m256i)low, order),
                                     _mm256_permutevar8x32_epi32((__m256i)high, order), 0xF0);
#else
    return which ? (vbits){low[1], low[3], high[1], high[3]} : (vbits){low[0], low[2], high[0], high[2]};
#endif
}

TW_INLINE tw_sfpi_value *load(const call *now) {
    if (!locate(now, TW_SFPI_READ)) {
        return &now->sfpi->pool.values[TW_ZERO];
    }
    const uint32_t vector = now->result->vector;
    const uint32_t *first =
        (const uint32_t *)tw_tile_regs_read_dest(now->context->regs, now->result->tile)->at + pair_at(vector, 0);
    tw_sfpi_value *result = fresh_value(now);
    FOR_LANES(lane) {
        v_store(result->at + lane, one_of_each_pair(v_load(first + pair_at(0, lane)),
                                                    v_load(first + pair_at(0, lane + TW_WIDTH / 2)), vector % 2));
    }
    return result;
}

TW_INLINE void store(const call *now) {
    const tw_sfpi_value *value = read_value(now, operand(now, 1, false));
    if (!locate(now, TW_SFPI_WROTE)) {
        return;
    }
    const tw_lane_format format = TW_SFPI_FORMAT_OF(now->code);
    const bool is_float = format != TW_SFPI_INT32 && format != TW_SFPI_UINT16;
    const uint32_t narrow_bits = is_float ? TW_BF16_BITS : ~TW_BF16_BITS;
    const uint32_t kept_bits =
        now->context->fp32_dest || (is_float && now->context->ideal) ? TW_FP32_BITS : narrow_bits;
    const uint32_t mask = now->operands[2];
    now->result->stored_lanes = mask;
    now->result->stored_taint = value->taint & mask;
    const uint32_t odd = -(now->result->vector % 2);
    uint32_t *first =
        (uint32_t *)tw_tile_regs_dest(now->context->regs, now->result->tile)->at + pair_at(now->result->vector, 0);
    FOR_LANES(lane) {
        const vbits stored = (is_float ? flushed(lanes_of(value, lane)) : lanes_of(value, lane)) & kept_bits;
        now->result->nonfinite_lanes |= is_float ? v_lane_bits(is_special(stored)) << lane & mask : 0;
        const vbits to_even = (vbits)enabled(mask & ~odd, lane);
        const vbits to_odd = (vbits)enabled(mask & odd, lane);
        uint32_t *low = first + pair_at(0, lane);
        uint32_t *high = first + pair_at(0, lane + TW_WIDTH / 2);
        v_store(low, v_where((vint)v_zip_low(to_even, to_odd), v_zip_low(stored, stored), v_load(low)));
        v_store(high, v_where((vint)v_zip_high(to_even, to_odd), v_zip_high(stored, stored), v_load(high)));
    }
}
