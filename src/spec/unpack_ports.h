/* The ports of L1 that the two unpackers share. Each alone runs at its full rate, and both at once a little slower. */
#pragma once

#include "base/numbers.h"
#include "spec/costs.h"
#include "spec/tensix_costs.h"

/* Counted in bytes, of which TW_TENSIX_UNPACK_PORT_BYTES make a cycle. A zeroed one is idle. */
typedef struct {
    uint64_t busy_until;
} tw_unpack_ports;

/* Returns the end of an unpack of `bytes` that would take `cycles` alone. */
static inline uint64_t tw_read_through_ports(tw_unpack_ports *ports, uint64_t start, uint32_t cycles, uint32_t bytes) {
    ports->busy_until = tw_max64(ports->busy_until, start * TW_TENSIX_UNPACK_PORT_BYTES) +
                        tw_min(bytes, cycles * TW_COST_UNPACK_BYTES_PER_CYCLE);
    return tw_max64(start + cycles, ports->busy_until / TW_TENSIX_UNPACK_PORT_BYTES);
}
