/* tw_sfpi_run in one SIMD back end. */
#include "front/api/sfpi/compute.h"
#include "front/api/sfpi/move.h"

/* Derived: what a routine that only loads and stores takes beyond its instructions (124 cycles, tt-metal#54317). */
enum { CYCLES_TO_START = 19 };

/* NULL if the instruction gives no value. */
TW_INLINE const tw_sfpi_value *execute(const call *now, tw_sfpi_instruction instruction) {
    tw_sfpi *sfpi = now->sfpi;
    switch (instruction) {
    case TW_SFPI_ADD:
    case TW_SFPI_SUBTRACT:
        return sum(now, instruction == TW_SFPI_ADD ? 0 : TW_SIGN);
    case TW_SFPI_MULTIPLY:
        return multiplication(now);
    case TW_SFPI_CONSTANT:
        return operand(now, 0, false);
    case TW_SFPI_NEGATE:
        return negate(now);
    case TW_SFPI_MERGE:
        return merge(now);
    case TW_SFPI_ROTATE:
        return rotate(now);
    case TW_SFPI_TRANSPOSED:
        return transposed(now);
    case TW_SFPI_LOAD:
        return load(now);
    case TW_SFPI_STAGE:
        stage(now);
        break;
    case TW_SFPI_STORE:
        store(now);
        break;
    case TW_SFPI_POINT:
        sfpi->tile = now->operands[0] < TW_DEST_TILES ? now->operands[0] : TW_DEST_TILES;
        charge(now, CYCLES_TO_START);
        break;
    case TW_SFPI_ADVANCE:
        sfpi->cursor += now->operands[0];
        charge(now, 1);
        break;
    case TW_SFPI_NEXT_FACE:
        sfpi->cursor = sfpi->face_start += now->operands[0];
        charge(now, 2);
        break;
    case TW_SFPI_REWIND:
        sfpi->cursor = sfpi->face_start = 0;
        charge(now, 1);
        break;
    default:
        now->result->refusal = "an unknown instruction of the vector unit";
    }
    return NULL;
}

tw_sfpi_result TW_BACKEND(tw_sfpi_run)(tw_sfpi *sfpi, const tw_sfpi_context *context, const uint32_t args[4]) {
    enum { MOST_VALUES_A_CALL_TAKES = 4 };
    if (sfpi->pool.free_count < MOST_VALUES_A_CALL_TAKES) {
        tw_values_collect(&sfpi->pool, context);
        if (sfpi->pool.free_count < MOST_VALUES_A_CALL_TAKES) {
            return (tw_sfpi_result){.fault =
                                        "hundreds of vectors are alive at once, and the card has registers for eight"};
        }
    }
    tw_sfpi_result result = {0};
    const call now = {sfpi, context, args[0], args + 1, &result};
    const tw_sfpi_instruction instruction = TW_SFPI_INSTRUCTION_OF(args[0]);
    if (instruction < TW_SFPI_ADD) {
        result.value = compute(&now, instruction);
    } else {
        const tw_sfpi_value *value = execute(&now, instruction);
        result.value = value ? tw_values_handle(&sfpi->pool, value) : TW_NO_VALUE;
    }
    return result;
}
