#include "check/explain/names.h"

#include "check/explain/reporter.h"

uint32_t tw_cb_at(const tw_check *check, uint32_t core, uint32_t address) {
    const tw_core_info *info = &check->info->cores[core];
    for (uint64_t mask = info->cb_mask; mask; mask &= mask - 1) {
        const uint32_t cb = (uint32_t)__builtin_ctzll(mask);
        if (address - info->cbs[cb].address < info->cbs[cb].bytes) {
            return cb;
        }
    }
    return TW_NO_CB;
}

const char *tw_name_memory(tw_check *check, uint32_t memory) {
    const uint32_t columns = check->chip->spec->grid_x;
    return tw_buffer_of(memory) == TW_DRAM ? tw_say(check, "DRAM bank %u", memory - TW_FIRST_BANK)
                                           : tw_say(check, "core (%u,%u)", memory % columns, memory / columns);
}

const char *tw_name_processor(tw_check *check, uint32_t processor) {
    return tw_say(check, "%s %s", tw_name_memory(check, tw_core_of(processor)),
                  tw_processor_name(tw_kind_of(processor)));
}

static const char *name_in_l1(tw_check *check, uint32_t core, uint32_t address) {
    const tw_core_info *info = &check->info->cores[core];
    const uint32_t cb = tw_cb_at(check, core, address);
    if (cb != TW_NO_CB) {
        return tw_say(check, "CB %u page %u", cb, (address - info->cbs[cb].address) / info->cbs[cb].page_bytes);
    }
    if (tw_is_semaphore(check, core, address)) {
        return tw_say(check, "semaphore %u", tw_semaphore_at(info, address));
    }
    if (tw_range_holds(info->zeros, address)) {
        return "the zero region";
    }
    return tw_range_holds(info->arguments, address) ? "the runtime arguments" : NULL;
}

const char *tw_name_place(tw_check *check, uint32_t memory, uint32_t address) {
    const bool in_l1 = tw_buffer_of(memory) == TW_L1;
    const char *name = in_l1 ? name_in_l1(check, memory, address) : NULL;
    if (name) {
        return name;
    }
    const tw_known_tensor *tensor = tw_tensor_at(check->tensors, tw_buffer_of(memory), address);
    if (!tensor) {
        return tw_say(check, "%s%s at 0x%X", tw_check_knows(check, TW_KNOWS_ALLOCATIONS) ? "unallocated " : "",
                      in_l1 ? "L1" : "DRAM", address);
    }
    const uint32_t page = tw_tensor_page_at(tensor, memory, address);
    return page == TW_NO_PAGE ? tw_say(check, "the slack of %s", tensor->label)
                              : tw_say(check, "%s page %u", tensor->label, page);
}

const char *tw_name_place_from(tw_check *check, uint32_t viewer, uint32_t memory, uint32_t address) {
    const char *place = tw_name_place(check, memory, address);
    return tw_buffer_of(memory) == TW_DRAM || memory == tw_core_of(viewer)
               ? place
               : tw_say(check, "%s of %s", place, tw_name_memory(check, memory));
}

const char *tw_name_count(tw_check *check, uint32_t count, const char *noun) {
    return tw_say(check, "%u %s%s", count, noun, count == 1 ? "" : "s");
}
