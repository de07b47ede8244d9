// Adds 1 to each word of one row of a row-major int32 tensor, in place.
// Compile time: the tensor's accessor. Common runtime: its address, words in a row. Runtime: the row.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
    const uint32_t words = get_common_arg_val<uint32_t>(1);
    const uint32_t row = get_arg_val<uint32_t>(0);
    const uint32_t scratch = get_write_ptr(0);

    noc_async_read(tensor.get_noc_addr(row), scratch, 4 * words);
    noc_async_read_barrier();
    for (uint32_t i = 0; i < words; ++i) {
        reinterpret_cast<volatile tt_l1_ptr int32_t *>(scratch)[i] += 1;
    }
    noc_async_write(scratch, tensor.get_noc_addr(row), 4 * words);
    noc_async_write_barrier();
}
