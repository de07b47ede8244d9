// How a sharded tensor's pages are spread. Shapes count pages; shards, and the pages within one, are row-major.
#pragma once

#include "tw_device/dataflow/accessor_limits.h"
#include "tw_device/kernel.h"

namespace tw_device {

template <typename Args>
class Distribution {
    static constexpr uint32_t most_axes = Args::rank_is_crta ? tensor_accessor::MAX_RANK : Args::RankCT;

public:
    using Shape = std::array<uint32_t, most_axes>;

    static constexpr bool is_dram = Args::is_dram, is_interleaved = !Args::is_sharded;
    static constexpr bool is_static = !Args::rank_is_crta && !Args::num_banks_is_crta && !Args::tensor_shape_is_crta &&
                                      !Args::shard_shape_is_crta && !Args::bank_coords_is_crta;
    static constexpr bool has_static_rank = Args::is_sharded && !Args::rank_is_crta;
    static constexpr bool has_static_num_banks = Args::is_sharded && !Args::num_banks_is_crta;
    static constexpr bool tensor_shape_static = has_static_rank && !Args::tensor_shape_is_crta;
    static constexpr bool shard_shape_static = has_static_rank && !Args::shard_shape_is_crta;
    static constexpr bool bank_coords_static = has_static_num_banks && !Args::bank_coords_is_crta;
    static constexpr bool shapes_static = tensor_shape_static && shard_shape_static;

    // A page's shard, and its place in that shard.
    struct Place {
        uint32_t shard, page;
    };

    constexpr explicit Distribution(const Args& args) : args_(args) {
        for (uint32_t axis = rank(); axis-- > 0;) {
            tensor_shape_[axis] = args.tensor_pages(axis);
            shard_shape_[axis] = args.shard_pages(axis);
            grid_[axis] = (tensor_shape_[axis] + shard_shape_[axis] - 1) / shard_shape_[axis];
            tensor_strides_[axis] = tensor_volume_;
            shard_strides_[axis] = shard_volume_;
            grid_strides_[axis] = shards_;
            tensor_volume_ *= tensor_shape_[axis];
            shard_volume_ *= shard_shape_[axis];
            shards_ *= grid_[axis];
        }
    }

    constexpr uint32_t rank() const { return args_.get_rank(); }
    constexpr uint32_t num_banks() const { return args_.get_num_banks(); }
    constexpr uint32_t num_shards() const { return shards_; }
    constexpr uint32_t tensor_volume() const { return tensor_volume_; }
    constexpr uint32_t shard_volume() const { return shard_volume_; }
    constexpr const Shape& tensor_shape() const { return tensor_shape_; }
    constexpr const Shape& shard_shape() const { return shard_shape_; }
    constexpr const Shape& shard_grid() const { return grid_; }
    constexpr const Shape& tensor_strides() const { return tensor_strides_; }
    constexpr const Shape& shard_strides() const { return shard_strides_; }
    constexpr const Shape& shard_grid_strides() const { return grid_strides_; }

    TW_INLINE Place place_of(uint32_t page) const {
        Place place{};
#pragma GCC unroll 8
        for (uint32_t axis = rank(); axis-- > 0;) {
            // The outermost axis does not wrap, so a page past the end stays past the end.
            const uint32_t index = axis ? page % tensor_shape_[axis] : page;
            page /= tensor_shape_[axis];
            place.shard += index / shard_shape_[axis] * grid_strides_[axis];
            place.page += index % shard_shape_[axis] * shard_strides_[axis];
        }
        return place;
    }

    // The tensor's page at a place, or tensor_volume() if the shard overhangs the tensor there.
    TW_INLINE uint32_t page_at(Place place) const {
        uint32_t page = 0;
        for (uint32_t axis = 0; axis < rank(); ++axis) {
            const uint32_t index = place.shard / grid_strides_[axis] % grid_[axis] * shard_shape_[axis] +
                                   place.page / shard_strides_[axis] % shard_shape_[axis];
            if (index >= tensor_shape_[axis]) {
                return tensor_volume_;
            }
            page += index * tensor_strides_[axis];
        }
        return page;
    }

    TW_INLINE uint32_t bank_of(uint32_t shard) const {
        return args_.resolve_shard_contiguous() ? shard / (shards_ / num_banks()) : shard % num_banks();
    }

    TW_INLINE uint32_t slot_of(uint32_t shard) const {
        return args_.resolve_shard_contiguous() ? shard % (shards_ / num_banks()) : shard / num_banks();
    }

    TW_INLINE uint16_t core_of(uint32_t bank) const {
        if constexpr (Args::bank_coords_is_crta) {
            return args_.bank_core(bank);
        } else {
            return cores_[bank];
        }
    }

private:
    // A table of its own keeps the other compile-time arguments out of the kernel's RAM.
    static constexpr auto cores_ = [] {
        std::array<uint16_t, Args::NumBanksCT> cores{};
        for (uint32_t bank = 0; bank < Args::NumBanksCT && !Args::bank_coords_is_crta; ++bank) {
            cores[bank] = Args().bank_core(bank);
        }
        return cores;
    }();

    Args args_;
    Shape tensor_shape_{}, shard_shape_{}, grid_{}, tensor_strides_{}, shard_strides_{}, grid_strides_{};
    uint32_t tensor_volume_ = 1, shard_volume_ = 1, shards_ = 1;
};

// Holds a distribution, which takes no room if it is known when the kernel is compiled.
template <typename Args, bool = Distribution<Args>::is_static>
struct HeldDistribution {
    constexpr explicit HeldDistribution(const Args& args) : value(args) {}
    Distribution<Args> value;
};

template <typename Args>
struct HeldDistribution<Args, true> {
    constexpr explicit HeldDistribution(const Args&) {}
    static constexpr Distribution<Args> value{Args()};
};

}  // namespace tw_device
