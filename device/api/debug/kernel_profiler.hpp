// Named zones, which last to the end of their scope and appear in the profile and the trace.
#pragma once

#include "tw_device/call.h"

namespace tw_device {

struct Zone {
    TW_INLINE explicit Zone(const char* name) { TW_CALL(ZONE_BEGIN, reinterpret_cast<uint32_t>(name)); }
    TW_INLINE ~Zone() { TW_CALL(ZONE_END); }
};

}  // namespace tw_device

#define TW_ZONE_VARIABLE(number) tw_zone_##number
#define TW_ZONE(name, number) const ::tw_device::Zone TW_ZONE_VARIABLE(number)(name);

#define DeviceZoneScopedN(name) TW_ZONE(name, __COUNTER__)
#define DeviceZoneScopedMainN(name) DeviceZoneScopedN(name)
#define DeviceZoneScopedSumN1(name) DeviceZoneScopedN(name)
#define DeviceZoneScopedSumN2(name) DeviceZoneScopedN(name)

TW_REFUSED_FUNCTION(DeviceTimestampedData)
TW_REFUSED_FUNCTION(DeviceRecordEvent)
