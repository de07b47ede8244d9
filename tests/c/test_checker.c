/* The parts of the checker that a kernel's findings do not show: its clocks, its shadow and who wrote last. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "check/memory/shadow.h"
#include "check/order/vector_clock.h"
#include "check/tiles/tile_taint.h"
#include "host/device.h"
#include "support/host_device.h"

enum { PROCESSORS = 4 * TW_PROCESSORS_PER_CORE, MESSAGES = 6, STEPS = 20000 };

static void assert_clock_is(const tw_vector_clock *clock, const uint32_t times[PROCESSORS]) {
    for (uint32_t other = 0; other < PROCESSORS; other++) {
        assert_true(times[other] == 0 || tw_happens_before(other, times[other], clock));
        assert_false(tw_happens_before(other, times[other] + 1, clock));
    }
}

static void test_shared_clocks_agree_with_plain_vectors(void **state) {
    (void)state;
    static uint32_t plain[PROCESSORS][PROCESSORS];
    static uint32_t plain_messages[MESSAGES][PROCESSORS];
    tw_arena arena = {0};
    tw_clock_pool clocks = tw_clock_pool_for(&arena, PROCESSORS);
    tw_vector_clock shared[PROCESSORS];
    tw_vector_clock messages[MESSAGES] = {0};
    uint64_t seed = 1;
    for (uint32_t processor = 0; processor < PROCESSORS; processor++) {
        shared[processor] = tw_clock_at_start(processor);
    }
    for (uint32_t step = 0; step < STEPS; step++) {
        const uint32_t processor = tw_random(&seed) % PROCESSORS;
        const uint32_t message = tw_random(&seed) % MESSAGES;
        plain[processor][processor] = tw_now(&shared[processor]);
        if (tw_random(&seed) % 2) {
            memcpy(plain_messages[message], plain[processor], sizeof plain[processor]);
            tw_release(&clocks, &shared[processor], &messages[message]);
        } else {
            tw_acquire(&clocks, &shared[processor], &messages[message]);
            for (uint32_t other = 0; other < PROCESSORS; other++) {
                plain[processor][other] = tw_max(plain[processor][other], plain_messages[message][other]);
            }
        }
        plain[processor][processor] = tw_now(&shared[processor]);
        assert_clock_is(&shared[processor], plain[processor]);
    }
    tw_arena_free(&arena);
}

static void test_spans_agree_with_a_shadow_of_every_byte(void **state) {
    (void)state;
    enum { BYTES = 3 * TW_BUCKET_BYTES, WRITERS = 5 };
    static tw_check check;
    static tw_access writers[WRITERS];
    static const tw_access *plain[BYTES];
    check.shadow = TW_ARENA_NEW(&check.arena, tw_shadow, 1);
    uint64_t seed = 2;
    for (uint32_t step = 0; step < STEPS; step++) {
        const uint32_t start = tw_random(&seed) % BYTES;
        const uint32_t end = tw_min(BYTES, start + 1 + (uint32_t)(tw_random(&seed) % (step % 64 ? 40 : BYTES)));
        tw_access *writer = tw_access_hold(&writers[tw_random(&seed) % WRITERS]);
        for (uint32_t address = start; address < end;) {
            const tw_span_run run = tw_shadow_cut(&check, 0, address, end - address);
            tw_spans_write(&check, &run, writer, (tw_taint_label){0});
            address += run.bytes;
        }
        for (uint32_t address = start; address < end; address++) {
            plain[address] = writer;
        }
        const uint32_t probed = tw_random(&seed) % BYTES;
        uint32_t span_end = 0;
        assert_ptr_equal(tw_shadow_at(&check, 0, probed, &span_end)->writer, plain[probed]);
        assert_ptr_equal(plain[span_end - 1], plain[probed]);
    }
    tw_arena_free(&check.arena);
}

static void test_a_mask_is_transposed(void **state) {
    (void)state;
    uint64_t seed = 3;
    tw_mask mask;
    TW_EACH_ROW(mask, (uint32_t)tw_random(&seed))
    tw_mask turned = mask;
    tw_mask within_faces = mask;
    tw_transpose_mask(&turned, false);
    tw_transpose_mask(&within_faces, true);
    for (uint32_t row = 0; row < TW_TILE; row++) {
        for (uint32_t column = 0; column < TW_TILE; column++) {
            assert_int_equal(turned.rows[row] >> column & 1, mask.rows[column] >> row & 1);
            assert_int_equal(within_faces.rows[row] >> column & 1,
                             mask.rows[(row & 16) | (column & 15)] >> ((column & 16) | (row & 15)) & 1);
        }
    }
}

static void test_the_last_writer_of_a_byte_is_kept(void **state) {
    tw_device *device = *state;
    const tw_core_set cores = {1, {{{0, 0}, {1, 0}}}};
    const tw_kernel kernel = {
        .source =
            "void kernel_main() {"
            "    const uint32_t at = get_write_ptr(0);"
            "    *(volatile uint32_t *)at = 1;"
            "    if (get_absolute_logical_x()) noc_async_write(at, get_noc_addr(1, 2, at + 16), 4);"
            "    noc_async_write_barrier();"
            "}",
        .source_is_text = true,
        .kind = TW_KERNEL_RISCV_1,
        .cores = cores};
    const tw_cb_format format = {.page_bytes = 64};
    const tw_circular_buffer cb = {.cores = cores, .bytes = 64, .formats = &format, .formats_count = 1};
    assert_int_equal(tw_device_launch(device, &(tw_program){&kernel, 1, &cb, 1, NULL, 0}, NULL), TW_OK);

    const uint32_t at = device->info.cores[0].cbs[0].address;
    tw_writer store;
    tw_writer transfer;
    assert_true(tw_checker_last_writer(device->runner.checker, TW_L1, 0, at + 3, &store));
    assert_true(tw_checker_last_writer(device->runner.checker, TW_L1, 0, at + 16, &transfer));
    assert_int_equal(store.core, 0);
    assert_int_equal(transfer.core, 1);
    assert_int_equal(transfer.kind, TW_NCRISC);
    assert_int_not_equal(store.pc, transfer.pc);
    assert_false(tw_checker_last_writer(device->runner.checker, TW_L1, 0, at + 4, &store));
    assert_false(tw_checker_last_writer(device->runner.checker, TW_DRAM, 0, at, &store));
}

static void test_a_cb_of_an_earlier_launch_names_no_address(void **state) {
    tw_device *device = *state;
    const tw_core_set cores = {1, {{{0, 0}, {0, 0}}}};
    const tw_cb_format format = {.index = TW_CBS - 1, .page_bytes = 64};
    const tw_circular_buffer cb = {.cores = cores, .bytes = 64, .formats = &format, .formats_count = 1};
    const tw_cb_info *known = &device->info.cores[0].cbs[TW_CBS - 1];
    assert_int_equal(tw_device_launch(device, &(tw_program){.cbs = &cb, .cbs_count = 1}, NULL), TW_OK);
    assert_int_equal(known->bytes, 64);
    assert_int_equal(tw_device_launch(device, &(tw_program){0}, NULL), TW_OK);
    assert_int_equal(known->bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shared_clocks_agree_with_plain_vectors),
        cmocka_unit_test(test_spans_agree_with_a_shadow_of_every_byte),
        cmocka_unit_test(test_a_mask_is_transposed),
        DEVICE_TEST(test_the_last_writer_of_a_byte_is_kept),
        DEVICE_TEST(test_a_cb_of_an_earlier_launch_names_no_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
