/* Turns the notes of tw_abi/calls.h into events. Only a checked hart runs them. */
#include "front/api/calls.h"

static void note_setup(const tw_processor *p, tw_setup_kind kind, uint32_t value) {
    TW_EMIT_NOW(p, UNIT_SET_UP, .setup = {kind, value});
}

static void note_rows(const tw_processor *p, tw_block_kind kind, tw_block_step step, uint32_t width,
                      uint32_t row_tiles) {
    TW_EMIT_NOW(p, BLOCK,
                .block = {.kind = kind,
                          .step = step,
                          .columns = width ? width : row_tiles,
                          .row_tiles = row_tiles,
                          .is_fast = !width});
}

static void note_matmul(const tw_processor *p, tw_block_step step, uint32_t word, uint32_t row_tiles) {
    TW_EMIT_NOW(p, BLOCK,
                .block = {.kind = TW_BLOCK_MATMUL,
                          .step = step,
                          .columns = word % 16 + 1,
                          .rows = word / 16 % 16 + 1,
                          .row_tiles = row_tiles,
                          .transposes = word >> 8 == TW_TRANSPOSED,
                          .names_transposition = word >> 8 != TW_TRANSPOSED_AS_INIT});
}

static void note_noc(const tw_processor *p, tw_noc_state_kind kind, uint32_t buffer, uint32_t value) {
    TW_EMIT_NOW(
        p, NOC_STATE_SET,
        .noc_state = {kind, buffer % TW_NOCS, buffer / TW_NOCS % TW_COMMAND_BUFFERS, tw_corner_of(value, 0), value});
}

uint32_t tw_follow_note(tw_hart *hart, const tw_instruction *at) {
    const tw_processor *p = tw_processor_of(hart);
    tw_listener *watcher = hart->sim->watcher;
    const uint32_t first = hart->x[at->rs1];
    const uint32_t second = hart->x[at->rs2];
    switch ((tw_note)at->imm) {
    case TW_NOTE_DRAM_PAGE:
        return watcher->memory->page_origin(watcher, &hart->state, TW_DRAM, first, second, hart->x[at->rd]);
    case TW_NOTE_L1_PAGE:
        return watcher->memory->page_origin(watcher, &hart->state, TW_L1, first, second, hart->x[at->rd]);
    case TW_NOTE_PACKS_TILES:
        note_setup(p, TW_SET_PACK_ORDER, TW_PACKS_TILES);
        break;
    case TW_NOTE_PACKS_TILIZED:
        note_setup(p, TW_SET_PACK_ORDER, TW_PACKS_TILIZED);
        break;
    case TW_NOTE_PACKS_ROWS:
        note_setup(p, TW_SET_PACK_ORDER, TW_PACKS_ROWS);
        break;
    case TW_NOTE_INIT_CB:
        note_setup(p, TW_SET_UNPACK_PATH, first);
        break;
    case TW_NOTE_TILIZE_INIT:
        note_rows(p, TW_BLOCK_TILIZE, TW_BLOCK_INIT, first, second);
        break;
    case TW_NOTE_TILIZE:
        note_rows(p, TW_BLOCK_TILIZE, TW_BLOCK_CALL, first, second);
        break;
    case TW_NOTE_TILIZE_UNINIT:
        note_rows(p, TW_BLOCK_TILIZE, TW_BLOCK_UNINIT, first, 0);
        break;
    case TW_NOTE_UNTILIZE_INIT:
        note_rows(p, TW_BLOCK_UNTILIZE, TW_BLOCK_INIT, first, second);
        break;
    case TW_NOTE_UNTILIZE:
        note_rows(p, TW_BLOCK_UNTILIZE, TW_BLOCK_CALL, first, second);
        break;
    case TW_NOTE_MATMUL_INIT:
        note_matmul(p, TW_BLOCK_INIT, first, second);
        break;
    case TW_NOTE_MATMUL:
        note_matmul(p, TW_BLOCK_CALL, first, second);
        break;
    case TW_NOTE_SETS_CONSTANT:
        note_setup(p, second ? TW_SET_OWN_TWO : TW_SET_OWN_CONSTANT, first % 3);
        break;
    case TW_NOTE_READS_CONSTANT:
        note_setup(p, TW_USE_OWN_CONSTANT, first % 3);
        break;
    case TW_NOTE_ROUTINE_INIT:
        note_setup(p, TW_SET_VECTOR_OP, first);
        break;
    case TW_NOTE_ROUTINE:
        note_setup(p, TW_USE_VECTOR_ROUTINE, first);
        break;
    case TW_NOTE_KEEPS_REGISTERS:
        note_setup(p, TW_SET_RUNNING_VALUES, 0);
        break;
    case TW_NOTE_USES_REGISTERS:
        note_setup(p, TW_USE_RUNNING_VALUES, 0);
        break;
    case TW_NOTE_STATE_TARGET:
        note_noc(p, TW_STATE_TARGET, first, second);
        break;
    case TW_NOTE_STATE_LENGTH:
        note_noc(p, TW_STATE_LENGTH, first, second);
        break;
    case TW_NOTE_WRITE_ID:
        note_noc(p, TW_STATE_WRITE_ID, first, second % TW_NOC_TRANSACTIONS);
        break;
    case TW_NOTE_READS_COUNTED:
        note_noc(p, TW_STATE_READS_COUNTED, first, second);
        break;
    case TW_NOTE_KINDS:
        break;
    }
    return 0;
}
