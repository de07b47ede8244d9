/* The unpack thread's calls. SrcA and SrcB each have an unpacker, and the two work side by side. */
#include "front/api/units/common.h"

bool tw_call_UNPACK_FORMATS(tw_processor *p) {
    if (!tw_on_thread(p, TW_UNPACK)) {
        return false;
    }
    const uint32_t *args = tw_arguments(p);
    tw_units *units = tw_units_of(p);
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; ++src) {
        if (args[src] != TW_NO_CB) {
            units->dtypes[src] = tw_cb_format_code(p, args[src]);
            TW_EMIT_NOW(p, UNIT_SET_UP, .setup = {TW_SET_SRC_FORMAT, src});
        }
    }
    if (args[2]) {
        TW_EMIT_NOW(p, BLOCK, .block = {.kind = TW_BLOCK_TILIZE, .step = TW_BLOCK_UNINIT, .is_fast = true});
    }
    units->unpack_started |= args[2] != 0;
    const uint32_t changes = (args[TW_SRC_A] != TW_NO_CB) + (args[TW_SRC_B] != TW_NO_CB);
    p->state.cycle += args[2] ? TW_COST_COMPUTE_START : changes * TW_COST_UNPACK_FORMAT;
    const uint64_t done = tw_max64(p->state.cycle, tw_unit_free(p) + TW_COST_UNPACK_FORMAT);
    units->src[TW_SRC_A].unpacker_free = units->src[TW_SRC_B].unpacker_free = done;
    return true;
}

static bool only_moves(uint32_t word) {
    const uint32_t op = TW_MATRIX_OP_OF(word);
    return op >= TW_MATRIX_COPY && op <= TW_MATRIX_BROADCAST;
}

bool tw_call_UNPACK_INIT(tw_processor *p) {
    if (!tw_on_thread(p, TW_UNPACK)) {
        return false;
    }
    tw_reprogram(p, TW_COST_UNPACK_LEAD,
                 only_moves(tw_arguments(p)[0]) ? TW_COST_UNPACK_INIT_ONE : TW_COST_UNPACK_INIT_TWO);
    return true;
}

/* Older releases set up a row sum with its operands in the other registers, so either order is right. */
static void choose_formats(const tw_processor *p, uint32_t word, const uint32_t cbs[2], uint8_t dtypes[2]) {
    const uint8_t *set = tw_units_of(p)->dtypes;
    const bool swapped = TW_MATRIX_OP_OF(word) == TW_MATRIX_SUM && TW_MATRIX_AXIS_OF(word) == TW_AXIS_ROW &&
                         set[TW_SRC_A] == tw_cb_format_code(p, cbs[TW_SRC_B]) &&
                         set[TW_SRC_B] == tw_cb_format_code(p, cbs[TW_SRC_A]);
    dtypes[TW_SRC_A] = set[swapped ? TW_SRC_B : TW_SRC_A];
    dtypes[TW_SRC_B] = set[swapped ? TW_SRC_A : TW_SRC_B];
}

static uint32_t unpack_cycles(tw_dtype dtype) {
    const uint32_t streamed = tw_tile_bytes(dtype) / TW_COST_UNPACK_BYTES_PER_CYCLE;
    return tw_min(tw_max(streamed, TW_COST_UNPACK_LEAST), TW_COST_UNPACK_MOST);
}

static bool unpack_tile(tw_processor *p, tw_src src, const uint8_t dtypes[2]) {
    const uint32_t *args = tw_arguments(p);
    const uint32_t word = args[0];
    const uint32_t cb = args[1 + 2 * src];
    const uint32_t tile = args[2 + 2 * src];
    if (dtypes[src] == TW_NO_FORMAT) {
        return TW_RAISE(p, UNIT_NOT_SET_UP, "CB %u is unpacked to Src%c, which has been given no format", cb,
                        "AB"[src]);
    }
    tw_src_queue *queue = &tw_units_of(p)->src[src];
    const uint32_t bank = queue->unpacked % TW_SRC_BANKS;
    const bool narrow = word & TW_MATRIX_FAST;
    const bool direct = !narrow && tw_cb_unpacks_to_dest(tw_api_of(p)->core->info, cb);
    const bool repeats_row = src == TW_SRC_B && TW_MATRIX_AXIS_OF(word) == TW_AXIS_ROW;
    /* On the card such a CB reaches the matrix unit garbled. Reading its words as halves is as wrong. */
    const bool garbled = direct && !only_moves(word) && dtypes[src] == TW_FLOAT32;
    const tw_dtype dtype = garbled ? TW_BFLOAT16 : (tw_dtype)dtypes[src];

    const tw_cb_interface *own = &tw_api_of(p)->firmware.cbs[cb];
    uint64_t address = (uint32_t)(own->fifo_rd_ptr + tile * own->fifo_page_size) * (1ULL << TW_COMPUTE_CB_SHIFT);
    uint64_t row_bytes = 0;
    if (TW_MATRIX_OP_OF(word) == TW_MATRIX_TILIZE) {
        const uint32_t row_tiles = tw_min(tw_max(args[5], 1), TW_L1_BYTES);
        const uint64_t piece_bytes = tw_tile_bytes(dtype) / TW_TILE;
        row_bytes = row_tiles * piece_bytes;
        address = ((uint64_t)own->fifo_rd_ptr << TW_COMPUTE_CB_SHIFT) + tile / row_tiles * row_bytes * TW_TILE +
                  tile % row_tiles * piece_bytes;
    }
    const uint64_t start = tw_max64(p->state.cycle + TW_COST_UNPACK_DELAY, queue->unpacker_free);
    /* Of a scaler or a tile that is broadcast, the card reads only a part. */
    const bool is_whole = src == TW_SRC_A || TW_MATRIX_AXIS_OF(word) == TW_AXIS_NONE;
    const uint64_t end = tw_read_through_ports(&tw_units_of(p)->unpack_ports, start, unpack_cycles(dtype),
                                               tw_tile_bytes(dtype) / (is_whole ? 1 : 2));
    tw_job job = {.kind = TW_JOB_UNPACK,
                  .unpack = {(uint32_t)address, (uint32_t)row_bytes, (uint8_t)dtype, (uint8_t)src, (uint8_t)bank,
                             direct && only_moves(word), narrow, repeats_row ? (uint8_t)tw_min(args[5], TW_TILE) : 0}};
    const tw_job_event event = {.intent = word, .cb = cb, .tile = tile, .start = start, .end = end};
    if (!tw_queue_job(p, &job, address, tw_tile_span(dtype, row_bytes), &event)) {
        return false;
    }
    queue->unpacker_free = end;
    queue->last_start = start;
    queue->dtypes[bank][TW_SRC_A] = dtypes[TW_SRC_A];
    queue->dtypes[bank][TW_SRC_B] = dtypes[TW_SRC_B];
    queue->is_direct[bank] = direct && only_moves(word);
    ++queue->unpacked;
    tw_hand_over(p, &queue->filled[bank], end, TW_MATH, (tw_wait){.kind = TW_WAITS_FOR_OPERAND, .object = src});
    return true;
}

static bool await_bank(tw_processor *p, tw_src src) {
    tw_src_queue *queue = &tw_units_of(p)->src[src];
    const tw_wait wait = {.kind = TW_WAITS_FOR_SRC_BANK, .object = src};
    if (queue->unpacked - queue->consumed == TW_SRC_BANKS) {
        return tw_block_on(p, wait);
    }
    tw_await_handover(p, wait, &queue->emptied[queue->unpacked % TW_SRC_BANKS], &queue->unpacker_free);
    return true;
}

/* The later tiles of a block's row need no call of their own on the card. */
static uint32_t call_cycles(uint32_t word, const uint32_t cbs[2]) {
    if (cbs[TW_SRC_A] != TW_NO_CB && cbs[TW_SRC_B] != TW_NO_CB) {
        return TW_COST_UNPACK_CALL_TWO;
    }
    return TW_MATRIX_OP_OF(word) == TW_MATRIX_MATMUL ? 0 : TW_COST_UNPACK_CALL_ONE;
}

bool tw_call_UNPACK(tw_processor *p) {
    if (!tw_on_thread(p, TW_UNPACK)) {
        return false;
    }
    if (!tw_units_of(p)->unpack_started) {
        return TW_RAISE(p, UNIT_NOT_SET_UP, "a tile is unpacked before compute_kernel_hw_startup");
    }
    const uint32_t *args = tw_arguments(p);
    const uint32_t cbs[2] = {args[1], args[3]};
    p->state.cycle += tw_is_first_attempt(p) ? call_cycles(args[0], cbs) : 0;
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; ++src) {
        if (cbs[src] != TW_NO_CB && !(tw_has_cb(p, cbs[src]) && await_bank(p, src))) {
            return false;
        }
    }
    uint8_t dtypes[2];
    choose_formats(p, args[0], cbs, dtypes);
    uint64_t last_start = p->state.cycle;
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; ++src) {
        if (cbs[src] != TW_NO_CB && !unpack_tile(p, src, dtypes)) {
            return false;
        }
        last_start = tw_max64(last_start, tw_units_of(p)->src[src].last_start);
    }
    tw_issue_to_unit(p, last_start);
    return true;
}
