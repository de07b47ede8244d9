/* What a kernel can do without the coprocessor. Addresses and fields are written out from the ISA documents. */
#include "hw/host.h"

#define NIUS 0xFFB20000U
#define MAILBOXES 0xFFEC0000U

enum { ATOMIC = 1, WRITE, MASKED = 4, INLINE = 8, ANSWERED = 16, MULTICAST = 32, LINKED = 64, LOOPS_BACK = 1 << 17 };
enum { ATOMIC_REPLIES, WRITE_ACKS, READ_REPLIES, POSTED_WRITES_SENT = 11, OUTSTANDING = 16 };

uint32_t draw_tile(input *in) {
    static const uint32_t tiles[] = {CORE(1), DRAM, CORE(0), HOST, DRAM, TILE(18, 14), DISPATCH_CORE, TILE(13, 11)};
    return usually(in, PICK_FROM(in, tiles));
}

uint32_t draw_register(input *in) {
    static const struct {
        uint32_t first, words;
    } blocks[] = {{CB_PUSHED(0), 1}, {CB_POPPED(1), 1}, {0xFFB7F090, 6},   {0xFFB40438, 1},   {0xFFB404A4, 1},
                  {0xFFB40000, 12},  {NIUS, 28},        {0xFFB31800, 20},  {0xFFB20100, 32},  {0xFFB30200, 64},
                  {0xFFB11010, 8},   {0xFFB12054, 12},  {SOFT_RESET, 1},   {0xFFB121F0, 3},   {0xFFB12224, 11},
                  {0xFFB13138, 6},   {0xFFB14000, 64},  {0xFFB1DFF0, 8},   {0xFFB00000, 256}, {0xFFB00FF0, 8},
                  {MAILBOXES, 2},    {0xFFEC3000, 2},   {0xFFE00000, 200}, {0xFFE80000, 16},  {0xFFEF0000, 256},
                  {0xFFEF02E4, 1},   {0xFFB80000, 10},  {0xFFBD8000, 256}};
    const uint32_t block = pick(in, TW_COUNT_OF(blocks));
    return usually(in, blocks[block].first + 4 * pick(in, blocks[block].words));
}

/* Rarely one that the firmware needs. */
uint32_t draw_l1_place(input *in) {
    static const uint32_t places[] = {CBS, CBS + CB_BYTES, CBS + PAGE_BYTES, SEMAPHORES, INPUT, L1_END - 256};
    static const uint32_t system[] = {0, SUBORDINATES, CONFIG_BASE, GO_BYTE - 3, 0x520, FIRMWARE, ARGUMENTS, PROGRAM};
    return usually(in, (rarely(in) ? PICK_FROM(in, system) : PICK_FROM(in, places)) + 16 * (pick(in, 16) / 4));
}

static listing *any_listing(input *in) { return &listings[pick(in, PROCESSORS)]; }

static uint32_t draw_length(input *in, uint32_t control) {
    static const uint32_t lengths[] = {64, 4, PAGE_BYTES, 16, 1, 0, 256, 16384 + 32};
    if (control % 4 == ATOMIC) {
        return maybe(in) ? pick(in, 8) << 12 | pick(in, 256) : 0x107C;
    }
    return control & (INLINE | MASKED) ? any_word(in) : usually(in, PICK_FROM(in, lengths));
}

static void emit_command(input *in, listing *code, uint32_t buffer, uint32_t control) {
    const bool goes_back = (control & (WRITE | INLINE)) == WRITE;
    const uint32_t remote = buffer + (goes_back ? 12 : 0);
    const uint32_t local = buffer + (goes_back ? 0 : 12);
    const uint32_t tile =
        control & MULTICAST ? CORE(pick(in, 2)) << 12 | usually(in, CORE(1 + pick(in, 2))) : draw_tile(in);
    const uint32_t first = code->count;
    emit_put(code, remote + 8, tile);
    emit_put(code, buffer + 32, draw_length(in, control));
    if (pick(in, 8) == 1) {
        mark_call(code, first, TW_CALLS_SET_STATE, 0);
    }
    emit_put(code, remote, tile == HOST ? MAPPED_AT : pick(in, 8) == 1 ? draw_register(in) : draw_l1_place(in));
    emit_put(code, remote + 4, usually(in, tile == HOST ? 1 << 28 : 0));
    emit_put(code, local, draw_l1_place(in));
    emit_get(code, T1, NIUS + 0x148);
    emit_put_register(code, local + 8, T1);
    emit_put(code, buffer + 28, control);
    emit_put_register(code, buffer + 40, KEPT);
    if (pick(in, 4) == 1) {
        emit_put(code, buffer + 4 * pick(in, 12), maybe(in) ? hostile_word(in) : pick(in, 16) << 10);
    }
    emit_put(code, buffer + 64, 1);
}

static void write_transfer(input *in) {
    static const uint32_t controls[] = {0,
                                        WRITE | ANSWERED,
                                        WRITE,
                                        WRITE | ANSWERED | MULTICAST,
                                        WRITE | MULTICAST | LOOPS_BACK | LINKED,
                                        WRITE | ANSWERED | INLINE,
                                        WRITE | ANSWERED | MASKED,
                                        ATOMIC | ANSWERED,
                                        ATOMIC | MULTICAST};
    static const tw_call_kind kinds[] = {TW_CALLS_WRITE, TW_CALLS_SIGNAL, TW_CALLS_WITH_STATE, TW_CALLS_NOTHING};
    const uint32_t kind = pick(in, 8) == 7 ? pick(in, PROCESSORS) : pick(in, 2);
    const uint32_t niu = NIUS + 0x10000 * ((kind + rarely(in)) % 2);
    const uint32_t control = PICK_FROM(in, controls) ^ (pick(in, 8) == 1 ? 1U << pick(in, 32) : 0);
    const uint32_t counter = !(control % 4)          ? READ_REPLIES
                             : !(control & ANSWERED) ? POSTED_WRITES_SENT
                             : control & WRITE       ? WRITE_ACKS
                                                     : ATOMIC_REPLIES;
    listing *code = &listings[kind];
    emit_get(code, A0, niu + 0x200 + 4 * counter);
    emit_immediate(code, IMMEDIATE, 0, A0, A0, 1);
    uint32_t first = code->count;
    emit_command(in, code, niu + 0x800 * pick(in, 4), control);
    mark_call(code, first, PICK_FROM(in, kinds), 0);
    first = code->count;
    const uint32_t barrier = pick(in, 4);
    if (barrier < 2) {
        emit_poll(code, WORD_WIDE, niu + 0x200 + 4 * counter, barrier ? IF_NOT_EQUAL : IF_BELOW, A0);
    } else if (barrier == 2) {
        emit_poll(code, WORD_WIDE, niu + 0x200 + 4 * (OUTSTANDING + pick(in, 32)), IF_NOT_EQUAL, ZERO);
    }
    mark_call(code, first, TW_CALLS_BARRIER, 0);
}

static uint32_t cb_counter(uint32_t cb, tw_cb_end end) { return end == TW_BACK ? CB_PUSHED(cb) : CB_POPPED(cb); }

void emit_cb_wait(listing *code, uint32_t cb, tw_cb_end end, uint32_t pages) {
    const uint32_t first = code->count;
    emit_get(code, A0, cb_counter(cb, end));
    emit_immediate(code, IMMEDIATE, 0, A0, A0, end == TW_BACK ? pages - CB_PAGES : pages);
    emit_poll(code, WORD_WIDE, cb_counter(cb, end == TW_BACK ? TW_FRONT : TW_BACK), IF_LESS, A0);
    mark_call(code, first, end == TW_BACK ? TW_CALLS_RESERVE_BACK : TW_CALLS_WAIT_FRONT, 0);
}

void emit_cb_advance(listing *code, uint32_t cb, tw_cb_end end, uint32_t pages) {
    const uint32_t first = code->count;
    emit_get(code, T1, cb_counter(cb, end));
    emit_immediate(code, IMMEDIATE, 0, T1, T1, pages);
    emit_store(code, WORD_WIDE, T0, T1);
    mark_call(code, first, end == TW_BACK ? TW_CALLS_PUSH_BACK : TW_CALLS_POP_FRONT, cb);
}

static void emit_access(input *in, listing *code, uint32_t address) {
    const uint32_t width = pick(in, 8) == 1 ? pick(in, 2) : WORD_WIDE;
    const uint32_t kept = KEPT + pick(in, KEPT_COUNT);
    const uint32_t form = pick(in, 4);
    emit_constant(code, T0, address);
    if (form == 0) {
        emit_immediate(code, LOAD, width, kept, T0, 0);
        return;
    }
    if (form > 1) {
        emit_constant(code, kept, form == 2 ? hostile_word(in) : ALL_HELD & any_word(in));
    }
    emit_store(code, width, T0, kept);
}

static void write_cb_passage(input *in) {
    const uint32_t cb = pick(in, rarely(in) ? TW_CBS : CB_COUNT);
    for (uint32_t side = 0; side < 2; side++) {
        const tw_cb_end end = side ? TW_FRONT : TW_BACK;
        listing *code = pick(in, 4) == 1 ? any_listing(in) : &listings[!side];
        const uint32_t pages = usually(in, 1);
        emit_cb_wait(code, cb, end, pages);
        emit_access(in, code, CBS + cb * CB_BYTES + PAGE_BYTES * pick(in, CB_PAGES));
        if (pick(in, 8) == 1) {
            emit_put(code, CB_INTERFACE + 32 * cb + 4 * pick(in, 8), draw_l1_place(in));
        }
        emit_cb_advance(code, cb, end, usually(in, pages));
    }
}

static void write_flag(input *in) {
    const uint32_t address = pick(in, 4) == 1 ? draw_register(in) : draw_l1_place(in);
    const uint32_t value = pick(in, 4);
    const bool is_exact = maybe(in);
    emit_put(any_listing(in), address, usually(in, value));
    listing *code = any_listing(in);
    emit_constant(code, A0, value);
    const uint32_t first = code->count;
    emit_poll(code, WORD_WIDE, address, is_exact ? IF_NOT_EQUAL : IF_BELOW, A0);
    if (maybe(in)) {
        mark_call(code, first, is_exact ? TW_CALLS_AWAIT_VALUE : TW_CALLS_AWAIT_AT_LEAST, 0);
    }
}

static void write_mail(input *in) {
    const uint32_t from = pick(in, 4);
    const uint32_t to = pick(in, 4);
    emit_put_register(&listings[from + !!from], MAILBOXES + 0x1000 * to, KEPT);
    if (maybe(in)) {
        emit_poll(&listings[to + !!to], WORD_WIDE, MAILBOXES + 0x1000 * from + 4, IF_EQUAL, ZERO);
    }
    emit_get(&listings[to + !!to], KEPT, MAILBOXES + 0x1000 * from);
}

/* Atomics, CSRs, floats and vectors. Their results go to the upper registers, and A0 is an address. */
static void write_extension(input *in) {
    enum { LOAD_FP = 0x07, STORE_FP = 0x27, AMO = 0x2F, FUSED = 0x43, OP_FP = 0x53, OP_V = 0x57, SET_VECTOR_TYPE = 7 };
    static const uint32_t majors[] = {OP_V, OP_V, OP_V, OP_FP, OP_FP, LOAD_FP, STORE_FP, FUSED, AMO, SYSTEM};
    static const uint32_t csrs[] = {0x003, 0x009, 0x300, 0x7C0, 0xB00, 0xBC2, 0xC00, 0xC20};
    const uint32_t major = PICK_FROM(in, majors);
    const bool is_vector = major == OP_V || major == LOAD_FP || major == STORE_FP;
    listing *code = is_vector && !rarely(in) ? &listings[TRISC2] : any_listing(in);
    uint32_t high = pick(in, 128) << 5 | (maybe(in) ? pick(in, 32) : 0);
    if (major == SYSTEM) {
        high = PICK_FROM(in, csrs) + pick(in, 3);
    }
    emit_constant(code, A0, pick(in, 4) == 1 ? draw_register(in) : draw_l1_place(in));
    if (is_vector && maybe(in)) {
        emit_immediate(code, OP_V, SET_VECTOR_TYPE, T1, pick(in, 32), 3 << 10 | pick(in, 24));
    }
    emit_immediate(code, major, major == AMO ? WORD_WIDE : pick(in, 8), 16 + pick(in, 16),
                   maybe(in) ? pick(in, 32) : A0, high);
}

void write_register_step(input *in) {
    switch (pick(in, 12)) {
    case 0:
    case 1:
        emit_access(in, any_listing(in), draw_register(in));
        break;
    case 2:
        emit_access(in, any_listing(in), pick(in, 4) ? draw_l1_place(in) : ARGUMENTS + 4 * pick(in, 4));
        break;
    case 3:
    case 4:
        write_cb_passage(in);
        break;
    case 5:
        write_flag(in);
        break;
    case 6:
        write_mail(in);
        break;
    case 7:
    case 8:
        write_extension(in);
        break;
    default:
        write_transfer(in);
    }
}
