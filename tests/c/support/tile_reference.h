/* The card's tile arithmetic one element at a time, as docs/arithmetic.md states it. The fast forms must equal it. */
#pragma once

#include "tile/routines.h"

void reference_unpack(tw_tile *to, const uint8_t *l1, const tw_unpack_job *job, bool fp32_dest);
void reference_pack(uint8_t *l1, const tw_tile *from, const tw_pack_job *job, bool fp32_dest);

uint32_t reference_add(uint32_t dest, uint32_t a, uint32_t b, bool fp32_dest);
uint32_t reference_multiply(uint32_t dest, uint32_t a, uint32_t b, tw_math_mode mode);
void reference_matmul(tw_tile *dest, const tw_tile *left, const tw_tile *right, tw_math_mode mode);
void reference_sum(tw_tile *dest, const tw_tile *data, const tw_tile *scaler, tw_axis axis, uint32_t passed_bits,
                   tw_math_mode mode);
/* Of `count` tiles at once, into an empty Dest. */
void reference_max(tw_tile *dest, const tw_tile *data, uint32_t count, tw_axis axis, uint32_t scaler_bits,
                   bool fp32_dest);
