/* Hands a kernel's accesses to its core's registers to the part that follows them. */
#include "front/hw/events/follower.h"

#define MOP_WORDS 0xFFB80000U

enum { NOC_DATA_FIELD = 0x28, MOP_BYTES = 36 };

void tw_follow_register_load(tw_hw_processor *own, const tw_instruction *at, uint32_t address, uint32_t value) {
    if (tw_is_niu(address)) {
        tw_follow_niu_load(own, at, address, value);
    } else if (own->kernel.is_checked && tw_is_cb_counter(address)) {
        tw_follow_counter_load(tw_follower_of(own), at, address, value);
    } else if (own->kernel.is_checked && tw_is_stream(address)) { /* a flag of the kernels' own making */
        tw_lose_knowledge(own->core->hw, TW_KNOWS_ORDER);
    }
}

void tw_follow_register_store(tw_hw_processor *own, const tw_instruction *at, uint32_t address) {
    const tw_hart *hart = &own->base.hart;
    const bool is_command = tw_is_command_buffer(address);
    tw_hart_use(hart, at->rs2,
                is_command && address % TW_COMMAND_STRIDE == NOC_DATA_FIELD ? TW_USE_AS_PAYLOAD : TW_USE_AS_ARGUMENT);
    if (is_command) {
        tw_follow_command_store(own, at);
    } else if (address - MOP_WORDS < MOP_BYTES) {
        tw_follow_mop_word(tw_follower_of(own), hart->x[at->rs2]);
    }
}
