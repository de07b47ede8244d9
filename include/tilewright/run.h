/* What came of one launch. Times are predictions for the card. */
#pragma once

#include "tilewright/finding.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_run tw_run;

TW_API uint64_t tw_run_cycles(const tw_run *run);
TW_API double tw_run_microseconds(const tw_run *run);
/* That the kernels' processors ran, summed over the cores. */
TW_API uint64_t tw_run_instructions(const tw_run *run);
/* Equal for two launches on one device that differ only in runtime arguments and tensor addresses. */
TW_API uint64_t tw_run_program_key(const tw_run *run);
TW_API const tw_findings *tw_run_findings(const tw_run *run);

/* Keeps a run past the next launch and the closing of its device, until a release. Returns `run`. */
TW_API tw_run *tw_run_retain(tw_run *run);
TW_API void tw_run_release(tw_run *run);
/* The name of each rule that is switched on but could not be applied, for want of facts about the launch; NULL past the
 * last. */
TW_API const char *tw_run_unchecked(const tw_run *run, uint32_t index);

#ifdef __cplusplus
}
#endif
