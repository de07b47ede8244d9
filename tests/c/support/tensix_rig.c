#include "support/tensix_rig.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"

/* Every rig shares them, as the cores of a chip do. */
static tw_routines routines;

void tensix_rig_run_records(tensix_rig *rig) {
    tw_datapath_run(tw_coprocessor_datapath(rig->coprocessor), rig->queue, rig->queued);
    rig->records_run += rig->queued;
    rig->queued = 0;
}

static void invert_outside(uint8_t *l1, tw_tensix_work work) {
    uint8_t inside[RIG_L1_BYTES];
    memcpy(inside, l1 + work.address, work.bytes);
    uint64_t *words = (uint64_t *)l1;
    for (size_t i = 0; i < RIG_L1_BYTES / sizeof *words; i++) {
        words[i] = ~words[i];
    }
    memcpy(l1 + work.address, inside, work.bytes);
}

static void defer(void *owner, const void *record, tw_tensix_work work) {
    tensix_rig *rig = owner;
    assert_true((uint64_t)work.address + work.bytes <= RIG_L1_BYTES);
    memcpy(&rig->queue[rig->queued++], record, TW_TENSIX_RECORD_BYTES);
    if (rig->checks_ranges && work.bytes) {
        uint8_t expected[RIG_L1_BYTES];
        memcpy(expected, rig->l1, sizeof expected);
        invert_outside(rig->l1, work);
        tensix_rig_run_records(rig);
        invert_outside(rig->l1, work);
        memcpy(expected + work.address, rig->l1 + work.address, work.writes ? work.bytes : 0);
        assert_int_equal(memcmp(expected, rig->l1, sizeof expected), 0);
    } else if (rig->checks_ranges || rig->queued == RIG_RECORDS) {
        tensix_rig_run_records(rig);
    }
}

static void finish(void *owner) { tensix_rig_run_records(owner); }

static uint8_t *reach_l1(void *owner, uint32_t address, uint32_t bytes, bool writes, uint64_t cycle) {
    (void)writes, (void)cycle;
    tensix_rig *rig = owner;
    assert_true((uint64_t)address + bytes <= RIG_L1_BYTES);
    tensix_rig_run_records(rig);
    return rig->l1 + address;
}

/* The stream registers exist, and each reads as its address. */
static bool is_register(uint32_t address) { return address >> 18 == 0xFFB40000U >> 18; }

static bool load_register(void *owner, tw_tensix_origin origin, uint32_t address, uint32_t *value, uint64_t cycle) {
    (void)owner, (void)origin, (void)cycle;
    *value = address;
    return is_register(address);
}

static bool store_register(void *owner, tw_tensix_origin origin, uint32_t address, uint32_t value, uint64_t cycle) {
    (void)origin;
    tensix_rig *rig = owner;
    rig->stored_values[rig->stores++ % TW_COUNT_OF(rig->stored_values)] = value;
    rig->stored_address = address;
    rig->stored_at = cycle;
    return is_register(address);
}

static void wake(void *owner, tw_tensix_client client, uint64_t cycle) {
    tensix_rig *rig = owner;
    rig->wakes[client]++;
    rig->woken_at[client] = cycle;
}

static void refuse(void *owner, tw_tensix_origin origin, const char *message) {
    (void)origin;
    tensix_rig *rig = owner;
    assert_string_equal(rig->refusal, "");
    snprintf(rig->refusal, sizeof rig->refusal, "%s", message);
}

static void note(void *owner, const tw_tensix_note *note) {
    tensix_rig *rig = owner;
    rig->notes[note->kind] = *note;
}

void tensix_rig_start(tensix_rig *rig, tw_simd simd, bool plain) {
    static const tw_tensix_env env = {defer, finish, reach_l1, load_register, store_register, wake, refuse, note};
    tw_coprocessor *coprocessor = rig->coprocessor;
    uint8_t *l1 = coprocessor ? rig->l1 : malloc(RIG_L1_BYTES);
    assert_non_null(l1);
    *rig = (tensix_rig){.l1 = memset(l1, 0, RIG_L1_BYTES)};
    if (coprocessor) {
        tw_coprocessor_reset(coprocessor);
    }
    if (!coprocessor) {
        coprocessor = aligned_alloc(64, tw_coprocessor_bytes());
        assert_non_null(coprocessor);
        tw_coprocessor_init(memset(coprocessor, 0, tw_coprocessor_bytes()), &env, rig, l1, RIG_L1_BYTES, &routines);
    }
    rig->coprocessor = coprocessor;
    tw_datapath_choose(tw_coprocessor_datapath(rig->coprocessor), simd, plain);
}

void tensix_rig_end(tensix_rig *rig) {
    tw_coprocessor_release(rig->coprocessor);
    tw_routines_clear(&routines);
    free(rig->coprocessor);
    free(rig->l1);
    *rig = (tensix_rig){0};
}

static tw_tensix_origin origin_of(uint32_t client) { return (tw_tensix_origin){{client, 0x1000 * (client + 1)}}; }

tw_tensix_reply tensix_push(tensix_rig *rig, uint32_t client, uint32_t instruction) {
    return tw_coprocessor_push(rig->coprocessor, origin_of(client), instruction, rig->cycle);
}

tw_tensix_reply tensix_load(tensix_rig *rig, uint32_t client, uint32_t address) {
    return tw_coprocessor_load(rig->coprocessor, origin_of(client), address, 4, rig->cycle);
}

tw_tensix_reply tensix_store(tensix_rig *rig, uint32_t client, uint32_t address, uint32_t value) {
    return tw_coprocessor_store(rig->coprocessor, origin_of(client), address, 4, value, rig->cycle);
}

static uint32_t value_if_done(const tensix_rig *rig, tw_tensix_reply reply) {
    assert_string_equal(rig->refusal, "");
    assert_int_equal(reply.outcome, TW_TENSIX_DONE);
    return reply.value;
}

void tensix_run(tensix_rig *rig, uint32_t client, const uint32_t *instructions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        value_if_done(rig, tensix_push(rig, client, instructions[i]));
    }
}

void tensix_configure(tensix_rig *rig, uint32_t word, uint32_t mask, uint32_t value) {
    const uint32_t kept = tw_coprocessor_config_word(rig->coprocessor, word) & ~mask;
    value_if_done(rig, tensix_store(rig, TW_TENSIX_BRISC, 0xFFEF0000U + 4 * word, kept | value));
}

uint32_t tensix_gpr(tensix_rig *rig, uint32_t client, uint32_t index) {
    return value_if_done(rig, tensix_load(rig, client, 0xFFE00000U + 4 * index));
}

void tensix_aim_unpacker(tensix_rig *rig, uint32_t src, uint32_t from, uint32_t to, bool to_dest, uint32_t address,
                         uint32_t datums) {
    const uint32_t section = 48 * src;
    tensix_configure(rig, section + 64, ~0U, datums << 16 | from);
    tensix_configure(rig, section + 65, ~0U, 1);
    tensix_configure(rig, section + 72, ~0U, to);
    tensix_configure(rig, section + 73, ~0U, to_dest << 4 | 1);
    tensix_configure(rig, section + 76, ~0U, address / 16 - 1);
    tensix_configure(rig, section + 84, ~0U, 64);
    tensix_configure(rig, section + 86, ~0U, datums);
    TENSIX_RUN(rig, UNPACK, SETC16(5, !to_dest << 2), SETADCXX(1 << src, 0, datums - 1));
}

void tensix_aim_packer(tensix_rig *rig, uint32_t read_control, uint32_t through, uint32_t to, uint32_t address) {
    const uint32_t datum_bytes = through % 4 == 0 ? 4 : through % 4 == 1 ? 2 : 1;
    tensix_configure(rig, 1, 15 << 25, through << 25);
    tensix_configure(rig, 12, ~0U, 16 * datum_bytes << 16);
    tensix_configure(rig, 18, ~0U, read_control);
    tensix_configure(rig, 24, ~0U, 0xFFFF);
    tensix_configure(rig, 28, ~0U, 16 << 8);
    tensix_configure(rig, 68, ~0U, to == INT8 || to == FP8 ? 0 : 4 << 16);
    tensix_configure(rig, 69, ~0U, address / 16 - 1);
    tensix_configure(rig, 70, ~0U, through << 8 | to << 4 | 1);
    TENSIX_RUN(rig, PACK, SETC16(37, 4), SETADCXX(4, 0, 15), SETADC(4, 0, 1, 0));
}

void tensix_pack(tensix_rig *rig, uint32_t first_row, uint32_t rows) {
    TENSIX_RUN(rig, PACK, SETADC(4, 0, 1, first_row));
    for (uint32_t row = 4; row <= rows; row += 4) {
        TENSIX_RUN(rig, PACK, PACR(0, row == rows));
    }
    tensix_rig_run_records(rig);
}
