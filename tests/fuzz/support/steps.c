#include "support/steps.h"

#include <stddef.h>

#include "tw_abi/matrix_ops.h"

static listing *draw_listing(input *in) { return &listings[pick(in, TW_PROCESSORS_PER_CORE)]; }

static void write_any_call(scene *where) {
    input *in = where->in;
    const tw_call number = (tw_call)pick(in, TW_CALL_COUNT);
    const tw_processor_kind thread = rarely(in) ? pick(in, TW_PROCESSORS_PER_CORE) : draw_thread_for(in, number);
    write_drawn_call(where, thread, number);
}

static void write_burst(scene *where) {
    static const tw_call repeated[] = {TW_CALL_SFPI, TW_CALL_VECTOR, TW_CALL_PRINT, TW_CALL_NOC_WRITE};
    const tw_call number = PICK_FROM(where->in, repeated);
    const tw_processor_kind thread = draw_thread_for(where->in, number);
    for (uint32_t left = 1 + pick(where->in, 6); left; left--) {
        write_drawn_call(where, thread, number);
    }
}

static void write_transfer(scene *where) {
    static const tw_niu_counter barriers[] = {TW_READS_LANDED, TW_WRITES_ACKNOWLEDGED, TW_WRITES_ACKNOWLEDGED,
                                              TW_ATOMICS_ACKNOWLEDGED};
    const uint32_t kind = pick(where->in, TW_COUNT_OF(barriers));
    const tw_processor_kind thread = draw_thread_for(where->in, TW_CALL_NOC_READ);
    write_drawn_call(where, thread, TW_CALL_NOC_READ + kind);
    for (uint32_t noc = 0; noc < TW_NOCS; noc++) {
        WRITE_CALL(where, thread, NOC_WAIT, barriers[kind], noc, TW_ANY_TRANSACTION);
    }
}

static void write_start(scene *where) {
    WRITE_CALL(where, TW_UNPACK, UNPACK_FORMATS, 0, 1, 1);
    WRITE_CALL(where, TW_MATH, MATH_START, 0);
    WRITE_CALL(where, TW_PACK, PACK_FORMAT, 2, 1);
}

static void write_pack(scene *where) {
    input *in = where->in;
    const uint32_t cb = 2 + pick(in, 2);
    WRITE_CALL(where, TW_PACK, PACK_FORMAT, cb, 0);
    WRITE_CALL(where, TW_PACK, CB_RESERVE, cb, 1);
    WRITE_CALL(where, TW_PACK, DEST_WAIT, 0);
    if (pick(in, 4) == 1) {
        WRITE_CALL(where, TW_PACK, PACK_ROWS, 0, cb, 0, 0, 1);
    } else {
        WRITE_CALL(where, TW_PACK, PACK, 0, cb, maybe(in) ? 0 : TW_NEXT_TILE);
    }
    WRITE_CALL(where, TW_PACK, DEST_RELEASE, 0);
    WRITE_CALL(where, TW_PACK, CB_PUSH, cb, 1);
    WRITE_CALL(where, TW_BRISC, CB_WAIT, cb, 1);
    WRITE_CALL(where, TW_BRISC, CB_POP, cb, 1);
}

/* One tile through all five processors. */
static void write_tile_operation(scene *where) {
#define ROW(op, text, uses_a, uses_b) {uses_a, uses_b},
    static const bool uses[][2] = {TW_MATRIX_OPS(ROW)};
#undef ROW
    static const uint32_t from_dest[] = {TW_MATRIX_DEST_TO_A, TW_MATRIX_DEST_TO_B};
    const uint32_t word = draw_matrix_word(where->in);
    uint32_t cbs[2];
    for (uint32_t src = 0; src < 2; src++) {
        cbs[src] = uses[TW_MATRIX_OP_OF(word)][src] && !(word & from_dest[src]) ? src : TW_NO_CB;
        WRITE_CALL(where, TW_NCRISC, CB_RESERVE, src, 1);
        WRITE_CALL(where, TW_NCRISC, CB_PUSH, src, 1);
        WRITE_CALL(where, TW_UNPACK, CB_WAIT, src, 1);
    }
    WRITE_CALL(where, TW_UNPACK, UNPACK_INIT, word);
    WRITE_CALL(where, TW_UNPACK, UNPACK, word, cbs[0], 0, cbs[1], 0, 1);
    WRITE_CALL(where, TW_UNPACK, CB_POP, 0, 1);
    WRITE_CALL(where, TW_UNPACK, CB_POP, 1, 1);
    WRITE_CALL(where, TW_MATH, MATH_INIT, word);
    WRITE_CALL(where, TW_MATH, DEST_ACQUIRE, 0);
    WRITE_CALL(where, TW_MATH, MATH, word, 0);
    if (maybe(where->in)) {
        write_burst(where);
    }
    WRITE_CALL(where, TW_MATH, DEST_COMMIT, 0);
    write_pack(where);
}

static uint32_t draw_address(scene *where) {
    input *in = where->in;
    const uint32_t cb = draw_cb(in);
    const uint32_t field = 4 * pick(in, sizeof(tw_cb_interface) / 4);
    const uint32_t counter = field & 4 ? TW_CB_POPPED_OFFSET : TW_CB_PUSHED_OFFSET;
    const uint32_t addresses[] = {draw_l1_address(where),
                                  TW_PRIVATE_BASE + cb * (uint32_t)sizeof(tw_cb_interface) + field,
                                  TW_CB_REGISTERS_BASE + cb * TW_CB_REGISTERS_STRIDE + counter, TW_DATA_BASE + field};
    return usually(in, addresses[pick(in, 6) % TW_COUNT_OF(addresses)]);
}

/* Returns the register that holds it. */
static uint32_t write_address(scene *where, listing *code) {
    if (pick(where->in, 4) == 1) {
        return draw_kept_register(where->in);
    }
    emit_constant(code, T0, draw_address(where));
    return T0;
}

static void write_load(scene *where) {
    static const uint32_t widths[] = {WORD_WIDE, WORD_WIDE, WORD_WIDE, 0, 1, 4, 5};
    listing *code = draw_listing(where->in);
    const uint32_t address = write_address(where, code);
    const uint32_t width = PICK_FROM(where->in, widths);
    emit_immediate(code, LOAD, width, draw_kept_register(where->in), address, 0);
}

static void write_store(scene *where) {
    input *in = where->in;
    listing *code = draw_listing(in);
    const uint32_t address = write_address(where, code);
    emit_constant(code, T1, maybe(in) ? hostile_word(in) : pick(in, 3));
    const uint32_t width = WORD_WIDE - pick(in, 3);
    emit_store(code, width, address, maybe(in) ? draw_kept_register(in) : T1);
}

/* Such values carry the origins that the checker follows. */
static void write_pointer(scene *where) {
    input *in = where->in;
    listing *code = draw_listing(in);
    const uint32_t kept = draw_kept_register(in);
    if (maybe(in)) {
        const uint32_t cursor =
            maybe(in) ? offsetof(tw_cb_interface, fifo_rd_ptr) : offsetof(tw_cb_interface, fifo_wr_ptr);
        emit_constant(code, T0, TW_PRIVATE_BASE + draw_cb(in) * (uint32_t)sizeof(tw_cb_interface) + cursor);
        emit_immediate(code, LOAD, WORD_WIDE, kept, T0, 0);
        return;
    }
    const bool in_l1 = maybe(in);
    const uint32_t address = where->tensor_addresses[in_l1 ? TW_L1 : TW_DRAM];
    emit_constant(code, T0, usually(in, address));
    emit_constant(code, T1, usually_below(in, TENSOR_PAGES + 2));
    emit_constant(code, kept, usually(in, address));
    emit_immediate(code, NOTE, in_l1 ? TW_NOTE_L1_PAGE : TW_NOTE_DRAM_PAGE, kept, T0, T1);
}

static void write_poll(scene *where) {
    input *in = where->in;
    listing *code = draw_listing(in);
    emit_constant(code, T0, draw_address(where));
    const uint32_t top = code->count;
    if (maybe(in)) {
        emit(code, FENCE);
    }
    if (pick(in, 4) == 1) {
        emit_immediate(code, IMMEDIATE, 0, KEPT, KEPT, 1);
    }
    emit_immediate(code, LOAD, WORD_WIDE, T1, T0, 0);
    emit_branch(code, maybe(in) ? IF_EQUAL : IF_NOT_EQUAL, T1, ZERO, top);
}

static void write_instruction(scene *where) {
    static const uint32_t majors[] = {REGISTER, REGISTER, REGISTER, IMMEDIATE, IMMEDIATE, LUI,  AUIPC, BRANCH,
                                      JAL,      JALR,     LOAD,     STORE,     SYSTEM,    NOTE, FENCE};
    static const uint32_t tops[] = {0, 0x01, 0x04, 0x05, 0x10, 0x14, 0x20, 0x30, 0x34, 0x60, 0x7F};
    static const uint32_t registers[] = {KEPT, KEPT + 1, KEPT + 2, KEPT + 3, ZERO, RA, SP, 4, 8, 16};
    input *in = where->in;
    listing *code = draw_listing(in);
    uint32_t word = PICK_FROM(in, majors);
    word |= PICK_FROM(in, registers) << 7;
    word |= pick(in, 8) << 12;
    word |= PICK_FROM(in, registers) << 15;
    word |= PICK_FROM(in, registers) << 20;
    word |= PICK_FROM(in, tops) << 25;
    emit(code, pick(in, 8) == 1 ? any_word(in) : word);
}

static void write_constant(scene *where) {
    listing *code = draw_listing(where->in);
    const uint32_t kept = draw_kept_register(where->in);
    emit_constant(code, kept, hostile_word(where->in));
}

static void write_step(scene *where) {
    static void (*const steps[])(scene *) = {
        write_any_call, write_any_call,       write_any_call,    write_any_call,      write_burst, write_transfer,
        write_transfer, write_load,           write_store,       write_pointer,       write_poll,  write_constant,
        write_store,    write_tile_operation, write_instruction, write_tile_operation};
    PICK_FROM(where->in, steps)(where);
}

/* On all processors alike, so that they keep in step. */
static void write_loop(scene *where) {
    static const uint32_t turn_counts[] = {2, 2, 3, 5, 5, 9, 40, 300};
    const uint32_t turns = usually(where->in, PICK_FROM(where->in, turn_counts));
    uint32_t tops[TW_PROCESSORS_PER_CORE];
    for (uint32_t i = 0; i < TW_PROCESSORS_PER_CORE; i++) {
        emit_constant(&listings[i], LOOP_COUNT, turns);
        tops[i] = listings[i].count;
    }
    for (uint32_t left = 1 + pick(where->in, 4); left; left--) {
        write_step(where);
    }
    for (uint32_t i = 0; i < TW_PROCESSORS_PER_CORE; i++) {
        emit_immediate(&listings[i], IMMEDIATE, 0, LOOP_COUNT, LOOP_COUNT, (uint32_t)-1);
        emit_branch(&listings[i], IF_NOT_EQUAL, LOOP_COUNT, ZERO, tops[i]);
    }
}

void write_steps(scene *where, uint32_t count) {
    if (!rarely(where->in)) {
        write_start(where);
    }
    for (; count && has_more(where->in); count--) {
        (pick(where->in, 8) == 1 ? write_loop : write_step)(where);
    }
}
