#include "run/precision.h"

#include "sim/code_info.h"
#include "tile/diagnostics.h"

static bool gather_core(tw_precision *precision, const tw_tile_regs *regs, const tw_tensix_core *core) {
    const tw_call_errors *calls = NULL;
    size_t count = 0;
    bool complete = tw_tile_regs_errors(regs, &calls, &count);
    for (size_t i = 0; complete && i < count; i++) {
        complete = tw_precision_add(precision, &calls[i], core->processors[calls[i].job.processor]->state.code->lines);
    }
    return complete;
}

tw_precision *tw_precision_gather(tw_chip *chip) {
    tw_precision *precision = tw_precision_create();
    bool complete = precision != NULL;
    for (uint32_t core = 0; complete && core < tw_chip_cores(chip->spec); core++) {
        const tw_tile_regs *regs = tw_chip_settle(chip, core);
        complete = !regs || gather_core(precision, regs, &chip->cores[core]);
    }
    if (!complete || !tw_precision_finish(precision)) {
        tw_precision_destroy(precision);
        return NULL;
    }
    return precision;
}
