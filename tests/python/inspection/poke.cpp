// Stores one byte at an address of its own L1.
#include "api/dataflow/dataflow_api.h"

void kernel_main() { *reinterpret_cast<volatile uint8_t *>(get_arg_val<uint32_t>(0)) = 0x47; }
