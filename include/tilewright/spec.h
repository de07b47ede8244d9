/* What a tensor is, apart from its address and contents: a plain value, valid for a card as for the model. */
#pragma once

#include <stddef.h>

#include "tilewright/cores.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TW_MAX_RANK = 8, TW_TILE = 32, TW_MAX_ACCESSOR_ARGS = 96 };

/* Of pages, in bytes. */
enum { TW_L1_ALIGNMENT = 16, TW_DRAM_ALIGNMENT = 64 };

/* The values are the vendor's DataFormat codes. */
typedef enum {
    TW_FLOAT32 = 0,
    TW_BFLOAT16 = 5,
    TW_BFLOAT8_B = 6,
    TW_BFLOAT4_B = 7,
    TW_INT32 = 8,
    TW_UINT16 = 9,
    TW_UINT32 = 24,
    TW_UINT8 = 30
} tw_dtype;

typedef enum { TW_TILE_LAYOUT, TW_ROW_MAJOR_LAYOUT } tw_layout;
typedef enum { TW_DRAM, TW_L1 } tw_buffer_type;
typedef enum { TW_INTERLEAVED, TW_HEIGHT_SHARDED, TW_WIDTH_SHARDED, TW_BLOCK_SHARDED } tw_memory_layout;

/* All zeros is interleaved DRAM. */
typedef struct {
    tw_buffer_type buffer;
    tw_memory_layout layout;
    uint32_t shard_height, shard_width; /* in elements */
    bool shards_by_columns;
    tw_core_set shard_grid; /* in DRAM, bank b is core (b, 0) */
} tw_memory_config;

typedef struct {
    uint32_t rank;
    uint32_t shape[TW_MAX_RANK];
    tw_dtype dtype;
    tw_layout layout;
    tw_memory_config memory;
} tw_tensor_spec;

/* How fast the chip is, for choosing among plans. Times are in cycles, and rates in bytes a cycle. */
typedef struct {
    double link_rate, dram_bank_rate, unpack_rate;
    double packet_bytes;
    double ring_x, ring_y;           /* the routers round each ring of the torus */
    double l1_trip, dram_trip;       /* of one small read, there and back */
    double least_dram_read;          /* that a bank is busy with a read */
    double read_issue;               /* from one read of a processor to its next */
    double reserve, reserve_per_hop; /* of a multicast's path */
    double call;                     /* a processor's time for a call on a CB */
    double compute_start;
    double most_unpack, matmul_phase, matmul_call; /* for a tile */
    double vector_tile;                            /* the SFPU's sum of two fp32 tiles */
} tw_rates;

/* The chip as a planner needs to know it. */
typedef struct {
    uint32_t grid_x, grid_y;
    uint8_t noc_x[16], noc_y[16]; /* virtual coordinate of each logical column and row */
    uint32_t dram_banks;
    uint32_t l1_free_bytes; /* on each core, between the first CB address and the lowest L1 tensor */
    const tw_rates *rates;  /* NULL for those of the timing model */
} tw_target;

/* How a tensor is cut into pages. Leading dimensions count as rows. */
typedef struct {
    uint32_t page_bytes;
    uint32_t aligned_page_bytes; /* the stride within a bank */
    uint32_t page_rows, page_columns;
    uint32_t shard_page_rows, shard_page_columns; /* 0 if interleaved */
    uint32_t banks;                               /* those that the tensor is spread over */
    uint32_t bank_bytes;                          /* what it takes in each */
} tw_paging;

TW_API const char *tw_dtype_name(tw_dtype dtype);
TW_API uint32_t tw_tile_bytes(tw_dtype dtype);
/* Of one element on the host's side, where a block float is a float. Both sizes are 0 for an unknown type. */
TW_API uint32_t tw_element_bytes(tw_dtype dtype);
/* The product of the logical shape. */
TW_API size_t tw_spec_elements(const tw_tensor_spec *spec);
/* Refuses a spec that no tensor can have. */
TW_API tw_status tw_spec_paging(const tw_tensor_spec *spec, const tw_target *target, tw_paging *paging,
                                tw_error *error);
/* The core of each bank of a valid sharded spec; shard s, counted row-major, is on core s. Returns how many. */
TW_API uint32_t tw_spec_shard_cores(const tw_tensor_spec *spec, tw_core cores[TW_MAX_CORES]);
/* The compile-time words of TensorAccessorArgs for a valid spec, or for an absent tensor if NULL. Returns how many. */
TW_API uint32_t tw_spec_accessor_args(const tw_tensor_spec *spec, const tw_target *target,
                                      uint32_t words[TW_MAX_ACCESSOR_ARGS]);

#ifdef __cplusplus
}
#endif
