/* Looking into the chip, from a listener or after a launch. */
#pragma once

#include "chip/events.h"

typedef struct {
    uint16_t pushed, popped; /* wrap modulo 2^16, like the card's registers */
} tw_cb_counters;

/* Cycles that each shared resource was busy in the launch. Links are by NoC, then by router y * TW_ROUTERS_X + x. */
typedef enum { TW_LINK_X, TW_LINK_Y, TW_LINK_ENTRY, TW_LINK_EXIT, TW_LINKS_PER_ROUTER } tw_link;

typedef struct {
    uint64_t links[TW_NOCS][TW_ROUTERS][TW_LINKS_PER_ROUTER];
    uint64_t banks[TW_MAX_DRAM_BANKS];
} tw_chip_load;

/* NULL for a processor that had no kernel. */
const tw_processor_state *tw_chip_processor(const tw_chip *chip, uint32_t id);
tw_cb_counters tw_chip_cb(const tw_chip *chip, uint32_t core, uint32_t cb);
void tw_chip_load_of(const tw_chip *chip, tw_chip_load *load);

/* The L1 words that a polling processor has been reading. Returns how many. */
uint32_t tw_chip_polled_words(const tw_chip *chip, uint32_t id, const uint32_t **addresses);

/* Finishes the core's queued tile work, so that its L1 and registers can be read. NULL if it never computed. */
tw_tile_regs *tw_chip_settle(tw_chip *chip, uint32_t core);

/* The tiles of Dest that math or pack now addresses, on a core that had a compute kernel. */
typedef struct {
    uint32_t first, count;
} tw_dest_window;
tw_dest_window tw_chip_dest_window(const tw_chip *chip, uint32_t core, tw_processor_kind thread);

/* Ends the launch after the current call or instruction. */
void tw_chip_stop(tw_chip *chip);

const char *tw_processor_name(tw_processor_kind kind);
