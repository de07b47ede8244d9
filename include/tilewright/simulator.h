/* Tilewright in the place of a card, under the vendor's own stack. tt-metal loads this library by the variable
 * TT_METAL_SIMULATOR and drives it through the libttsim_* functions; these calls are for the program around it.
 *
 * That interface has no handle, so a process has one simulator. Every call here may come from any thread, before or
 * after tt-metal has opened the device. */
#pragma once

#include "tilewright/options.h"
#include "tilewright/run.h"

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
/* The settings in force, with defaults filled in. They last until the next change. */
TW_API tw_status tw_simulator_options(const tw_options **options, tw_error *error);

/* While a caller collects, runs and failures wait for the two calls below. Otherwise findings go to standard error, and
 * a failure raises RuntimeError in Python or ends any other program with status 1. */
TW_API void tw_simulator_collect(bool collects);

/* Names the launches that begin from now on. NULL for no name. */
TW_API void tw_simulator_name_op(const char *name);

/* Runs all that the host has sent so far, under either dispatch mode, and gives the first failure since the last such
 * call: TW_ERROR_KERNEL with its findings as the message, or TW_ERROR_INTERRUPTED after SIGINT, which then reaches the
 * handler that the process had. The device stays usable. It is cheap when there is nothing to run. */
TW_API tw_status tw_simulator_finish(tw_error *error);

/* The oldest finished launch that has not been taken, for tw_run_release, or NULL. A failed one is among them. Only the
 * latest 4,096 are kept. */
TW_API tw_run *tw_simulator_take_run(void);
/* The name that the launch was given, or "". */
TW_API const char *tw_run_op_name(const tw_run *run);

#ifdef __cplusplus
}
#endif
