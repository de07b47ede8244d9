#include "support/calls.h"

#include "spec/chips.h"
#include "tw_abi/math_functions.h"
#include "tw_abi/matrix_ops.h"
#include "tw_abi/print.h"
#include "tw_abi/sfpi_ops.h"
#include "tw_abi/vector_ops.h"

uint32_t draw_cb(input *in) { return pick(in, CBS_IN_USE); }

uint32_t draw_kept_register(input *in) { return KEPT + pick(in, KEPT_COUNT); }

/* One in `odds` times, some of the bits of `mask`. */
static uint32_t draw_switches(input *in, uint32_t odds, uint32_t mask) {
    return pick(in, odds) == 1 ? any_word(in) & mask : 0;
}

uint32_t draw_l1_address(scene *where) {
    const uint32_t starts[] = {TW_L1_UNRESERVED_BASE,
                               TW_L1_UNRESERVED_BASE + 8192,
                               TW_L1_UNRESERVED_BASE + 16384,
                               TW_SEMAPHORE_BASE,
                               TW_SEMAPHORE_BASE,
                               where->tensor_addresses[TW_L1],
                               TW_ARGUMENTS_BASE,
                               TW_L1_BYTES / 2};
    static const uint32_t offsets[] = {0, 0, 0, 0, 0, 0, 0, 0, 16, 16, 64, 4, 1024, 2048, 2048, 4096};
    const uint32_t start = PICK_FROM(where->in, starts);
    return start + PICK_FROM(where->in, offsets);
}

static uint32_t packed(tw_xy place) { return (uint32_t)place.y << TW_NOC_COORDINATE_BITS | place.x; }

/* Mostly one of those that run kernels. */
static uint32_t draw_worker(scene *where) {
    const tw_target *target = &where->target;
    const uint32_t form = pick(where->in, 8);
    if (form < 6) {
        return packed(tw_core_virtual(form % 2, form / 4));
    }
    return form == 6 ? packed(tw_core_virtual(target->grid_x - 1, target->grid_y - 1)) : pick(where->in, 1U << 10);
}

static void draw_transfer(scene *where, tw_call number, uint32_t *args) {
    static const uint32_t lengths[] = {2048, 2048, 4096, 4, 16, 64, 1088, 0, 1, 1000, 8192, 16384, 16400, 70000};
    input *in = where->in;
    const uint32_t form = pick(in, 3);
    const bool in_dram = form == 0;
    const bool multicast = form == 2 && number != TW_CALL_NOC_READ;
    const uint32_t bank = pick(in, where->target.dram_banks);
    uint32_t places = in_dram ? packed(tw_dram_virtual(bank, pick(in, TW_DRAM_PORTS))) : draw_worker(where);
    places |= multicast ? draw_worker(where) << 2 * TW_NOC_COORDINATE_BITS : 0;
    args[0] = in_dram ? where->tensor_addresses[TW_DRAM] + 1024 * pick(in, 6) : draw_l1_address(where);
    args[1] = places << (TW_NOC_LOCAL_BITS - 32);
    const bool moves_bytes = number == TW_CALL_NOC_READ || number == TW_CALL_NOC_WRITE;
    args[2] = moves_bytes ? draw_l1_address(where) : pick(in, 3);
    args[3] = moves_bytes ? PICK_FROM(in, lengths) : 15 - pick(in, 16);
    args[4] = pick(in, TW_NOCS) | draw_switches(in, 2, 0xFFFF & ~TW_NOC_MULTICAST);
    args[4] |= multicast ? TW_NOC_MULTICAST : 0;
    args[5] = multicast ? pick(in, 5) : 1;
}

uint32_t draw_matrix_word(input *in) {
    const uint32_t op = 1 + pick(in, TW_MATRIX_OP_COUNT - 1);
    const bool needs_axis = op == TW_MATRIX_SUM || op == TW_MATRIX_MAX || op == TW_MATRIX_BROADCAST;
    const uint32_t axis = needs_axis || pick(in, 4) == 1 ? 1 + pick(in, TW_AXIS_SCALAR) : TW_AXIS_NONE;
    const uint32_t phases = 1 + pick(in, 4);
    return TW_MATRIX_WORD(op, axis, phases, draw_switches(in, 4, 0xFE00));
}

static uint32_t draw_vector_word(input *in) {
    const uint32_t op = pick(in, TW_VECTOR_OP_COUNT);
    const uint32_t faces = TW_VECTOR_ALL_FACES & ~draw_switches(in, 4, TW_VECTOR_ALL_FACES);
    const uint32_t rows = 1 + pick(in, 2);
    const uint32_t columns = 1 + pick(in, 2);
    return TW_VECTOR_WORD(op, faces, draw_switches(in, 2, 0xFC000)) | TW_VECTOR_BLOCK(rows, columns);
}

static uint32_t draw_float_bits(input *in) {
    static const uint32_t patterns[] = {0,          1,          0x3F800000, 0xBF800000, 0x40490FDB,
                                        0x7F800000, 0xFF800000, 0x7FC00000, 0x7F7FFFFF, 0x80000000};
    return maybe(in) ? hostile_word(in) : PICK_FROM(in, patterns);
}

static void draw_lanes(input *in, uint32_t *args) {
    const uint32_t instruction = pick(in, TW_SFPI_REWIND + 1);
    args[0] = instruction | draw_switches(in, 3, 0xFF00);
    for (uint32_t i = 0; i < 3; i++) {
        const bool is_number = instruction >= TW_SFPI_LOAD && i == 0;
        args[1 + i] = args[0] & TW_SFPI_SCALAR(i) ? draw_float_bits(in)
                      : is_number                 ? pick(in, 40)
                                                  : TW_FIRST_HANDLE + pick(in, TW_LANE_CONSTANTS + 1);
    }
}

static uint32_t draw_string(input *in) { return TW_DATA_BASE + STRING_BYTES * pick(in, STRINGS); }

static void draw_small_numbers(input *in, uint32_t *args, const uint32_t bounds[8]) {
    for (uint32_t i = 0; i < 8 && bounds[i]; i++) {
        args[i] = pick(in, bounds[i]);
    }
}

#define BELOW(...) draw_small_numbers(in, args, (uint32_t[8]){__VA_ARGS__})

/* There is no default, so that the compiler names a call that is missing here. */
static void draw_arguments(scene *where, tw_call number, uint32_t *args) {
    input *in = where->in;
    switch (number) {
    case TW_CALL_NOC_READ:
    case TW_CALL_NOC_WRITE:
    case TW_CALL_NOC_WRITE_INLINE:
    case TW_CALL_NOC_INCREMENT:
        draw_transfer(where, number, args);
        break;
    case TW_CALL_NOC_WAIT:
    case TW_CALL_NOC_TEST:
        BELOW(TW_NIU_COUNTERS, TW_NOCS, TW_NOC_TRANSACTIONS);
        args[2] = maybe(in) ? args[2] : TW_ANY_TRANSACTION;
        break;
    case TW_CALL_SEMAPHORE_WAIT:
        BELOW(1, 3, 2);
        args[0] = draw_l1_address(where);
        break;
    case TW_CALL_CB_RESERVE:
    case TW_CALL_CB_PUSH:
    case TW_CALL_CB_WAIT:
    case TW_CALL_CB_POP:
    case TW_CALL_CB_TEST_RESERVE:
    case TW_CALL_CB_TEST_WAIT:
        BELOW(CBS_IN_USE, CB_PAGES + 1);
        break;
    case TW_CALL_UNPACK_FORMATS:
        BELOW(CBS_IN_USE, CBS_IN_USE, 2);
        break;
    case TW_CALL_UNPACK_INIT:
    case TW_CALL_UNPACK:
    case TW_CALL_MATH_INIT:
    case TW_CALL_MATH:
        BELOW(1, CBS_IN_USE, CB_PAGES, CBS_IN_USE, CB_PAGES, CB_PAGES);
        args[0] = draw_matrix_word(in);
        break;
    case TW_CALL_VECTOR_INIT:
    case TW_CALL_VECTOR:
        BELOW(1, 2, 4, 4, 4);
        args[0] = draw_vector_word(in);
        for (uint32_t i = 5; i < 8; i++) {
            args[i] = draw_float_bits(in);
        }
        break;
    case TW_CALL_SFPI:
        draw_lanes(in, args);
        break;
    case TW_CALL_PACK_FORMAT:
        BELOW(CBS_IN_USE, 2);
        break;
    case TW_CALL_PACK_SETTING:
        BELOW(TW_PACK_RELU + 1, 4);
        args[1] |= args[0] == TW_PACK_RELU ? draw_float_bits(in) & 0xFFFF0000 : 0;
        break;
    case TW_CALL_PACK:
    case TW_CALL_PACK_ROWS:
        BELOW(4, CBS_IN_USE, 2, 2, CB_PAGES);
        break;
    case TW_CALL_MAILBOX_WRITE:
    case TW_CALL_MAILBOX_READ:
        BELOW(TW_PROCESSORS_PER_CORE, 256);
        break;
    case TW_CALL_PRINT:
        BELOW(TW_PRINT_NOTATION + 1, 1, 1, 3);
        args[1] = args[0] <= TW_PRINT_LITERAL ? draw_string(in) : draw_float_bits(in);
        args[2] = draw_float_bits(in);
        break;
    case TW_CALL_CMATH:
        args[0] = draw_float_bits(in);
        args[1] = draw_float_bits(in);
        args[TW_MATH_WORD_REGISTER] = pick(in, 2 * TW_MATH_FUNCTION_COUNT + 1);
        break;
    case TW_CALL_WAYPOINT:
        args[0] = any_word(in);
        break;
    case TW_CALL_ZONE_BEGIN:
    case TW_CALL_ASSERT_FAILED:
    case TW_CALL_REFUSE:
        args[0] = draw_string(in);
        break;
    case TW_CALL_EXIT:
    case TW_CALL_MATH_START:
    case TW_CALL_DEST_ACQUIRE:
    case TW_CALL_DEST_COMMIT:
    case TW_CALL_DEST_WAIT:
    case TW_CALL_DEST_RELEASE:
    case TW_CALL_UNIT_SYNC:
    case TW_CALL_ZONE_END:
    case TW_CALL_COUNT:
        break;
    }
}

tw_processor_kind draw_thread_for(input *in, tw_call number) {
    if (number >= TW_CALL_NOC_READ && number <= TW_CALL_NOC_TEST) {
        return maybe(in) ? TW_NCRISC : TW_BRISC;
    }
    if (number < TW_CALL_UNPACK_FORMATS || number > TW_CALL_DEST_RELEASE) {
        return (tw_processor_kind)pick(in, TW_PROCESSORS_PER_CORE);
    }
    if (number >= TW_CALL_VECTOR_INIT && number <= TW_CALL_SFPI) {
        return pick(in, 4) == 1 ? TW_PACK : TW_MATH;
    }
    return number <= TW_CALL_UNPACK ? TW_UNPACK : number <= TW_CALL_DEST_COMMIT ? TW_MATH : TW_PACK;
}

void write_call_with(scene *where, tw_processor_kind thread, tw_call number, const uint32_t arguments[8]) {
#define ROW(name, count, result, order) {count, result},
    static const struct {
        uint32_t count;
        bool has_result;
    } rows[] = {TW_CALLS(ROW)};
#undef ROW
    input *in = where->in;
    listing *code = &listings[thread];
    for (uint32_t i = 0; i < rows[number].count; i++) {
        emit_constant(code, A0 + i, arguments[i]);
    }
    /* Hand-written vector code passes its results on, and a transfer takes the pointer of a CB. */
    const bool takes_values = number == TW_CALL_SFPI || number == TW_CALL_NOC_READ || number == TW_CALL_NOC_WRITE;
    if (takes_values && maybe(in)) {
        emit_move(code, A0 + (number == TW_CALL_SFPI ? 1 + pick(in, 3) : 2 * pick(in, 2)), draw_kept_register(in));
    }
    for (uint32_t spoiled = 0; spoiled < rows[number].count && (spoiled ? maybe(in) : rarely(in)); spoiled++) {
        const uint32_t argument = A0 + pick(in, rows[number].count);
        if (pick(in, 4) == 1) {
            emit_move(code, argument, draw_kept_register(in));
        } else {
            emit_constant(code, argument, hostile_word(in));
        }
    }
    emit_call(code, number);
    if (rows[number].has_result) {
        emit_move(code, draw_kept_register(in), A0);
    }
}

void write_drawn_call(scene *where, tw_processor_kind thread, tw_call number) {
    uint32_t arguments[8] = {0};
    draw_arguments(where, number, arguments);
    write_call_with(where, thread, number, arguments);
}
