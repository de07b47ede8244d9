/* An init programs the unpacker or the packer for one shape of block and one path to Dest, and the call relies on that.
 * The model moves each block as its call says, so a disagreement that spoils the card's result is an error. */
#pragma once

#include "check/check.h"

typedef struct {
    tw_block_event block;
    tw_call_site site; /* none before the init, and after its uninit */
} tw_block_init;

typedef struct {
    tw_block_init of[TW_BLOCK_KINDS];
    uint32_t cb; /* that the last init of a copy, a transpose, a tilize or an untilize named */
    tw_call_site cb_site;
    tw_call_site unpacked_as_rows; /* a whole tile's unpack while a tilize had had no uninit */
    tw_call_site left_on;          /* and that tilize's init */
} tw_block_inits;

void tw_follow_block(tw_check *check, const tw_processor_state *processor, const tw_block_event *block);

void tw_check_unpack_init(tw_check *check, tw_call_site site, const tw_job_event *event);

/* At a pack that has no such fault of its own. */
void tw_check_tilize_ended(tw_check *check, uint32_t core);
