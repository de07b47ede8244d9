// Printing Dest is refused only in a build that prints.
#pragma once

#include "api/debug/dprint.h"

template <bool = false>
TW_INLINE void dprint_tensix_dest_reg(int = 0) {
    TW_REFUSE_IF(TW_PRINTS, "dprint_tensix_dest_reg");
}
