/* What a launch had in each core's L1. A run keeps this for as long as it lives, even if its CBs did not fit. */
#pragma once

#include "tilewright/run.h"
#include "tilewright/spec.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TW_REGION_FIRMWARE,
    TW_REGION_KERNELS, /* code, arguments, semaphores and the CB table */
    TW_REGION_CB,
    TW_REGION_TENSOR,
    TW_REGION_TENSOR_ELSEWHERE, /* a tensor takes its addresses on the cores that have none of it too */
    TW_REGION_CB_IN_TENSOR,
    TW_REGION_SMALL, /* l1_small_size */
    TW_REGION_FREE
} tw_region_kind;

typedef struct {
    tw_region_kind kind;
    uint32_t number; /* of a CB, its first; of a tensor, what findings call it */
    uint64_t address;
    uint32_t bytes;
    uint32_t clash_bytes; /* of a CB: those beyond the room that CBs have */
    char name[160];
} tw_region;

/* A core's regions by address, for tw_regions_free. */
TW_API tw_status tw_run_l1_regions(const tw_run *run, tw_core core, tw_region **regions, size_t *count,
                                   tw_error *error);
TW_API void tw_regions_free(tw_region *regions);
TW_API const char *tw_region_kind_name(tw_region_kind kind);

/* All cores, with those that are alike as one. For tw_text_free; NULL if there is no memory. */
TW_API char *tw_run_l1_text(const tw_run *run);

#ifdef __cplusplus
}
#endif
