/* Follows the jobs of the compute threads: their accesses to L1, the edges through SrcA and SrcB, and their taint. */
#pragma once

#include "check/order/access.h"
#include "check/rules/block_inits.h"
#include "check/rules/vector_inits.h"
#include "check/tiles/registers.h"

typedef struct tw_core_compute {
    tw_register_taint registers;
    struct tw_sections *sections;
    tw_vector_clock unpacked[2][TW_SRC_BANKS];
    uint32_t last_unpack; /* the time of unpack's last job */

    uint32_t math_init;
    tw_vector_state vector_state;
    tw_block_inits block_inits;
    tw_call_site math_init_site, format_sites[2], pack_format_site, pack_mask_site;
    uint8_t pack_mask;            /* the tw_axis that was set last */
    tw_call_site pack_order_site; /* the init of a tilize or an untilize that has had no uninit */
    bool packs_rows;              /* and it is an untilize */
} tw_core_compute;

/* NULL if there is no memory. */
static inline tw_core_compute *tw_compute_of(tw_check *check, uint32_t core) {
    return TW_STATE_IN(check, check->cores[core].compute);
}

static inline uint32_t tw_last_unpack(const tw_check *check, uint32_t core) {
    return check->cores[core].compute ? check->cores[core].compute->last_unpack : 0;
}

void tw_follow_sfpi(tw_check *check, const tw_processor_state *processor, const tw_sfpi_event *event);
void tw_follow_job(tw_check *check, const tw_processor_state *processor, const tw_job_event *event);
