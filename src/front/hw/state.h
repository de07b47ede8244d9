/* What the hardware front end keeps for the chip, each core and each processor. */
#pragma once

#include "chip/settling.h"
#include "front/hw/code.h"
#include "front/hw/events/state.h"
#include "front/hw/extensions/extensions.h"
#include "front/hw/hw.h"
#include "front/hw/launch.h"
#include "front/hw/pcie.h"
#include "front/hw/registers/registers.h"
#include "front/hw/tensix/tensix.h"

/* See waits.c. */
typedef struct {
    uint32_t last_address, last_value;
    const uint32_t *counter; /* of an NIU, if it is parked until that equals `goal` */
    uint32_t goal;
    bool is_proven;     /* it was parked by a dry run of its loop */
    bool awaits_tensix; /* for the coprocessor's `wake` */
    bool dozes;
} tw_waiter;

struct tw_hw_processor {
    tw_processor base;
    tw_instruction_cache icache;
    /* A reset clears all that is below. */
    tw_hw_core *core;
    bool is_running; /* out of reset, and not halted by a failure */
    tw_waiter waiter;
    tw_kernel_state kernel;
    tw_extension_state extensions;
};

enum { TW_ALL_PRIVATE_BYTES = TW_UNPACK * TW_DATA_MOVEMENT_RAM_BYTES + TW_TENSIX_THREADS * TW_COMPUTE_RAM_BYTES };

/* What every turn needs lies together. With all cores in turn, each further page would miss this computer's TLB. */
struct tw_hw_core {
    tw_hw *hw;
    tw_tensix_core *base;
    uint32_t index;
    tw_xy place;                 /* virtual */
    tw_coprocessor *coprocessor; /* NULL until it is first used */
    uint32_t unshared_weight;    /* of the records since the queue was last offered to the host threads */
    uint32_t prefetched_at;      /* the chip's `events_run` */
    bool has_unseen_write;       /* the coprocessor is about to write L1, so a dry run would see old bytes */
    tw_granules written;         /* since the instruction caches were last checked */
    uint32_t firmware_start;     /* the lowest code that lies above the launch messages */
    tw_core_launch launch;
    tw_hw_processor processors[TW_PROCESSORS_PER_CORE];
    tw_core_events events;
    tw_tile_registers registers;
    uint8_t private_rams[TW_ALL_PRIVATE_BYTES];
    tw_core_backlog backlog;
    tw_tag private_tags[TW_ALL_PRIVATE_BYTES / 4];
    tw_recent_code recent_code[TW_PROCESSORS_PER_CORE];
    tw_boot_image image;
};

/* Where a processor's RAM starts among its core's. */
static inline uint32_t tw_private_offset(tw_processor_kind kind) {
    const uint32_t movers = tw_min(kind, TW_UNPACK);
    return movers * TW_DATA_MOVEMENT_RAM_BYTES + (kind - movers) * TW_COMPUTE_RAM_BYTES;
}

struct tw_hw {
    tw_chip *chip;
    tw_hw_host *host;
    tw_hw_core *cores;
    uint8_t *coprocessor_slots; /* for each core, a coprocessor and its work queue */
    uint32_t core_count;
    uint32_t dozers;
    uint64_t progress;     /* counts NoC writes and kernels' starts and ends */
    uint64_t latest_cycle; /* at which any processor has parked */
    bool is_running;       /* so what happens is not the host's doing */
    bool is_recovering, is_lost;
    tw_launch_state launch;
    tw_code_cache code;
    tw_pcie pcie;
    tw_routines routines;
    tw_relay relay;
};

static inline tw_hw_processor *tw_hw_of(const tw_processor *p) { return (tw_hw_processor *)p; }
static inline tw_hw_core *tw_hw_core_of(const tw_tensix_core *core) { return tw_hw_of(core->processors[0])->core; }
static inline tw_sim *tw_sim_of(const tw_hw *hw) { return &hw->chip->sim; }

static inline bool tw_is_dispatch_core(const tw_hw_core *core) {
    return (core->index + 1) % core->hw->chip->spec->grid_x == 0;
}

static inline bool tw_is_in_kernel(const tw_hw_processor *own) {
    return own->base.state.code && !own->base.state.finished;
}

/* What the host does is put down to the core's first processor. */
static inline tw_cause tw_host_cause(const tw_hw_core *core) {
    return (tw_cause){.processor = tw_processor_on(core->index, TW_BRISC), .cycle = tw_sim_of(core->hw)->queue.now};
}

extern const tw_hart_env tw_hw_env;

/* Runs until only dozers are left, and they do nothing more. Gives TW_CHIP_IDLE or TW_CHIP_FAULTED. */
tw_chip_status tw_run_to_idle(tw_hw *hw);

/* Code, launch messages and semaphores lie below `system_end`. Every write there is told to this, after it is made. */
void tw_system_written(tw_hw_core *core, uint32_t address, uint32_t bytes, tw_cause cause);
/* The same for any bytes of L1 that no processor and no transfer wrote. It also wakes those that poll them. */
void tw_l1_written(tw_hw_core *core, uint32_t address, uint32_t bytes, tw_cause cause);
