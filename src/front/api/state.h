/* What the API front end keeps for each core and each processor. */
#pragma once

#include "front/api/api.h"
#include "front/api/sfpi/sfpi.h"
#include "front/api/tile_queue.h"
#include "front/api/units/units.h"
#include "tw_abi/calls.h"
#include "tw_abi/memory_map.h"

typedef struct tw_api_core tw_api_core;

typedef struct {
    tw_call number, previous;
    bool has_begun; /* listeners have been told; it may have blocked since */
} tw_call_state;

/* What the vendor's NoC routines keep in private RAM. */
typedef struct {
    uint32_t expected[TW_NOCS][TW_NIU_COUNTERS]; /* a barrier ends when the NIU's counter equals this */
} tw_noc_driver;

/* A compute thread's operations that its unit has yet to start. */
typedef struct {
    uint32_t issued;
    uint64_t starts[TW_COST_OPERATIONS_AHEAD]; /* of the last few */
    uint64_t last_cb_write_cycle;
} tw_unit_backlog;

typedef struct {
    bool is_used; /* in this launch */
    uint32_t free_calls;
    tw_sfpi_context context;
    tw_busy_event run;
} tw_sfpi_thread;

typedef struct {
    tw_processor base;
    tw_api_core *core;
    tw_call_state call;
    tw_noc_driver noc;
    tw_unit_backlog backlog;
    tw_sfpi_thread sfpi;
    /* A launch clears all that is above. */
    tw_sfpi *sfpi_values; /* NULL until it first runs hand-written vector code */
    union {
        tw_firmware firmware;
        uint8_t private_ram[TW_FIRMWARE_BYTES + TW_DATA_MOVEMENT_RAM_BYTES];
    };
} tw_api_processor;

struct tw_api_core {
    tw_api *api;
    const tw_core_program *program;
    const tw_core_info *info;
    tw_tile_queue tiles;
    tw_units units;
    tw_api_processor processors[TW_PROCESSORS_PER_CORE];
};

/* Of a core's private RAMs. */
typedef struct {
    tw_tag data_movement[TW_UNPACK][(TW_FIRMWARE_BYTES + TW_DATA_MOVEMENT_RAM_BYTES) / 4];
    tw_tag compute[TW_PROCESSORS_PER_CORE - TW_UNPACK][(TW_FIRMWARE_BYTES + TW_COMPUTE_RAM_BYTES) / 4];
    uint8_t gap[TW_CACHE_LINE]; /* without which all cores' would share a few sets of the caches */
} tw_core_tags;

struct tw_api {
    tw_chip *chip;
    /* For each core. In small pages a first launch would spend half of its time on their faults. */
    tw_api_core *cores;
    tw_core_tags *tags;
    uint8_t *tile_queues;
    tw_firmware firmware; /* the part that all processors share */
    tw_api_launch launch;
    uint32_t unfinished;
};

static inline tw_api_processor *tw_api_of(const tw_processor *p) { return (tw_api_processor *)p; }
static inline tw_units *tw_units_of(const tw_processor *p) { return &tw_api_of(p)->core->units; }
static inline const tw_binary *tw_binary_of(const tw_processor_state *state) { return (const tw_binary *)state->code; }

static inline uint64_t tw_unit_free(const tw_processor *p) {
    if (!tw_is_compute(p)) {
        return 0;
    }
    const tw_units *units = tw_units_of(p);
    if (p->state.kind == TW_UNPACK) {
        return tw_max64(units->src[TW_SRC_A].unpacker_free, units->src[TW_SRC_B].unpacker_free);
    }
    return p->state.kind == TW_MATH ? units->math_free : units->pack_free;
}
