/* The instructions that a hart leaves to its environment: Zicsr, F, Zfh and TRISC2's V. The vendor's compiler
 * emits the last three only on request, so they are decoded each time that they run. */
#pragma once

#include "front/hw/code.h"
#include "riscv/hart.h"

/* The slots of the CSRs that instructions use. */
enum { TW_CSR_CFG0, TW_CSR_FLOAT, TW_CSR_SATURATED, TW_CSR_ROUNDING, TW_CSR_VL, TW_CSR_VTYPE, TW_STORED_CSRS = 25 };
enum { TW_RVV_REGISTER_BYTES = 16, TW_RVV_BYTES = 32 * TW_RVV_REGISTER_BYTES };

typedef struct {
    uint32_t csrs[TW_STORED_CSRS];
    bool has_unknown_flags; /* which exceptions the card notes in fcsr is not documented */
    uint32_t accesses_done; /* by a vector load or store that has had to wait */
    uint32_t f[32];
    uint64_t f_ready[32];
    uint8_t v[TW_RVV_BYTES];
} tw_extension_state;

/* tw_hart_env's. */
tw_step_result tw_run_extension(tw_hart *hart, const tw_instruction *at);

/* A load or store over the bus, as a scalar one. A load's value is ready at `ready[TW_NO_REGISTER]`. */
tw_step_result tw_extension_access(tw_hart *hart, uint32_t address, uint32_t bytes, bool writes, uint32_t *value);

/* ---- csrs.c ---- */

/* Gives a processor's zeroed CSRs their first values. */
void tw_reset_csrs(tw_hw_processor *own);
/* False after a fault. */
bool tw_access_csr(tw_hw_processor *own, uint32_t word, uint32_t *old);

/* ---- float.c and rvv.c ---- */

enum { TW_MAJOR_LOAD_FP = 0x07, TW_MAJOR_STORE_FP = 0x27, TW_MAJOR_OP_FP = 0x53, TW_MAJOR_OP_V = 0x57 };

tw_step_result tw_run_float(tw_hw_processor *own, const tw_instruction *at);
tw_step_result tw_run_rvv(tw_hw_processor *own, const tw_instruction *at);
