/* Tilewright in the place of a card, under the vendor's own stack. tt-metal loads this library by the variable
 * TT_METAL_SIMULATOR and drives it through the libttsim_* functions; these calls are for the program around it.
 *
 * That interface has no handle, so a process has one simulator. Every call here may come from any thread, before or
 * after tt-metal has opened the device. */
#pragma once

#include "tilewright/options.h"
#include "tilewright/run.h"
#include "tilewright/spec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills `folder`, which is made if its parent exists, with a link to this library and the descriptors of `chip` (NULL
 * for the default). They serve both dispatch modes. Processes may do so at once. `*library` is the value for
 * TT_METAL_SIMULATOR, for tw_text_free. */
TW_API tw_status tw_simulator_prepare(const char *chip, const char *folder, char **library, tw_error *error);

/* The settings start as the TILEWRIGHT_* variables give them. chip, threads and simd cannot change once tt-metal has
 * started the chip. */
TW_API tw_status tw_simulator_set_option(const char *name, const char *value, tw_error *error);
/* Gives every setting the value of its variable again, but for those that cannot change any more. */
TW_API tw_status tw_simulator_reset_options(tw_error *error);
/* The settings in force, with defaults filled in. They last until the next change. */
TW_API tw_status tw_simulator_options(const tw_options **options, tw_error *error);

/* While a caller collects, runs and failures wait for the two calls below. Otherwise findings go to standard error, and
 * a failure raises RuntimeError in Python or ends any other program with status 1. */
TW_API void tw_simulator_collect(bool collects);

/* A buffer that the host has allocated. */
typedef struct {
    tw_buffer_type buffer;
    uint32_t address, bank_bytes;
    /* Zero for a buffer that is none of the op's arguments: */
    const char *name;           /* what messages call it, such as "tensor 1" */
    uint64_t id;                /* tells it from an earlier tensor at the same address */
    const tw_tensor_spec *spec; /* NULL too if no spec can describe it */
} tw_simulator_tensor;

/* What only the host knows of a launch. All zero for one of which nothing is known. */
typedef struct {
    const char *name; /* such as "ttnn.add" */
    bool is_stock;    /* its kernels are the vendor's, so the user cannot mend them */
    const tw_simulator_tensor *tensors;
    uint32_t tensors_count;
    bool lists_all_tensors; /* the device has no other buffer */
} tw_simulator_op;

/* Describes the launches that begin from now on, in their order. The last entry serves for all that follow it, and with
 * none they are unknown. Nothing is copied: `ops` and all that it points to must last until the next call. */
TW_API void tw_simulator_expect_ops(const tw_simulator_op *ops, uint32_t count);

/* Runs all that the host has sent so far, under either dispatch mode, and gives the first failure since the last such
 * call: TW_ERROR_KERNEL with its findings as the message, or TW_ERROR_INTERRUPTED after SIGINT, which then reaches the
 * handler that the process had. The device stays usable. It is cheap when there is nothing to run. */
TW_API tw_status tw_simulator_finish(tw_error *error);

/* The oldest finished launch that has not been taken, for tw_run_release, or NULL. A failed one is among them. */
TW_API tw_run *tw_simulator_take_run(void);
/* The name that the launch was given, or "". */
TW_API const char *tw_run_op_name(const tw_run *run);

#ifdef __cplusplus
}
#endif
