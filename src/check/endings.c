#include "check/endings.h"

#include "check/names.h"
#include "check/reporter.h"
#include "chip/decode.h"

static const char *fault_rule(tw_fault fault) {
#define RULE(name, rule) rule,
    static const char *const rules[] = {TW_FAULTS(RULE)};
#undef RULE
    return rules[fault];
}

static const char *fault_help(tw_fault fault) {
    switch (fault) {
    case TW_FAULT_ADDRESS:
        return "check the pointer, index or runtime argument that the address comes from";
    case TW_FAULT_MISALIGNED:
        return "align an access to its size, and take coordinates from worker_core_from_logical_core()";
    case TW_FAULT_STACK:
        return "keep large arrays in a CB: a data-movement processor has 8 KiB of its own, a compute thread 4 KiB";
    case TW_FAULT_ILLEGAL_INSTRUCTION:
        return "look for a wild function pointer, an overwritten stack or a function that ends without its return";
    case TW_FAULT_CB:
        return "give the program this CB on every core that uses it";
    case TW_FAULT_DEST:
        return "Dest holds 8 tiles, or 4 with fp32_dest_acc_en, and twice as many with dst_full_sync_en";
    case TW_FAULT_COMPUTE_STATE:
        return "call compute_kernel_hw_startup() first, and each operation's init before it";
    case TW_FAULT_NOT_MODELLED:
        return "this is a gap in Tilewright, and may be correct on a card";
    case TW_FAULT_ASSERTION:
        break;
    }
    return NULL;
}

static void report_at(tw_check *check, uint32_t processor, const char *rule, const char *message, const char *help) {
    const tw_processor_state *state = tw_chip_processor(check->chip, processor);
    const tw_side side = {state ? tw_spot_of(check, state) : TW_NOWHERE, NULL};
    tw_report_ending(check, rule, message, help, &side, state ? 1 : 0);
}

/* All that is left of a polling loop whose load the compiler has moved out. */
static bool is_in_empty_loop(const tw_processor_state *processor) {
    const uint32_t index = tw_index_of(processor->pc);
    const tw_instruction *at = &processor->binary->instructions[index];
    return at->opcode == TW_OP_STAY || (tw_is_branch(at->opcode) && at->imm == index);
}

static void explain_cycle_limit(tw_check *check, const tw_outcome *outcome) {
    const tw_processor_state *state = tw_chip_processor(check->chip, outcome->processor);
    const char *name = tw_name_processor(check, outcome->processor);
    if (state && is_in_empty_loop(state)) {
        report_at(check, outcome->processor, "cycle-limit",
                  TW_SAY(check, "%s spins in a loop that loads nothing, and would reach any cycle limit", name),
                  "if it polls, make the pointer volatile and call invalidate_l1_cache() in the loop");
    } else {
        report_at(check, outcome->processor, "cycle-limit",
                  TW_SAY(check, "%s is still running at the cycle limit, after %llu cycles", name,
                         (unsigned long long)outcome->cycles),
                  "look for a loop that never ends; if the launch really is this long, raise the cycle limit");
    }
}

void tw_explain_ending(tw_check *check, const tw_outcome *outcome) {
    switch (outcome->ending) {
    case TW_ENDED_BY_FAULT:
        report_at(check, outcome->processor, fault_rule(outcome->fault), outcome->message, fault_help(outcome->fault));
        break;
    case TW_ENDED_BY_DEADLOCK:
        tw_explain_deadlock(check);
        break;
    case TW_ENDED_BY_CYCLE_LIMIT:
        explain_cycle_limit(check, outcome);
        break;
    case TW_ENDED_NORMALLY:
    case TW_ENDED_BY_LISTENER:
    case TW_ENDED_BY_INTERRUPT:
    case TW_ENDED_OUT_OF_MEMORY:
        break;
    }
}
