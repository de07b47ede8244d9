// Attributes that kernels write. The address spaces only guide the vendor's optimiser.
#pragma once

#define FORCE_INLINE inline __attribute__((always_inline))
#define tt_l1_ptr
#define tt_reg_ptr
