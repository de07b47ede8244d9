// Choosing a NoC and a virtual channel, for a data-movement kernel.
#pragma once

#include "api/dataflow/dataflow_api.h"

namespace tw {

// The virtual channels that a unicast write may name. Writes keep their order only within one.
constexpr uint32_t unicast_channels = 4;

// Where this core is on the torus. NoC 0 runs up both of its axes and NoC 1 down them.
class Compass {
public:
    // The NoC with fewer hops to the core of `address`, or `tie`. The other has fewer hops back.
    // Both processors of a core get the same answer.
    FORCE_INLINE uint32_t shorter_noc(uint64_t address, uint32_t tie) const {
        const int32_t extra = extra_hops_up(int32_t(NOC_UNICAST_ADDR_X(address)) - x_, 17) +
                              extra_hops_up(int32_t(NOC_UNICAST_ADDR_Y(address)) - y_, 12);
        return extra == 0 ? tie : extra > 0;
    }

private:
    static constexpr int32_t extra_hops_up(int32_t distance, int32_t ring) {
        return distance == 0 ? 0 : 2 * distance + (distance < 0 ? ring : -ring);
    }

    const int32_t x_ = my_x[noc_index], y_ = my_y[noc_index];
};

}  // namespace tw
