#include "riscv/hart.h"

#include <string.h>

enum { EBREAK = 0x00100073, CHUNK_WORDS = TW_TAG_CHUNK_BYTES / 4 };

void tw_hart_refuse_word(const tw_hart *hart, uint32_t word) {
    tw_sim_fault(hart->sim, hart->state.id, TW_FAULT_ILLEGAL_INSTRUCTION, "%s 0x%08X",
                 word == EBREAK ? "a trap, which the compiler also puts where behaviour is undefined: instruction"
                                : "an instruction that is illegal or not modelled:",
                 word);
}

void tw_hart_overflow_stack(const tw_hart *hart, uint32_t sp) {
    const tw_private_ram *ram = &hart->ram;
    const uint32_t top = ram->window.first + ram->window.bytes;
    tw_sim_fault(hart->sim, hart->state.id, TW_FAULT_STACK_OVERFLOW,
                 "the stack needs %u B and static data %u B, but private RAM has %u B for them", top - sp,
                 ram->stack_floor - ram->static_base, top - ram->static_base);
}

void tw_hart_clear_tags(tw_hart *hart) {
    tw_private_ram *ram = &hart->ram;
    for (; ram->tagged_chunks; ram->tagged_chunks &= ram->tagged_chunks - 1) {
        memset(&ram->tags[(size_t)CHUNK_WORDS * __builtin_ctzll(ram->tagged_chunks)], 0, CHUNK_WORDS * sizeof(tw_tag));
    }
    memset(hart->tags, 0, sizeof hart->tags);
}
