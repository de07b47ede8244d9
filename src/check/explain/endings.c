#include "check/explain/endings.h"

#include "check/explain/names.h"
#include "check/explain/reporter.h"

/* The rule under which each of the chip's faults is reported, and what to do about it. */
static const struct {
    const char *rule, *help;
} faults[] = {
    [TW_FAULT_BUS_ERROR] = {"out-of-bounds",
                            "check the pointer, index or runtime argument that the address comes from"},
    [TW_FAULT_MISALIGNED] = {"misaligned", "align an access to its size"},
    [TW_FAULT_NO_SUCH_TILE] = {"out-of-bounds", "take coordinates from worker_core_from_logical_core()"},
    [TW_FAULT_STACK_OVERFLOW] =
        {"stack", "keep large arrays in a CB: the firmware leaves a processor only 2 to 5 KiB of its private RAM"},
    [TW_FAULT_ILLEGAL_INSTRUCTION] =
        {"illegal-instruction",
         "look for a wild function pointer, an overwritten stack or a function that ends without its return"},
    [TW_FAULT_NO_SUCH_CB] = {"cb-count", "give the program this CB on every core that uses it"},
    [TW_FAULT_DEST_RANGE] = {"dest",
                             "Dest holds 8 tiles, or 4 with fp32_dest_acc_en, and twice as many with dst_full_sync_en"},
    [TW_FAULT_UNIT_NOT_SET_UP] = {"compute-state",
                                  "call compute_kernel_hw_startup() first, and each operation's init before it"},
    [TW_FAULT_NIU_NOT_SET_UP] = {"noc-state", "call its set_state first, for the same NoC"},
    [TW_FAULT_ASSERTION] = {"assertion", NULL},
    [TW_FAULT_NOT_MODELLED] = {"not-modelled", "this is a gap in Tilewright, and may be correct on a card"}};
_Static_assert(TW_COUNT_OF(faults) == TW_FAULT_NOT_MODELLED + 1, "the last fault has its row");

static void report_at(tw_check *check, uint32_t processor, const char *rule, const char *message, const char *help) {
    const tw_processor_state *state = tw_state_of(check, processor);
    const tw_side side = {state ? tw_call_site_of(check, state) : TW_NOWHERE, NULL};
    tw_report_ending(check, rule, message, help, &side, state ? 1 : 0);
}

static void explain_cycle_limit(tw_check *check, const tw_outcome *outcome) {
    const tw_processor_state *state = tw_state_of(check, outcome->processor);
    const char *name = tw_name_processor(check, outcome->processor);
    if (state && state->code->queries->is_in_empty_loop(state)) {
        report_at(check, outcome->processor, "cycle-limit",
                  tw_say(check, "%s spins in a loop that loads nothing, and would reach any cycle limit", name),
                  "if it polls, make the pointer volatile and call invalidate_l1_cache() in the loop");
    } else {
        report_at(check, outcome->processor, "cycle-limit",
                  tw_say(check, "%s is still running at the cycle limit, after %llu cycles", name,
                         (unsigned long long)outcome->cycles),
                  "look for a loop that never ends; if the launch really is this long, raise the cycle limit");
    }
}

void tw_explain_ending(tw_check *check, const tw_outcome *outcome) {
    switch (outcome->ending) {
    case TW_ENDED_BY_FAULT:
        report_at(check, outcome->processor, faults[outcome->fault].rule, outcome->message,
                  faults[outcome->fault].help);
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
