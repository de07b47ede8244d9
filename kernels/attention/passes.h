// The order of work, which the three kernels of attention follow together.
#pragma once

#include "attention/layout.h"
#include "common/arguments.h"
#include "common/numbers.h"

namespace attention {

constexpr auto settings = tw::settings<attention_settings>();
constexpr bool masked = settings.mask != ATTENTION_NO_MASK;

// Rows of queries of one head.
using Pass = attention_share;

struct Block {
    uint32_t first, keys;
    bool last;
};

template <typename Work>
inline void for_each_pass(const attention_shape& shape, Work work) {
    Pass pass = tw::core_args<attention_share>();
    for (uint32_t left = pass.rows; left > 0; left -= pass.rows) {
        pass.rows = tw::least(tw::least(left, shape.pass_rows), shape.queries.tiles - pass.row);
        work(pass);
        pass.row += pass.rows;
        if (pass.row == shape.queries.tiles) {
            pass.row = 0;
            if (++pass.head == shape.heads) {
                pass.head = 0;
                ++pass.batch;
            }
        }
    }
}

template <typename Work>
inline void for_each_block(const attention_shape& shape, Work work) {
    for (uint32_t first = 0; first < shape.keys.tiles; first += shape.block_keys) {
        const uint32_t left = shape.keys.tiles - first;
        work(Block{first, tw::least(left, shape.block_keys), left <= shape.block_keys});
    }
}

// A single block stays in L1 for both sweeps.
inline bool keys_stream(const attention_shape& shape) { return shape.keys.tiles > shape.block_keys; }

}  // namespace attention
