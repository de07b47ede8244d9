// The object API's locks only inform the vendor's debugging tools. Tilewright's checker needs no such help.
#pragma once

namespace tw_device {

struct Lock {};

}  // namespace tw_device
