#include "spec/chips.h"

#include <string.h>

#include "base/numbers.h"
#include "spec/costs.h"

/* Which two columns are switched off varies by card. These are those of the one card whose map is published. */
#define TWO_COLUMNS_OFF .tensix_columns = 12, .physical_x = {1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15, 16, 7, 10}
#define ONE_COLUMN_OFF .tensix_columns = 13, .physical_x = {1, 2, 3, 4, 5, 6, 7, 11, 12, 13, 14, 15, 16, 10}
#define WHOLE_DIE .tensix_columns = 14, .physical_x = {1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16}

#define P150_DRAM .dram_banks = 8, .dram_bytes_per_10_cycles = TW_COST_DRAM_BYTES_PER_10_CYCLES
#define P100_DRAM .dram_banks = 7, .dram_bytes_per_10_cycles = TW_COST_P100_DRAM_BYTES_PER_10_CYCLES

/* X(name, the grid's width, its columns, those that leave one more for dispatch, its DRAM) */
#define CHIPS(X)                                                    \
    X("p150", 11, TWO_COLUMNS_OFF, TWO_COLUMNS_OFF, P150_DRAM)      \
    X("p150-12x10", 12, TWO_COLUMNS_OFF, ONE_COLUMN_OFF, P150_DRAM) \
    X("p150-13x10", 13, WHOLE_DIE, WHOLE_DIE, P150_DRAM)            \
    X("p100", 11, TWO_COLUMNS_OFF, TWO_COLUMNS_OFF, P100_DRAM)

#define CHIP(text, width, ...) {.name = (text), .grid_x = (width), .grid_y = 10, __VA_ARGS__, .megahertz = 1350},
#define GRID_ALONE(text, width, columns, with_dispatch, dram) CHIP(text, width, columns, dram)
#define WITH_DISPATCH(text, width, columns, with_dispatch, dram) CHIP(text, (width) + 1, with_dispatch, dram)

static const tw_chip_spec chips[] = {CHIPS(GRID_ALONE)};
static const tw_chip_spec chips_with_dispatch[] = {CHIPS(WITH_DISPATCH)};

enum { BANKS_PER_COLUMN = 4, FIRST_CORE_Y = 2, LEFT_COLUMNS = 7, DRAM_VIRTUAL_X = 17, DRAM_VIRTUAL_Y = 12 };

const tw_chip_spec *tw_chip_spec_at(uint32_t index) { return index < TW_COUNT_OF(chips) ? &chips[index] : NULL; }

const tw_chip_spec *tw_chip_spec_named(const char *name) {
    for (size_t i = 0; i < TW_COUNT_OF(chips); ++i) {
        if (strcmp(chips[i].name, name) == 0) {
            return &chips[i];
        }
    }
    return NULL;
}

const tw_chip_spec *tw_chip_with_dispatch_column(const tw_chip_spec *spec) {
    return &chips_with_dispatch[spec - chips];
}

const char *tw_processor_name(tw_processor_kind kind) {
    static const char *const names[TW_PROCESSORS_PER_CORE] = {"brisc", "ncrisc", "unpack", "math", "pack"};
    return names[kind];
}

tw_xy tw_core_virtual(uint32_t logical_x, uint32_t logical_y) {
    return (tw_xy){(uint8_t)(logical_x + (logical_x < LEFT_COLUMNS ? 1 : 3)), (uint8_t)(logical_y + FIRST_CORE_Y)};
}

tw_xy tw_core_physical(const tw_chip_spec *spec, uint32_t logical_x, uint32_t logical_y) {
    return (tw_xy){spec->physical_x[logical_x], (uint8_t)(logical_y + FIRST_CORE_Y)};
}

uint32_t tw_column_of(uint32_t virtual_x) {
    const uint32_t column = virtual_x - (virtual_x <= LEFT_COLUMNS ? 1 : 3);
    return column < TW_DIE_COLUMNS && tw_core_virtual(column, 0).x == virtual_x ? column : TW_DIE_COLUMNS;
}

uint8_t tw_physical_x(const tw_chip_spec *spec, uint32_t virtual_x) {
    const uint32_t column = tw_column_of(virtual_x);
    return column < TW_DIE_COLUMNS ? spec->physical_x[column] : (uint8_t)virtual_x;
}

uint32_t tw_dram_port(uint32_t bank, uint32_t noc) {
    static const uint8_t noc0_ports[TW_MAX_DRAM_BANKS] = {2, 0, 0, 0, 2, 2, 2, 2};
    return noc == 0 ? noc0_ports[bank] : 1;
}

tw_xy tw_dram_virtual(uint32_t bank, uint32_t port) {
    return (tw_xy){(uint8_t)(DRAM_VIRTUAL_X + bank / BANKS_PER_COLUMN),
                   (uint8_t)(DRAM_VIRTUAL_Y + TW_DRAM_PORTS * (bank % BANKS_PER_COLUMN) + port)};
}

tw_xy tw_dram_physical(uint32_t bank, uint32_t port) {
    static const uint8_t rows[BANKS_PER_COLUMN][TW_DRAM_PORTS] = {{0, 1, 11}, {2, 10, 3}, {9, 4, 8}, {5, 7, 6}};
    return (tw_xy){bank < BANKS_PER_COLUMN ? 0 : 9, rows[bank % BANKS_PER_COLUMN][port]};
}

/* A number below `bound`, as GNU C++'s uniform_int_distribution draws it from default_random_engine. */
static uint32_t draw(uint32_t *state, uint32_t bound) {
    const uint32_t modulus = 2147483647;
    const uint32_t scale = (modulus - 2) / bound;
    do {
        *state = (uint32_t)((uint64_t)*state * 16807 % modulus);
    } while (*state - 1 >= bound * scale);
    return (*state - 1) / scale;
}

static void insert(uint8_t *banks, uint32_t bank, uint32_t place) {
    banks[bank] = banks[place];
    banks[place] = (uint8_t)bank;
}

/* That library's shuffle takes two places from one draw. Every grid has an even number of cores. */
void tw_l1_bank_cores(const tw_chip_spec *spec, uint8_t cores[TW_MAX_TENSIX_CORES]) {
    uint8_t banks[TW_MAX_TENSIX_CORES] = {0};
    uint32_t state = 1;
    insert(banks, 1, draw(&state, 2));
    for (uint32_t bank = 2; bank < tw_chip_cores(spec); bank += 2) {
        const uint32_t places = draw(&state, (bank + 1) * (bank + 2));
        insert(banks, bank, places / (bank + 2));
        insert(banks, bank + 1, places % (bank + 2));
    }
    for (uint32_t core = 0; core < tw_chip_cores(spec); ++core) {
        cores[banks[core]] = (uint8_t)core;
    }
}
