/* Hand-written vector code (SFPI), one instruction at a time. tw_abi/sfpi_ops.h lists the instructions.
 *
 * A kernel's vFloat is a handle to 32 lanes that live here and never change. When the pool runs out, the values that
 * no register, static or word of the stack names are reused, so a kernel frees nothing. Each processor that runs such
 * code therefore needs a tw_sfpi of its own. */
#pragma once

#include "tile/job.h"

typedef struct tw_sfpi tw_sfpi;

typedef struct {
    tw_tile_regs *regs;         /* with no job waiting */
    uint32_t first_tile, tiles; /* the thread's half of Dest */
    bool fp32_dest;
    bool ideal; /* a store to a 16-bit Dest keeps all bits */
    tw_simd simd;
    const uint32_t *registers; /* the processor's 32 */
    const uint8_t *private_ram;
    uint32_t private_bytes;
    uint32_t private_base;             /* the address of its first byte */
    uint32_t first_static, end_static; /* offsets; only these bytes and the stack can hold handles */
} tw_sfpi_context;

typedef enum { TW_SFPI_NO_ACCESS, TW_SFPI_READ, TW_SFPI_WROTE } tw_sfpi_access;

typedef struct {
    uint32_t value;  /* the call's result */
    uint32_t cycles; /* of the vector unit */
    tw_sfpi_access access;
    uint32_t tile;            /* that was accessed, counted from the start of all Dest */
    uint32_t vector;          /* of that tile */
    uint32_t stored_lanes;    /* a mask; the others keep their values */
    uint32_t nonfinite_lanes; /* those of them that got a float that is infinite or NaN */
    uint32_t stored_taint;    /* those of them that got a tainted value */
    bool rereads_fused;       /* it uses an inexact product that has been fused into a sum */
    const char *fault;        /* the kernel's mistake, or NULL; a constant */
    const char *refusal;      /* the name of what is not modelled, or NULL; a constant */
} tw_sfpi_result;

/* NULL if there is no memory. It starts as after a reset. */
tw_sfpi *tw_sfpi_create(void);
void tw_sfpi_destroy(tw_sfpi *sfpi);
void tw_sfpi_reset(tw_sfpi *sfpi);

tw_sfpi_result tw_sfpi_run(tw_sfpi *sfpi, const tw_sfpi_context *context, const uint32_t args[4]);

/* A value's mask of tainted lanes, for the checker to set after a load; NULL if the word is no handle. Taint follows
 * a value through every instruction. */
uint32_t *tw_sfpi_taint(tw_sfpi *sfpi, uint32_t handle);
