// One processor pushes a page after a delay, and the other waits for it and so ends last.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    if constexpr (get_compile_time_arg_val(0)) {
        for (uint32_t left = get_arg_val<uint32_t>(0); left > 0; --left) {
            asm volatile("nop");
        }
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);
    } else {
        cb_wait_front(0, 1);
        for (uint32_t left = 30; left > 0; --left) {
            asm volatile("nop");
        }
        cb_pop_front(0, 1);
    }
}
