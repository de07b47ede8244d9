/* How long the vector unit is busy with an operation. The figures are whole: nothing is to be added to them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `word` is a TW_VECTOR_WORD. Of a block of tiles, the figure is for each. */
uint32_t tw_vector_cycles(uint32_t word, bool fp32_dest);
uint32_t tw_vector_init_cycles(uint32_t word);
