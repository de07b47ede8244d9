/* The packer: PACR. A *tile* is the output of the instructions up to one that is marked as the last. */
#include <string.h>

#include "front/hw/tensix/control/counters.h"

enum { ROW = TW_ROW_DATUMS, PORTS = 4, UNIT_BYTES = 16, GROUP_BYTES = 128 };

/* PACR's flags. */
enum {
    IS_LAST = 1 << 0,
    FLUSHES = 1 << 1,
    COUNTS_CONTEXT = 1 << 2,
    CONCATENATES = 1 << 4,
    NAMES_COUNTERS = 1 << 7,
    WRITES_ZEROS = 1 << 12,
    IS_STRIDED = 1 << 17,
    PADS_TILE = 1 << 20,
};

/* ---- Output ---- */

static inline bool extends(const tw_pack_span *span, tw_pack_span next) {
    return span->edge_mask == next.edge_mask && span->stride == next.stride &&
           span->first_row + span->rows * span->stride == next.first_row;
}

/* To the open record, which has room for it. */
static inline void append_span(tw_coprocessor *c, tw_pack_span span, uint32_t datums) {
    tw_packer *packer = &c->packer;
    tw_pack_record *record = &c->open.pack;
    const bool is_block = record->form.encoding == TW_ENCODE_BLOCKS;
    if (record->span_count && extends(&record->spans[record->span_count - 1], span)) {
        record->spans[record->span_count - 1].rows += span.rows;
    } else {
        record->spans[record->span_count++] = span;
    }
    packer->record_rows += span.rows;
    packer->record_end = packer->address += datums * record->form.datum_bits / 8;
    packer->exponent_address += is_block ? span.rows : 0;
    packer->tile_datums += datums;
    packer->datums_since_padding += datums;
    c->open_work.bytes = tw_max(packer->address, is_block ? packer->exponent_address : 0) - c->open_work.address;
    c->open_work.weight += 3U * span.rows;
}

static inline bool has_room(const tw_coprocessor *c, uint32_t rows) {
    return c->packer.record_rows + rows <= TW_PACK_ROWS && c->open.pack.span_count < TW_PACK_SPANS;
}

/* Appends rows to the tile. They join the open record if they follow its output. */
static inline bool add_rows(tw_coprocessor *c, const tw_pack_form *form, uint32_t columns, tw_pack_span span) {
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
    }
    append_span(c, span, datums);
    return true;
}

static bool add_zeros(tw_coprocessor *c, tw_pack_form form, uint32_t datums) {
    form.masks_to_infinity = false;
    for (; datums >= ROW; datums -= ROW) {
        if (!add_rows(c, &form, TW_ALL_COLUMNS, (tw_pack_span){.rows = 1})) {
            return false;
        }
    }
    return !datums || add_rows(c, &form, (1U << datums) - 1, (tw_pack_span){.rows = 1});
}

/* L1 is written in units, so a stream that ends inside one is filled up with zeros. */
static bool fill_unit(tw_coprocessor *c, uint32_t address) {
    tw_pack_form form = c->packer.plan.form;
    if (form.encoding == TW_ENCODE_BLOCKS) {
        form = (tw_pack_form){.early = TW_EARLY_LOW_UINT8, .encoding = TW_ENCODE_UINT8, .datum_bits = 8};
    }
    c->packer.address = address;
    return add_zeros(c, form, -address % UNIT_BYTES * 8 / form.datum_bits);
}

/* The pipeline converts in groups, in which a narrower datum takes two bytes. */
static inline uint32_t group_datums(const tw_pack_plan *plan) { return GROUP_BYTES / (plan->input_shift == 2 ? 4 : 2); }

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

static bool end_tile(tw_coprocessor *c) {
    tw_packer *packer = &c->packer;
    packer->is_open = false;
    packer->row_in_face = packer->face = 0;
    const uint32_t counted = packer->datums_since_padding;
    const bool is_block = packer->plan.form.encoding == TW_ENCODE_BLOCKS;
    const uint32_t zeros = datums_to_complete(&packer->plan, packer->tile_datums);
    if (!add_zeros(c, packer->plan.form, is_block ? zeros / ROW * ROW : zeros) || !fill_unit(c, packer->address) ||
        (is_block && !fill_unit(c, packer->exponent_address))) {
        return false;
    }
    packer->datums_since_padding = counted;
    return true;
}

static inline uint32_t strided_sum(const uint32_t *config, uint32_t strides, const tw_counter *counters) {
    return counters[TW_Y].at * get_nth(config, strides, TW_Y) + counters[TW_Z].at * get_nth(config, strides, TW_Z) +
           counters[TW_W].at * get_nth(config, strides, TW_W);
}

/* The card moves a converted tile if its address changes before the pipeline has filled. */
static inline bool is_placed(const tw_packer *packer) {
    const tw_pack_plan *plan = &packer->plan;
    const bool may_move = plan->input_format != plan->output_format || plan->form.encoding == TW_ENCODE_BLOCKS;
    return packer->is_open && (!may_move || packer->tile_datums >= group_datums(plan));
}

static bool place_tile(tw_coprocessor *c, const uint32_t *config, const tw_counter *counters) {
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

/* ---- Input ---- */

/* The row of the face at which the edge masks start. */
static uint32_t first_mask_row(const tw_pack_plan *plan, const uint32_t *config, uint32_t context) {
    if (get(plan->section, context % 2 ? REG8_pack_dis_y_pos_start_offset : REG1_pack_dis_y_pos_start_offset)) {
        return 0;
    }
    const uint32_t stride_rows = (get_nth(config, PCK0_ADDR_CTRL_REG_0_stride, TW_Y) >> plan->input_shift) / ROW % 512;
    const uint32_t offset =
        get(config + context, DEST_TARGET_REG_CFG_PACK_Offset) >> (stride_rows ? __builtin_ctz(stride_rows) : 0);
    return offset % 4 * 4 | get(config + context / 2 * TW_SECTION_WORDS, REG1_pack_start_intf_pos);
}

static uint32_t edge_mask(const tw_packer *packer, const uint32_t *config, uint32_t context, uint32_t port) {
    uint32_t set = get_nth(config, PCK_EDGE_TILE_ROW_SET_SELECT_select, context);
    if (get(config, PCK_EDGE_TILE_FACE_SET_SELECT_enable)) {
        const uint32_t face = (packer->face + get(config + context, DEST_TARGET_REG_CFG_PACK_ZOffset)) % 16;
        set = get_nth(config + get_nth(config, PCK_EDGE_TILE_FACE_SET_SELECT_select, context), TILE_FACE_SET_MAPPING,
                      face);
    }
    const uint32_t row = (packer->row_in_face + first_mask_row(&packer->plan, config, context) + port) % TW_FACE_ROWS;
    return get(config + get_nth(config + set, TILE_ROW_SET_MAPPING, row), PCK_EDGE_OFFSET_mask);
}

/* RowPadZero pads always, at the end of a row, or at the end of the tile. */
static bool pads(uint32_t instruction) {
    const uint32_t when = bits_at(instruction, 18, 2);
    return when && (when == 1 || instruction & IS_LAST || (when == 2 && !(instruction & CONCATENATES)));
}

static inline uint32_t input_offset(const uint32_t *config, const tw_counter *counters) {
    return get(config, PCK0_ADDR_BASE_REG_0_Base) + strided_sum(config, PCK0_ADDR_CTRL_REG_0_stride, counters);
}

static inline uint32_t row_at(const tw_pack_plan *plan, const uint32_t *config, uint32_t context, uint32_t offset) {
    return ((offset >> plan->input_shift) / ROW + get(config + context, DEST_TARGET_REG_CFG_PACK_Offset)) %
           TW_DEST_ROWS;
}

/* The rows that the ports read are 2^shift apart. */
static inline uint32_t stride_shift(const uint32_t *config, uint32_t instruction) {
    return instruction & IS_STRIDED ? 3 + get(config, DEST_ACCESS_CFG_remap_addrs) : 0;
}

static inline bool leaves_group(uint32_t ports, uint32_t first_row, uint32_t shift) {
    return ports << (first_row >> shift) % PORTS >> PORTS;
}

static inline void advance_position(tw_packer *packer, uint32_t rows) {
    packer->row_in_face += rows;
    if (packer->row_in_face == packer->plan.rows_per_face) {
        packer->row_in_face = 0;
        packer->face++;
    }
}

static inline void occupy(tw_packer *packer, tw_thread *thread, uint32_t rows) {
    delay_until(&thread->cycle, packer->free_at);
    packer->free_at = thread->cycle + tw_divide_up(rows, TW_TENSIX_PACK_ROWS) +
                      (packer->plan.form.accumulates ? rows / TW_TENSIX_PACK_ACCUMULATE_ROWS : 0);
    thread->done_at[TW_UNIT_PACKER] = packer->free_at + TW_TENSIX_PACK_LATENCY;
}

/* `ports` has a bit for each row that is read. */
static bool read_dest(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, uint32_t context,
                      const tw_counter *counters, uint32_t ports, uint32_t columns) {
    tw_packer *packer = &c->packer;
    const tw_pack_plan *plan = &packer->plan;
    const uint32_t *config = thread->config;
    const uint32_t offset = input_offset(config, counters);
    if (offset % ((uint32_t)ROW << plan->input_shift)) {
        return tw_refuse(c, "byte %u of Dest is not the start of a row", offset);
    }
    const uint32_t first = row_at(plan, config, context, offset);
    const uint32_t shift = stride_shift(config, instruction);
    if (leaves_group(ports, first, shift)) {
        return tw_refuse(c, "ReadIntfSel 0x%x from row %u leaves the group of four rows", ports, first);
    }
    if (shift && plan->form.words && !get(config, DEST_ACCESS_CFG_swizzle_32b)) {
        return tw_refuse(c, "a strided 32-bit read without DEST_ACCESS_CFG_swizzle_32b is not modelled");
    }
    const uint32_t padding =
        pads(instruction) && !(instruction & PADS_TILE) ? ROW - (uint32_t)__builtin_popcount(columns) : 0;
    uint32_t rows = 0;
    if (!(ports & (ports + 1)) && !plan->masks_edges && !padding) {
        rows = (uint32_t)__builtin_ctz(ports + 1);
        add_rows(c, &plan->form, columns,
                 (tw_pack_span){(uint16_t)first, TW_ALL_COLUMNS, (uint8_t)rows, (uint8_t)(1 << shift)});
    } else {
        for (; ports && !c->refused; ports &= ports - 1, rows++) {
            const tw_pack_span span = {(uint16_t)(first + ((uint32_t)__builtin_ctz(ports) << shift)),
                                       (uint16_t)edge_mask(packer, config, context, rows), 1, 1};
            (void)(add_rows(c, &plan->form, columns, span) && add_zeros(c, plan->form, padding));
        }
    }
    advance_position(packer, rows);
    return !c->refused;
}

/* The padding of RowPadZero that follows all rows. */
static bool pad_tile(tw_coprocessor *c, uint32_t instruction) {
    tw_packer *packer = &c->packer;
    const uint32_t group = group_datums(&packer->plan);
    uint32_t zeros = -packer->datums_since_padding % ROW;
    if (!zeros && instruction & IS_LAST && packer->tile_datums % group == 0) {
        zeros = group;
    }
    return add_zeros(c, packer->plan.form, zeros);
}

static bool pack_rows(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, uint32_t context, const tw_adc *adc) {
    tw_packer *packer = &c->packer;
    const tw_pack_plan *plan = &packer->plan;
    const uint32_t ports = bits_at(instruction, 8, PORTS);
    const uint32_t first_x = adc->channels[0][TW_X].at;
    const uint32_t last_x = adc->channels[1][TW_X].at;
    if (first_x > last_x % ROW) {
        return tw_refuse(c, "columns %u to %u are not within a row", first_x, last_x);
    }
    const uint32_t columns = plan->kept_columns << first_x & ((2U << last_x % ROW) - 1);
    const bool is_block = plan->form.encoding == TW_ENCODE_BLOCKS;
    if (!columns || (is_block && (columns != TW_ALL_COLUMNS || instruction & PADS_TILE))) {
        return tw_refuse(c, "packing the columns 0x%x of a row as %s is not modelled", columns,
                         tw_format_table[plan->output_format].name);
    }
    if (instruction & WRITES_ZEROS && (pads(instruction) || (!ports && columns != TW_ALL_COLUMNS))) {
        return tw_refuse(c, "ZeroWrite with RowPadZero, or with no ReadIntfSel and a part of a row, is not modelled");
    }
    if (!is_placed(packer) && !place_tile(c, thread->config, adc->channels[1])) {
        return false;
    }
    uint32_t rows = ports ? (uint32_t)__builtin_popcount(ports) : PORTS;
    if (instruction & WRITES_ZEROS) {
        rows = ports ? rows : (last_x + 1) / ROW;
        add_zeros(c, plan->form, rows * (uint32_t)__builtin_popcount(columns));
    } else {
        read_dest(c, thread, instruction, context, adc->channels[0], ports ? ports : 15, columns);
    }
    occupy(packer, thread, rows);
    return !c->refused && (!(instruction & PADS_TILE) || !pads(instruction) || pad_tile(c, instruction)) &&
           (!(instruction & IS_LAST) || end_tile(c));
}

static inline void modify_adc(tw_adc *adc, uint32_t modifier) {
#pragma GCC unroll 2
    for (uint32_t channel = 0; channel < 2; channel++) {
        tw_counter *counters = adc->channels[channel];
        const uint32_t of_z = bits_at(modifier, 12 + 2 * channel, 2);
        modify_counter(&counters[TW_Y], modifier >> 6 * channel, 4, axis_mask(TW_Y));
        modify_counter(&counters[TW_Z], (of_z & 1) | (of_z & 2) << 1, 1, axis_mask(TW_Z));
    }
}

bool tw_issue_pack(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    enum { ONLY_RESETS_CONTEXT = 2 };
    const uint32_t counters = instruction & NAMES_COUNTERS ? bits_at(instruction, 13, 2) : thread->index;
    if (instruction & FLUSHES || counters >= TW_TENSIX_THREADS) {
        return tw_refuse(c, "%s is undefined", instruction & FLUSHES ? "Flush" : "AddrCntContext 3");
    }
    tw_adc *adc = &c->threads[counters].adcs[TW_PACKER_ADC];
    const uint32_t bank = get(thread->own, CFG_STATE_ID_StateID);
    uint8_t *counted = &c->packer.contexts[bank];
    const uint32_t context = instruction & COUNTS_CONTEXT ? *counted : bits_at(instruction, 21, 2);
    if (bits_at(instruction, 2, 2) != ONLY_RESETS_CONTEXT) {
        const uint32_t key = 1 + bank + 2 * context;
        if (c->packer.plan.key != key && !tw_plan_pack(c, thread->config, context)) {
            return false;
        }
        c->packer.plan.key = key;
        if (!pack_rows(c, thread, instruction, context, adc)) {
            return false;
        }
    }
    *counted = (uint8_t)(instruction & COUNTS_CONTEXT ? (context + (instruction & IS_LAST)) % 4 : 0);
    modify_adc(adc, get(thread->own + bits_at(instruction, 15, 2), ADDR_MOD_PACK));
    return true;
}

/* Whole, unmasked rows that go on with a tile in the open record. */
const uint32_t *tw_repeat_pack(tw_coprocessor *c, tw_thread *thread, const uint32_t *next, const uint32_t *end) {
    enum { POINTING_BITS = 3 << 15 | CONCATENATES, PLAIN_BITS = 0xF00 | IS_STRIDED };
    tw_packer *packer = &c->packer;
    const tw_pack_plan *plan = &packer->plan;
    const uint32_t model = next[-1] & ~POINTING_BITS;
    const uint32_t ports = bits_at(model, 8, PORTS) ? bits_at(model, 8, PORTS) : 15;
    if (model & 0xFFFFFF & ~PLAIN_BITS || ports & (ports + 1) || plan->masks_edges || !is_placed(packer) ||
        c->open.pack.columns != TW_ALL_COLUMNS) {
        return next;
    }
    const uint32_t *config = thread->config;
    const uint32_t rows = (uint32_t)__builtin_ctz(ports + 1);
    const uint32_t shift = stride_shift(config, model);
    tw_adc *adc = &thread->adcs[TW_PACKER_ADC];
    for (; next != end && (*next & ~POINTING_BITS) == model; next++, thread->cycle++) {
        const uint32_t offset = input_offset(config, adc->channels[0]);
        const uint32_t first = row_at(plan, config, 0, offset);
        if (offset % ((uint32_t)ROW << plan->input_shift) || leaves_group(ports, first, shift) || !has_room(c, rows) ||
            c->open_work.address + c->open_work.bytes + PORTS * ROW * sizeof(uint32_t) > c->l1_bytes) {
            break; /* for its handler to judge */
        }
        append_span(c, (tw_pack_span){(uint16_t)first, TW_ALL_COLUMNS, (uint8_t)rows, (uint8_t)(1 << shift)},
                    rows * ROW);
        advance_position(packer, rows);
        occupy(packer, thread, rows);
        modify_adc(adc, get(thread->own + bits_at(*next, 15, 2), ADDR_MOD_PACK));
    }
    return next;
}
