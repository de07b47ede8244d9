/* What every target shares: its surroundings, its device, and what must hold of any call and any run. */
#pragma once

#include "support/input.h"
#include "tilewright/tilewright.h"

/* Each target's one function. */
void try_input(input *in);

/* Reports a broken promise as a crash, so that the fuzzer keeps the input. */
#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))
_Noreturn void broken(const char *condition, const char *file, int line);

/* What the latest call said. */
extern tw_error said;
/* Requires a failure to have a message, and not to blame this computer. Gives whether the call succeeded. */
bool succeeds(tw_status status);

/* A file in a folder that is removed at exit. The path lasts until the next call. */
const char *scratch_path(const char *name);

/* With settings drawn from the input and a low cycle limit. Each input has its own, so that it can be replayed alone.
 */
tw_device *open_device(input *in);
/* Draws the settings that can change between launches. */
void change_settings(input *in, tw_device *device);

/* Asks a run for what it can show. `status` is that of its launch, which has no run if it was refused. */
void examine_run(input *in, tw_run *run, tw_status status);
