// A user's kernel on common/broadcast.h: every core of a grid offers a word, and writes out the words that it got.
#include "api/dataflow/dataflow_api.h"
#include "common/broadcast.h"

constexpr uint32_t width = get_compile_time_arg_val(0), height = get_compile_time_arg_val(1);
constexpr uint32_t slot_bytes = 16, line_bytes = width * slot_bytes;

void kernel_main() {
    // The grid lies left of the columns without workers, so its virtual coordinates have no gap.
    const uint32_t left = get_common_arg_val<uint32_t>(0), top = get_common_arg_val<uint32_t>(1);
    const uint32_t right = left + width - 1, bottom = top + height - 1, x = my_x[noc_index], y = my_y[noc_index];
    const tw_turn along = {left, y, right, y, width, width, x - left, x + 1, y, right, y};
    const tw_turn across = {x, top, x, bottom, height, height, y - top, x, y + 1, x, bottom};

    const uint32_t buffer = get_write_ptr(0);
    const tw_patch line = {(y - top) * line_bytes, line_bytes, 1, 0};
    const tw_patch own = {line.offset + (x - left) * slot_bytes, slot_bytes, 1, 0};
    auto *words = reinterpret_cast<volatile tt_l1_ptr uint32_t *>(buffer);
    words[own.offset / 4] = 100 * (y - top) + x - left;

    tw::two_hop_broadcast(
        along, across, 0, [&] { tw::multicast_patch(along, buffer + own.offset, 0, buffer, own); },
        [&] { tw::multicast_patch(across, buffer + line.offset, 0, buffer, line); });

    auto *out = reinterpret_cast<volatile tt_l1_ptr uint32_t *>(get_common_arg_val<uint32_t>(2));
    for (uint32_t i = 0; i < width * height; ++i) {
        out[i] = words[i * slot_bytes / 4];
    }
}
