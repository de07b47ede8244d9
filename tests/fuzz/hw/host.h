/* A host that boots cores and launches the listings through the vendor's simulator interface, as tt-metal does. */
#pragma once

#include "hw/kernels.h"
#include "support/card.h"
#include "support/harness.h"

/* Of the default chip. */
#define DISPATCH_CORE TILE(14, 2)

/* The host's memory, as the chip sees it. */
enum { MAPPED_AT = 0x10000, MAPPED_BYTES = 0x4000 };

/* With settings drawn from the input and a low cycle limit. Each input has its own, so that it can be replayed alone.
 */
void open_card(input *in);
void close_card(void);
/* Draws the settings that can change between launches. */
void change_card_settings(input *in);

void boot_core(uint32_t tile);
/* Gives a core the listings and their launch message. */
void load_kernels(input *in, uint32_t tile);
void set_go_byte(uint32_t tile, uint32_t value);
/* Runs all that has been sent, and examines its runs. */
tw_status finish_launches(input *in);

/* Launches what `write` adds to the kernels, again and again until the input is used up. A later launch finds the chip
 * as the one before left it, however that ended. */
void try_launches(input *in, uint32_t cores, step_writer *write);
