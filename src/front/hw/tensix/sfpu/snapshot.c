/* The control side's state in a form that can be compared, with what no longer matters left out. */
#include "front/hw/tensix/sfpu/control.h"

bool tw_sfpu_configures(uint32_t instruction) {
    tw_sfpu_op op;
    tw_sfpu_decode(instruction, NULL, &op);
    return op.kind == TW_SFPCONFIG || (op.d >= TW_LREG_FIRST_TEMPLATE && op.kind != TW_SFPLOADMACRO);
}

static uint32_t cycles_until(const tw_sfpu *sfpu, uint64_t cycle) {
    return cycle > sfpu->now ? (uint32_t)(cycle - sfpu->now) : 0;
}

static void save_pipeline(const tw_sfpu_pipeline *pipeline, tw_sfpu_pipeline *saved) {
    memset(saved, 0, sizeof *saved);
    saved->busy = true;
    saved->pending = pipeline->pending;
    saved->counted = pipeline->counted;
    saved->slot = pipeline->slot;
    if (pipeline->has_product) {
        saved->has_product = true;
        saved->product.op = pipeline->product.op;
        saved->product.writes = pipeline->product.writes;
    }
    if (pipeline->has_swap) {
        saved->has_swap = true;
        saved->swap = pipeline->swap;
    }
    for (uint32_t left = pipeline->pending; left; left &= left - 1) {
        const uint32_t unit = (uint32_t)__builtin_ctz(left) / TW_SFPU_DELAYS;
        const uint32_t delay = (uint32_t)__builtin_ctz(left) % TW_SFPU_DELAYS;
        saved->scheduled[delay][unit] = pipeline->scheduled[(pipeline->head + delay) % TW_SFPU_DELAYS][unit];
    }
}

size_t tw_sfpu_save(const tw_sfpu *sfpu, tw_sfpu_snapshot *snapshot) {
    snapshot->is_busy = sfpu->pipeline.busy;
    snapshot->accepts_in = cycles_until(sfpu, sfpu->accepts_at);
    snapshot->result_in = cycles_until(sfpu, sfpu->result_at);
    snapshot->late_writes = snapshot->result_in ? sfpu->late_writes : 0;
    snapshot->lreg0 = sfpu->lreg0 & sfpu->lreg0_known_bits;
    snapshot->lreg0_known_bits = sfpu->lreg0_known_bits;
    snapshot->known_enabled = sfpu->known_enabled;
    snapshot->stack_depth = sfpu->stack_depth;
    memcpy(snapshot->words, sfpu->first_words, sizeof snapshot->words);
    if (!sfpu->pipeline.busy) {
        return offsetof(tw_sfpu_snapshot, pipeline);
    }
    save_pipeline(&sfpu->pipeline, &snapshot->pipeline);
    return sizeof *snapshot;
}

void tw_sfpu_restore(tw_sfpu *sfpu, const tw_sfpu_snapshot *snapshot, uint64_t now) {
    sfpu->now = now;
    sfpu->accepts_at = now + snapshot->accepts_in;
    sfpu->result_at = now + snapshot->result_in;
    sfpu->late_writes = snapshot->late_writes;
    sfpu->lreg0 = snapshot->lreg0;
    sfpu->lreg0_known_bits = snapshot->lreg0_known_bits;
    sfpu->known_enabled = snapshot->known_enabled;
    sfpu->stack_depth = snapshot->stack_depth;
    tw_sfpu_pipeline *pipeline = &sfpu->pipeline;
    if (snapshot->is_busy) {
        *pipeline = snapshot->pipeline;
    } else if (pipeline->busy) {
        pipeline->busy = pipeline->has_product = pipeline->has_swap = false;
        pipeline->pending = 0;
    }
}
