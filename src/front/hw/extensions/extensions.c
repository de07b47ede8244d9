#include <string.h>

#include "front/hw/waits.h"

enum { SYSTEM = 0x73, JUMP_TO_ITSELF = 0x6F, MRET = 0x30200073, ECALL = 0x73, FIRST_FUSED = 0x43, LAST_FUSED = 0x4F };

tw_step_result tw_extension_access(tw_hart *hart, uint32_t address, uint32_t bytes, bool writes, uint32_t *value) {
    const tw_instruction scalar = {.rd = TW_NO_REGISTER, .rs2 = TW_NO_REGISTER, .imm = address};
    const uint32_t in_ram = address - hart->ram.window.first;
    tw_windows windows = {.l1 = tw_processor_of(hart)->core->l1};
    if (writes) {
        hart->x[TW_NO_REGISTER] = *value;
        hart->tags[TW_NO_REGISTER] = (tw_tag){0};
        return hart->env->store(hart, &scalar, bytes, &windows);
    }
    if (in_ram < hart->ram.window.bytes && address % bytes == 0) {
        *value = 0;
        memcpy(value, hart->ram.bytes + in_ram, bytes);
        return tw_hart_deliver(hart, &scalar, *value, (tw_tag){0}, TW_COST_PRIVATE_LOAD);
    }
    const tw_step_result result = hart->env->load(hart, &scalar, bytes, &windows);
    *value = hart->x[TW_NO_REGISTER];
    return result;
}

tw_step_result tw_run_extension(tw_hart *hart, const tw_instruction *at) {
    tw_hw_processor *own = tw_hw_of(tw_processor_of(hart));
    const uint32_t word = at->imm;
    const uint32_t major = word & 0x7F;
    const uint32_t width = tw_bits(word, 12, 3);
    const bool moves = major == TW_MAJOR_LOAD_FP || major == TW_MAJOR_STORE_FP;
    uint32_t old = 0;
    tw_poll_disarm(&own->base);
    if (major == SYSTEM && width % 4) {
        hart->state.cycle = tw_max64(hart->state.cycle, hart->all_ready);
        return tw_access_csr(own, word, &old) ? tw_hart_deliver(hart, at, old, (tw_tag){0}, 1) : TW_STEP_HALTS;
    }
    if (major == TW_MAJOR_OP_V || (moves && (width == 0 || width > 4))) {
        return tw_run_rvv(own, at);
    }
    if (moves || major == TW_MAJOR_OP_FP || (major >= FIRST_FUSED && major <= LAST_FUSED)) {
        return tw_run_float(own, at);
    }
    if (word == JUMP_TO_ITSELF) {
        tw_block_since(&own->base, (tw_wait){.kind = TW_WAITS_FOR_NOTHING}, hart->state.cycle);
    } else if (word == MRET || word == ECALL) {
        TW_RAISE(&own->base, NOT_MODELLED, "0x%08X, %s, is not modelled", word,
                 word == MRET ? "mret (interrupts)" : "ecall");
    } else {
        tw_hart_refuse_word(hart, word);
    }
    return TW_STEP_HALTS;
}
