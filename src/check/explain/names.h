/* Processors and addresses in the author's terms. */
#pragma once

#include "check/check.h"

static inline bool tw_is_semaphore(const tw_check *check, uint32_t core, uint32_t address) {
    return tw_range_holds(check->info->cores[core].semaphore_slots, address);
}

/* The number of the semaphore whose slot holds an address. */
static inline uint32_t tw_semaphore_at(const tw_core_info *info, uint32_t address) {
    return (address - info->semaphore_slots.address) / TW_SEMAPHORE_STRIDE;
}

/* The first CB of a core that holds an address, or TW_NO_CB. */
uint32_t tw_cb_at(const tw_check *check, uint32_t core, uint32_t address);

/* "core (2,3)" or "DRAM bank 1" */
const char *tw_name_memory(tw_check *check, uint32_t memory);
/* "core (2,3) ncrisc" */
const char *tw_name_processor(tw_check *check, uint32_t processor);
/* "CB 3 page 2", "semaphore 1", "tensor 4 page 7" */
const char *tw_name_place(tw_check *check, uint32_t memory, uint32_t address);
/* The same, with its core unless that is `viewer`'s own. */
const char *tw_name_place_from(tw_check *check, uint32_t viewer, uint32_t memory, uint32_t address);
/* "1 page", "2 pages" */
const char *tw_name_count(tw_check *check, uint32_t count, const char *noun);
