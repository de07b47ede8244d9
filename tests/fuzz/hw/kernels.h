/* Kernels for the hardware front end, in the listings. Each instruction can be marked as a part of an API call, as a
 * binary's debug information would, since the checker follows only those. */
#pragma once

#include "bare_metal/layout.h"
#include "front/hw/kernels/binary.h"
#include "support/input.h"
#include "support/listing.h"

/* L1, as the host lays it out. */
enum { ARGUMENTS = 0x7000, SEMAPHORES = 0x7010, CB_TABLE = 0x7030, CBS = 0x30000, TEXT_STRIDE = 4 * MOST_WORDS };
enum { CB_COUNT = 4, CB_PAGES = 2, PAGE_BYTES = 2048, CB_BYTES = CB_PAGES * PAGE_BYTES };

/* Static data, in each private RAM. */
#define CB_INTERFACE 0xFFB00020U
#define STACK_BASE 0xFFB00900U

enum { IF_LESS = 4, IF_BELOW = 6, UNSIGNED_BYTE = 4 };

/* Empties the listings, and gives each the start-up of a kernel. */
void begin_kernels(void);
void end_kernels(void);

/* Marks what `code` has gained since it had `first` instructions, apart from the calls within that. */
void mark_call(listing *code, uint32_t first, tw_call_kind kind, uint32_t value);

/* These use T0 and T1. */
void emit_put(listing *code, uint32_t address, uint32_t value);
void emit_put_register(listing *code, uint32_t address, uint32_t rs);
void emit_get(listing *code, uint32_t rd, uint32_t address);
/* Loads from `address` for as long as `condition` holds between the value and `rs`. */
void emit_poll(listing *code, uint32_t width, uint32_t address, uint32_t condition, uint32_t rs);

/* Adds one step of a target's own. */
typedef void step_writer(input *in);
/* Some of them, which may be in loops. */
void write_kernels(input *in, step_writer *write_step);

/* ---- register_steps.c ---- */

void write_register_step(input *in);
/* One of the tiles that programs run on or talk to. */
uint32_t draw_tile(input *in);
uint32_t draw_register(input *in);
uint32_t draw_l1_place(input *in);
/* A wait for a CB's pages or room, and the push or pop of them. */
void emit_cb_wait(listing *code, uint32_t cb, tw_cb_end end, uint32_t pages);
void emit_cb_advance(listing *code, uint32_t cb, tw_cb_end end, uint32_t pages);
