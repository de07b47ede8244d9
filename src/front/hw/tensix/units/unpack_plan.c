/* Decodes an unpacker's configuration. */
#include "front/hw/tensix/control/control.h"

static const tw_named_field unmodelled[] = {
    TW_NAMED(REG2_Upsample_rate), TW_NAMED(REG2_Context_count_non_log2_en), TW_NAMED(REG2_Unpack_fifo_size), {0}};

/* How far unpacker 1's fields outside its section lie from unpacker 0's. */
enum { SECOND_BASE_WORDS = 12, SECOND_STRIDE_WORDS = 2 };

static uint32_t flag_of_context(const uint32_t *section, uint32_t field, uint32_t context) {
    return get_nth(section, field, context % 4 + context / 4 * 16);
}

static uint32_t at_least_one(uint32_t dimension) { return dimension ? dimension : 1; }

static tw_unpack_conversion conversion_of(const uint32_t *config, uint32_t unpacker, uint32_t from, uint32_t to,
                                          bool to_dest) {
    switch (from) {
    case TW_FORMAT_FP32:
        if (to == TW_FORMAT_BF16 || to == TW_FORMAT_FP16) {
            return to == TW_FORMAT_BF16 ? TW_UNPACK_FP32_TO_BF16 : TW_UNPACK_FP32_TO_FP16;
        }
        return to_dest ? TW_UNPACK_FP32 : TW_UNPACK_TF32;
    case TW_FORMAT_TF32:
    case TW_FORMAT_INT32:
        return TW_UNPACK_FP32;
    case TW_FORMAT_BF16:
        return TW_UNPACK_BF16;
    case TW_FORMAT_FP16:
        return TW_UNPACK_FP16;
    case TW_FORMAT_INT16:
        return TW_UNPACK_INT16;
    case TW_FORMAT_FP8:
        return get(config + unpacker * TW_SECTION_WORDS, REG1_Unp_LF8_4b_exp) ? TW_UNPACK_FP8_E4M3 : TW_UNPACK_FP8_E5M2;
    case TW_FORMAT_INT8:
        return get_nth(config, ALU_FORMAT_SPEC_REG0_Unsigned, unpacker) ? TW_UNPACK_UINT8 : TW_UNPACK_INT8;
    default:
        return tw_format_table[from].has_short_exponent ? TW_UNPACK_BFP_A : TW_UNPACK_BFP;
    }
}

/* Only fp32 can change its format, and Src takes 32 bits only as fp32 cut to tf32. */
static bool is_defined(uint32_t from, uint32_t to, bool to_dest) {
    if (from == TW_FORMAT_FP32 && (to == TW_FORMAT_TF32 || to == TW_FORMAT_BF16 || to == TW_FORMAT_FP16)) {
        return true;
    }
    return from == to && tw_format_table[from].bits && (to_dest || tw_format_table[from].bits < 32);
}

static void plan_input(tw_unpack_plan *plan, const uint32_t *section, uint32_t format, uint32_t row_datums) {
    const tw_format_facts *facts = &tw_format_table[format];
    tw_unpack_record *record = &plan->record;
    uint32_t *strides = plan->input_strides;
    strides[TW_X] = 1;
    strides[TW_Y] = row_datums;
    strides[TW_Z] = strides[TW_Y] * get(section, TileDescriptor_YDim);
    strides[TW_W] = strides[TW_Z] * at_least_one(get(section, TileDescriptor_ZDim));
    plan->header_bytes = 16 * (1 + get(section, TileDescriptor_DigestSize));
    record->forces_exponent = get(section, REG2_Force_shared_exp);
    plan->reads_exponents = facts->is_block && !record->forces_exponent;
    if (plan->reads_exponents && (facts->bits == 8 || !get(section, TileDescriptor_NoBFPExpSection))) {
        const uint64_t datums = (uint64_t)strides[TW_W] * at_least_one(get(section, TileDescriptor_WDim));
        plan->exponent_bytes = (datums + 255) / 256 * 16;
    }
    record->datum_bits = facts->bits;
    record->run_shift = facts->bits > 8 ? 5 : 4;
    record->run_stride_bits = get(section, REG2_Tileize_mode) ? 128 * get(section, REG2_Tileize_stride)
                                                              : (uint32_t)facts->bits << record->run_shift;
}

static void plan_output(tw_unpack_plan *plan, const uint32_t *config, uint32_t unpacker, uint32_t context,
                        bool to_dest) {
    const uint32_t bits = tw_format_table[plan->format].bits;
    plan->output_shift = bits / 16;
    if (unpacker == TW_A && context != TW_NO_CONTEXT) {
        plan->context_output = get_nth(config, REG5_Dest_address, context % 4);
        if (!to_dest && !get(config, UNP0_ADD_DEST_ADDR_CNTR)) {
            return;
        }
    }
    plan->output_base = get(config + unpacker * SECOND_BASE_WORDS, UNP_ADDR_BASE_REG_1_Base);
    for (uint32_t axis = TW_Y; axis <= TW_W; axis++) {
        plan->output_strides[axis] = get_nth(config + unpacker * SECOND_STRIDE_WORDS, UNP_ADDR_CTRL_REG_1_stride, axis);
    }
}

static tw_unpack_target target_of(uint32_t format, bool to_dest, bool transposes) {
    if (!to_dest) {
        return transposes ? TW_TO_SRC_TRANSPOSED : TW_TO_SRC;
    }
    const tw_format_facts *facts = &tw_format_table[format];
    return facts->bits == 32 ? TW_TO_WORDS : facts->has_short_exponent ? TW_TO_FP16_CELLS : TW_TO_CELLS;
}

bool tw_plan_unpack(tw_coprocessor *c, tw_unpack_plan *plan, const uint32_t *config, uint32_t unpacker,
                    uint32_t context) {
    const uint32_t *section = config + unpacker * TW_SECTION_WORDS;
    const bool has_context = context != TW_NO_CONTEXT;
    uint32_t from = get(section, TileDescriptor_InDataFormat);
    uint32_t to = get(section, REG2_Out_data_format);
    if (has_context && get(section, REG2_Ovrd_data_format)) {
        from = get_nth(section + context % 4, REG7_Unpack_formats, context / 4) & 15;
        to = get_nth(section + context % 4, REG7_Unpack_formats, context / 4) >> 4;
    }
    const bool to_dest = unpacker == TW_A && (has_context ? flag_of_context(section, REG2_Unpack_if_sel, context)
                                                          : get(section, REG2_Unpack_If_Sel));
    const bool transposes = unpacker == TW_A && get(section, REG2_Haloize_mode);
    const bool tilizes = get(section, REG2_Tileize_mode);
    if (!(has_context ? flag_of_context(section, REG2_Disable_zero_compress, context)
                      : get(section, TileDescriptor_IsUncompressed))) {
        return tw_refuse(c, "zero compression is on, which is not modelled");
    }
    if (!is_defined(from, to, to_dest)) {
        return tw_refuse(c, "unpacking %s as %s to %s is undefined", tw_format_table[from].name,
                         tw_format_table[to].name, to_dest ? "Dest" : "Src");
    }
    if (to_dest && transposes) {
        return tw_refuse(c, "REG2_Haloize_mode with an unpack to Dest is undefined");
    }
    if (tilizes && tw_format_table[from].bits < 8) {
        return tw_refuse(c, "REG2_Tileize_mode with %s is undefined", tw_format_table[from].name);
    }
    if (!tilizes && unpacker == TW_A && get_nth(section, REG2_Shift_amount, context % 4)) {
        return tw_refuse(c, "a shift of columns (REG2_Shift_amount) is not modelled");
    }
    *plan = (tw_unpack_plan){
        .input_format = (uint8_t)from, .format = (uint8_t)to, .needs_alignment = transposes || tilizes};
    plan->record.kind = TW_RECORD_UNPACK;
    plan->record.conversion = conversion_of(config, unpacker, from, to, to_dest);
    plan->record.target = target_of(to, to_dest, transposes);
    plan->record.forced_exponent = (uint8_t)get(config + unpacker * SECOND_BASE_WORDS, UNP_FORCED_SHARED_EXP);
    plan_input(plan, section, from,
               has_context && unpacker == TW_A ? get_nth(section, REG5_Tile_x_dim, context % 4)
                                               : get(section, TileDescriptor_XDim));
    plan_output(plan, config, unpacker, context, to_dest);
    return tw_require_zero(c, section, unmodelled);
}
