// The order of work, which the three kernels of attention follow together.
#pragma once

#include "attention/layout.h"
#include "common/arguments.h"
#include "common/numbers.h"

namespace attention {

constexpr auto settings = tw::settings<attention_settings>();
constexpr bool precise = settings.precise, masked = settings.mask != ATTENTION_NO_MASK;
constexpr uint32_t out_tiles = ATTENTION_OUT_TILES(precise);

// A block or a chunk.
struct Keys {
    uint32_t first, count;

    uint32_t end() const { return first + count; }
};

// A unit's rows are ordered by position and then by head, so that those of a pass see about as many keys.
struct Pass {
    const attention_shape& shape;
    uint32_t batch, key_head;
    uint32_t first_row, rows;  // this core's, which lie a team apart; it may have none
    uint32_t keys;             // that any member needs

    uint32_t unit_row(uint32_t row) const { return first_row + row * shape.team_size; }
    uint32_t position(uint32_t row) const { return unit_row(row) / shape.head_group; }
    uint32_t query_head(uint32_t row) const { return key_head * shape.head_group + unit_row(row) % shape.head_group; }
    uint32_t reach(uint32_t row) const { return shape.causal ? tw::least(position(row) + 1, keys) : keys; }
    bool ends_in(uint32_t row, Keys block) const { return reach(row) <= block.end(); }

    // Calls `work(row, those of the keys that it sees)` for the rows that see any.
    template <typename Work>
    void for_each_row(Keys all, Work work) const {
        for (uint32_t row = 0; row < rows; ++row) {
            if (const uint32_t end = reach(row); end > all.first) {
                work(row, Keys{all.first, tw::least(all.count, end - all.first)});
            }
        }
    }
};

// Passes are of about one size, as a short one would wait for its keys.
inline uint32_t even_part(uint32_t steps, uint32_t most) {
    return steps <= most ? steps : tw::divide_up(steps, tw::divide_up(steps, most));
}

template <typename Work>
inline void for_each_pass(const attention_shape& shape, Work work) {
    attention_share left = tw::core_args<attention_share>();
    const uint32_t unit_rows = shape.queries.tiles * shape.head_group;
    while (left.steps > 0) {
        const uint32_t steps = even_part(tw::least(left.steps, shape.unit_steps - left.step), shape.pass_rows);
        const uint32_t end = (left.step + steps) * shape.team_size;
        const uint32_t rows = steps - (end - shape.team_size + left.member >= unit_rows);
        const uint32_t reach = shape.causal ? (tw::least(end, unit_rows) - 1) / shape.head_group + 1 : ~0U;
        work(Pass{shape, left.batch, left.head, left.step * shape.team_size + left.member, rows,
                  tw::least(reach, shape.keys.tiles)});
        left.steps -= steps;
        left.step += steps;
        if (left.step == shape.unit_steps) {
            left.step = 0;
            if (++left.head == shape.key_heads) {
                left.head = 0;
                ++left.batch;
            }
        }
    }
}

template <typename Work>
inline void for_each_part(Keys whole, uint32_t most, Work work) {
    for (uint32_t first = whole.first; first < whole.end(); first += most) {
        work(Keys{first, tw::least(whole.end() - first, most)});
    }
}

}  // namespace attention
