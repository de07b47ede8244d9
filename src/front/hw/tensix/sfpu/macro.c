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
        op = tw_sfpu_has_opcode(word >> 24) ? tw_sfpu_decode(word) : op;
    }
    return tw_sfpu_instructions[op.kind].unit == unit ? op : (tw_sfpu_op){.kind = TW_SFPNOP};
}

static tw_sfpu_op on_loaded_register(tw_sfpu_op op, uint32_t byte, uint8_t loaded) {
    op.b = byte & LOADED_IS_VB ? loaded : op.b;
    op.c = byte & LOADED_IS_VB ? op.c : loaded;
    op.d = byte & USES_LREG_16 ? TW_LREG_MACRO : loaded;
    op.immediate = op.kind == TW_SFPSWAP ? loaded : op.immediate;
    return op;
}

/* The store goes where the load came from. Misc holds its format, and a bit for each macro to use the load's. */
static tw_sfpu_op to_loaded_address(tw_sfpu_op op, uint32_t byte, tw_sfpu_op load, uint32_t format) {
    op.c = byte & USES_LREG_16 ? TW_LREG_MACRO : byte & STORE_KEEPS_VD ? op.c : load.d;
    op.b = op.c;
    op.d = TW_LREG_DISCARDED;
    op.mode = (uint8_t)format;
    op.immediate = load.immediate;
    return op;
}

tw_status tw_sfpu_schedule(tw_sfpu *sfpu, uint32_t macro, tw_sfpu_op load, uint32_t implied_format, tw_error *error) {
    if (sfpu->uneven_words & ~(1U << TW_SFPU_LANE_CONFIG)) {
        return tw_fail(error, TW_ERROR_NOT_MODELLED, "SFPLOADMACRO with a configuration that differs among lanes");
    }
    tw_sfpu_pipeline *pipeline = &sfpu->pipeline;
    const uint32_t misc = sfpu->words[TW_SFPU_MISC][0];
    const uint32_t store_format = misc >> (4 + macro) & 1 ? load.mode : misc & 15 ? misc & 15 : implied_format;
    uint32_t sequence = sfpu->words[TW_SFPU_SEQUENCES + macro][0];
    for (uint32_t unit = 0; sequence; unit++, sequence >>= 8) {
        const uint32_t choice = sequence & 7;
        const uint32_t delay = sequence >> 3 & 7;
        const uint32_t bit = 1U << (8 * unit + delay);
        if (choice == CHOOSE_NOTHING) {
            pipeline->pending &= delay ? ~bit : ~0U; /* a delay with no instruction cancels what was due then */
            continue;
        }
        const tw_sfpu_op op = chosen_instruction(sfpu, choice, unit);
        if (choice == CHOOSE_RESERVED || op.kind == TW_SFPCONFIG || (unit == TW_SFPU_STORE && op.kind != TW_SFPSTORE)) {
            return tw_fail(error, TW_ERROR_NOT_MODELLED,
                           "SFPLOADMACRO whose sequence %u schedules %s in its byte %u (0x%02X)", macro,
                           choice == CHOOSE_RESERVED ? "the reserved instruction"
                           : op.kind == TW_SFPCONFIG ? "SFPCONFIG"
                                                     : "something other than SFPSTORE",
                           unit, sequence & 0xFF);
        }
        tw_sfpu_op *slot = &pipeline->scheduled[unit][(pipeline->head + delay) % TW_SFPU_DELAYS];
        *slot = unit == TW_SFPU_STORE ? to_loaded_address(op, sequence, load, store_format)
                                      : on_loaded_register(op, sequence, load.d);
        TW_TRY(tw_sfpu_check_index_erratum(sfpu, *slot, error));
        pipeline->pending |= bit;
    }
    pipeline->busy = pipeline->busy || pipeline->pending;
    return TW_OK;
}
