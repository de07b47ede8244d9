#define TW_WIDTH 8
#define TW_LANES_FORM tw_lanes_avx2
#include "tensix/lanes_run.h"
