#include "spec/rates.h"

#include "spec/chips.h"
#include "spec/costs.h"
#include "spec/vector_costs.h"
#include "tw_abi/vector_ops.h"

tw_rates tw_rates_of(const tw_target *target) {
    if (target->rates) {
        return *target->rates;
    }
    /* A request and its reply go round both rings between them. */
    const double l1_trip =
        2 * TW_COST_ENTER_AND_LEAVE + (TW_ROUTERS_X + TW_ROUTERS_Y) * TW_COST_HOP + TW_COST_READ_TURNAROUND;
    return (tw_rates){.link_rate = TW_COST_FLIT_BYTES / (1 + 1.0 / TW_COST_FLITS_PER_IDLE_CYCLE),
                      .dram_bank_rate = TW_COST_DRAM_BYTES_PER_10_CYCLES / 10.0,
                      .unpack_rate = TW_COST_UNPACK_BYTES_PER_CYCLE,
                      .packet_bytes = TW_COST_PACKET_BYTES,
                      .ring_x = TW_ROUTERS_X,
                      .ring_y = TW_ROUTERS_Y,
                      .l1_trip = l1_trip,
                      .dram_trip = l1_trip + TW_COST_DRAM_READ,
                      .least_dram_read = TW_COST_DRAM_LEAST_READ,
                      .read_issue = 2 * TW_COST_READ_ISSUE, /* the page's address takes as long again */
                      .reserve = TW_COST_RESERVE,
                      .reserve_per_hop = TW_COST_RESERVE_PER_HOP,
                      .call = TW_COST_CB_CALL,
                      .compute_start = TW_COST_COMPUTE_START,
                      .most_unpack = TW_COST_UNPACK_MOST,
                      .matmul_phase = TW_COST_MATMUL_PHASE + TW_COST_MATMUL_TILE / 2.0, /* as at HiFi2 */
                      .matmul_call = TW_COST_MATMUL_TILE,
                      .vector_tile = tw_vector_cycles(TW_VECTOR_WORD(TW_VECTOR_ADD, TW_VECTOR_ALL_FACES, 0), true)};
}
