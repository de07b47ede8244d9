// A mark of up to four characters. A deadlock's report shows each processor's last one.
#pragma once

#include "tw_device/call.h"

namespace tw_device {

consteval uint32_t waypoint_word(const char* text) {
    uint32_t word = 0;
    for (uint32_t i = 0; i < 4 && text[i]; ++i) {
        word |= uint32_t{static_cast<uint8_t>(text[i])} << 8 * i;
    }
    return word;
}

}  // namespace tw_device

#define WAYPOINT(text) TW_CALL(WAYPOINT, ::tw_device::waypoint_word(text))
