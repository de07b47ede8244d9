// The NoC's sizes, and the layout of its 64-bit addresses.
#pragma once

#include "tw_abi/calls.h"
#include "tw_abi/memory_map.h"

#define NUM_NOCS 2
#define NOC_WORD_BYTES 64
#define NOC_MAX_BURST_WORDS 256
#define NOC_MAX_BURST_SIZE (NOC_MAX_BURST_WORDS * NOC_WORD_BYTES)
#define NOC_MAX_TRANSACTION_ID 15
#define NOC_MAX_TRANSACTION_ID_COUNT 255
#define NOC_UNICAST_WRITE_VC TW_UNICAST_CHANNEL
#define NOC_MULTICAST_WRITE_VC TW_MULTICAST_CHANNEL

#define NOC_L1_READ_ALIGNMENT_BYTES 16
#define NOC_L1_WRITE_ALIGNMENT_BYTES 16
#define NOC_DRAM_READ_ALIGNMENT_BYTES 64
#define NOC_DRAM_WRITE_ALIGNMENT_BYTES 16
#define L1_ALIGNMENT uint32_t(16)
#define DRAM_ALIGNMENT uint32_t(64)
#define LOG_BASE_2_OF_L1_ALIGNMENT 4
#define LOG_BASE_2_OF_DRAM_ALIGNMENT 6

#define NOC_ADDR_LOCAL_BITS TW_NOC_LOCAL_BITS
#define NOC_ADDR_NODE_ID_BITS TW_NOC_COORDINATE_BITS
#define NOC_ADDR_COORD_SHIFT TW_NOC_LOCAL_BITS
#define NOC_NODE_ID_MASK ((1ULL << TW_NOC_COORDINATE_BITS) - 1)
#define NOC_LOCAL_ADDR_MASK ((1ULL << TW_NOC_LOCAL_BITS) - 1)

#define NOC_XY_ENCODING(x, y) (uint32_t(y) << TW_NOC_COORDINATE_BITS | uint32_t(x))
#define NOC_MULTICAST_ENCODING(x_start, y_start, x_end, y_end) \
    (NOC_XY_ENCODING(x_start, y_start) << 2 * TW_NOC_COORDINATE_BITS | NOC_XY_ENCODING(x_end, y_end))
#define NOC_XY_ADDR(x, y, address) (uint64_t{NOC_XY_ENCODING(x, y)} << TW_NOC_LOCAL_BITS | uint64_t(address))
#define NOC_MULTICAST_ADDR(x_start, y_start, x_end, y_end, address) \
    (uint64_t{NOC_MULTICAST_ENCODING(x_start, y_start, x_end, y_end)} << TW_NOC_LOCAL_BITS | uint64_t(address))

#define NOC_LOCAL_ADDR_OFFSET(address) ((address)&NOC_LOCAL_ADDR_MASK)
#define NOC_LOCAL_ADDR(address) NOC_LOCAL_ADDR_OFFSET(address)
#define NOC_UNICAST_ADDR_X(address) ((address) >> TW_NOC_LOCAL_BITS & NOC_NODE_ID_MASK)
#define NOC_UNICAST_ADDR_Y(address) NOC_UNICAST_ADDR_X((address) >> TW_NOC_COORDINATE_BITS)

// Virtual coordinates are the same on both NoCs.
#define NOC_X(x) (x)
#define NOC_Y(y) (y)
#define DYNAMIC_NOC_X(noc, x) (x)
#define DYNAMIC_NOC_Y(noc, y) (y)
