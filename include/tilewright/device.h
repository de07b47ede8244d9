/* A modelled card. Devices share nothing; each, with its tensors, is for one thread at a time. */
#pragma once

#include "tilewright/options.h"
#include "tilewright/program.h"
#include "tilewright/run.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_device tw_device;

/* With NULL options, the TILEWRIGHT_* variables decide. */
TW_API tw_status tw_device_open(const tw_options *options, tw_device **device, tw_error *error);
/* Destroys the tensors that are still on it. */
TW_API void tw_device_close(tw_device *device);

/* The settings in force, with defaults filled in. */
TW_API const tw_options *tw_device_options(const tw_device *device);
/* Changes one of the settings that can change between launches. */
TW_API tw_status tw_device_set_option(tw_device *device, const char *name, const char *value, tw_error *error);

/* The chip and its free L1 at this moment. */
TW_API void tw_device_target(const tw_device *device, tw_target *target);

/* What worker_l1_size and the kernel config area share. */
TW_API uint32_t tw_l1_bytes_after_firmware(void);

/* The addresses that tensors can have in each bank. */
typedef struct {
    uint32_t banks;
    uint32_t first_address; /* in L1, also that of the first CB */
    uint32_t total_bytes, free_bytes, largest_free_bytes;
    uint32_t tensors;
} tw_memory_use;

typedef struct {
    uint32_t start, end;
} tw_block;

TW_API void tw_device_memory(const tw_device *device, tw_buffer_type buffer, tw_memory_use *use);
/* The addresses that a tensor takes, counting tensors from the lowest. Empty past the last. */
TW_API tw_block tw_device_block(const tw_device *device, tw_buffer_type buffer, uint32_t index);
/* The worker just to the right of the port by which a NoC reaches a DRAM bank. */
TW_API tw_core tw_device_core_near_bank(const tw_device *device, uint32_t bank, uint32_t noc);

/* Builds the program's kernels, or finds them in the cache, and runs it to its end. After TW_ERROR_KERNEL the last run
 * holds the findings. The device stays usable after any failure. */
TW_API tw_status tw_device_launch(tw_device *device, const tw_program *program, tw_error *error);
/* The same, but SIGINT ends it with TW_ERROR_INTERRUPTED and then reaches the handler that the process had. */
TW_API tw_status tw_device_launch_until_sigint(tw_device *device, const tw_program *program, tw_error *error);
/* For a layer that replays launches, in place of one whose memory is no longer its own. Gives TW_ERROR_KERNEL, and a
 * last run that has only this `out-of-bounds` error. */
TW_API tw_status tw_device_refuse_replay(tw_device *device, const char *message, const char *help, tw_error *error);
/* The same with a `program-cache` error, for a launch that the card would replace by an earlier program. */
TW_API tw_status tw_device_refuse_cached(tw_device *device, const char *message, const char *help, tw_error *error);
/* Ends the launch in progress, or else the next, with TW_ERROR_INTERRUPTED. Safe in a signal handler. */
TW_API void tw_device_interrupt(tw_device *device);

/* The latest launch, until the next one (but see tw_run_retain). NULL if it failed with no finding to show. */
TW_API tw_run *tw_device_last_run(const tw_device *device);

#ifdef __cplusplus
}
#endif
