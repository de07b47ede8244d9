#include "front/api/suppliers.h"

#include "front/api/state.h"
#include "riscv/control_flow.h"

enum { FLAGS_ARGUMENT = 4 };

typedef enum { NO, PERHAPS, YES } answer;

static answer supplies(const tw_code *code, uint32_t index, tw_supply supply, uint32_t cb) {
    const tw_instruction *at = &code->instructions[index];
    uint32_t value = 0;
    if (at->opcode != TW_OP_ECALL) {
        return NO;
    }
    if (supply == TW_SUPPLY_PUSH || supply == TW_SUPPLY_POP) {
        if (at->imm != (supply == TW_SUPPLY_PUSH ? TW_CALL_CB_PUSH : TW_CALL_CB_POP)) {
            return NO;
        }
        return tw_flow_constant_before(code, index, TW_A0, &value) ? (value == cb ? YES : NO) : PERHAPS;
    }
    if (at->imm == TW_CALL_NOC_WRITE && supply == TW_SUPPLY_SEMAPHORE) {
        const bool known = tw_flow_constant_before(code, index, TW_A0 + FLAGS_ARGUMENT, &value);
        return known ? (value & TW_NOC_SEMAPHORE ? YES : NO) : PERHAPS;
    }
    const bool signals = at->imm == TW_CALL_NOC_INCREMENT || at->imm == TW_CALL_NOC_WRITE_INLINE;
    return signals || at->imm == TW_CALL_NOC_WRITE ? YES : NO;
}

uint32_t tw_find_supplying_call(const tw_processor_state *processor, tw_supply supply, uint32_t cb, bool ahead,
                                tw_arena *scratch) {
    const tw_code *code = &tw_binary_of(processor)->code;
    const bool *reached = ahead ? tw_flow_reachable(code, processor, scratch) : NULL;
    answer best = NO;
    uint32_t pc = 0;
    for (uint32_t index = 0; best != YES && index < code->count; index++) {
        const answer found = !reached || reached[index] ? supplies(code, index, supply, cb) : NO;
        if (found > best) {
            best = found;
            pc = code->base + 4 * index;
        }
    }
    return pc;
}
