#include "host/l1_budget.h"

#include <stdlib.h>

#include "base/error.h"
#include "host/tensor.h"
#include "run/inspect.h"
#include "run/run.h"

static bool claim_tensor(tw_l1_map *map, const tw_tensor *tensor) {
    const tw_block *block = tw_allocator_find(&tensor->device->memories[TW_L1], tensor->address);
    return tw_l1_map_add_tensor(map, tensor->number, &tensor->spec, block->start, block->end - block->start,
                                tensor->banks, tensor->paging.banks);
}

tw_status tw_l1_map_begin(tw_l1_map *map, const tw_device *device, tw_error *error) {
    const tw_allocator *l1 = &device->memories[TW_L1];
    *map = (tw_l1_map){.chip = device->spec,
                       .kernels_start = TW_CONFIG_AREA_BASE,
                       .start = l1->start,
                       .end = l1->end,
                       .cbs_limit = tw_allocator_lowest(l1)};
    for (const tw_tensor *tensor = device->newest_tensor; tensor && map->claims.count < l1->taken.count;
         tensor = tensor->older) {
        if (tensor->spec.memory.buffer == TW_L1 && !claim_tensor(map, tensor)) {
            return tw_out_of_memory(error);
        }
    }
    return TW_OK;
}

tw_status tw_l1_map_add_cb(tw_l1_map *map, const tw_circular_buffer *cb, uint64_t address, const uint8_t *cores,
                           uint32_t cores_count, tw_error *error) {
    tw_l1_claim *claim = TW_LIST_ADD(&map->claims);
    if (!claim) {
        return tw_out_of_memory(error);
    }
    *claim = (tw_l1_claim){.kind = cb->tensor_address ? TW_REGION_CB_IN_TENSOR : TW_REGION_CB,
                           .number = cb->formats[0].index,
                           .address = address,
                           .bytes = cb->bytes,
                           .dtype = cb->formats[0].dtype,
                           .page_bytes = cb->formats[0].page_bytes};
    for (uint32_t i = 0; i < cb->formats_count; i++) {
        claim->cb_numbers |= 1ULL << cb->formats[i].index;
    }
    for (uint32_t i = 0; i < cores_count; i++) {
        tw_claim_core(claim, cores[i]);
    }
    return TW_OK;
}

tw_status tw_run_l1_regions(const tw_run *run, tw_core core, tw_region **regions, size_t *count, tw_error *error) {
    TW_TRY(tw_need_core(run->chip, core, error));
    *regions = tw_l1_regions(&run->l1, tw_core_number(run->chip, core), count);
    return *regions ? TW_OK : tw_out_of_memory(error);
}

void tw_regions_free(tw_region *regions) { free(regions); }

char *tw_run_l1_text(const tw_run *run) { return tw_l1_map_text(&run->l1); }
