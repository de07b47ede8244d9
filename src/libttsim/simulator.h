/* The process's one simulator: the vendor's interface has no handle. Everything here is called under its lock. */
#pragma once

#include <pthread.h>

#include "front/hw/hw.h"
#include "run/run.h"
#include "run/settings.h"
#include "tilewright/simulator.h"

/* See launches.c. */
typedef struct {
    tw_run *current;
    const tw_simulator_op *ops; /* the caller's; the first is that of the next launch */
    uint32_t ops_count;
    TW_LIST(tw_run *) kept;
    size_t taken;
} tw_launches;

/* See abi.c. */
typedef struct {
    bool is_by_host; /* the host has set the go bytes of this launch itself */
    bool is_held;    /* and may have more to set */
    pthread_t launcher;
    uint32_t idle_clocks; /* since anything was written */
} tw_pacing;

typedef struct {
    tw_settings settings;       /* zeroed until they are first needed */
    bool is_set, is_chip_named; /* by tw_simulator_set_option; by that or the environment */
    bool collects;
    tw_error failure; /* the first that has not been collected */
    tw_hw_host host;
    tw_runner runner;
    tw_hw *hw; /* NULL unless the chip has been started */
    uint8_t l1_bank_cores[TW_MAX_TENSIX_CORES];
    tw_pacing pacing;
    tw_launches launches;
} tw_simulator;

tw_simulator *tw_simulator_lock(void);
void tw_simulator_unlock(void);

tw_status tw_simulator_start(tw_simulator *simulator, tw_error *error);
void tw_simulator_stop(tw_simulator *simulator);
/* tw_hw_run, which Ctrl-C ends. */
void tw_simulator_run(tw_simulator *simulator, bool host_waits);

/* ---- launches.c: tw_hw_host's, whose owner is the simulator ---- */

void tw_begin_launch(void *owner, tw_launch_info *info, const tw_code_info *const *codes, uint32_t codes_count);
void tw_end_launch(void *owner);
/* Drops one that the chip's end leaves unfinished. */
void tw_abandon_launch(tw_simulator *simulator);

/* ---- tensors.c ---- */

/* Replaces the tensors that the checker knows by the op's, and maps those in L1. Each is false if there is no memory.
 */
bool tw_list_tensors(tw_simulator *simulator, const tw_simulator_op *op, tw_l1_map *map);
bool tw_map_cbs(tw_run *run, const tw_launch_info *info);

/* ---- failure.c ---- */

/* Keeps a failure for the collector, raises it in Python, or ends the process with it. */
void tw_report_failure(tw_simulator *simulator, const tw_error *error);
_Noreturn void tw_end_process(const char *message);

/* ---- descriptors.c ---- */

/* The chip whose descriptors lie beside `library`, or NULL if they are not ours. */
const tw_chip_spec *tw_chip_described_beside(const char *library);
