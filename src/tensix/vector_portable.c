#define TW_WIDTH 4
#define TW_LOOPS tw_formulas_portable
#include "tensix/vector_loops.h"
