/* How listeners look into the chip, during a launch or after it, without depending on the layers that model it. */
#pragma once

#include "sim/sim.h"

typedef struct {
    uint16_t pushed, popped; /* wrap modulo 2^16, like the card's registers */
} tw_cb_counters;

/* A processor's own pointers into a CB, in bytes whichever unit it keeps them in. */
typedef struct {
    uint32_t read_at, write_at, limit, bytes, page_bytes, pages;
} tw_cb_pointers;

typedef enum { TW_LINK_X, TW_LINK_Y, TW_LINK_ENTRY, TW_LINK_EXIT, TW_LINKS_PER_ROUTER } tw_link;

/* Cycles that each shared resource was busy in the launch. Links are by NoC, then by router y * TW_ROUTERS_X + x. */
typedef struct {
    uint64_t links[TW_NOCS][TW_ROUTERS][TW_LINKS_PER_ROUTER];
    uint64_t banks[TW_MAX_DRAM_BANKS];
} tw_chip_load;

typedef enum { TW_IN_SRC_A, TW_IN_SRC_B, TW_IN_DEST } tw_register_file;

typedef struct tw_chip_view tw_chip_view;

struct tw_chip_view {
    const tw_chip_spec *spec;
    tw_sim *sim;

    /* NULL for a processor that has no kernel. */
    const tw_processor_state *(*processor)(tw_chip_view *view, uint32_t id);
    /* The L1 words that a polling processor has been reading. Returns how many. */
    uint32_t (*polled_words)(tw_chip_view *view, uint32_t id, const uint32_t **addresses);
    tw_cb_pointers (*cb_pointers)(tw_chip_view *view, uint32_t id, uint32_t cb);
    tw_cb_counters (*cb_counters)(tw_chip_view *view, uint32_t core, uint32_t cb);
    void (*load)(tw_chip_view *view, tw_chip_load *load);

    /* What some bytes of a core's L1 hold once the deferred work is done. They may lie elsewhere, and only until the
     * chip next runs. */
    const uint8_t *(*l1)(tw_chip_view *view, uint32_t core, uint32_t address, uint32_t bytes);
    /* A bank's first `bytes`, or NULL if there is no memory. */
    const uint8_t *(*dram)(tw_chip_view *view, uint32_t bank, uint32_t bytes);
    /* Sets bit c of rows[r] if that element of a Src bank or a Dest tile is not zero. It settles the core. */
    void (*find_nonzero)(tw_chip_view *view, uint32_t core, tw_register_file file, uint32_t index,
                         uint32_t rows[TW_TILE]);
    /* The same for the infinities and NaNs. */
    void (*find_nonfinite)(tw_chip_view *view, uint32_t core, tw_register_file file, uint32_t index,
                           uint32_t rows[TW_TILE]);
};
