/* Shows what kernels print with DPRINT, a line at a time. The vendor's variables steer it:
 *
 *   TT_METAL_DPRINT_CORES    all, or logical cores: 0,0 or (0,0),(1,2) or (0,0)-(3,3)
 *   TT_METAL_DPRINT_RISCVS   some of BR, NC, TR0, TR1 and TR2; all if unset
 *   TT_METAL_DPRINT_FILE     where lines are appended; standard output if unset
 *   TT_METAL_DPRINT_PREPEND_DEVICE_CORE_RISC   0 leaves out the prefix that says who printed */
#pragma once

#include "sim/chip_view.h"

/* A listener for one launch, or NULL in `listener` if TT_METAL_DPRINT_CORES is not set. */
tw_status tw_print_listener_create(tw_chip_view *chip, tw_listener **listener, tw_error *error);
/* Writes unfinished lines and destroys the listener, which may be NULL. Fails if any output was lost, or
 * if there was so much that it stopped the launch. */
tw_status tw_print_listener_finish(tw_listener *listener, tw_error *error);
