/* An SFPU and a Dest on their own, and the encodings of its instructions. */
#pragma once

#include "front/hw/tensix/sfpu/sfpu.h"

#define OPCODE(name) ((uint32_t)(TW_SFPU_FIRST_OPCODE + TW_SFP##name) << 24)
#define SFP(name, immediate, vc, vd, mode) (OPCODE(name) | ((immediate)&0xFFF) << 12 | (vc) << 8 | (vd) << 4 | (mode))
#define SFP_3(name, va, vb, vc, vd, mode) SFP(name, (va) << 4 | (vb), vc, vd, mode)
#define SFP_16(name, immediate, vd, mode) (OPCODE(name) | (immediate) << 8 | (vd) << 4 | (mode))
/* Loads, stores and SFPLUT. The rig takes the immediate as the whole address. */
#define SFP_VD(name, vd, mode, immediate) (OPCODE(name) | (vd) << 20 | (mode) << 16 | (immediate))
#define SFP_NOP OPCODE(NOP)
#define SFP_PREDICATE SFP(ENCC, 3, 0, 0, 10)

typedef struct {
    tw_sfpu_registers registers;
    tw_dest dest;
    tw_sfpu sfpu;
    tw_simd simd;
    uint64_t cycle; /* of the last instruction */
    uint32_t drains;
    tw_error error;
} sfpu_rig;

void rig_reset(sfpu_rig *rig, tw_simd simd);

/* Issues them as fast as the unit accepts them, and runs their ops. Format 0 is fp32. */
tw_status rig_run(sfpu_rig *rig, const uint32_t *words, uint32_t count);
#define RIG_RUN(rig, ...) rig_run(rig, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4)

/* Waits until the unit is idle. */
tw_status rig_finish(sfpu_rig *rig);

void rig_fill(sfpu_rig *rig, uint32_t lreg, uint32_t value);

/* The word of a 32-bit Dest that a lane reaches at an address. */
uint32_t *rig_word(sfpu_rig *rig, uint32_t address, uint32_t lane);

uint32_t bits_of(float x);
