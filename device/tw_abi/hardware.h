/* Blackhole's own sizes and addresses. Shared by kernels (C++) and the model (C). */
#pragma once

#include <stdint.h>

#define TW_L1_BYTES 0x180000U
#define TW_PRIVATE_BASE 0xFFB00000U
#define TW_DATA_MOVEMENT_RAM_BYTES 8192U
#define TW_COMPUTE_RAM_BYTES 4096U

#define TW_REGISTERS_BASE 0xFFB10000U
#define TW_WALL_CLOCK_LOW 0xFFB121F0U
#define TW_WALL_CLOCK_HIGH_NOW 0xFFB121F4U
#define TW_WALL_CLOCK_HIGH 0xFFB121F8U
#define TW_CB_REGISTERS_BASE 0xFFB40000U
#define TW_CB_REGISTERS_STRIDE 0x1000U
#define TW_CB_POPPED_OFFSET 0x20U
#define TW_CB_PUSHED_OFFSET 0x28U

#define TW_CBS 64U
#define TW_NO_CB 0xFFFFFFFFU
#define TW_SEMAPHORES 16U
#define TW_SEMAPHORE_STRIDE 16U
#define TW_MAX_DRAM_BANKS 8U
#define TW_MAX_TENSIX_CORES 140U

/* A NoC address: 36 bits within the tile, then x and y of 6 bits each; a multicast has its start corner above. */
#define TW_NOC_LOCAL_BITS 36U
#define TW_NOC_COORDINATE_BITS 6U
#define TW_NOCS 2U
#define TW_NOC_TRANSACTIONS 16U
#define TW_ANY_TRANSACTION 0xFFFFFFFFU

/* The counters of an NIU that barriers and flushes wait on. They count packets. */
typedef enum {
    TW_READS_LANDED,
    TW_WRITES_SENT,
    TW_WRITES_ACKNOWLEDGED,
    TW_POSTED_WRITES_SENT,
    TW_ATOMICS_ACKNOWLEDGED
} tw_niu_counter;
#define TW_NIU_COUNTERS 5U

/* The value of PROCESSOR_INDEX. */
typedef enum { TW_BRISC, TW_NCRISC, TW_UNPACK, TW_MATH, TW_PACK } tw_processor_kind;
#define TW_PROCESSORS_PER_CORE 5U
