/* How attention is cut into teams, passes, blocks and chunks. kernels/attention/layout.h explains those words. */
#pragma once

#include "attention/layout.h"
#include "ops/builder.h"

typedef struct {
    attention_settings settings;
    attention_shape shape; /* without the split's part */
    uint32_t units, phases;
    tw_dtype dtype, mask_dtype;
    bool keys_in_dram, mask_in_dram;
} tw_attention_work;

typedef struct {
    attention_shape shape;
    uint32_t team_width, team_height;
    uint32_t teams, team_steps; /* the most steps that a team has, if all cost the same */
    uint32_t ring_chunks;       /* of keys, and of values */
    bool links_packets;         /* of a multicast, for which each processor must keep to one NoC */
    bool keeps_to_units; /* no team's steps run on into another unit, which would cost it one more sweep over keys */
} tw_attention_split;

typedef struct {
    tw_dtype dtype;
    uint64_t tiles;
} tw_attention_buffer;

/* Fills `buffers` by the CBs' numbers, and returns their bytes. */
uint64_t tw_attention_buffers(const tw_attention_work *work, const tw_attention_split *split,
                              tw_attention_buffer buffers[ATTENTION_CBS]);

/* The split that is estimated to be the fastest of those that fit L1, or else the smallest. */
tw_attention_split tw_choose_attention_split(const tw_builder *builder, const tw_attention_work *work);

typedef struct {
    uint32_t x, y, width, height;
} tw_team_place;

tw_team_place tw_place_of_team(const tw_target *target, const tw_attention_split *split, uint32_t team);

/* Deals the steps of all units into runs of about the same cost. Returns how many teams get one. */
uint32_t tw_deal_steps(const tw_attention_work *work, const tw_attention_split *split, tw_share runs[TW_MAX_CORES]);
