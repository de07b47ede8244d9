/* Processors and addresses in the author's terms. */
#pragma once

#include "check/check.h"

/* The number of the semaphore whose slot holds an L1 address, or TW_SEMAPHORES or more. */
static inline uint32_t tw_semaphore_at(uint32_t address) { return (address - TW_SEMAPHORE_BASE) / TW_SEMAPHORE_STRIDE; }
static inline bool tw_is_semaphore(uint32_t address) { return tw_semaphore_at(address) < TW_SEMAPHORES; }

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
