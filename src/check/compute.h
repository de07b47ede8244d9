/* The three compute threads: the edges between them, their tiles' accesses, and the rules on their set-up. */
#pragma once

#include "check/order.h"
#include "check/registers.h"
#include "check/vector_inits.h"

enum { TW_HANDOVERS = 8 }; /* more than Dest or a mailbox has under way */

/* Messages that are read in the order in which they were written. */
typedef struct {
    tw_clock messages[TW_HANDOVERS];
    uint32_t count;
} tw_handovers;

typedef struct tw_core_compute {
    tw_registers registers;
    tw_clock unpacked[2][TW_SRC_BANKS];
    tw_handovers commits, releases;
    uint32_t last_unpack; /* the time of unpack's last job */

    uint32_t math_init;
    tw_vector_constants vector_constants;
    tw_spot math_init_spot, format_spots[2], pack_format_spot;
    tw_spot pack_order_spot; /* the init of a tilize or an untilize that has had no uninit */
    bool packs_rows;         /* and it is an untilize */
    bool is_acquired, is_waited;
} tw_core_compute;

tw_core_compute *tw_compute_of(tw_check *check, uint32_t core);

static inline uint32_t tw_last_unpack(const tw_check *check, uint32_t core) {
    return check->cores[core].compute ? check->cores[core].compute->last_unpack : 0;
}

/* One of the calls that hand over Dest or mail is over. */
void tw_follow_handover(tw_check *check, const tw_processor_state *processor, const tw_call_event *call);

void tw_follow_lanes(tw_check *check, const tw_processor_state *processor, const tw_lanes_event *event);
void tw_follow_job(tw_check *check, const tw_processor_state *processor, const tw_job_event *event);
