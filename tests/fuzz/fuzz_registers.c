/* What the card's binaries can do to the chip's registers: transfers, counters, mailboxes, resets and CSRs. */
#include "hw/host.h"

static void write_steps(input *in) { write_kernels(in, write_register_step); }

void try_input(input *in) { try_launches(in, 1 + maybe(in), write_steps); }
