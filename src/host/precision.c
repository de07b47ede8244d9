#include "host/precision.h"

#include "chip/state.h"

static bool gather_core(tw_precision *precision, const tw_tile_regs *regs, const tw_core_setup *setup,
                        const tw_checked_binary *binaries, uint32_t binaries_count) {
    const tw_call_errors *calls = NULL;
    size_t count = 0;
    bool complete = tw_tile_regs_errors(regs, &calls, &count);
    for (size_t call = 0; call < count; call++) {
        for (uint32_t i = 0; i < binaries_count; i++) {
            if (binaries[i].binary == setup->binaries[calls[call].job.processor]) {
                complete = complete && tw_precision_add(precision, &calls[call], binaries[i].lines);
                break;
            }
        }
    }
    return complete;
}

tw_precision *tw_precision_gather(tw_chip *chip, const tw_core_setup *setups, const tw_checked_binary *binaries,
                                  uint32_t binaries_count) {
    tw_precision *precision = tw_precision_create();
    bool complete = precision != NULL;
    for (uint32_t core = 0; complete && core < tw_chip_cores(tw_chip_spec_of(chip)); core++) {
        const tw_tile_regs *regs = setups[core].kernels[TW_KERNEL_COMPUTE] ? tw_chip_settle(chip, core) : NULL;
        complete = !regs || gather_core(precision, regs, &setups[core], binaries, binaries_count);
    }
    if (!complete || !tw_precision_finish(precision)) {
        tw_precision_destroy(precision);
        return NULL;
    }
    return precision;
}
