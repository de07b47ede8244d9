/* What a kernel's code says. Listeners know it by the pcs of its file; these look at the processor that runs it. */
#include <string.h>

#include "front/hw/events/follower.h"
#include "riscv/control_flow.h"
#include "riscv/poll_conditions.h"
#include "riscv/spin.h"

enum { STORE = 0x23, FETCH_REACH = 64 };

static const tw_follower *follower_of(const tw_processor_state *shown) { return (const tw_follower *)shown; }
static const tw_hart *hart_of(const tw_processor_state *shown) { return &follower_of(shown)->own->base.hart; }

static bool peek(void *context, uint32_t address, uint32_t bytes, uint32_t *value) {
    const tw_hw_processor *own = context;
    uint64_t changes_at = TW_NEVER;
    if (address < TW_L1_BYTES) {
        tw_chip_view *view = &own->core->hw->chip->view;
        memcpy(value, view->l1(view, own->core->index, address, bytes), bytes);
        return true;
    }
    return bytes == 4 && tw_peek_register(own->core, address, own->base.state.cycle, value, &changes_at);
}

static bool decide(const tw_follower *f, const tw_instruction *load, uint32_t value, tw_decision *decision) {
    return tw_is_load(load->opcode) && tw_decide(&f->own->base.hart, load, value, peek, f->own, decision);
}

bool tw_tells_apart(const tw_follower *f, const tw_instruction *load, uint32_t first, uint32_t second) {
    tw_decision a;
    tw_decision b;
    return decide(f, load, first, &a) && decide(f, load, second, &b) && a.is_taken != b.is_taken;
}

uint32_t tw_compared_with(const tw_follower *f, const tw_instruction *load, uint32_t value) {
    tw_decision decision;
    return decide(f, load, value, &decision) ? value + decision.shortfall : value;
}

static tw_flag_wait wait_of_load(const tw_scalar_access *load) {
    tw_scalar_access real = *load;
    real.processor = &hart_of(load->processor)->state;
    return tw_wait_of_load(hart_of(load->processor)->code, &real);
}

static bool load_starts_update(const tw_scalar_access *load) {
    tw_scalar_access real = *load;
    real.processor = &hart_of(load->processor)->state;
    return tw_load_starts_update(hart_of(load->processor)->code, &real);
}

/* The rest of the read's call and the barrier have loops of their own. */
static bool read_feeds_poll(const tw_processor_state *processor) {
    const tw_follower *f = follower_of(processor);
    const tw_code *code = hart_of(processor)->code;
    uint32_t index = (hart_of(processor)->state.pc - code->base) / 4;
    for (uint32_t steps = 0; steps < FETCH_REACH && index < code->count; steps++) {
        const tw_instruction *at = &code->instructions[index];
        const tw_instruction_mark mark = tw_mark_at(f, code->base + 4 * index);
        const tw_call_kind call = f->binary->calls.items[mark.call].kind;
        const bool is_own = !mark.is_api || call == TW_CALLS_AWAIT_VALUE || call == TW_CALLS_AWAIT_AT_LEAST;
        if (is_own && tw_is_load(at->opcode) && at->flags & TW_ACCESS_LOOPS) {
            return true;
        }
        if ((is_own && tw_is_branch(at->opcode)) || at->opcode == TW_OP_JAL || at->opcode == TW_OP_JALR) {
            break;
        }
        index = at->opcode == TW_OP_JUMP ? at->imm : index + 1;
    }
    return false;
}

static bool is_in_empty_loop(const tw_processor_state *processor) {
    return tw_is_in_empty_loop(hart_of(processor)->code, &hart_of(processor)->state);
}

static bool supplies(const tw_api_call *call, tw_supply supply, uint32_t cb) {
    if (supply == TW_SUPPLY_PUSH || supply == TW_SUPPLY_POP) {
        return call->kind == (supply == TW_SUPPLY_PUSH ? TW_CALLS_PUSH_BACK : TW_CALLS_POP_FRONT) &&
               (call->value == cb || call->value == TW_NO_CB);
    }
    return call->kind == TW_CALLS_SIGNAL ||
           (supply == TW_SUPPLY_WRITE && (call->kind == TW_CALLS_WRITE || call->kind == TW_CALLS_WITH_STATE));
}

/* From where it is shown, which for a compute thread may lie behind its processor. NULL if that is not known. */
static const bool *find_reachable(const tw_follower *f, tw_arena *scratch) {
    tw_processor_state from = f->shown;
    from.pc += f->text - f->binary->address;
    for (uint32_t i = 0; i < from.depth; i++) {
        from.callers[i] += f->text - f->binary->address;
    }
    return tw_is_in_kernel(f->own) ? tw_flow_reachable(f->own->base.hart.code, &from, scratch) : NULL;
}

static uint32_t find_supply(const tw_processor_state *processor, tw_supply supply, uint32_t cb, bool ahead,
                            tw_arena *scratch) {
    const tw_follower *f = follower_of(processor);
    const tw_kernel_binary *binary = f->binary;
    const tw_code *code = hart_of(processor)->code;
    const bool *reachable = ahead && binary->count ? find_reachable(f, scratch) : NULL;
    uint32_t found = 0;
    for (uint32_t i = 0; i < binary->count; i++) {
        const tw_api_call *call = &binary->calls.items[binary->marks[i].call];
        const uint32_t index = (f->text + 4 * i - code->base) / 4;
        if ((binary->words[i] & 0x7F) == STORE && supplies(call, supply, cb) &&
            (!reachable || (index < code->count && reachable[index])) && (!found || call->value == cb)) {
            found = binary->address + 4 * i;
        }
    }
    return found;
}

static const char *name_unit_wait(const tw_processor_state *processor) { return follower_of(processor)->hold.text; }

const tw_code_queries tw_hw_queries = {.wait_of_load = wait_of_load,
                                       .load_starts_update = load_starts_update,
                                       .read_feeds_poll = read_feeds_poll,
                                       .is_in_empty_loop = is_in_empty_loop,
                                       .find_supply = find_supply,
                                       .name_unit_wait = name_unit_wait};
