/* The packer's settings outlast the operation that they were made for: another's init clears none of them. */
#pragma once

#include "check/order/access.h"
#include "check/tiles/operands.h"

/* What a reduction's mask does to the taint of a packed tile. The values that it drops from any other tile than a
 * reduction's become undefined, so that they are reported only if something uses them. */
void tw_apply_pack_mask(const tw_job_context *context, tw_call_site site, const tw_pack_job *job,
                        tw_tile_taint *elements);

/* Such values have reached `what`. */
void tw_report_masked(tw_check *check, tw_taint_origin source, const char *what);

/* A pack is about to add to what L1 holds. */
void tw_check_accumulation(tw_check *check, const tw_access_point *point, uint32_t cb);
