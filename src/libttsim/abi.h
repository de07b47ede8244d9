/* The interface by which tt-metal drives the library that TT_METAL_SIMULATOR names. It calls from several threads. */
#pragma once

#include <stdint.h>

#include "tilewright/status.h"

TW_API void libttsim_init(void);
TW_API void libttsim_exit(void);
TW_API void libttsim_set_pci_dma_mem_callbacks(void (*read)(uint64_t address, void *data, uint32_t bytes),
                                               void (*write)(uint64_t address, const void *data, uint32_t bytes));
TW_API uint32_t libttsim_pci_config_rd32(uint32_t bus_device_function, uint32_t offset);
TW_API void libttsim_pci_mem_rd_bytes(uint64_t address, void *data, uint32_t bytes);
TW_API void libttsim_pci_mem_wr_bytes(uint64_t address, const void *data, uint32_t bytes);
/* Lets the chip run as far as it can, whatever the count. */
TW_API void libttsim_clock(uint32_t cycles);

/* tt-metal needs these to exist, and uses them only for other chips. They are refused. */
TW_API void libttsim_tile_rd_bytes(uint32_t x, uint32_t y, uint64_t address, void *data, uint32_t bytes);
TW_API void libttsim_tile_wr_bytes(uint32_t x, uint32_t y, uint64_t address, const void *data, uint32_t bytes);
