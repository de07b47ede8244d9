/* The copies that transfers make. Those that are put off must leave the same bytes as those made at once. */
/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include <string.h>

#include "base/pages.h"
#include "chip/settling.h"

enum { CORES = 4, BANKS = 2, STEPS = 3000, REGION_BYTES = 48 << 10, L1_FIRST = 0x20000, MOST_BYTES = 20 << 10 };

/* DRAM is used at three places: two that share the table's entries, and one for which the bank must grow. */
static const uint32_t dram_regions[] = {0, (TW_REMOTE_GRANULES * TW_REMOTE_GRANULE_BYTES), 64 << 20};

/* Stands for arithmetic. */
typedef union {
    struct {
        uint8_t kind;
        uint8_t *word;
    };
    tw_copy_record room;
} increment;

static void run_increments(void *context, const void *records, uint32_t count) {
    (void)context;
    for (const increment *record = records; count--; ++record) {
        ++*record->word;
    }
}

static void ignore_count(tw_chip *chip, const tw_noc_command *command) { (void)chip, (void)command; }

static uint32_t below(uint64_t *random, uint32_t bound) { return (uint32_t)(tw_random(random) % bound); }

static void fill(uint8_t *bytes, uint64_t *random) {
    for (size_t i = 0; i < REGION_BYTES; ++i) {
        bytes[i] = (uint8_t)tw_random(random);
    }
}

static tw_chip *open_chip(uint32_t threads, uint64_t *random) {
    static const tw_front_end front = {.niu_counted = ignore_count};
    static tw_processor idle;
    tw_chip *chip = NULL;
    tw_error error;
    assert_int_equal(tw_chip_create(&(tw_chip_options){tw_chip_spec_at(0), .threads = threads}, &chip, &error), TW_OK);
    chip->front = &front;
    for (uint32_t core = 0; core < tw_chip_cores(chip->spec); ++core) {
        for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; ++kind) {
            chip->cores[core].processors[kind] = &idle;
        }
    }
    for (uint32_t core = 0; core < CORES; ++core) {
        chip->cores[core].work = tw_map_pages(tw_work_queue_bytes(sizeof(increment)));
        tw_work_queue_init(chip->cores[core].work, (tw_work_runner){run_increments, NULL, sizeof(increment), 8});
        fill(chip->cores[core].l1 + L1_FIRST, random);
    }
    for (uint32_t bank = 0; bank < BANKS; ++bank) {
        fill(tw_dram_bytes(&chip->noc.dram, bank, REGION_BYTES), random);
    }
    tw_chip_reset(chip, TW_NEVER, 0);
    return chip;
}

static void close_chip(tw_chip *chip) {
    tw_host_threads_stop(&chip->threads);
    for (uint32_t core = 0; core < CORES; ++core) {
        tw_unmap_pages(chip->cores[core].work, tw_work_queue_bytes(sizeof(increment)));
    }
    tw_chip_destroy(chip);
}

static void add_increment(tw_chip *chip, tw_tensix_core *core, uint32_t address) {
    *(increment *)tw_work_next_record(&chip->threads, core->work) = (increment){.word = core->l1 + address};
    tw_add_work(chip, core, address, 1, true);
}

/* Returns the L1 at its own end. */
static tw_l1_range add_transfer(tw_chip *chip, uint32_t core, uint32_t step, uint64_t *random) {
    const uint32_t bytes = TW_DRAM_ALIGNMENT * (1 + below(random, (step % 8 ? 2048 : MOST_BYTES) / TW_DRAM_ALIGNMENT));
    const uint32_t places = (REGION_BYTES - bytes) / TW_DRAM_ALIGNMENT;
    const bool is_dram = below(random, step / 500 % 2 ? 2 : 64);
    const tw_xy remote = is_dram ? tw_dram_virtual(below(random, BANKS), 0) : tw_core_virtual(below(random, CORES), 0);
    const uint32_t region = is_dram ? dram_regions[below(random, step < STEPS / 2 ? 2 : 3)] : L1_FIRST;
    tw_noc_command command = {.transfer = {.start = remote, .end = remote, .bytes = bytes}, .core = (uint8_t)core};
    command.transfer.kind = below(random, 2) ? TW_TRANSFER_READ : TW_TRANSFER_WRITE;
    command.transfer.noc = (uint8_t)below(random, TW_NOCS);
    command.transfer.local_address = L1_FIRST + TW_DRAM_ALIGNMENT * below(random, places);
    command.transfer.remote_address = region + TW_DRAM_ALIGNMENT * below(random, places);
    tw_noc_command *room = tw_noc_next_command(&chip->noc);
    *room = command;
    assert_true(tw_noc_submit(&chip->noc, room, (tw_transfer_tags){0}));
    return (tw_l1_range){command.transfer.local_address, bytes};
}

static uint64_t digest_of(const uint8_t *bytes, size_t count, uint64_t digest) {
    for (size_t i = 0; i < count; ++i) {
        digest = (digest + bytes[i]) * 0x100000001B3;
    }
    return digest;
}

/* Later transfers cover what earlier ones left, so memory is looked at on the way too. */
static uint64_t settle_and_digest(tw_chip *chip, uint64_t digest) {
    tw_chip_finish_work(chip);
    for (uint32_t core = 0; core < CORES; ++core) {
        digest = digest_of(chip->cores[core].l1 + L1_FIRST, REGION_BYTES, digest);
    }
    for (uint32_t bank = 0; bank < BANKS; ++bank) {
        for (size_t i = 0; i < TW_COUNT_OF(dram_regions) && dram_regions[i] < chip->noc.dram.banks[bank].mapped; ++i) {
            digest = digest_of(chip->noc.dram.banks[bank].bytes + dram_regions[i], REGION_BYTES, digest);
        }
    }
    return digest;
}

static uint64_t race(uint32_t threads, uint64_t random, uint64_t *copies) {
    tw_chip *chip = open_chip(threads, &random);
    uint64_t digest = 0;
    for (uint32_t step = 0; step < STEPS; ++step) {
        const uint32_t core = below(&random, CORES);
        add_increment(chip, &chip->cores[core], L1_FIRST + below(&random, REGION_BYTES));
        add_transfer(chip, core, step, &random);
        const uint64_t next = chip->sim.queue.now + below(&random, 200);
        assert_int_not_equal(tw_chip_run_until(chip, next), TW_CHIP_FAULTED);
        tw_event_queue_advance(&chip->sim.queue, next);
        digest = step % 50 ? digest : settle_and_digest(chip, digest);
    }
    assert_int_equal(tw_chip_run_until(chip, TW_NEVER), TW_CHIP_IDLE);
    tw_chip_settle_all(chip);
    digest = settle_and_digest(chip, digest);
    *copies = -(uint64_t)STEPS;
    for (uint32_t core = 0; core < CORES; ++core) {
        *copies += chip->cores[core].work->last_added;
    }
    close_chip(chip);
    return digest;
}

static void racing_transfers_leave_the_same_bytes_when_their_copies_are_put_off(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 4; ++seed) {
        uint64_t copies = 0;
        const uint64_t at_once = race(1, seed, &copies);
        assert_int_equal(copies, 0);
        assert_int_equal(race(1 + (uint32_t)seed, seed, &copies), at_once);
        assert_true(copies > STEPS / 4);
    }
}

/* Each transfer lands before the next, and a listener then looks at a part of its L1, and at times a little more. */
static uint64_t look_on(uint32_t threads, uint64_t random, uint32_t *seen_elsewhere) {
    tw_chip *chip = open_chip(threads, &random);
    uint64_t digest = 0;
    for (uint32_t step = 0; step < STEPS; ++step) {
        const uint32_t core = below(&random, CORES);
        const tw_l1_range moved = add_transfer(chip, core, step, &random);
        assert_int_equal(tw_chip_run_until(chip, TW_NEVER), TW_CHIP_IDLE);
        if (step % 3 == 0) {
            add_increment(chip, &chip->cores[core], moved.address + below(&random, 4 * moved.bytes));
        }
        const uint32_t address = moved.address - 64 + below(&random, moved.bytes);
        const uint32_t bytes = 1 + below(&random, moved.address + moved.bytes + 64 - address);
        if (step % 2) {
            const uint8_t *seen = chip->view.l1(&chip->view, core, address, bytes);
            *seen_elsewhere += seen != chip->cores[core].l1 + address;
            digest = digest_of(seen, bytes, digest);
        }
        if (step % 40 == 0) {
            tw_chip_finish_work(chip);
        }
    }
    close_chip(chip);
    return digest;
}

static void a_listener_sees_the_bytes_of_a_copy_that_is_put_off(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 8; ++seed) {
        uint32_t seen_elsewhere = 0;
        assert_int_equal(look_on(2, seed, &seen_elsewhere), look_on(1, seed, &seen_elsewhere));
        assert_true(seen_elsewhere > 0);
    }
}

static void write_to_core(tw_chip *chip, uint32_t from, uint32_t to, uint32_t address, uint32_t bytes) {
    const tw_xy remote = tw_core_virtual(to, 0);
    tw_noc_command *room = tw_noc_next_command(&chip->noc);
    *room = (tw_noc_command){.transfer = {.kind = TW_TRANSFER_WRITE, .start = remote, .end = remote, .bytes = bytes},
                             .core = (uint8_t)from};
    room->transfer.local_address = room->transfer.remote_address = address;
    assert_true(tw_noc_submit(&chip->noc, room, (tw_transfer_tags){0}));
}

/* So few copies are offered to no thread, and run only if somebody waits for them. */
static void a_write_waits_for_one_that_it_overlaps_and_not_for_its_neighbour(void **state) {
    (void)state;
    enum { PAGE_BYTES = 4096, FIRST = L1_FIRST + 0x480 };
    for (int32_t overlap = 0; overlap <= TW_L1_ALIGNMENT; overlap += TW_L1_ALIGNMENT) {
        for (int32_t way = -1; way <= 1; way += 2) {
            tw_chip *chip = open_chip(2, &(uint64_t){1});
            for (int32_t core = 1; core <= 2; ++core) {
                write_to_core(chip, core, 0, FIRST + 2 * PAGE_BYTES + way * (core - 1) * (PAGE_BYTES - overlap),
                              PAGE_BYTES);
                assert_int_equal(tw_chip_run_until(chip, TW_NEVER), TW_CHIP_IDLE);
            }
            assert_int_equal(chip->cores[1].work->last_added, 1);
            assert_int_equal(tw_work_has_run(chip->cores[1].work, 1), overlap != 0);
            close_chip(chip);
        }
    }
}

static void a_later_write_does_not_hide_the_start_of_an_earlier_one(void **state) {
    (void)state;
    enum { FIRST = L1_FIRST + 2 * TW_REMOTE_GRANULE_BYTES + 0x480 };
    const struct { uint32_t core, address; } writes[] = {{1, FIRST}, {1, FIRST + 256}, {2, FIRST + 128 - 2048}};
    tw_chip *chip = open_chip(2, &(uint64_t){1});
    for (size_t i = 0; i < TW_COUNT_OF(writes); ++i) {
        write_to_core(chip, writes[i].core, 0, writes[i].address, 2048);
        assert_int_equal(tw_chip_run_until(chip, TW_NEVER), TW_CHIP_IDLE);
    }
    assert_true(tw_work_has_run(chip->cores[1].work, 1));
    close_chip(chip);
}

static void threads_get_no_write_before_it_has_landed(void **state) {
    (void)state;
    tw_chip *chip = open_chip(2, &(uint64_t){1});
    tw_work_queue *queue = chip->cores[1].work;
    add_increment(chip, &chip->cores[1], L1_FIRST);
    write_to_core(chip, 1, 0, L1_FIRST, 2048);
    while (queue->last_added < 2) {
        assert_int_equal(tw_chip_run_until(chip, chip->sim.queue.earliest), TW_CHIP_RAN);
    }
    add_increment(chip, &chip->cores[1], L1_FIRST);
    tw_work_share(&chip->threads, queue);
    assert_int_equal(queue->published, 1);
    assert_int_equal(tw_chip_run_until(chip, TW_NEVER), TW_CHIP_IDLE);
    tw_work_share(&chip->threads, queue);
    assert_int_equal(queue->published, 3);
    close_chip(chip);
}

/* A packet holds a short write itself, a block holds a longer one, and another thread may copy one longer still. */
static void writes_of_every_short_length_land_whole_and_no_further(void **state) {
    (void)state;
    enum { STRIDE = 3 * TW_COST_FLIT_BYTES };
    static uint8_t expected[REGION_BYTES];
    for (uint32_t threads = 1; threads <= 2; ++threads) {
        uint64_t random = threads;
        tw_chip *chip = open_chip(threads, &random);
        memcpy(expected, chip->cores[1].l1 + L1_FIRST, REGION_BYTES);
        for (uint32_t bytes = 1; bytes < STRIDE; ++bytes) {
            const uint32_t address = L1_FIRST + bytes * STRIDE;
            memcpy(expected + (address - L1_FIRST), chip->cores[0].l1 + address, bytes);
            write_to_core(chip, 0, 1, address, bytes);
        }
        assert_int_equal(tw_chip_run_until(chip, TW_NEVER), TW_CHIP_IDLE);
        tw_chip_settle_all(chip);
        assert_memory_equal(chip->cores[1].l1 + L1_FIRST, expected, REGION_BYTES);
        close_chip(chip);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(racing_transfers_leave_the_same_bytes_when_their_copies_are_put_off),
        cmocka_unit_test(a_listener_sees_the_bytes_of_a_copy_that_is_put_off),
        cmocka_unit_test(a_write_waits_for_one_that_it_overlaps_and_not_for_its_neighbour),
        cmocka_unit_test(a_later_write_does_not_hide_the_start_of_an_earlier_one),
        cmocka_unit_test(threads_get_no_write_before_it_has_landed),
        cmocka_unit_test(writes_of_every_short_length_land_whole_and_no_further),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
