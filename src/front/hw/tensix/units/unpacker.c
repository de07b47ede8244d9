/* The unpackers: UNPACR and UNPACR_NOP. One instruction can wait at a busy unpacker without holding up its thread. */
#include "front/hw/tensix/units/banks.h"
#include "front/hw/tensix/units/counters.h"

/* Unpacker 0 numbers its output from four rows before the first. */
enum {
    ROW = TW_ROW_DATUMS,
    HEADER_DATUMS = 4 * ROW,
    BANK_DATUMS = TW_BANK_ROWS * ROW,
    DEST_DATUMS = TW_DEST_ROWS * ROW
};

/* UNPACR's flags. */
enum {
    FLUSHES_CACHE = 1 << 1,
    SEARCHES_ROWS = 1 << 2,
    COUNTS_CONTEXT = 1 << 3,
    WRITES_ZEROS = 1 << 4,
    BROADCASTS = 1 << 5,
    HANDS_OVER = 1 << 6,
    HAS_CONTEXT = 1 << 7,
    ONLY_STEPS_CONTEXT = 1 << 13,
};

static uint32_t unpacker_of(uint32_t instruction) { return bits_at(instruction, 23, 1); }

static const uint32_t *section_of(const tw_thread *thread, uint32_t unpacker) {
    return thread->config + unpacker * TW_SECTION_WORDS;
}

/* Returns the cycle at which the bank has the data. The first reads of L1 do not wait for the bank. */
static uint64_t occupy(tw_coprocessor *c, tw_thread *thread, uint32_t unpacker, uint64_t bank_free_at, uint32_t cycles,
                       uint32_t bytes, uint32_t latency_cycles) {
    tw_source *source = c->sources + unpacker;
    const uint64_t start = tw_max64(thread->cycle + TW_TENSIX_UNPACK_ADDRESS + latency_cycles,
                                    tw_max64(source->unpacker_free_at, bank_free_at));
    thread->cycle = tw_max64(thread->cycle + TW_TENSIX_UNPACK_ADDRESS - 1, source->unpacker_started_at);
    source->unpacker_started_at = start - latency_cycles;
    source->unpacker_free_at = bytes ? tw_read_through_ports(&c->unpack_ports, start, cycles, bytes) : start + cycles;
    uint64_t *done_at = &thread->done_at[TW_UNIT_UNPACKER_0 + unpacker];
    delay_until(done_at, source->unpacker_free_at);
    return *done_at;
}

static void step_context(tw_thread *thread, uint32_t unpacker, uint32_t context) {
    const uint32_t contexts = 1U << get(section_of(thread, unpacker), REG2_Context_count);
    thread->unpack_contexts[unpacker] = (uint8_t)(context + 1 < contexts ? context + 1 : 0);
}

static void step_adc(tw_adc *adc, uint32_t instruction) {
    for (uint32_t channel = 0; channel < 2; channel++) {
        step_counter(&adc->channels[channel][TW_Z], bits_at(instruction, 15 + 4 * channel, 2), false, axis_mask(TW_Z));
        step_counter(&adc->channels[channel][TW_Y], bits_at(instruction, 17 + 4 * channel, 2), false, axis_mask(TW_Y));
    }
}

/* Sets the record's first output. */
static bool place_output(tw_coprocessor *c, const tw_thread *thread, uint32_t unpacker, const tw_unpack_plan *plan,
                         tw_unpack_record *record) {
    const tw_counter *counters = thread->adcs[unpacker].channels[1];
    uint32_t first = plan->output_base;
    for (uint32_t axis = TW_Y; axis <= TW_W; axis++) {
        first += counters[axis].at * plan->output_strides[axis];
    }
    if (first % (1U << plan->output_shift)) {
        return tw_refuse(c, "the output's byte address %u is not that of a whole datum", first);
    }
    first = (first >> plan->output_shift) + plan->context_output;
    const bool is_absolute = unpacker == TW_A && get(thread->own, SRCA_SET_SetOvrdWithAddr);
    if (record->target > TW_TO_SRC_TRANSPOSED) {
        record->first_output = (first - HEADER_DATUMS) % DEST_DATUMS;
        return !is_absolute || tw_refuse(c, "SRCA_SET_SetOvrdWithAddr with an unpack to Dest is undefined");
    }
    if (unpacker == TW_A && first < HEADER_DATUMS) {
        return tw_refuse(c, "an unpack to the four rows before SrcA is not modelled");
    }
    first -= unpacker == TW_A ? HEADER_DATUMS : 0;
    if (is_absolute) {
        record->first_output = first % BANK_DATUMS;
        return true;
    }
    const uint32_t base = thread->unpack_rows[unpacker] * ROW;
    const uint64_t end = (uint64_t)first + record->count;
    if (end + base > BANK_DATUMS || (unpacker == TW_A && end > TW_FACE_ROWS * ROW)) {
        return tw_refuse(c, "%u datums from datum %u pass the rows of Src%c that it may write", record->count,
                         first + base, 'A' + unpacker);
    }
    record->first_output = first + base;
    return true;
}

/* Sets the record's addresses, and gives the range of L1 that it reads. */
static bool place_input(tw_coprocessor *c, const tw_unpack_plan *plan, uint64_t tile, uint64_t first_datum,
                        tw_unpack_record *record, tw_tensix_work *work) {
    const uint64_t first_bit = 8 * (tile + plan->exponent_bytes) + first_datum * record->datum_bits;
    if (plan->needs_alignment && first_bit % 128) {
        return tw_refuse(c, "a transposing or tilizing unpack must start at a multiple of 16 bytes");
    }
    /* With a short stride, the last run may end before the one before it. */
    const uint64_t last = record->count - 1;
    const uint64_t runs = last >> record->run_shift;
    const uint64_t run_bits = (uint64_t)record->datum_bits << record->run_shift;
    uint64_t bits = runs * record->run_stride_bits + (last + 1) * record->datum_bits - runs * run_bits;
    if (runs) {
        bits = tw_max64(bits, (runs - 1) * record->run_stride_bits + run_bits);
    }
    uint64_t start = first_bit / 8;
    uint64_t end = (first_bit + bits + 7) / 8;
    if (plan->reads_exponents) {
        start = tile + first_datum / ROW;
        end = tw_max64(end, tile + (first_datum + last) / ROW + 1);
    }
    record->first_bit = (uint32_t)first_bit;
    record->first_exponent = (uint32_t)(tile * ROW + first_datum);
    *work = (tw_tensix_work){(uint32_t)start, (uint32_t)(end - start), false, 10 + record->count / ROW};
    return in_l1(c, start, end - start);
}

/* X and Y may be another thread's. */
static bool add_record(tw_coprocessor *c, const tw_thread *thread, uint32_t instruction, uint32_t context,
                       const tw_unpack_plan *plan, const tw_adc *of_x_and_y) {
    const uint32_t unpacker = unpacker_of(instruction);
    const uint32_t first_x = of_x_and_y->channels[0][TW_X].at;
    const uint32_t last_x = of_x_and_y->channels[1][TW_X].at;
    if (last_x < first_x) {
        return tw_refuse(c, "the X counters run from %u down to %u", first_x, last_x);
    }
    uint64_t first_datum = 0;
    for (uint32_t axis = TW_X; axis <= TW_W; axis++) {
        const tw_adc *adc = axis <= TW_Y ? of_x_and_y : &thread->adcs[unpacker];
        first_datum += (uint64_t)adc->channels[0][axis].at * plan->input_strides[axis];
    }
    const uint32_t *section = section_of(thread, unpacker);
    const uint32_t base =
        get_nth(section, REG3_Base_address, context % 8) + get(section + context % 4, REG7_Offset_address);
    tw_unpack_record record = plan->record;
    tw_tensix_work work = {0};
    record.count = last_x - first_x + 1;
    record.bank_row = (uint8_t)first_row_of(unpacker, c->sources[unpacker].unpack_bank);
    if (instruction & WRITES_ZEROS) {
        record.conversion = TW_UNPACK_ZERO;
    }
    if (!place_output(c, thread, unpacker, plan, &record) ||
        !place_input(c, plan, (uint32_t)(16 * base + plan->header_bytes), first_datum, &record, &work)) {
        return false;
    }
    open_record(c, work)->unpack = record;
    tw_note_unpack(c, thread, unpacker, plan);
    unpack_bank(c, unpacker)->is_blank = false;
    return true;
}

/* NULL if it is refused. */
static const tw_unpack_plan *plan_for(tw_coprocessor *c, const tw_thread *thread, uint32_t unpacker, uint32_t context) {
    tw_unpack_plan *plan = c->sources[unpacker].plans + context % 2;
    const uint32_t key = 1 + get(thread->own, CFG_STATE_ID_StateID) + 2 * context;
    if (plan->key != key && !tw_plan_unpack(c, plan, thread->config, unpacker, context)) {
        return NULL;
    }
    plan->key = key;
    return plan;
}

static bool move_datums(tw_coprocessor *c, tw_thread *thread, uint32_t instruction, uint32_t context,
                        uint32_t counters) {
    const uint32_t unpacker = unpacker_of(instruction);
    const tw_unpack_plan *plan = plan_for(c, thread, unpacker, context);
    tw_adc *of_x_and_y = c->threads[counters].adcs + unpacker;
    if (!plan || !add_record(c, thread, instruction, context, plan, of_x_and_y)) {
        return false;
    }
    const uint32_t count = c->open.unpack.count;
    const uint32_t cycles = plan->record.datum_bits > 8 ? tw_divide_up(count, TW_TENSIX_UNPACK_WIDE_DATUMS)
                                                        : tw_divide_up(count, TW_TENSIX_UNPACK_NARROW_DATUMS);
    const uint64_t done_at = occupy(c, thread, unpacker, unpack_bank(c, unpacker)->handed_over_at, cycles,
                                    count * plan->record.datum_bits / 8, TW_TENSIX_UNPACK_LATENCY);
    step_adc(&thread->adcs[unpacker], instruction);
    if (counters != thread->index) {
        step_adc(of_x_and_y, instruction);
    }
    c->sources[unpacker].last_format = plan->format;
    uint8_t *row = &thread->unpack_rows[unpacker];
    if (instruction & HANDS_OVER) {
        *row = (uint8_t)base_row(thread, unpacker);
        give_to_matrix(c, unpacker, plan->format, done_at);
    } else if (get(section_of(thread, unpacker), REG2_Unpack_Src_Reg_Set_Upd)) {
        *row = (uint8_t)((*row + TW_FACE_ROWS + base_row(thread, unpacker)) % TW_BANK_ROWS);
    }
    return true;
}

bool tw_issue_unpack(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t unpacker = unpacker_of(instruction);
    if (instruction & (FLUSHES_CACHE | ONLY_STEPS_CONTEXT)) {
        /* The cache is that of compressed rows. */
        if (instruction & ONLY_STEPS_CONTEXT) {
            step_context(thread, unpacker, thread->unpack_contexts[unpacker]);
        }
        return true;
    }
    if (instruction & (SEARCHES_ROWS | BROADCASTS)) {
        return tw_refuse(c, "%s is not modelled", instruction & BROADCASTS ? "srcb_bcast" : "RowSearch");
    }
    if (!await_free(thread, unpack_bank(c, unpacker), unpacker)) {
        return false;
    }
    if (!(instruction & HAS_CONTEXT)) {
        return move_datums(c, thread, instruction, TW_NO_CONTEXT, thread->index);
    }
    const uint32_t named =
        instruction & COUNTS_CONTEXT ? thread->unpack_contexts[unpacker] : bits_at(instruction, 10, 3);
    const uint32_t context = (named + get_nth(thread->own, UNPACK_MISC_CFG, unpacker)) % 8;
    const uint32_t counters = bits_at(instruction, 8, 2);
    if ((unpacker == TW_B && context >= 2) || counters >= TW_TENSIX_THREADS) {
        return tw_refuse(c, "unpacker %u has no context %u with the counters of thread %u", unpacker, context,
                         counters);
    }
    if (instruction & COUNTS_CONTEXT) {
        step_context(thread, unpacker, context);
    }
    return move_datums(c, thread, instruction, context, counters);
}

bool tw_issue_unpack_nop(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    enum {
        CLEARS = 1,
        DELAYS = 2,
        BOTH_BANKS = 1 << 4,
        AWAITS_OWN_BANK = 1 << 5,
        SETS_VALID = 1 << 8,
        STREAM = 0x3F70C0
    };
    const uint32_t unpacker = unpacker_of(instruction);
    const uint32_t value = bits_at(instruction, 2, 2);
    if (bits_at(instruction, 0, 23) == DELAYS) {
        occupy(c, thread, unpacker, 0, 1, 0, 0);
        return true;
    }
    if (bits_at(instruction, 0, 2) != CLEARS || instruction & STREAM) {
        return tw_refuse(c, "only the modes that clear Src or delay are modelled, with no stream or format");
    }
    if (value > (unpacker == TW_A)) {
        return tw_refuse(c, "clearing Src%c with Src_ClrVal_Ctrl %u is not modelled", 'A' + unpacker, value);
    }
    tw_source *source = &c->sources[unpacker];
    uint64_t free_at = 0;
    for (uint32_t bank = 0; bank < 2; bank++) {
        const bool is_own = bank == source->unpack_bank;
        const bool is_awaited = instruction & AWAITS_OWN_BANK ? is_own : bank == source->matrix_bank;
        if (is_awaited || (is_own && instruction & SETS_VALID)) {
            if (!await_free(thread, &source->banks[bank], unpacker)) {
                return false;
            }
            delay_until(&free_at, source->banks[bank].handed_over_at);
        }
    }
    fill_bank(c, unpacker, source->unpack_bank, value);
    if (instruction & BOTH_BANKS) {
        fill_bank(c, unpacker, source->unpack_bank ^ 1, value);
    }
    const uint64_t done_at = occupy(c, thread, unpacker, free_at, 1, 0, 1);
    if (instruction & SETS_VALID) {
        give_to_matrix(c, unpacker, get(section_of(thread, unpacker), REG2_Out_data_format), done_at);
    }
    return true;
}
