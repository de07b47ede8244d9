/* Whether tiles are unpacked and packed in the format of the tensors that they come from and go to. Nothing on the
 * card ties the two. Types of one width may stand for each other, and bytes that are only moved have no format. */
#pragma once

#include "check/memory/shadow.h"

/* The format of the bytes that an access reads, judged by the first of them. */
tw_data_format tw_format_at(const tw_check *check, const tw_access_point *point);

void tw_check_unpacked_format(tw_check *check, tw_call_site site, const tw_data_format *held,
                              const tw_job_event *event);

/* Of bytes that are in a tensor at the end of the launch. */
void tw_check_result_format(tw_check *check, const tw_known_tensor *tensor, const tw_span *span);
