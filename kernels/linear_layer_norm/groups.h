// The kernels of linear_layer_norm take turns: the product of a group of rows, then the LayerNorm of those rows.
// The first is linear with a residual, whose result is h. To the LayerNorm, a copy of that in fp32 is x.
#pragma once

#include "common/arguments.h"
#include "common/strips.h"
#include "linear_layer_norm/layout.h"

namespace linear {

inline constexpr auto norm_settings = tw::settings<linear_norm_settings>().norm;
// Of the compute kernel and the writer.
constexpr uint32_t linear_common_words = tw::words_in<linear_schedule> + tw::words_in<linear_output>;

// Calls `visit(first_strip, rows)` for each group. The rows count within the core's part, and may be none.
template <typename Visit>
inline void for_groups(const linear_schedule& schedule, const linear_part& part, Visit visit) {
    const tw::Deal strips(part.rows, schedule.x_strips);
    for (uint32_t first = 0; first < schedule.x_strips; first += schedule.group_strips) {
        const tw::Lines last = strips[tw::least(first + schedule.group_strips, schedule.x_strips) - 1];
        visit(first, tw::Lines{strips[first].first, last.first + last.count - strips[first].first});
    }
}

}  // namespace linear
