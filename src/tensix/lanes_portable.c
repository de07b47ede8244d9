#define TW_WIDTH 4
#define TW_LANES_FORM tw_lanes_portable
#include "tensix/lanes_run.h"
