#include "tensix/lanes.h"

#include <stdlib.h>
#include <string.h>

#include "tensix/formats.h"
#include "tensix/lanes_pool.h"
#include "tensix/vector_formulas.h"
#include "tw_abi/vector_ops.h"

enum { ROW_LANES = 8, ROWS = 4, VECTORS_IN_A_TILE = 32, MOST_VALUES_A_CALL_TAKES = 6 };

/* Derived: what a routine that only loads and stores takes beyond its instructions (124 cycles, tt-metal#54317). */
enum { CYCLES_TO_START = 19 };

struct tw_lanes {
    tw_lane_pool pool;
    uint32_t tile, cursor, face_start; /* the last two in vectors from the tile's start */
    const tw_lane_value *unfinished;   /* the result of the multiplier, if it ran last */
};

typedef struct {
    tw_lanes *lanes;
    const tw_lanes_context *context;
    uint32_t code;
    const uint32_t *operands;
    tw_lanes_result *result;
} call;

typedef enum { SIMPLE, IMMEDIATE, MULTIPLIER, TEST } instruction_class;

#define COMPUTATION_ROW(name, operands, formula, class) {operands, TW_FORMULA_##formula, class},
static const struct { uint8_t operands, formula, class; } computations[] = {TW_LANE_COMPUTATIONS(COMPUTATION_ROW)};

/* Written as a table so that loops over a mask's lanes vectorise. */
#define EIGHT_BITS(first)                                                                                       \
    1U << (first), 2U << (first), 4U << (first), 8U << (first), 16U << (first), 32U << (first), 64U << (first), \
        128U << (first)
static const uint32_t lane_bits[TW_LANES] = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16), EIGHT_BITS(24)};

tw_lanes *tw_lanes_create(void) {
    tw_lanes *lanes = aligned_alloc(alignof(tw_lanes), sizeof(tw_lanes));
    if (lanes) {
        tw_lanes_reset(lanes);
    }
    return lanes;
}

void tw_lanes_destroy(tw_lanes *lanes) { free(lanes); }

void tw_lanes_reset(tw_lanes *lanes) {
    tw_pool_reset(&lanes->pool);
    lanes->tile = lanes->cursor = lanes->face_start = 0;
    lanes->unfinished = NULL;
}

static void charge(const call *now, uint32_t cycles) {
    now->result->cycles += cycles;
    if (cycles) {
        now->lanes->unfinished = NULL;
    }
}

/* An instruction loads 16 bits, and the card holds three numbers ready. */
static uint32_t cycles_to_load(uint32_t scalar) {
    if (scalar == 0 || (scalar & ~TW_SIGN) == TW_ONE) {
        return 0;
    }
    return scalar << 16 == 0 || scalar + 0x8000 < 0x18000 ? 1 : 2;
}

/* After a fault it gives zeros, so that the caller need not stop. */
static tw_lane_value *operand(const call *now, uint32_t index, bool may_be_immediate) {
    tw_lane_pool *pool = &now->lanes->pool;
    if (now->code & TW_LANES_SCALAR(index)) {
        charge(now, may_be_immediate ? 0 : cycles_to_load(now->operands[index]));
        return tw_pool_take_scalar(pool, now->operands[index]);
    }
    tw_lane_value *value = tw_pool_find(pool, now->operands[index]);
    if (!value) {
        now->result->fault = "a vector is used before it has a value";
        return &pool->values[TW_ZERO];
    }
    return value;
}

static tw_lane_value *read_value(const call *now, tw_lane_value *value) {
    charge(now, value == now->lanes->unfinished);
    value->factors[0] = NULL;
    return value;
}

static tw_lane_value *apply(const call *now, tw_formula formula, tw_lane_value *const values[], uint32_t count) {
    tw_lane_value *result = tw_pool_take(&now->lanes->pool);
    tw_formula_input inputs[TW_FORMULA_INPUTS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        inputs[i] = (tw_formula_input){values[i]->at, ~0U};
        result->marks.undefined |= values[i]->marks.undefined;
        result->marks.padding |= values[i]->marks.padding;
    }
    const uint32_t switches = now->code & TW_LANES_UNSIGNED ? TW_VECTOR_UNSIGNED : 0;
    tw_formulas(now->context->simd)[formula](inputs, switches, result->at, TW_LANES);
    return result;
}

static tw_lane_value *negated(const call *now, const tw_lane_value *value) {
    tw_lane_value *result = tw_pool_take(&now->lanes->pool);
    for (uint32_t lane = 0; lane < TW_LANES; lane++) {
        result->at[lane] = value->at[lane] ^ TW_SIGN;
    }
    result->marks = value->marks;
    return result;
}

static tw_lane_value *product(const call *now, tw_lane_value *left, tw_lane_value *right) {
    tw_lane_value *result = apply(now, TW_FORMULA_multiply, (tw_lane_value *[]){left, right}, 2);
    result->factors[0] = left;
    result->factors[1] = right;
    now->lanes->unfinished = result;
    return result;
}

/* The multiplier negates its operands for nothing. */
static tw_lane_value *negate(const call *now) {
    tw_lane_value *value = operand(now, 0, false);
    if (value->factors[0]) {
        return product(now, negated(now, value->factors[0]), value->factors[1]);
    }
    read_value(now, value);
    charge(now, 1);
    return negated(now, value);
}

/* The product's cycle, which has been charged, pays for the sum too. Of two products the left one is fused. */
static tw_lane_value *fused_sum(const call *now, tw_lane_value *const terms[2], bool subtracts) {
    const bool on_right = !terms[0]->factors[0];
    tw_lane_value *parts[] = {terms[on_right]->factors[0], terms[on_right]->factors[1], terms[!on_right]};
    terms[on_right]->factors[0] = NULL;
    read_value(now, parts[2]);
    if (subtracts) {
        parts[on_right ? 0 : 2] = negated(now, parts[on_right ? 0 : 2]);
    }
    tw_lane_value *result = apply(now, TW_FORMULA_multiply_add, parts, 3);
    now->lanes->unfinished = result;
    return result;
}

static uint32_t mask_of(const tw_lane_value *truths) {
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < TW_LANES; lane++) {
        mask |= lane_bits[lane] & -(uint32_t)(truths->at[lane] != 0);
    }
    return mask;
}

static void refuse_random_rounding(const call *now, const tw_lane_value *integers) {
    for (uint32_t lane = 0; lane < TW_LANES; lane++) {
        const uint32_t size = integers->at[lane] & ~TW_SIGN;
        if ((uint32_t)(float)size != size) {
            now->result->refusal = "stochastic rounding";
        }
    }
}

static uint32_t compute(const call *now, tw_lane_instruction instruction) {
    const instruction_class class = computations[instruction].class;
    const uint32_t count = computations[instruction].operands;
    tw_lane_value *const zero = &now->lanes->pool.values[TW_ZERO];
    tw_lane_value *values[] = {zero, zero, zero};
    for (uint32_t i = 0; i < count; i++) {
        values[i] = operand(now, i, class == IMMEDIATE);
    }
    const bool sums = instruction == TW_LANES_ADD || instruction == TW_LANES_SUBTRACT;
    if (sums && values[0] != values[1] && (values[0]->factors[0] || values[1]->factors[0])) {
        return tw_pool_handle(&now->lanes->pool, fused_sum(now, values, instruction == TW_LANES_SUBTRACT));
    }
    for (uint32_t i = 0; i < count; i++) {
        read_value(now, values[i]);
    }
    /* A test is followed by an instruction that enables the lanes again. */
    charge(now, class == TEST ? 2 : 1);
    if (now->code & TW_LANES_STOCHASTIC) {
        refuse_random_rounding(now, values[0]);
    }
    const tw_lane_value *result = instruction == TW_LANES_MULTIPLY
                                      ? product(now, values[0], values[1])
                                      : apply(now, computations[instruction].formula, values, count);
    now->lanes->unfinished = class == MULTIPLIER ? result : NULL;
    return class == TEST ? mask_of(result) : tw_pool_handle(&now->lanes->pool, result);
}

static uint32_t choose(uint32_t mask, uint32_t chosen, uint32_t other) { return (chosen & mask) | (other & ~mask); }

/* Costs nothing: the card computes straight into the enabled lanes. */
static tw_lane_value *merge(const call *now) {
    tw_lane_value *fresh = operand(now, 1, false);
    if (now->operands[0] == TW_NO_VALUE && !(now->code & TW_LANES_SCALAR(0))) {
        return fresh;
    }
    const tw_lane_value *old = operand(now, 0, false);
    const uint32_t mask = now->operands[2];
    uint32_t merged[TW_LANES];
    for (uint32_t lane = 0; lane < TW_LANES; lane++) {
        merged[lane] = choose(-(uint32_t)((mask & lane_bits[lane]) != 0), fresh->at[lane], old->at[lane]);
    }
    tw_lane_value *result = tw_pool_take(&now->lanes->pool);
    memcpy(result->at, merged, sizeof merged);
    result->marks.undefined = choose(mask, fresh->marks.undefined, old->marks.undefined);
    result->marks.padding = choose(mask, fresh->marks.padding, old->marks.padding);
    return result;
}

static uint32_t rotated_mask(uint32_t mask, bool wraps) {
    return (mask << 1 & 0xFEFEFEFE) | (wraps ? mask >> 7 & 0x01010101 : 0);
}

static tw_lane_value *rotate(const call *now) {
    const tw_lane_value *value = read_value(now, operand(now, 0, false));
    const bool wraps = !now->operands[1];
    tw_lane_value *result = tw_pool_take(&now->lanes->pool);
    memcpy(result->at + 1, value->at, (TW_LANES - 1) * sizeof(uint32_t));
    for (uint32_t lane = 0; lane < TW_LANES; lane += ROW_LANES) {
        result->at[lane] = wraps ? value->at[lane + ROW_LANES - 1] : 0;
    }
    result->marks =
        (tw_lane_marks){rotated_mask(value->marks.undefined, wraps), rotated_mask(value->marks.padding, wraps)};
    charge(now, 2);
    return result;
}

static void stage(const call *now) {
    for (uint32_t i = 0; i < ROWS - 1; i++) {
        now->lanes->pool.staged[i] = read_value(now, operand(now, i, false));
    }
    charge(now, 1);
}

static tw_lane_value *transposed(const call *now) {
    tw_lane_pool *pool = &now->lanes->pool;
    const uint32_t first = now->operands[1] % ROWS * ROW_LANES;
    tw_lane_value *last = read_value(now, operand(now, 0, false));
    tw_lane_value *result = tw_pool_take(pool);
    for (uint32_t row = 0; row < ROWS; row++) {
        const tw_lane_value *source = row < ROWS - 1 && pool->staged[row] ? pool->staged[row] : last;
        memcpy(result->at + (size_t)row * ROW_LANES, source->at + first, ROW_LANES * sizeof(uint32_t));
        result->marks.undefined |= (source->marks.undefined >> first & 255) << row * ROW_LANES;
        result->marks.padding |= (source->marks.padding >> first & 255) << row * ROW_LANES;
    }
    return result;
}

/* Finds the vector of Dest that a load or a store names. */
static bool locate(const call *now, tw_lanes_access access) {
    const tw_lanes_context *context = now->context;
    const tw_lane_format format = TW_LANES_FORMAT_OF(now->code);
    const uint32_t vector = now->lanes->tile * VECTORS_IN_A_TILE + now->lanes->cursor + now->operands[0];
    if (vector / VECTORS_IN_A_TILE >= context->tiles) {
        now->result->fault = "dst_reg reaches beyond the tiles of Dest that this thread holds";
        return false;
    }
    if (format != TW_LANES_FLOAT && (format == TW_LANES_FP32 || format == TW_LANES_INT32) != context->fp32_dest) {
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

static tw_lane_value *load(const call *now) {
    if (!locate(now, TW_LANES_READ)) {
        return &now->lanes->pool.values[TW_ZERO];
    }
    const tw_tile *tile = tw_tensix_read_dest(now->context->tensix, now->result->tile);
    const tw_lane_place first = tw_lane_place_of(now->result->vector, 0);
    tw_lane_value *result = tw_pool_take(&now->lanes->pool);
    for (uint32_t row = 0; row < ROWS; row++) {
        const uint32_t *from = &tile->at[first.row + row][first.column];
#pragma GCC unroll 8
        for (size_t i = 0; i < ROW_LANES; i++) {
            result->at[(size_t)row * ROW_LANES + i] = from[2 * i];
        }
    }
    return result;
}

static void store(const call *now) {
    tw_lane_value *value = read_value(now, operand(now, 1, false));
    if (!locate(now, TW_LANES_WROTE)) {
        return;
    }
    const tw_lane_format format = TW_LANES_FORMAT_OF(now->code);
    if (format == TW_LANES_UINT16) {
        value = apply(now, TW_FORMULA_bit_and,
                      (tw_lane_value *[]){value, tw_pool_take_scalar(&now->lanes->pool, 0xFFFF)}, 2);
    } else if (format != TW_LANES_INT32) {
        value =
            apply(now, now->context->fp32_dest || now->context->ideal ? TW_FORMULA_copy : TW_FORMULA_cut, &value, 1);
    }
    const uint32_t mask = now->operands[2];
    now->result->stored_lanes = mask;
    now->result->stored_marks = (tw_lane_marks){value->marks.undefined & mask, value->marks.padding & mask};
    tw_tile *tile = tw_tensix_dest(now->context->tensix, now->result->tile);
    const tw_lane_place first = tw_lane_place_of(now->result->vector, 0);
    for (uint32_t row = 0; row < ROWS; row++) {
        uint32_t *to = &tile->at[first.row + row][first.column];
#pragma GCC unroll 8
        for (size_t i = 0; i < ROW_LANES; i++) {
            const size_t lane = (size_t)row * ROW_LANES + i;
            if (mask >> lane & 1) {
                to[2 * i] = value->at[lane];
            }
        }
    }
}

/* NULL if the instruction gives no value. */
static const tw_lane_value *move(const call *now, tw_lane_instruction instruction) {
    tw_lanes *lanes = now->lanes;
    switch (instruction) {
    case TW_LANES_CONSTANT:
        return operand(now, 0, false);
    case TW_LANES_NEGATE:
        return negate(now);
    case TW_LANES_MERGE:
        return merge(now);
    case TW_LANES_ROTATE:
        return rotate(now);
    case TW_LANES_TRANSPOSED:
        return transposed(now);
    case TW_LANES_LOAD:
        return load(now);
    case TW_LANES_STAGE:
        stage(now);
        break;
    case TW_LANES_STORE:
        store(now);
        break;
    case TW_LANES_POINT:
        lanes->tile = now->operands[0] < TW_DEST_TILES ? now->operands[0] : TW_DEST_TILES;
        charge(now, CYCLES_TO_START);
        break;
    case TW_LANES_ADVANCE:
        lanes->cursor += now->operands[0];
        charge(now, 1);
        break;
    case TW_LANES_NEXT_FACE:
        lanes->cursor = lanes->face_start += now->operands[0];
        charge(now, 2);
        break;
    case TW_LANES_REWIND:
        lanes->cursor = lanes->face_start = 0;
        charge(now, 1);
        break;
    default:
        now->result->refusal = "an unknown instruction of the vector unit";
    }
    return NULL;
}

tw_lanes_result tw_lanes_run(tw_lanes *lanes, const tw_lanes_context *context, const uint32_t args[4]) {
    tw_lanes_result result = {0};
    if (lanes->pool.free_count < MOST_VALUES_A_CALL_TAKES) {
        tw_pool_collect(&lanes->pool, context);
        if (lanes->pool.free_count < MOST_VALUES_A_CALL_TAKES) {
            result.fault = "hundreds of vectors are alive at once, and the card has registers for eight";
            return result;
        }
    }
    const call now = {lanes, context, args[0], args + 1, &result};
    const tw_lane_instruction instruction = TW_LANES_INSTRUCTION_OF(args[0]);
    if (instruction < TW_LANES_CONSTANT) {
        result.value = compute(&now, instruction);
    } else {
        const tw_lane_value *value = move(&now, instruction);
        result.value = value ? tw_pool_handle(&lanes->pool, value) : TW_NO_VALUE;
    }
    return result;
}

void tw_lanes_mark(tw_lanes *lanes, uint32_t handle, tw_lane_marks marks) {
    tw_lane_value *value = tw_pool_find(&lanes->pool, handle);
    if (value) {
        value->marks = marks;
    }
}
