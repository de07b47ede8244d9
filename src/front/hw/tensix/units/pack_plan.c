/* Decodes the packer's configuration: its two conversions, and the stages between them. */
#include "front/hw/tensix/control/control.h"

static const tw_named_field unmodelled[] = {TW_NAMED(REG1_Add_l1_dest_addr_offset),
                                            TW_NAMED(REG1_Dis_shared_exp_assembler),
                                            TW_NAMED(REG1_Auto_set_last_pacr_intf_sel),
                                            TW_NAMED(REG1_Enable_out_fifo),
                                            TW_NAMED(REG1_Source_interface_selection),
                                            TW_NAMED(REG1_Downsample_rate),
                                            {0}};

/* The datums between the two conversions. */
typedef struct {
    bool is_defined, has_short_exponent;
    uint32_t mantissa_bits;
} datum_shape;

static datum_shape convert(tw_pack_form *form, tw_early_conversion early, uint32_t amount) {
    form->early = (uint8_t)early;
    form->amount = (uint8_t)amount;
    const bool is_short = early == TW_EARLY_FP16_CUT || early == TW_EARLY_FP16_ROUND || early == TW_EARLY_BF16_TO_FP16;
    return (datum_shape){true, is_short, !form->words && !is_short && amount > 7 ? 7 : amount};
}

static datum_shape plan_integer_early(tw_pack_form *form, const uint32_t *config, uint32_t format) {
    const bool is_unsigned = get(config, PCK_DEST_RD_CTRL_Read_unsigned);
    if (format == TW_FORMAT_INT16) {
        return convert(form, TW_EARLY_INT16, 0);
    }
    if (!form->words) {
        return (datum_shape){0};
    }
    if (format == TW_FORMAT_INT32) {
        return convert(form, TW_EARLY_CUT, 23);
    }
    if (get(config, PCK_DEST_RD_CTRL_Read_int8)) {
        return convert(form, is_unsigned ? TW_EARLY_LOW_UINT8 : TW_EARLY_LOW_INT8, 0);
    }
    return convert(form, is_unsigned ? TW_EARLY_UINT8 : TW_EARLY_INT8,
                   get(config, INT_DESCALE_Enable) ? get(config, INT_DESCALE_VALUES_SEC0_Value) : 0);
}

static datum_shape plan_early(tw_pack_form *form, const uint32_t *config, uint32_t format, uint32_t output) {
    const bool is_raw = get(config, PCK_DEST_RD_CTRL_Read_int8);
    const bool rounds_to_10 = get(config, PCK_DEST_RD_CTRL_Round_10b_mant);
    const datum_shape undefined = {0};
    switch (format) {
    case TW_FORMAT_FP32:
    case TW_FORMAT_TF32:
        if (!is_raw && (format == TW_FORMAT_TF32 || rounds_to_10)) {
            return convert(form, TW_EARLY_ROUND, 10);
        }
        return form->words ? convert(form, TW_EARLY_CUT, 23) : undefined;
    case TW_FORMAT_BF16:
        return is_raw ? convert(form, TW_EARLY_CUT, 7)
                      : convert(form, TW_EARLY_ROUND, rounds_to_10 && output == TW_FORMAT_FP16 ? 10 : 7);
    case TW_FORMAT_BFP8:
        return is_raw ? convert(form, TW_EARLY_CUT, 7) : convert(form, TW_EARLY_ROUND, 6);
    case TW_FORMAT_FP16:
        /* With Round_10b_mant, Dest has eight exponent bits. */
        if (rounds_to_10) {
            return convert(form, form->words ? TW_EARLY_ROUND : TW_EARLY_BF16_TO_FP16, 10);
        }
        return form->words ? undefined : convert(form, is_raw ? TW_EARLY_FP16_CUT : TW_EARLY_FP16_ROUND, 10);
    case TW_FORMAT_BFP8_A:
        if (form->words) {
            return undefined;
        }
        return is_raw ? convert(form, TW_EARLY_FP16_CUT, 7) : convert(form, TW_EARLY_FP16_ROUND, 6);
    case TW_FORMAT_FP8:
        return form->words || !is_raw ? undefined : convert(form, TW_EARLY_FP16_CUT, 2);
    default:
        return tw_format_table[format].is_integer ? plan_integer_early(form, config, format) : undefined;
    }
}

static tw_encoding encoding_of(const uint32_t *config, const uint32_t *first_context, uint32_t format) {
    switch (format) {
    case TW_FORMAT_FP32:
    case TW_FORMAT_TF32:
        return TW_ENCODE_FP32;
    case TW_FORMAT_BF16:
        return TW_ENCODE_BF16;
    case TW_FORMAT_FP16:
        return TW_ENCODE_FP16;
    case TW_FORMAT_FP8:
        return get(first_context, REG1_Pac_LF8_4b_exp) ? TW_ENCODE_FP8_E4M3 : TW_ENCODE_FP8_E5M2;
    case TW_FORMAT_INT32:
        return TW_ENCODE_INT32;
    case TW_FORMAT_INT16:
        return TW_ENCODE_INT16;
    case TW_FORMAT_INT8:
        return get(config, PCK_DEST_RD_CTRL_Read_unsigned) ? TW_ENCODE_UINT8 : TW_ENCODE_INT8;
    default:
        return TW_ENCODE_BLOCKS;
    }
}

/* False if the late conversion is undefined. Denormals are flushed where the mantissa narrows. */
static bool plan_late(tw_pack_form *form, datum_shape shape, uint32_t input, uint32_t output) {
    const tw_format_facts *to = &tw_format_table[output];
    if (to->is_integer || tw_format_table[input].is_integer) {
        return input == output;
    }
    const bool narrows_mantissa = to->bits < 32 && (shape.mantissa_bits > 7 || to->is_block);
    if (shape.has_short_exponent && !to->has_short_exponent) {
        form->late = narrows_mantissa ? TW_LATE_WIDEN_AND_FLUSH : TW_LATE_WIDEN;
    } else if (!shape.has_short_exponent && to->has_short_exponent) {
        form->late = TW_LATE_NARROW;
    } else if (output == TW_FORMAT_BF16 && narrows_mantissa) {
        form->late = TW_LATE_FLUSH;
    }
    const bool is_fp16_in_name_only = input == TW_FORMAT_FP16 && !shape.has_short_exponent;
    return to->bits && (output != TW_FORMAT_TF32 || shape.mantissa_bits <= 10) &&
           (!is_fp16_in_name_only || to->has_short_exponent);
}

static bool plan_stages(tw_coprocessor *c, tw_pack_plan *plan, const uint32_t *config, datum_shape shape) {
    tw_pack_form *form = &plan->form;
    const tw_format_facts *input = &tw_format_table[plan->input_format];
    const uint32_t threshold = get(config, STACC_RELU_ReluThreshold);
    form->relu = (uint16_t)get(config, STACC_RELU_ApplyRelu);
    form->relu_threshold = threshold << (shape.has_short_exponent ? 13 : 16);
    if (form->relu > TW_PACK_RELU_AT_ZERO && (input->is_integer || threshold >> 15)) {
        return tw_refuse(c, "a ReLU's threshold is undefined for %s",
                         input->is_integer ? "integers" : "negative values");
    }
    if (get(plan->section, REG1_Exp_threshold_en) && !input->is_integer) {
        form->least_exponent = (uint8_t)get(plan->section, REG1_Exp_threshold);
    }
    form->masks_to_infinity = plan->masks_edges && get(config, PCK_EDGE_MODE_mode);
    if (form->masks_to_infinity && (input->is_integer || shape.has_short_exponent)) {
        return tw_refuse(c, "PCK_EDGE_MODE_mode is not modelled for %s", input->name);
    }
    form->accumulates = get(plan->section, REG1_Pack_L1_Acc);
    const tw_format_facts *output = &tw_format_table[plan->output_format];
    const uint32_t adders = 1 << TW_FORMAT_FP32 | 1 << TW_FORMAT_TF32 | 1 << TW_FORMAT_BF16 | 1 << TW_FORMAT_FP16 |
                            1 << TW_FORMAT_INT32 | 1 << TW_FORMAT_INT8;
    if (form->accumulates && !(adders >> plan->output_format & 1)) {
        return tw_refuse(c, "REG1_Pack_L1_Acc does not add %s", output->name);
    }
    if (form->accumulates && plan->output_format == TW_FORMAT_BF16 && form->early == TW_EARLY_CUT) {
        return tw_refuse(c, "REG1_Pack_L1_Acc is not modelled for bf16 that was not rounded");
    }
    return true;
}

/* Whether any row that the context can reach has a column masked. */
static bool masks_edges(const uint32_t *config, uint32_t context) {
    uint32_t kept = TW_ALL_COLUMNS;
    const uint32_t own_set = get_nth(config, PCK_EDGE_TILE_ROW_SET_SELECT_select, context);
    for (uint32_t set = 0; set < 4; set++) {
        const uint32_t mapping = config[word_of(TILE_ROW_SET_MAPPING) + set];
        const bool is_reached = set == own_set || get(config, PCK_EDGE_TILE_FACE_SET_SELECT_enable);
        for (uint32_t row = 0; is_reached && row < (mapping ? TW_FACE_ROWS : 1); row++) {
            kept &= get(config + bits_at(mapping, 2 * row, 2), PCK_EDGE_OFFSET_mask);
        }
    }
    return kept != TW_ALL_COLUMNS;
}

static bool check_fields(tw_coprocessor *c, const uint32_t *config, const uint32_t *section, uint32_t context) {
    const tw_named_field of_context[] = {
        TW_NAMED(PACK_COUNTERS_pack_yz_transposed), TW_NAMED(PACK_COUNTERS_auto_ctxt_inc_xys_cnt), {0}};
    const tw_named_field header[] = {
        {context % 2 ? REG8_Add_tile_header_size : REG1_Add_tile_header_size, "REG1_Add_tile_header_size"}, {0}};
    const tw_named_field fifo[] = {TW_NAMED(REG9_Pack_fifo_size), {0}};
    if (!get(section, REG1_Disable_zero_compress)) {
        return tw_refuse(c, "zero compression is on, which is not modelled");
    }
    if (get(config, INT_DESCALE_Enable) && get(config, INT_DESCALE_Mode)) {
        return tw_refuse(c, "the configuration field INT_DESCALE_Mode is set, which is not modelled");
    }
    return tw_require_zero(c, section, unmodelled) && tw_require_zero(c, config + context, of_context) &&
           tw_require_zero(c, section, header) &&
           tw_require_zero(c, config + context / 2 * TW_SECTION_WORDS + context % 2 * 2, fifo);
}

bool tw_plan_pack(tw_coprocessor *c, const uint32_t *config, uint32_t context) {
    const uint32_t *first_context = config + context / 2 * TW_SECTION_WORDS;
    const uint32_t *section = first_context + context % 2 * TW_ODD_CONTEXT_WORDS;
    const uint32_t input = get(section, REG1_In_data_format);
    const uint32_t output = get(section, REG1_Out_data_format);
    const uint32_t kept_columns = get(section, REG1_Downsample_mask);
    tw_pack_plan *plan = &c->packer.plan;
    *plan = (tw_pack_plan){.section = section,
                           .input_format = input,
                           .output_format = output,
                           .input_shift = tw_format_table[input].bits / 16,
                           .kept_columns = kept_columns ? kept_columns : TW_ALL_COLUMNS,
                           .rows_per_face = get(config + context, PACK_COUNTERS_pack_reads_per_xy_plane),
                           .masks_edges = masks_edges(config, context)};
    tw_pack_form *form = &plan->form;
    form->words = get(config, PCK_DEST_RD_CTRL_Read_32b_data);
    form->ignores_zero_flags = get(config, ALU_ACC_CTRL_Zero_Flag_disabled_dst);
    form->encoding = (uint8_t)encoding_of(config, first_context, output);
    form->datum_bits = tw_format_table[output].bits;
    const uint32_t intermediate = configured_format(config, TW_PACKER_FORMAT);
    if (intermediate != input) {
        return tw_refuse(c, "the packer reads Dest as %s, but REG1_In_data_format is %s",
                         tw_format_table[intermediate].name, tw_format_table[input].name);
    }
    const datum_shape shape = plan_early(form, config, input, output);
    if (!shape.is_defined || !plan_late(form, shape, input, output)) {
        return tw_refuse(c, "packing a %d-bit Dest through %s to %s is undefined", form->words ? 32 : 16,
                         tw_format_table[input].name, tw_format_table[output].name);
    }
    return check_fields(c, config, section, context) && plan_stages(c, plan, config, shape);
}
