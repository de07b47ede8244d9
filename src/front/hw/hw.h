/* The hardware front end: it runs the very binaries that a card runs, firmware included.
 *
 * The host sees what it sees of a card, three PCIe BARs. The chip's clock runs on from launch to launch, and stands
 * still between calls of tw_hw_run. A failure ends its launch and leaves the chip as the host expects it. */
#pragma once

#include "chip/chip.h"

typedef struct tw_hw tw_hw;

/* Where the host finds the BARs. */
#define TW_BAR0 0x100000000ULL
#define TW_BAR2 0x140000000ULL
#define TW_BAR4 0x800000000ULL

/* The owner keeps it alive, and may change it between calls. */
typedef struct {
    uint64_t cycle_limit, seed; /* of each launch */
    bool has_monitor;           /* a host thread serves DPRINT or Watcher, so a kernel may wait for it */
    volatile sig_atomic_t interrupted;
    /* The host's memory. They are asked only for what it has mapped, and may be NULL. */
    void (*dma_read)(uint64_t address, void *data, uint32_t bytes);
    void (*dma_write)(uint64_t address, const void *data, uint32_t bytes);
    void *owner;
    /* A launch's first kernel is about to start, and the owner attaches its listeners. It may add to `info->known`.
     * `info` lasts until the next launch, and `codes` are the binaries that it names. */
    void (*launch_begins)(void *owner, tw_launch_info *info, const tw_code_info *const *codes, uint32_t codes_count);
    /* The chip's `sim.outcome` is complete. A failure that no kernel caused is a launch too. */
    void (*launch_ends)(void *owner);
} tw_hw_host;

/* Becomes the front end of a chip that has the dispatch column. NULL if there is no memory. */
tw_hw *tw_hw_create(tw_chip *chip, tw_hw_host *host);
void tw_hw_destroy(tw_hw *hw);

/* An access by the host to a BAR. It takes no time, and runs nothing. */
tw_status tw_hw_access(tw_hw *hw, uint64_t address, void *data, uint32_t bytes, bool writes, tw_error *error);

/* Runs until nothing can go on without the host. If `host_waits` for a launch that is then unfinished, that is a
 * deadlock, unless a kernel waits for the monitor. */
void tw_hw_run(tw_hw *hw, bool host_waits);

/* What the owner needs to decide when to run. */
typedef struct {
    uint32_t busy_cores; /* that have been told to go, and have not finished */
    bool has_events;
    bool has_dozers;      /* loops that never end, and that only mark time */
    bool go_was_read;     /* by the last access, on such a core */
    bool has_dispatcher;  /* fast dispatch's kernels are running */
    bool has_sub_devices; /* so a later program may end the wait of an earlier one */
    bool is_lost;         /* the dispatcher or the firmware has failed, so the host would wait for ever */
} tw_hw_status;

tw_hw_status tw_hw_status_of(const tw_hw *hw);
