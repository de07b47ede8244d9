/* The kinds of traffic that the model predicts badly, as docs/timing.md measures them. */
#pragma once

#include "report/profile/critical_path.h"

/* Fills in the profile's `doubt` and `doubt_cycles`. */
void tw_find_doubt(const tw_recording *recording, const tw_path *path, tw_profile *profile);
