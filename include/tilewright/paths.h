/* Where the files that come with the library are. */
#pragma once

#include "tilewright/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The absolute path of the library's kernels, or NULL if the installation has lost them. */
TW_API const char *tw_kernels_directory(void);
/* Where built kernels are kept: TILEWRIGHT_CACHE, or tilewright/ in the user's cache folder. For tw_text_free; NULL if
 * there is none. */
TW_API char *tw_cache_directory(void);

#ifdef __cplusplus
}
#endif
