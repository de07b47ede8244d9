#include "check/check.h"

#include <string.h>

#include "base/numbers.h"

static tw_spot number_site(tw_check *check, const tw_processor_state *processor, uint32_t pc, uint32_t depth) {
    uint64_t key = tw_mix((uintptr_t)processor->binary * 0x10001U, (uint64_t)pc << 32);
    for (uint32_t i = 0; i < depth; i++) {
        key = tw_mix(key, processor->callers[i]);
    }
    uint32_t *number = tw_map_at(&check->store, &check->site_numbers, tw_mix(key, depth));
    if (!*number) {
        tw_call_site *site = TW_APPEND(&check->store, &check->sites);
        *site = (tw_call_site){.binary = processor->binary, .pc = pc, .depth = depth};
        memcpy(site->callers, processor->callers, depth * sizeof *site->callers);
        *number = check->sites.count;
    }
    return (tw_spot){*number, processor->id};
}

tw_spot tw_spot_of(tw_check *check, const tw_processor_state *processor) {
    return number_site(check, processor, processor->pc, tw_min(processor->depth, TW_MAX_CALL_DEPTH));
}

tw_spot tw_spot_at(tw_check *check, const tw_processor_state *processor, uint32_t pc) {
    return number_site(check, processor, pc, 0);
}
