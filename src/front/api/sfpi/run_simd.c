/* tw_lanes_run in one SIMD back end. */
#include "front/api/sfpi/compute.h"
#include "front/api/sfpi/move.h"

/* Derived: what a routine that only loads and stores takes beyond its instructions (124 cycles, tt-metal#54317). */
enum { CYCLES_TO_START = 19 };

/* NULL if the instruction gives no value. */
TW_INLINE const tw_lane_value *execute(const call *now, tw_lane_instruction instruction) {
    tw_lanes *lanes = now->lanes;
    switch (instruction) {
    case TW_LANES_ADD:
    case TW_LANES_SUBTRACT:
        return sum(now, instruction == TW_LANES_ADD ? 0 : TW_SIGN);
    case TW_LANES_MULTIPLY:
        return multiplication(now);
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

tw_lanes_result TW_BACKEND(tw_lanes_run)(tw_lanes *lanes, const tw_lanes_context *context, const uint32_t args[4]) {
    enum { MOST_VALUES_A_CALL_TAKES = 4 };
    if (lanes->pool.free_count < MOST_VALUES_A_CALL_TAKES) {
        tw_pool_collect(&lanes->pool, context);
        if (lanes->pool.free_count < MOST_VALUES_A_CALL_TAKES) {
            return (tw_lanes_result){.fault =
                                         "hundreds of vectors are alive at once, and the card has registers for eight"};
        }
    }
    tw_lanes_result result = {0};
    const call now = {lanes, context, args[0], args + 1, &result};
    const tw_lane_instruction instruction = TW_LANES_INSTRUCTION_OF(args[0]);
    if (instruction < TW_LANES_ADD) {
        result.value = compute(&now, instruction);
    } else {
        const tw_lane_value *value = execute(&now, instruction);
        result.value = value ? tw_pool_handle(&lanes->pool, value) : TW_NO_VALUE;
    }
    return result;
}
