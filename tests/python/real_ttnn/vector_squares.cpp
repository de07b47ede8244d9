// The pack thread's own vector unit turns each float x of CB 0 into x * x + 1. Compile time: how many.
#include "api/compute/common.h"
#ifdef TRISC_PACK
#include <riscv_vector.h>
#endif

void kernel_main() {
#ifdef TRISC_PACK
    float *values = reinterpret_cast<float *>(get_local_cb_interface(0).fifo_wr_ptr << 4);
    for (size_t left = get_compile_time_arg_val(0), length = 0; left; left -= length, values += length) {
        length = __riscv_vsetvl_e32m4(left);
        const vfloat32m4_t x = __riscv_vle32_v_f32m4(values, length);
        __riscv_vse32_v_f32m4(values, __riscv_vfmacc(__riscv_vfmv_v_f_f32m4(1.0F, length), x, x, length), length);
    }
#endif
}
