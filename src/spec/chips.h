/* The chips that are modelled: grids, banks and coordinates.
 * Logical coordinates are the host's, virtual ones are what kernels put in addresses, and physical ones are routers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "tilewright/cores.h"
#include "tw_abi/hardware.h"

enum { TW_ROUTERS_X = 17, TW_ROUTERS_Y = 12, TW_ROUTERS = TW_ROUTERS_X * TW_ROUTERS_Y, TW_DRAM_PORTS = 3 };
enum { TW_DIE_COLUMNS = 14 };

#define TW_DRAM_BANK_BYTES 0xFF000000U

typedef struct {
    uint8_t x, y;
} tw_xy;

#define TW_PCIE_VIRTUAL ((tw_xy){19, 24})
#define TW_PCIE_PHYSICAL ((tw_xy){2, 0})

typedef struct {
    const char *name;
    uint32_t grid_x, grid_y;            /* cores that run kernels; each is also an L1 bank */
    uint32_t tensix_columns;            /* enabled columns, which may include one kept for dispatch */
    uint8_t physical_x[TW_DIE_COLUMNS]; /* of each enabled column */
    uint32_t dram_banks;
    uint32_t dram_bytes_per_10_cycles; /* of one bank */
    uint32_t megahertz;
} tw_chip_spec;

/* NULL past the last. The first is the default. */
const tw_chip_spec *tw_chip_spec_at(uint32_t index);
const tw_chip_spec *tw_chip_spec_named(const char *name);

/* The same chip with one more column in its grid: the last, which tt-metal keeps for dispatch in either mode. */
const tw_chip_spec *tw_chip_with_dispatch_column(const tw_chip_spec *spec);

/* Cores are numbered row by row. */
static inline uint32_t tw_chip_cores(const tw_chip_spec *spec) { return spec->grid_x * spec->grid_y; }

static inline uint32_t tw_core_number(const tw_chip_spec *spec, tw_core core) { return core.y * spec->grid_x + core.x; }

/* A processor's id is core * TW_PROCESSORS_PER_CORE + tw_processor_kind. */
enum { TW_MAX_PROCESSORS = TW_MAX_TENSIX_CORES * TW_PROCESSORS_PER_CORE };
static inline uint32_t tw_core_of(uint32_t processor) { return processor / TW_PROCESSORS_PER_CORE; }
static inline tw_processor_kind tw_kind_of(uint32_t processor) { return processor % TW_PROCESSORS_PER_CORE; }
static inline uint32_t tw_processor_on(uint32_t core, uint32_t kind) { return core * TW_PROCESSORS_PER_CORE + kind; }
const char *tw_processor_name(tw_processor_kind kind);

tw_xy tw_core_virtual(uint32_t logical_x, uint32_t logical_y);
tw_xy tw_core_physical(const tw_chip_spec *spec, uint32_t logical_x, uint32_t logical_y);

/* The logical column of a virtual x, or TW_DIE_COLUMNS if it has no Tensix tiles; and its routers' x. */
uint32_t tw_column_of(uint32_t virtual_x);
uint8_t tw_physical_x(const tw_chip_spec *spec, uint32_t virtual_x);

/* The port of a bank that Tensix cores use on a NoC. */
uint32_t tw_dram_port(uint32_t bank, uint32_t noc);
tw_xy tw_dram_virtual(uint32_t bank, uint32_t port);
tw_xy tw_dram_physical(uint32_t bank, uint32_t port);

/* Fills in the core of each L1 bank. The vendor's host shuffles them; this is its order with GNU C++'s library. */
void tw_l1_bank_cores(const tw_chip_spec *spec, uint8_t cores[TW_MAX_TENSIX_CORES]);
