#include "front/hw/extensions.h"

#include "front/hw/waits.h"

enum { SYSTEM = 0x73, JUMP_TO_ITSELF = 0x6F, MRET = 0x30200073, ECALL = 0x73 };
enum { WRITES = 1, SETS, CLEARS }; /* the low bits of a CSR instruction's funct3 */

typedef enum { STORED, SCRATCH_OF_MOVERS, CONSTANT, CYCLES, REFUSED } csr_kind;

typedef struct {
    uint16_t first, count;
    csr_kind kind;
    uint32_t value; /* at reset */
    const char *name;
} csr_range;

/* Those that are stored come first. None of them changes what is modelled: the data cache, for one, is always off. */
static const csr_range csrs[] = {
    {0x7C0, 1, STORED, 16 << 13, "cfg0"},
    {0x7C1, 6, STORED, 0, "pmacfg and scratch"},
    {0x003, 1, STORED, 0, "fcsr"},
    {0x009, 2, STORED, 0, "vxsat and vxrm"},
    {0x320, 1, STORED, 0, "mcountinhibit"},
    {0x323, 2, STORED, 0, "mhpmevent"},
    {0xBC2, 8, SCRATCH_OF_MOVERS, 0, "tt_cfg_sstatus"},
    {0xBCA, 1, STORED, 0, "intp_restore_pc"},
    {0xC20, 2, STORED, 0, "vl and vtype"},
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
    uint32_t *stored = own->csrs;
    for (const csr_range *range = csrs; range->kind < CONSTANT; stored += range++->count) {
        *stored = range->value;
    }
}

static bool access_csr(tw_hw_processor *own, uint32_t word, uint32_t *old) {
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
    uint32_t *stored = &own->csrs[slot + number - range->first];
    *old = *stored;
    *stored = operation == WRITES ? operand : operation == SETS ? *old | operand : *old & ~operand;
    return true;
}

/* NULL for a word that the card's processors do not have either. */
static const char *unmodelled_kind(uint32_t word) {
    enum { LOAD_FP = 0x07, STORE_FP = 0x27, MADD = 0x43, NMADD = 0x4F, OP_FP = 0x53, OP_V = 0x57 };
    const uint32_t major = word & 0x7F;
    const uint32_t width = tw_bits(word, 12, 3);
    const bool moves = major == LOAD_FP || major == STORE_FP;
    if (major == OP_V || (moves && (width == 0 || width > 4))) {
        return "a RISC-V vector instruction (the V extension)";
    }
    if (moves || major == OP_FP || (major >= MADD && major <= NMADD)) {
        return "a RISC-V floating-point instruction (the F and Zfh extensions)";
    }
    return word == MRET ? "mret (interrupts)" : word == ECALL ? "ecall" : NULL;
}

tw_step_result tw_run_extension(tw_hart *hart, const tw_instruction *at) {
    tw_hw_processor *own = tw_hw_of(tw_processor_of(hart));
    const uint32_t word = at->imm;
    uint32_t old = 0;
    tw_poll_disarm(&own->base);
    if ((word & 0x7F) == SYSTEM && tw_bits(word, 12, 2)) {
        hart->state.cycle = tw_max64(hart->state.cycle, hart->all_ready);
        return access_csr(own, word, &old) ? tw_hart_deliver(hart, at, old, (tw_tag){0}, 1) : TW_STEP_HALTS;
    }
    if (word == JUMP_TO_ITSELF) {
        tw_block_since(&own->base, (tw_wait){.kind = TW_WAITS_FOR_NOTHING}, hart->state.cycle);
    } else if (unmodelled_kind(word)) {
        TW_RAISE(&own->base, NOT_MODELLED, "0x%08X, %s, is not modelled", word, unmodelled_kind(word));
    } else {
        tw_hart_refuse_word(hart, word);
    }
    return TW_STEP_HALTS;
}
