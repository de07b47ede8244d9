// Choosing between the two NoCs, for a data-movement kernel.
#pragma once

#include "api/dataflow/dataflow_api.h"

namespace tw {

// The NoC with fewer hops from this core to the core of `address`, or `tie`. The other has fewer hops back.
// NoC 0 runs up both axes of the torus and NoC 1 down them. Both processors of a core get the same answer.
FORCE_INLINE uint32_t shorter_noc(uint64_t address, uint32_t tie) {
    constexpr int32_t torus_columns = 17, torus_rows = 12;
    const auto extra_hops_up = [](int32_t distance, int32_t ring) {
        return distance == 0 ? 0 : 2 * distance + (distance < 0 ? ring : -ring);
    };
    const int32_t extra = extra_hops_up(int32_t(NOC_UNICAST_ADDR_X(address)) - my_x[noc_index], torus_columns) +
                          extra_hops_up(int32_t(NOC_UNICAST_ADDR_Y(address)) - my_y[noc_index], torus_rows);
    return extra == 0 ? tie : extra > 0;
}

}  // namespace tw
