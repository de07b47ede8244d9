/* The packer: PACR. */
#include "front/hw/tensix/units/counters.h"
#include "front/hw/tensix/units/pack_output.h"

enum { PORTS = 4 };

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

/* For `count` instructions of so many rows each, a cycle apart. It leaves the thread at the last. */
static inline void occupy(tw_packer *packer, tw_thread *thread, uint32_t rows, uint32_t count) {
    const uint32_t summed_bits = packer->plan.form.accumulates ? tw_format_table[packer->plan.output_format].bits : 0;
    const uint32_t cycles = tw_max(tw_divide_up(rows, TW_TENSIX_PACK_ROWS),
                                   rows * ROW * summed_bits / (8 * TW_TENSIX_PACK_ACCUMULATED_BYTES));
    const uint64_t last_start = tw_max64(thread->cycle, packer->free_at) + (uint64_t)(count - 1) * cycles;
    thread->cycle = tw_max64(thread->cycle + count - 1 + TW_TENSIX_PACK_QUEUE, last_start) - TW_TENSIX_PACK_QUEUE;
    packer->free_at = last_start + cycles;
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
        tw_pack_rows(c, &plan->form, columns,
                     (tw_pack_span){(uint16_t)first, TW_ALL_COLUMNS, (uint8_t)rows, (uint8_t)(1 << shift)});
    } else {
        for (; ports && !c->refused; ports &= ports - 1, rows++) {
            const tw_pack_span span = {(uint16_t)(first + ((uint32_t)__builtin_ctz(ports) << shift)),
                                       (uint16_t)edge_mask(packer, config, context, rows), 1, 1};
            (void)(tw_pack_rows(c, &plan->form, columns, span) && tw_pack_zeros(c, plan->form, padding));
        }
    }
    advance_position(packer, rows);
    return !c->refused;
}

static bool move_rows(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, uint32_t context, const tw_adc *adc) {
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
    if (!is_placed(packer) && !tw_place_tile(c, thread->config, adc->channels[1])) {
        return false;
    }
    uint32_t rows = ports ? (uint32_t)__builtin_popcount(ports) : PORTS;
    if (instruction & WRITES_ZEROS) {
        rows = ports ? rows : (last_x + 1) / ROW;
        tw_pack_zeros(c, plan->form, rows * (uint32_t)__builtin_popcount(columns));
    } else {
        read_dest(c, thread, instruction, context, adc->channels[0], ports ? ports : 15, columns);
    }
    occupy(packer, thread, rows, 1);
    return !c->refused && (!(instruction & PADS_TILE) || !pads(instruction) || tw_pad_tile(c, instruction & IS_LAST)) &&
           (!(instruction & IS_LAST) || tw_end_tile(c));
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
        if (!move_rows(c, thread, instruction, context, adc)) {
            return false;
        }
    }
    *counted = (uint8_t)(instruction & COUNTS_CONTEXT ? (context + (instruction & IS_LAST)) % 4 : 0);
    modify_adc(adc, get(thread->own + bits_at(instruction, 15, 2), ADDR_MOD_PACK));
    return true;
}

/* Whole, unmasked rows that go on with a tile in the open record. */
__attribute__((noinline)) const uint32_t *tw_repeat_pack(tw_coprocessor *c, tw_thread *thread, const uint32_t *next,
                                                         const uint32_t *end) {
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
    const uint32_t l1_left = c->l1_bytes - c->open_work.address - c->open_work.bytes;
    const uint32_t room = tw_min(TW_PACK_ROWS - packer->record_rows, l1_left / sizeof(uint32_t[ROW])) / rows;
    const uint32_t most = tw_min(room, (uint32_t)(end - next));
    uint32_t count = 0;
    for (; count < most && (next[count] & ~POINTING_BITS) == model; count++) {
        const uint32_t offset = input_offset(config, adc->channels[0]);
        const uint32_t first = row_at(plan, config, 0, offset);
        if (offset % ((uint32_t)ROW << plan->input_shift) || leaves_group(ports, first, shift) ||
            c->open.pack.span_count == TW_PACK_SPANS) {
            break; /* for its handler to judge */
        }
        append_span(&c->open.pack,
                    (tw_pack_span){(uint16_t)first, TW_ALL_COLUMNS, (uint8_t)rows, (uint8_t)(1 << shift)});
        advance_position(packer, rows);
        modify_adc(adc, get(thread->own + bits_at(next[count], 15, 2), ADDR_MOD_PACK));
    }
    if (count) {
        count_rows(c, count * rows, count * rows * ROW);
        occupy(packer, thread, rows, count);
        thread->cycle++;
    }
    return next + count;
}
