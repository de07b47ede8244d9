/* What SFPLOADMACRO schedules. Its sequence has a byte for each of the simple, MAD, round and store sub-units. */
#include "front/hw/tensix/sfpu/control.h"

/* The low three bits of a byte choose the instruction, and the next three are its delay. */
enum { CHOOSE_NOTHING, CHOOSE_RESERVED, CHOOSE_NOP, CHOOSE_STORE, CHOOSE_TEMPLATE };
enum { USES_LREG_16 = 0x40, LOADED_IS_VB = 0x80, STORE_KEEPS_VD = 0x80 };

/* A sub-unit takes an instruction that is not its own as SFPNOP. */
static tw_sfpu_op chosen_instruction(const tw_sfpu *sfpu, uint32_t choice, uint32_t unit) {
    tw_sfpu_op op = {.kind = choice == CHOOSE_STORE ? TW_SFPSTORE : TW_SFPNOP};
    if (choice >= CHOOSE_TEMPLATE) {
        const uint32_t word = sfpu->words[TW_SFPU_TEMPLATES + choice - CHOOSE_TEMPLATE][0];
        if (tw_sfpu_has_opcode(word >> 24)) {
            tw_sfpu_decode(word, NULL, &op);
        }
    }
    return tw_sfpu_instructions[op.kind].unit == unit ? op : (tw_sfpu_op){.kind = TW_SFPNOP};
}

static const char *refusal_of(uint32_t choice, uint32_t unit, const tw_sfpu_op *op) {
    if (choice == CHOOSE_RESERVED) {
        return "the reserved instruction";
    }
    if (unit == TW_SFPU_STORE && choice != CHOOSE_NOTHING && op->kind != TW_SFPSTORE) {
        return "something other than SFPSTORE on the store sub-unit";
    }
    return op->kind == TW_SFPCONFIG ? "SFPCONFIG" : NULL;
}

static tw_status decode_macro(tw_sfpu *sfpu, uint32_t macro, tw_error *error) {
    if (sfpu->uneven_words & ~(1U << TW_SFPU_LANE_CONFIG)) {
        return tw_fail(error, TW_ERROR_NOT_MODELLED, "SFPLOADMACRO with a configuration that differs among lanes");
    }
    const uint32_t sequence = sfpu->words[TW_SFPU_SEQUENCES + macro][0];
    for (uint32_t unit = 0; unit < TW_SFPU_LOAD; unit++) {
        const uint32_t choice = sequence >> 8 * unit & 7;
        sfpu->macros[macro][unit] = chosen_instruction(sfpu, choice, unit);
        const char *refusal = refusal_of(choice, unit, &sfpu->macros[macro][unit]);
        if (refusal) {
            return tw_fail(error, TW_ERROR_NOT_MODELLED, "SFPLOADMACRO whose sequence, 0x%08X, schedules %s", sequence,
                           refusal);
        }
    }
    sfpu->decoded_macros |= 1U << macro;
    return TW_OK;
}

static void work_on_loaded(tw_sfpu_step *step, const tw_sfpu_op *op, uint32_t byte, uint32_t loaded) {
    tw_sfpu_set_op(&step->op, op->kind, op->mode, byte & USES_LREG_16 ? TW_LREG_MACRO : loaded, op->a,
                   byte & LOADED_IS_VB ? loaded : op->b, byte & LOADED_IS_VB ? op->c : loaded,
                   op->kind == TW_SFPSWAP ? loaded : op->immediate);
    tw_sfpu_find_registers(step);
}

/* The store goes where the load came from. */
static void store_back(tw_sfpu_step *step, const tw_sfpu_op *op, uint32_t byte, const tw_sfpu_op *load,
                       uint32_t format) {
    const uint32_t source = byte & USES_LREG_16 ? TW_LREG_MACRO : byte & STORE_KEEPS_VD ? op->c : load->d;
    tw_sfpu_set_op(&step->op, TW_SFPSTORE, format, TW_LREG_DISCARDED, 0, source, source, load->immediate);
    step->reads = 1U << source;
    step->writes = 0;
}

tw_status tw_sfpu_schedule(tw_sfpu *sfpu, uint32_t macro, const tw_sfpu_op *load, uint32_t implied_format,
                           tw_error *error) {
    if (!(sfpu->decoded_macros >> macro & 1)) {
        TW_TRY(decode_macro(sfpu, macro, error));
    }
    tw_sfpu_pipeline *pipeline = &sfpu->pipeline;
    uint32_t sequence = sfpu->words[TW_SFPU_SEQUENCES + macro][0];
    for (uint32_t unit = 0; sequence; unit++, sequence >>= 8) {
        const uint32_t delay = sequence >> 3 & 7;
        const uint32_t bit = 1U << (8 * unit + delay);
        tw_sfpu_step *step = &pipeline->scheduled[(pipeline->head + delay) % TW_SFPU_DELAYS][unit];
        if ((sequence & 7) == CHOOSE_NOTHING) {
            pipeline->pending &= delay ? ~bit : ~0U; /* a delay with no instruction cancels what was due then */
            continue;
        }
        if (unit == TW_SFPU_STORE) {
            /* Misc holds the store's format, and a bit for each macro to use the load's instead. */
            const uint32_t misc = sfpu->words[TW_SFPU_MISC][0];
            const uint32_t format = misc >> (4 + macro) & 1 ? load->mode : misc & 15 ? misc & 15 : implied_format;
            store_back(step, &sfpu->macros[macro][unit], sequence, load, format);
        } else {
            work_on_loaded(step, &sfpu->macros[macro][unit], sequence, load->d);
            TW_TRY(tw_sfpu_check_write(sfpu, &step->op, error));
        }
        pipeline->pending |= bit;
    }
    pipeline->busy = pipeline->busy || pipeline->pending;
    return TW_OK;
}
