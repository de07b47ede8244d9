#include "chip/vector_costs.h"

#include "tw_abi/vector_ops.h"

uint32_t tw_vector_cycles(uint32_t word, bool fp32_dest) {
    (void)fp32_dest;
    return 31 * (uint32_t)__builtin_popcount(TW_VECTOR_FACES_OF(word));
}

uint32_t tw_vector_init_cycles(uint32_t word) {
    (void)word;
    return 16;
}
