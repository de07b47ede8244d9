#include "chip/vector_costs.h"

#include "tw_abi/vector_ops.h"

enum { CALL_CYCLES = 24, VECTORS_IN_A_FACE = 8 };

/* Instruction slots for each vector: 16-bit Dest, 32-bit Dest, approximate. */
static const uint8_t slots[TW_VECTOR_OP_COUNT][3] = {
    [TW_VECTOR_FILL] = {2, 2},        [TW_VECTOR_IDENTITY] = {3, 3},     [TW_VECTOR_ABS] = {4, 4},
    [TW_VECTOR_MUL] = {16, 6},        [TW_VECTOR_EXP] = {19, 34, 2},     [TW_VECTOR_GELU] = {88, 88, 6},
    [TW_VECTOR_GELU_TANH] = {62, 62}, [TW_VECTOR_TANH] = {24, 48, 4},    [TW_VECTOR_SQRT] = {27, 27, 17},
    [TW_VECTOR_RSQRT] = {31, 31, 21}, [TW_VECTOR_SIGMOID] = {32, 48, 6}, [TW_VECTOR_SILU] = {34, 50},
};

uint32_t tw_vector_cycles(uint32_t word, bool fp32_dest) {
    const uint32_t op = TW_VECTOR_OP_OF(word) % TW_VECTOR_OP_COUNT;
    const uint32_t each = word & TW_VECTOR_APPROXIMATE && slots[op][2] ? slots[op][2] : slots[op][fp32_dest];
    return CALL_CYCLES + (each ? each : 6) * VECTORS_IN_A_FACE * (uint32_t)__builtin_popcount(TW_VECTOR_FACES_OF(word));
}

uint32_t tw_vector_init_cycles(uint32_t word) {
    (void)word;
    return 16;
}
