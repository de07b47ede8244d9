// Consumes strips of x and of the weight, the bias, the residual and the gate.
// Produces residual + gate * activation(x @ weight + bias) with its padding zeroed, a block to a push.
#include "api/compute/common.h"
#include "api/compute/eltwise_binary.h"
#include "common/arguments.h"
#include "layer_norm/steps.h"
#include "linear/activation.h"
#include "linear/product.h"

namespace {

constexpr auto settings = tw::settings<linear_settings>();
constexpr bool gated = settings.residual == LINEAR_GATED_ADD;

// Takes a block from the product to the output's CB.
class Finisher {
public:
    Finisher(const linear_schedule& schedule, const linear_part& part)
        : part_(part),
          pages_(schedule.block_tiles),
          shape_(tw::common_args<linear_output>(tw::words_in<linear_schedule>)) {}

    void finish(const linear::Block& block) const {
        if constexpr (settings.residual != LINEAR_NO_RESIDUAL) {
            cb_wait_front(LINEAR_CB_RESIDUAL, pages_);
        }
        cb_reserve_back(LINEAR_CB_OUT, pages_);
        if constexpr (settings.residual >= LINEAR_VECTOR_ADD) {
            add_on_vector_unit(block);
        } else {
            if constexpr (settings.residual == LINEAR_MATRIX_ADD) {
                add_on_matrix_unit(block);
            }
            for (uint32_t tile = 0; is_padded() && tile < block.tiles(); ++tile) {
                clear_padding(block, tile, tile);
            }
            pack(LINEAR_CB_OUT, block.tiles());
        }
        cb_push_back(LINEAR_CB_OUT, pages_);
        if constexpr (settings.residual != LINEAR_NO_RESIDUAL) {
            cb_pop_front(LINEAR_CB_RESIDUAL, pages_);
        }
    }

private:
    static void pack(uint32_t cb, uint32_t tiles) {
        tile_regs_commit();
        tile_regs_wait();
        for (uint32_t tile = 0; tile < tiles; ++tile) {
            pack_tile(tile, cb);
        }
        tile_regs_release();
    }

    static void load(uint32_t cb, uint32_t tile, uint32_t dest) {
        reconfig_data_format_srca(cb);
        copy_init(cb);
        copy_tile(cb, tile, dest);
    }

    bool is_padded() const { return shape_.last_height != 32 || shape_.last_width != 32; }

    // Before packing, as a block float's padding shares its exponents.
    void clear_padding(const linear::Block& block, uint32_t tile, [[maybe_unused]] uint32_t dest) const {
        const uint32_t row = part_.first_row + block.rows.first + tile / block.columns.count;
        const uint32_t column = part_.first_column + block.columns.first + tile % block.columns.count;
        const uint32_t height = (row + 1) % shape_.matrix_rows == 0 ? shape_.last_height : 32;
        const uint32_t width = column + 1 == shape_.columns ? shape_.last_width : 32;
        if (height < 32 || width < 32) {
            MATH((SFPU_UNARY_INIT(unused)));
            TW_ON_TILE(dest, tw::lanes::zero_padding(height, width));
        }
    }

    static void add_on_matrix_unit(const linear::Block& block) {
        cb_wait_front(LINEAR_CB_ZERO, 1);
        reconfig_data_format(LINEAR_CB_RESIDUAL, LINEAR_CB_ZERO);
        add_init(LINEAR_CB_RESIDUAL, LINEAR_CB_ZERO, /*acc_to_dest=*/true);
        for (uint32_t tile = 0; tile < block.tiles(); ++tile) {
            add_tiles(LINEAR_CB_RESIDUAL, LINEAR_CB_ZERO, tile, 0, tile);
        }
    }

    void add_on_vector_unit(const linear::Block& block) const {
        cb_reserve_back(LINEAR_CB_STAGE, pages_);
        pack_reconfig_data_format(LINEAR_CB_STAGE);
        pack(LINEAR_CB_STAGE, block.tiles());
        cb_push_back(LINEAR_CB_STAGE, pages_);
        pack_reconfig_data_format(LINEAR_CB_OUT);
        cb_wait_front(LINEAR_CB_STAGE, pages_);
        if constexpr (gated) {
            cb_wait_front(LINEAR_CB_GATE, pages_);
        }
        MATH((SFPU_UNARY_INIT(unused)));
        for (uint32_t tile = 0; tile < block.tiles(); ++tile) {
            tile_regs_acquire();
            load(LINEAR_CB_RESIDUAL, tile, 0);
            load(LINEAR_CB_STAGE, tile, 1);
            if constexpr (gated) {
                load(LINEAR_CB_GATE, tile, 2);
                TW_ON_TILE(2, tw::lanes::replicate_row(0));
            }
            TW_ON_TILE(0, tw::norm::add_residual<gated>(2 * tw::lanes::tile_vectors));
            if (is_padded()) {
                clear_padding(block, tile, 0);
            }
            pack(LINEAR_CB_OUT, 1);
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

}  // namespace

void kernel_main() {
    const auto schedule = tw::common_args<linear_schedule>();
    const auto part = tw::core_args<linear_part>();
    compute_kernel_hw_startup<SrcOrder::Reverse>(LINEAR_CB_X, LINEAR_CB_WEIGHT, LINEAR_CB_OUT);
    const Finisher finisher(schedule, part);
    const linear::Product product(schedule, part);

    for (uint32_t first = 0; first < schedule.x_strips; first += schedule.group_strips) {
        product.group(first, [&](const linear::Block& block) {
            linear::activate(schedule.activation, block.tiles());
            finisher.finish(block);
        });
    }
}
