// The compute side of what follows the product: the residual, the gate and the output's padding.
#pragma once

#include "api/compute/common.h"
#include "api/compute/eltwise_binary.h"
#include "common/arguments.h"
#include "layer_norm/steps.h"
#include "linear/product.h"

namespace linear {

// Takes a block from the product to the output's CB.
class Finisher {
public:
    Finisher(const linear_schedule& schedule, const linear_part& part)
        : part_(part),
          pages_(schedule.block_tiles),
          shape_(tw::common_args<linear_output>(tw::words_in<linear_schedule>)) {}

    // `activate()` uses the vector unit from the pack thread. It is not called where the matrix unit adds a residual.
    // `also(first, count)` finds those of the block's finished tiles at the start of Dest, and may pack them elsewhere.
    // It must leave the packer set for the output.
    template <typename Activate, typename Also>
    void finish(const Block& block, Activate activate, Also also) const {
        if constexpr (settings.residual != LINEAR_NO_RESIDUAL) {
            cb_wait_front(LINEAR_CB_RESIDUAL, pages_);
        }
        cb_reserve_back(LINEAR_CB_OUT, pages_);
        if constexpr (settings.residual >= LINEAR_VECTOR_ADD) {
            add_on_vector_unit(block, activate, also);
        } else {
            if constexpr (settings.residual == LINEAR_MATRIX_ADD) {
                add_on_matrix_unit(block);
                clear_padding(block);
                hand_over();
            } else {
                hand_over();
                activate();
                clear_padding(block);
                finish_vector_work();
            }
            pack(LINEAR_CB_OUT, block.tiles(), [&] { also(0, block.tiles()); });
        }
        cb_push_back(LINEAR_CB_OUT, pages_);
        if constexpr (settings.residual != LINEAR_NO_RESIDUAL) {
            cb_pop_front(LINEAR_CB_RESIDUAL, pages_);
        }
    }

private:
    static constexpr auto settings = tw::settings<linear_settings>();
    static constexpr bool gated = settings.residual == LINEAR_GATED_ADD;

    static void hand_over() {
        tile_regs_commit();
        tile_regs_wait();
    }

    static void finish_vector_work() { PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU)); }

    template <typename Then>
    static void pack(uint32_t cb, uint32_t tiles, Then then) {
        for (uint32_t tile = 0; tile < tiles; ++tile) {
            pack_tile(tile, cb);
        }
        then();
        tile_regs_release();
    }

    static void load(uint32_t cb, uint32_t tile, uint32_t dest) {
        reconfig_data_format_srca(cb);
        copy_init(cb);
        copy_tile(cb, tile, dest);
    }

    bool is_padded() const { return shape_.last_height != 32 || shape_.last_width != 32; }

    // Before packing, as a block float's padding shares its exponents. The threads share the vector unit's registers,
    // so this is left to the pack thread where that may be using them.
    void clear_padding(const Block& block, uint32_t tile, [[maybe_unused]] uint32_t dest) const {
        const uint32_t row = part_.first_row + block.rows.first + tile / block.columns.count;
        const uint32_t column = part_.first_column + block.columns.first + tile % block.columns.count;
        const uint32_t height = (row + 1) % shape_.matrix_rows == 0 ? shape_.last_height : 32;
        const uint32_t width = column + 1 == shape_.columns ? shape_.last_width : 32;
        if (height < 32 || width < 32) {
#if defined(TRISC_MATH) || (defined(TRISC_PACK) && defined(TW_LANES_ON_PACK_THREAD))
            if constexpr (tw::lanes::on_pack_thread == (settings.residual == LINEAR_NO_RESIDUAL)) {
                SFPU_UNARY_INIT(unused);
                tw::lanes::on_tile(dest, [&] { tw::lanes::zero_padding(height, width); });
            }
#endif
        }
    }

    void clear_padding(const Block& block) const {
        for (uint32_t tile = 0; is_padded() && tile < block.tiles(); ++tile) {
            clear_padding(block, tile, tile);
        }
    }

    static void add_on_matrix_unit(const Block& block) {
        cb_wait_front(LINEAR_CB_ZERO, 1);
        reconfig_data_format(LINEAR_CB_RESIDUAL, LINEAR_CB_ZERO);
        add_init(LINEAR_CB_RESIDUAL, LINEAR_CB_ZERO, /*acc_to_dest=*/true);
        for (uint32_t tile = 0; tile < block.tiles(); ++tile) {
            add_tiles(LINEAR_CB_RESIDUAL, LINEAR_CB_ZERO, tile, 0, tile);
        }
    }

    template <typename Activate, typename Also>
    void add_on_vector_unit(const Block& block, Activate activate, Also also) const {
        cb_reserve_back(LINEAR_CB_STAGE, pages_);
        pack_reconfig_data_format(LINEAR_CB_STAGE);
        hand_over();
        activate();
        finish_vector_work();
        pack(LINEAR_CB_STAGE, block.tiles(), [] {});
        cb_push_back(LINEAR_CB_STAGE, pages_);
        pack_reconfig_data_format(LINEAR_CB_OUT);
        cb_wait_front(LINEAR_CB_STAGE, pages_);
        if constexpr (gated) {
            cb_wait_front(LINEAR_CB_GATE, pages_);
        }
        for (uint32_t tile = 0; tile < block.tiles(); ++tile) {
            tile_regs_acquire();
            load(LINEAR_CB_RESIDUAL, tile, 0);
            load(LINEAR_CB_STAGE, tile, 1);
            if (tile == 0) {
                MATH((SFPU_UNARY_INIT(unused)));  // only now has the pack thread finished with the vector unit
            }
            if constexpr (gated) {
                load(LINEAR_CB_GATE, tile, 2);
                TW_ON_TILE(2, tw::lanes::replicate_row(0));
            }
            TW_ON_TILE(0, tw::norm::add_residual<gated, /*short_code=*/gated>(2 * tw::lanes::tile_vectors));
            if (is_padded()) {
                clear_padding(block, tile, 0);
            }
            hand_over();
            pack(LINEAR_CB_OUT, 1, [&] { also(tile, 1); });
        }
        cb_pop_front(LINEAR_CB_STAGE, pages_);
        if constexpr (gated) {
            cb_pop_front(LINEAR_CB_GATE, pages_);
        }
    }

    const linear_part& part_;
    const uint32_t pages_;  // of a block in each CB
    const linear_output shape_;
};

}  // namespace linear
