/* What a launch leaves in tensors. It is judged at the end, as a tensor may serve as scratch on the way. */
#pragma once

#include "check/check.h"

/* Notes which pages have been written, for later launches. With `judge`, reports taint on logical elements. */
void tw_conclude_results(tw_check *check, bool judge);
