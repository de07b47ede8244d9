#pragma once

#include "api/compute/binary_remainder.h"
