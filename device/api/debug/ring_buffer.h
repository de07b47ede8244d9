// The watcher's ring buffer is refused only in a build for the watcher.
#pragma once

#include "api/debug/assert.h"

#define WATCHER_RING_BUFFER_PUSH(value) TW_REFUSE_IF(ASSERT_ENABLED, "WATCHER_RING_BUFFER_PUSH")
