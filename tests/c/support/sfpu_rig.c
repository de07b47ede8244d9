#include "support/sfpu_rig.h"

#include <string.h>

static void submit(void *context, const tw_sfpu_op *ops, uint32_t count) {
    sfpu_rig *rig = context;
    tw_sfpu_datapath_of(rig->simd)(&rig->registers, &rig->dest, ops, count);
}

static const tw_sfpu_registers *drain(void *context) {
    sfpu_rig *rig = context;
    rig->drains++;
    return &rig->registers;
}

void rig_reset(sfpu_rig *rig, tw_simd simd) {
    memset(rig, 0, sizeof *rig);
    rig->simd = simd;
    tw_sfpu_registers_init(&rig->registers);
    tw_sfpu_init(&rig->sfpu, (tw_sfpu_queue){rig, submit, drain});
}

tw_status rig_run(sfpu_rig *rig, const uint32_t *words, uint32_t count) {
    tw_status status = TW_OK;
    for (uint32_t i = 0; i < count && status == TW_OK; i++) {
        const tw_sfpu_place place = {words[i] % TW_DEST_ROWS, TW_SFPU_FP32};
        status = tw_sfpu_issue(&rig->sfpu, words[i], &place, &rig->cycle, &rig->error);
    }
    tw_sfpu_flush(&rig->sfpu);
    return status;
}

tw_status rig_finish(sfpu_rig *rig) {
    const tw_status status = tw_sfpu_finish(&rig->sfpu, &rig->cycle, &rig->error);
    tw_sfpu_flush(&rig->sfpu);
    return status;
}

void rig_fill(sfpu_rig *rig, uint32_t lreg, uint32_t value) {
    for (uint32_t lane = 0; lane < TW_SFPU_LANES; lane++) {
        rig->registers.lregs[lreg][lane] = value;
    }
}

uint32_t *rig_word(sfpu_rig *rig, uint32_t address, uint32_t lane) {
    return tw_dest_words(&rig->dest, address / 4 * 4 + lane / 8).words + lane % 8 * 2 + address / 2 % 2;
}

uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}
