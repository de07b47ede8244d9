// Splits or merges heads, which permutes whole tiles. It runs on both data-movement processors.
// Consumes tensor 0. Produces the tensors from 1 on.
//
// A source in L1 is never read: each core sends the tiles that it holds, each on the NoC with the shorter way.
#include "api/dataflow/dataflow_api.h"
#include "api/tensor/noc_traits.h"

#include "common/arguments.h"
#include "common/numbers.h"
#include "common/routes.h"
#include "heads/layout.h"

namespace {

constexpr auto settings = tw::settings<heads_settings>();
constexpr uint32_t tile_bytes = settings.tile_bytes;

// Removes the index along `axis` from the low end of `position`, and returns it.
FORCE_INLINE uint32_t take(uint32_t& position, heads_axis axis) {
    uint32_t quotient = (uint64_t{position} * axis.reciprocal) >> 32;
    uint32_t index = position - quotient * axis.count;
    if (index >= axis.count) {
        index -= axis.count;
        ++quotient;
    }
    position = quotient;
    return index;
}

// On a single virtual channel, a packet that waits for a busy link would hold up those that go elsewhere.
FORCE_INLINE void send(uint32_t address, uint64_t place, uint32_t number) {
    noc_async_write<tile_bytes>(address, place, tile_bytes, noc_index, number % tw::unicast_channels);
}

// The outputs from `index` on. Each has an accessor of its own type.
template <uint32_t index>
struct Outputs {
    const decltype(tw::tensor<1 + index>()) first = tw::tensor<1 + index>();
    const Outputs<index + 1> rest{};

    FORCE_INLINE uint64_t place_of(uint32_t output, uint32_t page) const {
        if constexpr (index + 1 < settings.outputs) {
            if (output != index) {
                return rest.place_of(output, page);
            }
        }
        return first.get_noc_addr(page);
    }
};

template <>
struct Outputs<settings.outputs> {};

// The arguments, read once: they are in L1, where each load is slow.
struct Mover {
    const heads_shape shape = tw::common_args<heads_shape>();
    const uint32_t source = tw::address<0>();
    const Outputs<0> outputs{};
    const tw::Compass compass;

    FORCE_INLINE uint64_t place_of(uint32_t tile) const {
        const uint32_t depth = take(tile, shape.depth);
        const uint32_t minor = take(tile, shape.minor);
        const uint32_t output = tile % settings.outputs;
        tile /= settings.outputs;
        const uint32_t major = take(tile, shape.major);
        const uint32_t page =
            ((tile * shape.minor.count + minor) * shape.major.count + major) * shape.depth.count + depth;
        return outputs.place_of(output, page);
    }

    // `slot` counts the tiles in this core's L1.
    FORCE_INLINE void send_local(uint32_t tile, uint32_t slot) const {
        const uint64_t place = place_of(tile);
        if ((settings.to_dram ? slot % 2 : compass.shorter_noc(place, slot % 2)) == noc_index) {
            send(source + slot * tile_bytes, place, slot / 2);
        }
    }
};

// The host shuffles the banks over the cores, in an order that a planner cannot know.
uint32_t own_bank() {
    const uint64_t here = get_noc_addr(my_x[noc_index], my_y[noc_index], 0);
#pragma GCC unroll 140
    for (uint32_t bank = 0; bank < NUM_L1_BANKS; ++bank) {
        if (get_noc_addr_from_bank_id<false>(bank, 0) == here) {
            return bank;
        }
    }
    return UINT32_MAX;
}

void send_bank(const Mover& mover) {
    for (uint32_t tile = own_bank(), slot = 0; tile < mover.shape.tiles; tile += NUM_L1_BANKS, ++slot) {
        mover.send_local(tile, slot);
    }
}

void send_shard(const Mover& mover, const heads_share& shard) {
    for (uint32_t row = 0; row < shard.rows; ++row) {
        for (uint32_t column = 0; column < shard.columns; ++column) {
            mover.send_local(shard.first_tile + row * mover.shape.tiles_across + column,
                             row * mover.shape.shard_tiles_across + column);
        }
    }
}

void relay_from_dram(const Mover& mover, const heads_share& run) {
    const auto source = tw::tensor<0>();
    const uint32_t stage = get_write_ptr(HEADS_CB_STAGE + noc_index);
    const uint32_t end = run.first_tile + run.columns;
    for (uint32_t first = run.first_tile; first < end; first += HEADS_STAGE_TILES) {
        const uint32_t count = tw::least(end - first, HEADS_STAGE_TILES);
        noc_async_writes_flushed();
        for (uint32_t i = 0; i < count; ++i) {
            noc_async_read<tile_bytes>(source.get_noc_addr(first + i), stage + i * tile_bytes, tile_bytes);
        }
        noc_async_read_barrier();
        for (uint32_t i = 0; i < count; ++i) {
            send(stage + i * tile_bytes, mover.place_of(first + i), i);
        }
    }
}

}  // namespace

void kernel_main() {
    const Mover mover;
    if constexpr (settings.source == HEADS_FROM_BANKS) {
        send_bank(mover);
    } else if constexpr (settings.source == HEADS_FROM_SHARDS) {
        send_shard(mover, tw::core_args<heads_share>());
    } else {
        relay_from_dram(mover, tw::core_args<heads_share>());
    }
    noc_async_write_barrier();
}
