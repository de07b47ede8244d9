/* Tensix instruction streams from all of a core's processors, in a working configuration that they then change. */
#include "front/hw/tensix/control/opcodes.h"
#include "hw/host.h"
#include "support/tensix_opcodes.h"
#include "tw_abi/vector_ops.h"

#define CONFIG 0xFFEF0000U
#define MOP_WORDS 0xFFB80000U
#define THREAD_DONE 0xFFE80004U

enum { DEST_SEMAPHORE = 1, WHILE_ZERO = 1, WHILE_FULL, ALL_UNITS = 0x1FF, XOR = 4 };

static listing *const unpack = &listings[TRISC0];
static listing *const math = &listings[TRISC1];
static listing *const pack = &listings[TRISC2];

/* An instruction whose top bits are both set has no place among RISC-V's. */
static void push(listing *code, uint32_t instruction) {
    if (instruction >> 30 == 3) {
        emit_put(code, 0xFFE40000, instruction);
    } else {
        emit(code, instruction << 2 | instruction >> 30);
    }
}

static void configure(listing *code, uint32_t word, uint32_t value) { emit_put(code, CONFIG + 4 * word, value); }

/* A few small fields. */
static uint32_t sparse_bits(input *in, uint32_t width) {
    uint32_t bits = 0;
    for (uint32_t left = pick(in, 4); left; left--) {
        bits |= pick(in, 16) << pick(in, width);
    }
    return usually(in, bits) & UINT32_MAX >> (32 - width);
}

static uint32_t draw_format(input *in, uint32_t usual) { return pick(in, 4) == 1 ? pick(in, 16) : usual; }

static void set_up_unpacker(input *in, uint32_t src, bool is_wide) {
    const uint32_t from = draw_format(in, is_wide ? FP32 : BF16);
    const bool to_dest = src == SRC_A && pick(in, 8) == 1;
    const uint32_t to = from != FP32 || to_dest ? from : is_wide ? TF32 : BF16;
    const uint32_t words[][2] = {{64, 256 << 16 | from},
                                 {65, 1},
                                 {72, rarely(in) ? pick(in, 16) : to},
                                 {73, to_dest << 4 | 1},
                                 {76, (pick(in, 4) == 1 ? draw_l1_place(in) : CBS + src * CB_BYTES) / 16 - 1},
                                 {84, 64},
                                 {86, 256}};
    for (size_t i = 0; i < TW_COUNT_OF(words); i++) {
        configure(unpack, 48 * src + words[i][0], words[i][1]);
    }
    push(unpack, SETADCXX(1 << src, 0, 255));
    push(unpack, src == SRC_A ? SETC16(5, !to_dest << 2) : NOP);
}

static void set_up_packer(input *in, bool is_wide) {
    const uint32_t through = draw_format(in, is_wide ? FP32 : BF16);
    const uint32_t words[][2] = {{1, (uint32_t)rarely(in) << 31 | is_wide << 29 | through << 25},
                                 {12, (through % 4 < 2 ? 64 >> through % 4 : 16) << 16},
                                 {18, is_wide},
                                 {24, 0xFFFF},
                                 {28, 16 << 8},
                                 {68, 4 << 16},
                                 {69, (pick(in, 4) == 1 ? draw_l1_place(in) : CBS + 2 * CB_BYTES) / 16 - 1},
                                 {70, through << 8 | draw_format(in, through) << 4 | 1}};
    for (size_t i = 0; i < TW_COUNT_OF(words); i++) {
        configure(pack, words[i][0], words[i][1]);
    }
    push(pack, SETC16(37, 4));
    push(pack, SETADCXX(4, 0, 15));
}

static uint32_t draw_vector_instruction(input *in) {
    return OP(TW_SFPU_FIRST_OPCODE + pick(in, TW_SFPU_OPCODES), pick(in, 8) << 4 ^ sparse_bits(in, 24));
}

static uint32_t draw_instruction(input *in) {
#define MEANT_BITS(name, opcode, unit, handler, operands) OP(opcode, operands),
    static const uint32_t masks[] = {TW_OPCODES(MEANT_BITS)};
#undef MEANT_BITS
    return usually(in, PICK_FROM(in, masks) & OP(255, sparse_bits(in, 24)));
}

static uint32_t draw_matrix_instruction(input *in) {
    static const uint32_t usual[] = {MVMUL(0),           ELWADD(0, 0, 0),    ELWMUL(0, 0),       GMPOOL(0, 0),
                                     MOVA2D(0, 0, 1, 0), MOVB2D(0, 0, 4, 0), MOVD2B(0, 0, 1, 0), ZEROACC(3, 0, 0)};
    return PICK_FROM(in, usual) ^ (maybe(in) ? sparse_bits(in, 22) : 0);
}

/* Alone, or as a run that the coprocessor may take a short cut through. */
static void push_run(input *in, listing *code, uint32_t instruction) {
    const uint32_t count = 1 + pick(in, 8);
    const uint32_t form = pick(in, 3);
    if (form == 1) {
        push(code, REPLAY(0, count, 1));
    }
    for (uint32_t i = 0; i < (form == 2 ? 0 : count); i++) {
        push(code, instruction);
    }
    for (uint32_t word = 0; word < (form == 2 ? 9 : 0); word++) {
        emit_put(code, MOP_WORDS + 4 * word, word == 0 ? 1 : word == 1 ? count : word > 4 ? instruction : NOP);
    }
    push(code, form == 1 ? REPLAY(0, count, 0) : form == 2 ? MOP(1, 0) : NOP);
}

static void mark_compute_call(input *in, listing *code, uint32_t first) {
    const tw_call_kind kind = TW_CALLS_UNPACK + pick(in, TW_CALLS_OTHER_VECTOR - TW_CALLS_UNPACK + 1);
    const uint32_t value = kind == TW_CALLS_MATRIX_INIT || kind == TW_CALLS_MATRIX       ? pick(in, TW_MATRIX_OP_COUNT)
                           : kind == TW_CALLS_VECTOR_INIT || kind == TW_CALLS_VECTOR     ? pick(in, TW_VECTOR_OP_COUNT)
                           : kind == TW_CALLS_UNTILIZE_INIT || kind == TW_CALLS_UNTILIZE ? pick(in, 3) * 0x10001
                                                                                         : TW_UNKNOWN_WORD;
    mark_call(code, first, kind, value);
}

/* From CB 0 through Dest to CB 2, with all the waits. */
static void write_tile(input *in) {
    const bool uses_cbs = maybe(in);
    if (uses_cbs) {
        emit_cb_advance(&listings[NCRISC], 0, TW_BACK, 1);
        emit_cb_wait(unpack, 0, TW_FRONT, 1);
        emit_cb_wait(pack, 2, TW_BACK, 1);
    }
    uint32_t first = unpack->count;
    push(unpack, UNPACR(SRC_A, 1) ^ (pick(in, 4) == 1 ? sparse_bits(in, 23) : 0));
    push(unpack, UNPACR(SRC_B, 1));
    mark_call(unpack, first, TW_CALLS_UNPACK, 0);
    push(math, SEMWAIT(ALL_UNITS, DEST_SEMAPHORE, WHILE_FULL));
    first = math->count;
    push_run(in, math, draw_matrix_instruction(in));
    mark_compute_call(in, math, first);
    push(math, SETRWC(3, 15));
    push(math, SEMPOST(DEST_SEMAPHORE));
    push(pack, SEMWAIT(ALL_UNITS, DEST_SEMAPHORE, WHILE_ZERO));
    first = pack->count;
    push_run(in, pack, PACR(0, 0) ^ (pick(in, 4) == 1 ? sparse_bits(in, 23) : 0));
    push(pack, PACR(0, 1));
    mark_call(pack, first, TW_CALLS_PACK, 0);
    push(pack, SETADC(4, 0, 1, 0));
    push(pack, SEMGET(DEST_SEMAPHORE));
    if (uses_cbs) {
        emit_cb_advance(unpack, 0, TW_FRONT, 1);
        first = pack->count;
        push(pack, SETDMAREG(8, 1 + pick(in, 2)));
        push(pack, STOREREG(4, CB_PUSHED(2)));
        mark_call(pack, first, TW_CALLS_PUSH_BACK, 2);
        emit_cb_wait(&listings[BRISC], 2, TW_FRONT, 1);
        emit_cb_advance(&listings[BRISC], 2, TW_FRONT, 1);
    }
}

static void write_routine(input *in, listing *code) {
    const uint32_t count = 1 + pick(in, 12);
    const bool is_replayed = maybe(in);
    push(code, is_replayed ? REPLAY(pick(in, 32), count, 3) : NOP);
    for (uint32_t i = 0; i < count; i++) {
        push(code, draw_vector_instruction(in));
    }
    push(code, is_replayed ? REPLAY(0, count, 0) : NOP);
}

static void change_configuration(input *in, listing *code) {
    static const uint8_t words[] = {0,  1,  2,  3,  8,  12, 13, 14, 16, 18, 19, 20, 24, 25,  28,  49,
                                    50, 56, 64, 65, 67, 68, 70, 71, 72, 73, 84, 86, 92, 112, 120, 180};
    emit_get(code, A0, CONFIG + 4 * (maybe(in) ? pick(in, 224) : PICK_FROM(in, words)));
    emit_constant(code, T1, sparse_bits(in, 32));
    emit_immediate(code, REGISTER, XOR, T1, T1, A0);
    emit_store(code, WORD_WIDE, T0, T1);
}

static void write_step(input *in) {
    listing *code = &listings[pick(in, 16) == 1 ? BRISC : TRISC0 + pick(in, 3)];
    const uint32_t first = code->count;
    switch (pick(in, 12)) {
    case 0:
    case 1:
    case 2:
        write_tile(in);
        return;
    case 3:
    case 4:
        change_configuration(in, code);
        break;
    case 5:
        push(code, SETC16(pick(in, 68), sparse_bits(in, 16)));
        break;
    case 6:
    case 7:
        write_routine(in, code);
        break;
    case 8:
        write_register_step(in);
        return;
    case 9:
        emit_put(code, 0xFFE00000 + 4 * pick(in, 16), draw_l1_place(in) >> 4 * pick(in, 2));
        push_run(in, code, draw_instruction(in));
        break;
    default:
        push(code, draw_instruction(in));
    }
    if (maybe(in)) {
        mark_compute_call(in, code, first);
    }
}

static void write_streams(input *in) {
    const bool is_wide = maybe(in);
    set_up_unpacker(in, SRC_A, is_wide);
    set_up_unpacker(in, SRC_B, is_wide);
    set_up_packer(in, is_wide);
    push(math, SEMINIT(2, 0, DEST_SEMAPHORE));
    write_kernels(in, write_step);
    for (listing *code = unpack; code <= pack && !rarely(in); code++) {
        emit_get(code, T1, THREAD_DONE);
    }
}

void try_input(input *in) { try_launches(in, 1, write_streams); }
