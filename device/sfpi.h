// SFPI, the vendor's C++ for hand-written code on the vector unit. A vector here is a handle to 32 lanes that the chip
// holds, and each operator is one call; tw_abi/sfpi_ops.h lists them.
#pragma once

#include "tw_device/vector/sfpi_conversions.h"
#include "tw_device/vector/sfpi_functions.h"
#include "tw_device/vector/sfpi_operators.h"
#include "tw_device/vector/sfpi_registers.h"
