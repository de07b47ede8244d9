// The order of a core's output tiles.
#pragma once

#include "axes/layout.h"
#include "common/arguments.h"

namespace axes {

// Calls `visit(batch, row, column)`.
template <typename Visit>
inline void for_each_tile(const axes_shape& shape, Visit visit) {
    const auto share = tw::core_args<axes_share>();
    uint32_t column = share.first % shape.columns, row = share.first / shape.columns % shape.rows;
    uint32_t batch = share.first / shape.columns / shape.rows;
    for (uint32_t tile = 0; tile < share.tiles; ++tile) {
        visit(batch, row, column);
        if (++column == shape.columns) {
            column = 0;
            if (++row == shape.rows) {
                row = 0;
                ++batch;
            }
        }
    }
}

}  // namespace axes
