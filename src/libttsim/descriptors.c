/* The folder that TT_METAL_SIMULATOR points into: a link to the library, and the two files from which tt-metal learns
 * the die's layout and which parts of it are switched off. With the second it never asks the chip's controller. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/paths.h"
#include "base/read_file.h"
#include "libttsim/simulator.h"
#include "tilewright/simulator.h"

#define LIBRARY "libttsim.so"
#define CLUSTER "cluster_descriptor.yaml"
#define HEADING "# Written by Tilewright for the chip "

enum { CONTROLLER_X = 8, SECOND_PCIE_X = 11, ETHERNET_Y = 1, ETHERNET_L1_BYTES = 512 << 10 };

/* Routers' x of the Tensix columns, from the left. */
static uint32_t die_column(uint32_t column) { return tw_core_virtual(column, 0).x; }

static void write_dram(FILE *out) {
    fputs("dram:\n", out);
    for (uint32_t bank = 0; bank < TW_MAX_DRAM_BANKS; ++bank) {
        for (uint32_t port = 0; port < TW_DRAM_PORTS; ++port) {
            const tw_xy place = tw_dram_physical(bank, port);
            fprintf(out, "%s%u-%u", port ? ", " : "  - [", place.x, place.y);
        }
        fputs("]\n", out);
    }
    fputs("dram_views:\n", out);
    for (uint32_t bank = 0; bank < TW_MAX_DRAM_BANKS; ++bank) {
        const uint32_t ports[] = {tw_dram_port(bank, 0), tw_dram_port(bank, 1)};
        fprintf(out, "  - {channel: %u, eth_endpoint: [%u, %u], worker_endpoint: [%u, %u], address_offset: 0}\n", bank,
                ports[0], ports[1], ports[0], ports[1]);
    }
    fprintf(out, "dram_view_size: %u\ndram_bank_size: %u\n", TW_DRAM_BANK_BYTES, TW_DRAM_BANK_BYTES);
}

static void write_tiles(FILE *out, const tw_chip_spec *spec) {
    fputs("functional_workers:\n", out);
    for (uint32_t tile = 0; tile < TW_DIE_COLUMNS * spec->grid_y; ++tile) {
        const tw_xy place = tw_core_virtual(tile % TW_DIE_COLUMNS, tile / TW_DIE_COLUMNS);
        fprintf(out, "  - %u-%u\n", place.x, place.y);
    }
    fputs("harvested_workers: []\neth:\n", out);
    for (uint32_t channel = 0; channel < TW_DIE_COLUMNS; ++channel) { /* from both edges inwards */
        fprintf(out, "  - %u-%u\n", die_column(channel % 2 ? TW_DIE_COLUMNS - 1 - channel / 2 : channel / 2),
                ETHERNET_Y);
    }
    fputs("router_only:\n", out);
    for (uint32_t column = 0; column < TW_DIE_COLUMNS; ++column) {
        if (die_column(column) != TW_PCIE_PHYSICAL.x && die_column(column) != SECOND_PCIE_X) {
            fprintf(out, "  - %u-0\n", die_column(column));
        }
    }
    for (uint32_t y = 1; y < TW_ROUTERS_Y; ++y) {
        fprintf(out, "  - %u-%u\n", CONTROLLER_X, y);
    }
}

static void write_soc(FILE *out, const tw_chip_spec *spec) {
    fprintf(out, "arch_name: BLACKHOLE\ngrid: {x_size: %u, y_size: %u}\narc: [%u-0]\npcie: [%u-0, %u-0]\n",
            TW_ROUTERS_X, TW_ROUTERS_Y, CONTROLLER_X, TW_PCIE_PHYSICAL.x, SECOND_PCIE_X);
    fprintf(out, "worker_l1_size: %u\neth_l1_size: %u\n", TW_L1_BYTES, ETHERNET_L1_BYTES);
    fputs(
        "features:\n  noc: {translation_id_enabled: true}\n"
        "  unpacker: {version: 2, inline_srca_trans_without_srca_trans_instr: true}\n"
        "  math: {dst_size_alignment: 32768}\n  packer: {version: 2}\n  overlay: {version: 2}\n",
        out);
    write_dram(out);
    write_tiles(out, spec);
}

/* Every Ethernet tile is switched off, as the chip has nobody to talk to. */
static void write_cluster(FILE *out, const tw_chip_spec *spec) {
    const tw_chip_spec *whole = tw_chip_with_dispatch_column(spec);
    const bool is_p100 = spec->dram_banks < TW_MAX_DRAM_BANKS;
    const unsigned long long board_id = (is_p100 ? 0x43ULL : 0x41ULL) << 36 | 1; /* those bits give the board's type */
    uint32_t columns_off = 0;
    for (uint32_t column = whole->tensix_columns; column < TW_DIE_COLUMNS; ++column) {
        columns_off |= 1U << tw_column_of(whole->physical_x[column]);
    }
    fprintf(out,
            "arch: {0: blackhole}\nchips: {}\nchip_unique_ids: {0: 1}\nchips_with_mmio: [{0: 0}]\n"
            "ethernet_connections: []\nethernet_connections_to_remote_devices: []\n"
            "harvesting:\n  0:\n    noc_translation: true\n    harvest_mask: %u\n    dram_harvesting_mask: %u\n"
            "    eth_harvesting_mask: %u\n    pcie_harvesting_mask: 2\n    l2cpu_harvesting_mask: 0\n"
            "boards:\n  - [{board_id: %llu}, {board_type: %s}, {chips: [0]}]\n",
            columns_off, (1U << TW_MAX_DRAM_BANKS) - (1U << spec->dram_banks), (1U << TW_DIE_COLUMNS) - 1, board_id,
            is_p100 ? "p100" : "p150");
}

typedef void writer(FILE *out, const tw_chip_spec *spec);

static bool write_file(const char *path, writer *write_body, const tw_chip_spec *spec) {
    FILE *out = fopen(path, "we");
    if (!out) {
        return false;
    }
    fprintf(out, HEADING "%s\n", spec->name);
    write_body(out, spec);
    return !(ferror(out) | fclose(out));
}

/* With no writer, the entry is the link. Each is renamed into place, since another process may be reading it. */
static tw_status put_entry(const char *folder, const char *name, writer *write_body, const tw_chip_spec *spec,
                           tw_error *error) {
    char path[PATH_MAX];
    char draft[PATH_MAX];
    errno = ENAMETOOLONG;
    const bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX &&
                      snprintf(draft, sizeof draft, "%s/%s.%d", folder, name, gettid()) < PATH_MAX;
    if (fits) {
        unlink(draft);
    }
    if (fits && (write_body ? write_file(draft, write_body, spec) : symlink(tw_library_file(), draft) == 0) &&
        rename(draft, path) == 0) {
        return TW_OK;
    }
    return tw_fail(error, TW_ERROR_SYSTEM, "cannot write %s in %s: %s", name, folder, strerror(errno));
}

tw_status tw_simulator_prepare(const char *chip, const char *folder, char **library, tw_error *error) {
    const tw_chip_spec *spec = NULL;
    char absolute[PATH_MAX];
    TW_TRY(tw_find_chip(chip, &spec, error));
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) || !realpath(folder, absolute)) {
        return tw_fail(error, TW_ERROR_SYSTEM, "cannot make the folder %s: %s", folder, strerror(errno));
    }
    TW_TRY(put_entry(absolute, "soc_descriptor.yaml", write_soc, spec, error));
    TW_TRY(put_entry(absolute, CLUSTER, write_cluster, spec, error));
    TW_TRY(put_entry(absolute, LIBRARY, NULL, spec, error));
    return asprintf(library, "%s/" LIBRARY, absolute) < 0 ? tw_out_of_memory(error) : TW_OK;
}

const tw_chip_spec *tw_chip_described_beside(const char *library) {
    const char *slash = strrchr(library, '/');
    char path[PATH_MAX];
    char name[32] = "";
    snprintf(path, sizeof path, "%.*s" CLUSTER, slash ? (int)(slash + 1 - library) : 0, library);
    char *text = tw_read_file(path, NULL);
    if (text) {
        sscanf(text, HEADING "%31s", name);
    }
    free(text);
    return tw_chip_spec_named(name);
}
