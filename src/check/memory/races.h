/* Records accesses in the shadow, and reports conflicting pairs with no happens-before edge. A transfer's are recorded
 * when it is issued, with its issuer's clock, so the moment at which its bytes happen to move plays no part. */
#pragma once

#include "check/memory/shadow.h"

/* For a read or an increment. Returns whether all the bytes were written in this launch and have no taint. */
bool tw_record_read(tw_check *check, const tw_access_point *point, uint32_t bytes);

void tw_record_write(tw_check *check, const tw_access_point *point, uint32_t bytes, tw_taint_label label);

/* Whether a store's bytes are defined, and the source of a write that has been issued before it and not flushed. */
bool tw_is_being_sent(const tw_check *check, const tw_access_point *store, uint32_t bytes);

/* "writes 2048 B from CB 0 page 1 to tensor 2 page 5", "unpacks CB 3 page 0" */
const char *tw_name_access(tw_check *check, const tw_access_point *point);
