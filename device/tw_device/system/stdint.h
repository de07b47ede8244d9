// The standard headers are borrowed from a Linux cross compiler. This folder gives them the card's integer types, in
// which uint32_t is unsigned long.
#pragma once

#include <stdint-gcc.h>
