#include "check/check.h"

#include <string.h>

#include "base/numbers.h"

static tw_call_site intern_stack(tw_check *check, const tw_processor_state *processor, uint32_t pc, uint32_t depth) {
    uint64_t key = tw_mix((uintptr_t)processor->code * 0x10001U, (uint64_t)pc << 32);
    for (uint32_t i = 0; i < depth; i++) {
        key = tw_mix(key, processor->callers[i]);
    }
    uint32_t *number = tw_map_at(&check->arena, &check->stack_numbers, tw_mix(key, depth));
    tw_call_stack *stack = number && !*number ? TW_LIST_ADD_IN(&check->arena, &check->stacks) : NULL;
    if (stack) {
        *stack = (tw_call_stack){.code = processor->code, .pc = pc, .depth = depth};
        memcpy(stack->callers, processor->callers, depth * sizeof *stack->callers);
        *number = (uint32_t)check->stacks.count;
    }
    return (tw_call_site){number ? *number : 0, processor->id};
}

tw_call_site tw_call_site_of(tw_check *check, const tw_processor_state *processor) {
    return intern_stack(check, processor, processor->pc, tw_min(processor->depth, TW_MAX_CALL_DEPTH));
}

tw_call_site tw_call_site_at(tw_check *check, const tw_processor_state *processor, uint32_t pc) {
    return intern_stack(check, processor, pc, 0);
}
