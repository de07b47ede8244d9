#include "front/hw/tensix/units/pack_output.h"

#include <string.h>

static bool has_room(const tw_coprocessor *c, uint32_t rows) {
    return c->packer.record_rows + rows <= TW_PACK_ROWS && c->open.pack.span_count < TW_PACK_SPANS;
}

/* Rows join the open record if they follow its output. */
bool tw_pack_rows(tw_coprocessor *c, const tw_pack_form *form, uint32_t columns, tw_pack_span span) {
    tw_packer *packer = &c->packer;
    const bool is_block = form->encoding == TW_ENCODE_BLOCKS;
    const uint32_t datums = span.rows * (columns == TW_ALL_COLUMNS ? ROW : (uint32_t)__builtin_popcount(columns));
    const uint32_t bytes = datums * form->datum_bits / 8;
    if (!in_l1(c, packer->address, bytes) || (is_block && !in_l1(c, packer->exponent_address, span.rows))) {
        return false;
    }
    tw_pack_record *record = &c->open.pack;
    if (!is_open(c, TW_RECORD_PACK) || packer->record_end != packer->address || record->columns != columns ||
        !has_room(c, span.rows) || memcmp(&record->form, form, sizeof *form) != 0 ||
        (is_block && record->exponent_address + packer->record_rows != packer->exponent_address)) {
        /* Exponents come before the data, unless their section is too small for them. */
        const uint32_t first =
            is_block && packer->exponent_address < packer->address ? packer->exponent_address : packer->address;
        open_record(c, (tw_tensix_work){first, 0, true, 10})->pack = (tw_pack_record){
            TW_RECORD_PACK, 0, (uint16_t)columns, *form, packer->address, packer->exponent_address, {{0}}};
        packer->record_rows = 0;
        tw_note_pack(c, thread_of(c, c->origin.client));
    }
    append_span(record, span);
    count_rows(c, span.rows, datums);
    return true;
}

bool tw_pack_zeros(tw_coprocessor *c, tw_pack_form form, uint32_t datums) {
    form.masks_to_infinity = false;
    for (; datums >= ROW; datums -= ROW) {
        if (!tw_pack_rows(c, &form, TW_ALL_COLUMNS, (tw_pack_span){.rows = 1})) {
            return false;
        }
    }
    return !datums || tw_pack_rows(c, &form, (1U << datums) - 1, (tw_pack_span){.rows = 1});
}

/* L1 is written in units, so a stream that ends inside one is filled up with zeros. */
static bool fill_unit(tw_coprocessor *c, uint32_t address) {
    tw_pack_form form = c->packer.plan.form;
    if (form.encoding == TW_ENCODE_BLOCKS) {
        form = (tw_pack_form){.early = TW_EARLY_LOW_UINT8, .encoding = TW_ENCODE_UINT8, .datum_bits = 8};
    }
    c->packer.address = address;
    return tw_pack_zeros(c, form, -address % UNIT_BYTES * 8 / form.datum_bits);
}

/* The zero datums that the card adds to a tile whose input stops short of a unit of the pipeline. */
static uint32_t datums_to_complete(const tw_pack_plan *plan, uint32_t datums) {
    const uint32_t from = plan->input_format;
    const uint32_t to = plan->output_format;
    const uint32_t datum_bytes = 1U << plan->input_shift;
    if (datum_bytes == 1) {
        return -datums % ROW;
    }
    uint32_t total = datums + (datums * datum_bytes % (2 * UNIT_BYTES) == UNIT_BYTES ? UNIT_BYTES / datum_bytes : 0);
    if (datum_bytes == 2 && plan->form.datum_bits == 32) {
        return total - datums + -datums % 8 + (datums % 64 - 33 < 7 ? 8 : 0);
    }
    if ((from == TW_FORMAT_FP32 && (to == TW_FORMAT_FP16 || to == TW_FORMAT_BF16)) ||
        (from == TW_FORMAT_FP16 && to == TW_FORMAT_FP8) || (from == TW_FORMAT_BF16 && tw_format_table[to].is_block)) {
        const uint32_t group = group_datums(plan);
        total += 2 * (total % group) < group ? total % group : group - total % group;
    }
    return total - datums;
}

bool tw_end_tile(tw_coprocessor *c) {
    tw_packer *packer = &c->packer;
    packer->is_open = false;
    packer->row_in_face = packer->face = 0;
    const uint32_t counted = packer->datums_since_padding;
    const bool is_block = packer->plan.form.encoding == TW_ENCODE_BLOCKS;
    const uint32_t zeros = datums_to_complete(&packer->plan, packer->tile_datums);
    if (!zeros && !((packer->address | packer->exponent_address) % UNIT_BYTES)) {
        return true;
    }
    if (!tw_pack_zeros(c, packer->plan.form, is_block ? zeros / ROW * ROW : zeros) || !fill_unit(c, packer->address) ||
        (is_block && !fill_unit(c, packer->exponent_address))) {
        return false;
    }
    packer->datums_since_padding = counted;
    return true;
}

bool tw_place_tile(tw_coprocessor *c, const uint32_t *config, const tw_counter *counters) {
    tw_packer *packer = &c->packer;
    const tw_pack_plan *plan = &packer->plan;
    const uint32_t offset =
        get(config, PCK0_ADDR_BASE_REG_1_Base) + strided_sum(config, PCK0_ADDR_CTRL_REG_1_stride, counters);
    if (offset >> 18) {
        return tw_refuse(c, "the counters add 0x%x to the address in L1, which wraps on the card", offset);
    }
    const uint32_t units =
        get(plan->section, REG1_L1_Dest_addr) + !get(plan->section, REG1_Sub_l1_tile_header_size) + offset / UNIT_BYTES;
    const uint32_t address = units % (1U << 17) * UNIT_BYTES;
    if (packer->is_open) {
        return address == packer->tile_address ||
               tw_refuse(c, "a change of address in the first rows of a converted tile is not modelled");
    }
    packer->is_open = true;
    packer->tile_datums = 0;
    packer->tile_address = packer->exponent_address = address;
    packer->address =
        address + (plan->form.datum_bits <= 8 ? get(plan->section, REG1_Exp_section_size) * UNIT_BYTES : 0);
    return true;
}

bool tw_pad_tile(tw_coprocessor *c, bool is_last) {
    tw_packer *packer = &c->packer;
    const uint32_t group = group_datums(&packer->plan);
    uint32_t zeros = -packer->datums_since_padding % ROW;
    if (!zeros && is_last && packer->tile_datums % group == 0) {
        zeros = group;
    }
    return tw_pack_zeros(c, packer->plan.form, zeros);
}
