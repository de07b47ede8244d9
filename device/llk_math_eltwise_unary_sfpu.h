#pragma once

#include "tw_device/vector/sfpu_calls.h"
