/* Where the API front end puts things. Shared by kernels (C++) and the front end (C).
 *
 * L1 is laid out as on the card, except that code does not occupy it: one read-only copy serves every core. */
#pragma once

#include "tw_abi/hardware.h"

#define TW_ZEROS_BASE 0x34E0U
#define TW_ZEROS_BYTES 512U

#define TW_SEMAPHORE_BASE 0x9F00U

/* One slot for each kernel of a core, in the order BRISC, NCRISC, compute: its own arguments, then the common ones. */
#define TW_ARGUMENTS_BASE 0xA000U
#define TW_MAX_ARGUMENTS 4096U
#define TW_MAX_COMMON_ARGUMENTS 1024U
#define TW_ARGUMENT_SLOT_BYTES (4U * (TW_MAX_ARGUMENTS + TW_MAX_COMMON_ARGUMENTS))
#define TW_ARGUMENTS_END (TW_ARGUMENTS_BASE + 3U * TW_ARGUMENT_SLOT_BYTES)

/* Where CBs start unless the device was opened with a smaller worker_l1_size. */
#define TW_L1_UNRESERVED_BASE 0x1B480U

/* Instructions and string literals. */
#define TW_CODE_BASE 0x10000000U
#define TW_MAX_CODE_BYTES 0x400000U

/* Private RAM: a tw_firmware, then as much as the card's firmware leaves: the kernel's static data, with the stack
 * coming down from the top to meet it. */
#define TW_FIRMWARE_BYTES 0x1000U
#define TW_DATA_BASE (TW_PRIVATE_BASE + TW_FIRMWARE_BYTES)

/* Compute threads hold addresses and sizes of CBs in units of 1 << TW_COMPUTE_CB_SHIFT bytes. */
#define TW_COMPUTE_CB_SHIFT 4U

/* One processor's view of a CB, under the vendor's field names. Push, pop and pack update it; kernels may too. */
typedef struct tw_cb_interface {
    uint32_t fifo_size;
    uint32_t fifo_limit; /* one past the end */
    uint32_t fifo_page_size;
    uint32_t fifo_num_pages;
    uint32_t fifo_rd_ptr;
    uint32_t fifo_wr_ptr;
    uint16_t tiles_acked;
    uint16_t tiles_received;
    uint32_t fifo_wr_tile_ptr; /* offset from fifo_wr_ptr of the next tile packed in order */
} tw_cb_interface;

/* What the launch leaves at TW_PRIVATE_BASE. Coordinates are virtual; a bank's are y << 6 | x. */
typedef struct tw_firmware {
    tw_cb_interface cbs[TW_CBS];
    uint8_t my_x[TW_NOCS];
    uint8_t my_y[TW_NOCS];
    uint8_t logical_x;
    uint8_t logical_y;
    uint16_t reserved;
    uint16_t dram_bank_xy[TW_NOCS][TW_MAX_DRAM_BANKS];
    uint16_t l1_bank_xy[TW_MAX_TENSIX_CORES];
} tw_firmware;

#define TW_ARGUMENT_SLOT(kind) \
    (TW_ARGUMENTS_BASE + TW_ARGUMENT_SLOT_BYTES * ((uint32_t)(kind) < 2U ? (uint32_t)(kind) : 2U))
