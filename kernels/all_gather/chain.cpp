// One chain of an all-gather: the shards that travel on this processor's NoC.
// Consumes this core's shard of tensor 0, if it has one. Produces those shards in its copy, tensor 1.
#include "api/dataflow/dataflow_api.h"

#include "all_gather/layout.h"
#include "common/arguments.h"
#include "common/broadcast.h"

void kernel_main() {
    const auto route = tw::core_args<all_gather_route>();
    const uint32_t copy = tw::address<1>();
    const auto send_own = [&] {
        tw::multicast_patch(route.along, tw::address<0>(), route.shard_step, copy, route.own);
    };
    const auto relay = [&] {
        for (uint32_t i = 0; i < route.relayed; ++i) {
            const auto patch = tw::core_args<tw_patch>(tw::words_in<all_gather_route> + i * tw::words_in<tw_patch>);
            tw::multicast_patch(route.across, copy + patch.offset, patch.step, copy, patch, i + 1 < route.relayed);
        }
    };
    tw::two_hop_broadcast(route.along, route.across, noc_index * TW_TWO_HOP_SEMAPHORES, send_own, relay, false);
}
