/* The macros through which a launch speaks to a kernel. device/tw_device/prelude.h makes the rest from them. */
#pragma once

#include "compiler/request.h"

/* False, with errno set, if the file cannot be written. */
bool tw_prelude_write(const char *path, const tw_request *request, tw_processor_kind thread);
