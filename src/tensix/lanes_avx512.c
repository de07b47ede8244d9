#define TW_WIDTH 16
#define TW_LANES_FORM tw_lanes_avx512
#include "tensix/lanes_run.h"
