#define TW_WIDTH 16
#define TW_LOOPS tw_formulas_avx512
#include "tensix/vector_loops.h"
