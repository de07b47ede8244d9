#include "tilewright/tilewright.h"

const char *tw_version(void) { return TW_VERSION; }
