/* Where the files that come with the library are. */
#pragma once

#include "tilewright/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The absolute path of the library's kernels, or NULL if the installation has lost them. */
TW_API const char *tw_kernels_directory(void);

#ifdef __cplusplus
}
#endif
