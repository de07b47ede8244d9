/* The chip's lifetime and its memories. Both are mapped, so a page that nothing touches costs nothing. */
#include <stdlib.h>
#include <sys/mman.h>

#include "base/error.h"
#include "chip/machine.h"

enum { FIRST_DRAM_BYTES = 16 << 20 };
/* All cores use the same addresses, which without a gap would share a few sets of this computer's caches. */
enum { L1_STRIDE = TW_L1_BYTES + 5 * 4096 + 17 * TW_CACHE_LINE };

static void *map(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void unmap(void *memory, size_t bytes) {
    if (memory) {
        munmap(memory, bytes);
    }
}

static uint16_t packed(tw_xy place) { return (uint16_t)(place.y << TW_NOC_COORDINATE_BITS | place.x); }

static void fill_bank_tables(const tw_chip_spec *spec, tw_firmware *firmware) {
    uint8_t cores[TW_MAX_WORKERS];
    tw_l1_bank_cores(spec, cores);
    for (uint32_t bank = 0; bank < tw_chip_cores(spec); ++bank) {
        firmware->l1_bank_xy[bank] = packed(tw_worker_virtual(cores[bank] % spec->grid_x, cores[bank] / spec->grid_x));
    }
    for (uint32_t noc = 0; noc < TW_NOCS; ++noc) {
        for (uint32_t bank = 0; bank < spec->dram_banks; ++bank) {
            firmware->dram_bank_xy[noc][bank] = packed(tw_dram_virtual(bank, tw_dram_port(bank, noc)));
        }
    }
}

tw_status tw_chip_create(const tw_chip_options *options, tw_chip **chip, tw_error *error) {
    const tw_chip_spec *spec = options->spec;
    const size_t cores = tw_chip_cores(spec);
    tw_chip *made = calloc(1, sizeof *made);
    if (!made) {
        return tw_out_of_memory(error);
    }
    made->spec = spec;
    made->simd = options->simd;
    tw_workers_init(&made->workers, options->threads);
    made->l1 = map(cores * L1_STRIDE);
    made->cores = map(cores * sizeof *made->cores);
    if (!made->l1 || !made->cores) {
        tw_chip_destroy(made);
        return tw_out_of_memory(error);
    }
    for (uint32_t core = 0; core < cores; ++core) {
        made->cores[core].l1 = made->l1 + (size_t)core * L1_STRIDE;
        made->cores[core].router = tw_worker_physical(spec, core % spec->grid_x, core / spec->grid_x);
    }
    fill_bank_tables(spec, &made->firmware);
    *chip = made;
    return TW_OK;
}

void tw_chip_destroy(tw_chip *chip) {
    if (!chip) {
        return;
    }
    const size_t cores = tw_chip_cores(chip->spec);
    for (size_t core = 0; chip->cores && core < cores; ++core) {
        tw_job_queue_destroy(chip->cores[core].jobs);
        for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; ++kind) {
            free(chip->cores[core].processors[kind].private_tags);
            tw_lanes_destroy(chip->cores[core].processors[kind].lanes);
        }
    }
    for (size_t bank = 0; bank < TW_MAX_DRAM_BANKS; ++bank) {
        unmap(chip->banks[bank].bytes, chip->banks[bank].mapped);
    }
    unmap(chip->l1, cores * L1_STRIDE);
    tw_pool_free(&chip->pool);
    tw_workers_destroy(&chip->workers);
    unmap(chip->cores, cores * sizeof *chip->cores);
    free(chip);
}

const tw_chip_spec *tw_chip_spec_of(const tw_chip *chip) { return chip->spec; }

uint8_t *tw_chip_l1(tw_chip *chip, uint32_t core) { return chip->cores[core].l1; }

uint8_t *tw_chip_dram(tw_chip *chip, uint32_t bank, uint32_t bytes) {
    tw_dram_bank *dram = &chip->banks[bank];
    if (dram->bytes && bytes <= dram->mapped) {
        return dram->bytes;
    }
    size_t wanted = FIRST_DRAM_BYTES;
    while (wanted < bytes) {
        wanted *= 2;
    }
    void *grown = dram->bytes ? mremap(dram->bytes, dram->mapped, wanted, MREMAP_MAYMOVE) : map(wanted);
    if (!grown || grown == MAP_FAILED) {
        return NULL;
    }
    madvise(grown, wanted, MADV_HUGEPAGE);
    *dram = (tw_dram_bank){grown, wanted};
    return grown;
}
