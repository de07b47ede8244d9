/* A run's map of L1, from the CBs that the cores were given and the tensors that the host has listed. */
#include "base/numbers.h"
#include "libttsim/simulator.h"

/* The tensors' claims come first. NULL if there is no memory. */
static tw_l1_claim *claim_of(tw_l1_map *map, uint32_t number, const tw_cb_info *cb) {
    tw_region_kind kind = TW_REGION_CB;
    for (size_t i = 0; i < map->claims.count; i++) {
        tw_l1_claim *claim = &map->claims.items[i];
        if (claim->kind == TW_REGION_TENSOR) {
            kind = cb->address - claim->address < claim->bytes ? TW_REGION_CB_IN_TENSOR : kind;
        } else if (claim->number == number && claim->address == cb->address && claim->bytes == cb->bytes) {
            return claim;
        }
    }
    tw_l1_claim *claim = TW_LIST_ADD(&map->claims);
    if (claim) {
        *claim = (tw_l1_claim){.kind = kind,
                               .number = number,
                               .address = cb->address,
                               .bytes = cb->bytes,
                               .dtype = cb->dtype,
                               .page_bytes = cb->page_bytes};
    }
    return claim;
}

bool tw_map_cbs(tw_run *run, const tw_launch_info *info) {
    tw_l1_map *map = &run->l1;
    map->chip = run->chip;
    map->kernels_start = TW_CONFIG_AREA_BASE;
    map->start = map->end = map->cbs_limit = TW_L1_BYTES;
    uint32_t code_end = TW_CONFIG_AREA_BASE;
    for (uint32_t core = 0; core < tw_chip_cores(run->chip); core++) {
        code_end = tw_max(code_end, info->cores[core].reserved.bytes);
        for (uint64_t left = info->cores[core].cb_mask; left; left &= left - 1) {
            const uint32_t cb = (uint32_t)__builtin_ctzll(left);
            tw_l1_claim *claim = claim_of(map, cb, &info->cores[core].cbs[cb]);
            if (!claim) {
                return false;
            }
            tw_claim_core(claim, core);
            map->start = claim->kind == TW_REGION_CB ? tw_min(map->start, (uint32_t)claim->address) : map->start;
        }
    }
    /* The area for code ends at the first CB. Without one, only the part that is in use shows. */
    map->start = map->start == TW_L1_BYTES ? code_end : tw_max(map->start, code_end);
    return true;
}
