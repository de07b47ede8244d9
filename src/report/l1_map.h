/* Who has which addresses of L1 in a launch. Every launch fills one in, so names and gaps wait until somebody asks. */
#pragma once

#include "base/list.h"
#include "spec/chips.h"
#include "tilewright/l1_map.h"

/* Where ttnn 0.81 starts the area for code, arguments, semaphores and the CB table. It ends at the first CB. */
#define TW_CONFIG_AREA_BASE 0xA080U

typedef struct {
    tw_region_kind kind; /* a CB of either kind, or a tensor */
    uint32_t number, bytes;
    uint64_t address;
    uint64_t cores[(TW_MAX_TENSIX_CORES + 63) / 64];
    tw_dtype dtype;
    uint32_t page_bytes; /* of a CB */
    uint64_t cb_numbers;
    uint32_t rank, shape[TW_MAX_RANK]; /* of a tensor */
} tw_l1_claim;

typedef struct {
    const tw_chip_spec *chip;
    uint32_t kernels_start, start, end; /* CBs and tensors lie from `start` to `end` */
    uint32_t cbs_limit;                 /* the lowest tensor, or `end` */
    TW_LIST(tw_l1_claim) claims;
    uint32_t kernel_bytes[TW_MAX_TENSIX_CORES]; /* 0 until the kernels are built */
} tw_l1_map;

static inline void tw_claim_core(tw_l1_claim *claim, uint32_t core) { claim->cores[core / 64] |= 1ULL << core % 64; }
static inline bool tw_claims_core(const tw_l1_claim *claim, uint32_t core) {
    return claim->cores[core / 64] >> core % 64 & 1;
}

/* `cores` are the `cores_count` that hold its pages, in `bytes` each. False if there is no memory. */
bool tw_l1_map_add_tensor(tw_l1_map *map, uint32_t number, const tw_tensor_spec *spec, uint32_t address, uint32_t bytes,
                          const uint8_t *cores, uint32_t cores_count);

/* Each is for `free`, or NULL if there is no memory. */
tw_region *tw_l1_regions(const tw_l1_map *map, uint32_t core, size_t *count);
char *tw_l1_map_text(const tw_l1_map *map);
/* Only the cores that are like this one. */
char *tw_l1_group_text(const tw_l1_map *map, uint32_t core);

/* Whether no earlier core has the same regions. */
bool tw_l1_leads_group(const tw_l1_map *map, uint32_t core);
