/* A turn goes by translated code wherever that may be entered, and by the interpreter elsewhere. */
#include "riscv/x86/translate.h"

/* Translating an instruction takes as long as interpreting some tens, but most code that has run a little runs on. */
enum { FIRST_LOOK_CYCLES = 4096, CYCLES_FOR_EACH_INSTRUCTION = 8, LOOK_GROWTH = 4 };

static bool is_untainted(tw_hart *hart) {
    uint32_t taints = 0;
    for (uint32_t reg = 0; !hart->is_untainted && reg < TW_NO_REGISTER; ++reg) {
        taints |= hart->tags[reg].taint;
    }
    hart->is_untainted = !taints;
    return !taints;
}

static bool is_ready_for(const tw_hart *hart, tw_entry entry) {
    for (uint32_t left = hart->all_ready > hart->state.cycle ? ~entry.unawaited : 0; left; left &= left - 1) {
        if (hart->ready[__builtin_ctz(left)] > hart->state.cycle) {
            return false;
        }
    }
    return true;
}

/* The code is translated again, ever more rarely, while its loads and stores find new ways. */
__attribute__((noinline)) static void look_at(const tw_hart *hart, tw_translation *translation, bool checked) {
    const tw_code *code = hart->code;
    const uint64_t first = FIRST_LOOK_CYCLES + (uint64_t)CYCLES_FOR_EACH_INSTRUCTION * code->count;
    translation->next_look = translation->cycles < first ? first : LOOK_GROWTH * translation->cycles;
    if (translation->cycles >= first && translation->ways <= code->translations->ways) {
        translation->ways = code->translations->ways + 1;
        tw_translate(code, hart->env, checked, translation);
    }
}

static void go_on(tw_turn *turn, bool checked) {
    tw_hart *hart = turn->hart;
    const tw_code *code = hart->code;
    const uint32_t index = (hart->state.pc - code->base) / 4;
    const uint64_t start = hart->state.cycle;
    tw_translation *translation = checked ? &code->translations->checked : &code->translations->plain;
    if (translation->cycles >= translation->next_look) {
        look_at(hart, translation, checked);
    }
    turn->first = code->instructions;
    turn->skipped -= (uintptr_t)(turn->first + index + 1); /* a stop counts the instruction that it is at */
    const bool may_enter = translation->entries && (!checked || is_untainted(hart));
    if (may_enter && is_ready_for(hart, translation->entries[index])) {
        hart->is_untainted = checked;
        tw_run_translation(translation, translation->entries[index], turn);
    } else {
        hart->is_untainted = false;
        (checked ? tw_interpret_checked : tw_interpret)(turn, turn->first + index, may_enter ? 0 : turn->until);
    }
    translation->cycles += tw_min64(hart->state.cycle - start, UINT32_MAX);
}

tw_stop tw_run_hart(tw_hart *hart, uint64_t until) {
    const bool checked = hart->sim->watcher;
    tw_turn turn;
    turn.hart = hart;
    turn.until = until;
    turn.skipped = sizeof(tw_instruction);
    tw_close_windows(&turn);
    if (hart->was_in_l1 && hart->env->open_windows) {
        hart->env->open_windows(hart, &turn.windows);
    }
    do {
        go_on(&turn, checked);
    } while (turn.stop == TW_GOES_ON);
    hart->sim->outcome.instructions += turn.skipped / sizeof(tw_instruction);
    hart->was_in_l1 = turn.stop == TW_STOPPED_IN_TIME && turn.windows.l1;
    return turn.stop;
}
