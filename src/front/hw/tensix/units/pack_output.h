/* The packer's output. A *tile* is that of the instructions up to one that is marked as the last. */
#pragma once

#include "front/hw/tensix/control/control.h"

enum { ROW = TW_ROW_DATUMS, UNIT_BYTES = 16, GROUP_BYTES = 128 };

/* Opens a tile where the configuration and the output's counters say, or checks that the open one is still there. */
bool tw_place_tile(tw_coprocessor *c, const uint32_t *config, const tw_counter *counters);

/* These append to the tile. `columns` has a bit for each that is packed. */
bool tw_pack_rows(tw_coprocessor *c, const tw_pack_form *form, uint32_t columns, tw_pack_span span);
bool tw_pack_zeros(tw_coprocessor *c, tw_pack_form form, uint32_t datums);

/* The padding of RowPadZero that follows all rows of an instruction. */
bool tw_pad_tile(tw_coprocessor *c, bool is_last);

bool tw_end_tile(tw_coprocessor *c);

/* The pipeline converts in groups, in which a narrower datum takes two bytes. */
static inline uint32_t group_datums(const tw_pack_plan *plan) { return GROUP_BYTES / (plan->input_shift == 2 ? 4 : 2); }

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

static inline bool extends(const tw_pack_span *span, tw_pack_span next) {
    return span->edge_mask == next.edge_mask && span->stride == next.stride &&
           span->first_row + span->rows * span->stride == next.first_row;
}

/* To the open record, which has room for it. count_rows must follow. */
static inline void append_span(tw_pack_record *record, tw_pack_span span) {
    if (record->span_count && extends(&record->spans[record->span_count - 1], span)) {
        record->spans[record->span_count - 1].rows += span.rows;
    } else {
        record->spans[record->span_count++] = span;
    }
}

static inline void count_rows(tw_coprocessor *c, uint32_t rows, uint32_t datums) {
    tw_packer *packer = &c->packer;
    const tw_pack_record *record = &c->open.pack;
    const bool is_block = record->form.encoding == TW_ENCODE_BLOCKS;
    packer->record_rows += rows;
    packer->record_end = packer->address += datums * record->form.datum_bits / 8;
    packer->exponent_address += is_block ? rows : 0;
    packer->tile_datums += datums;
    packer->datums_since_padding += datums;
    c->open_work.bytes = tw_max(packer->address, is_block ? packer->exponent_address : 0) - c->open_work.address;
    c->open_work.weight += 3 * rows;
}
