// Which of two operands goes to SrcA. A matmul and a row sum want the second there.
#pragma once

#include <stdint.h>

namespace ckernel {

enum class SrcOrder : uint8_t { Regular, Reverse };

}  // namespace ckernel
