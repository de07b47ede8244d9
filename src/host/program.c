#include "tilewright/program.h"

void tw_core_args_split(tw_core_args *args, const tw_core *cores, const uint32_t *counts, const uint32_t *words,
                        uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        args[i] = (tw_core_args){cores[i], {words, counts[i]}};
        words += counts[i];
    }
}
