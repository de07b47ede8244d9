#define TW_WIDTH 8
#define TW_LOOPS tw_formulas_avx2
#include "tensix/vector_loops.h"
