/* What a pc says about a kernel. A front end supplies one for each binary, so that listeners need know no
 * instruction set and no calling convention. */
#pragma once

#include "base/arena.h"
#include "sim/processor_state.h"

/* Something that a processor could do to end another's wait. */
typedef enum { TW_SUPPLY_PUSH, TW_SUPPLY_POP, TW_SUPPLY_SEMAPHORE, TW_SUPPLY_WRITE } tw_supply;

typedef struct {
    /* The string literal at an address, or NULL if there is none. */
    const char *(*string_at)(const tw_code_info *code, uint32_t address);
    /* The wait that a load of a flag ends, as in `while (*flag < n)` or `while (*flag != n)`, or else TW_UNTIL_SEEN. */
    tw_flag_wait (*wait_of_load)(const tw_scalar_access *load);
    /* Whether a load is the first half of `*flag += n`, which waits for nothing. */
    bool (*load_starts_update)(const tw_scalar_access *load);
    /* Whether the NoC read that a processor is issuing is followed at once by a barrier and a polling load. */
    bool (*read_feeds_poll)(const tw_processor_state *processor);
    /* Whether a processor is in a loop that loads nothing and cannot end. */
    bool (*is_in_empty_loop)(const tw_processor_state *processor);
    /* The pc at which a processor's kernel gives a supply, for `cb` if it is a push or a pop, or 0. With `ahead`, only
     * one that the processor can still reach. */
    uint32_t (*find_supply)(const tw_processor_state *processor, tw_supply supply, uint32_t cb, bool ahead,
                            tw_arena *scratch);
    /* More on a wait of the kind TW_WAITS_FOR_UNIT. NULL for a front end that has none. */
    const char *(*name_unit_wait)(const tw_processor_state *processor);
} tw_code_queries;

struct tw_code_info {
    const tw_code_queries *queries;
    const char *kernel;            /* the path of its source */
    struct tw_source_lines *lines; /* debuginfo/source_lines.h */
    uint8_t matmul_phases; /* of a math thread, as it was configured: 1 (LoFi) to 4 (HiFi4), or 0 if not known */
};
