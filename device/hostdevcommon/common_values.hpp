// The usual values of a semaphore that serves as a flag.
#pragma once

#include <stdint.h>

constexpr uint32_t INVALID = 0;
constexpr uint32_t VALID = 1;
