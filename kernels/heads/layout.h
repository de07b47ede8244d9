// What the planner of split_heads and merge_heads tells its kernel.
#pragma once

#include <stdint.h>

enum { HEADS_CB_STAGE };  // one CB for each processor, from this number on
enum { HEADS_STAGE_TILES = 16 };

enum { HEADS_FROM_BANKS, HEADS_FROM_SHARDS, HEADS_FROM_DRAM };

typedef struct {
    uint32_t source;  // HEADS_FROM_*
    uint32_t outputs;
    uint32_t to_dram;  // any output, whose coordinates would then differ by NoC
    uint32_t tile_bytes;
} heads_settings;

// `reciprocal` is (2^32 - 1) / count: a division instruction would take longer than sending the tile.
typedef struct {
    uint32_t count, reciprocal;
} heads_axis;

// Tile [batch][major][output][minor][depth] of the source is tile [batch][minor][major][depth] of that output.
typedef struct {
    heads_axis major, minor, depth;
    uint32_t tiles;
    uint32_t tiles_across, shard_tiles_across;
} heads_shape;

// A core's shard, or with one row a processor's run of DRAM pages.
typedef struct {
    uint32_t first_tile, rows, columns;
} heads_share;
