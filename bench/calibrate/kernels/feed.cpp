// Keeps CBs 0 and 1 supplied for tile_op.cpp: each holds two batches, whose elements are all the given word.
// Runtime argument: that word.
#include "timed.h"

constexpr uint32_t batch = 8;

void kernel_main() {
    for (uint32_t cb = 0; cb < 2; ++cb) {
        for (uint32_t i = 0; i < get_local_cb_interface(cb).fifo_size / sizeof(uint32_t); ++i) {
            words_at(get_write_ptr(cb))[i] = arg(0);
        }
    }
    for (uint32_t done = 0; done < transfer_count(); done += batch) {
        for (uint32_t cb = 0; cb < 2; ++cb) {
            cb_reserve_back(cb, batch);
            cb_push_back(cb, batch);
        }
    }
}
