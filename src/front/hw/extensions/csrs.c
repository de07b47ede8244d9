/* The control and status registers. */
#include "front/hw/state.h"

enum { WRITES = 1, SETS, CLEARS }; /* the low bits of a CSR instruction's funct3 */

typedef enum { STORED, SCRATCH_OF_MOVERS, CONSTANT, CYCLES, REFUSED } csr_kind;

typedef struct {
    uint16_t first, count;
    csr_kind kind;
    uint32_t value; /* at reset */
    const char *name;
} csr_range;

/* Those that are stored come first, in the order of their slots. cfg0 changes no time: the data cache is always off. */
static const csr_range csrs[] = {
    {0x7C0, 1, STORED, 16 << 13, "cfg0"},
    {0x003, 1, STORED, 0, "fcsr"},
    {0x009, 2, STORED, 0, "vxsat and vxrm"},
    {0xC20, 2, STORED, 0, "vl and vtype"},
    {0x7C1, 6, STORED, 0, "pmacfg and scratch"},
    {0x320, 1, STORED, 0, "mcountinhibit"},
    {0x323, 2, STORED, 0, "mhpmevent"},
    {0xBC2, 8, SCRATCH_OF_MOVERS, 0, "tt_cfg_sstatus"},
    {0xBCA, 1, STORED, 0, "intp_restore_pc"},
    {0xC22, 1, STORED, 16, "vlenb"},
    {0x008, 1, CONSTANT, 0, "vstart"},
    {0x300, 1, CONSTANT, 0x80006600, "mstatus"},
    {0x301, 1, CONSTANT, 0x40201123, "misa"},
    {0xF14, 1, CONSTANT, 0, "mhartid"},
    {0xB00, 1, CYCLES, 0, "mcycle"},
    {0xC00, 1, CYCLES, 0, "cycle"},
    {0xB80, 1, CYCLES, 32, "mcycleh"},
    {0xC80, 1, CYCLES, 32, "cycleh"},
    /* A parked loop retires nothing, so a count of instructions would be wrong. */
    {0xB02, 3, REFUSED, 0, "minstret or mhpmcounter"},
    {0xB82, 3, REFUSED, 0, "minstreth or mhpmcounterh"},
    {0xC02, 1, REFUSED, 0, "instret"},
    {0xC82, 1, REFUSED, 0, "instreth"},
    {0xBC0, 2, REFUSED, 0, "tt_cfg_qstatus or tt_cfg_bstatus"},
};

void tw_reset_csrs(tw_hw_processor *own) {
    uint32_t *stored = own->extensions.csrs;
    for (const csr_range *range = csrs; range->kind < CONSTANT; stored += range++->count) {
        *stored = range->value;
    }
}

bool tw_access_csr(tw_hw_processor *own, uint32_t word, uint32_t *old) {
    tw_processor *p = &own->base;
    const uint32_t number = word >> 20;
    const uint32_t operation = tw_bits(word, 12, 2);
    const uint32_t source = tw_bits(word, 15, 5);
    const uint32_t operand = tw_bits(word, 14, 1) ? source : p->hart.x[source];
    const bool writes = operation == WRITES || source;
    const csr_range *range = csrs;
    uint32_t slot = 0;
    for (; number - range->first >= range->count; slot += range++->count) {
        if (range == &csrs[TW_COUNT_OF(csrs) - 1]) {
            return TW_RAISE(p, ILLEGAL_INSTRUCTION, "the processors have no CSR 0x%03X", number);
        }
    }
    if (range->kind == REFUSED || (range->kind == CYCLES && writes) ||
        (range->kind == SCRATCH_OF_MOVERS && tw_is_compute(p))) {
        return TW_RAISE(p, NOT_MODELLED, "%s CSR 0x%03X (%s) is not modelled", writes ? "a write to" : "a read of",
                        number, range->name);
    }
    if (range->kind >= CONSTANT) {
        *old = range->kind == CYCLES ? (uint32_t)(p->state.cycle >> range->value) : range->value;
        return true;
    }
    uint32_t *stored = &own->extensions.csrs[slot + number - range->first];
    if (stored == &own->extensions.csrs[TW_CSR_FLOAT] && own->extensions.has_unknown_flags) {
        if (operation != WRITES || tw_bits(word, 7, 5)) {
            return TW_RAISE(p, NOT_MODELLED, "a read of fcsr after floating-point instructions is not modelled");
        }
        own->extensions.has_unknown_flags = false;
    }
    *old = *stored;
    *stored = operation == WRITES ? operand : operation == SETS ? *old | operand : *old & ~operand;
    return true;
}
