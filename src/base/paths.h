/* Finds `device/` and `kernels/` from the library's own location, so that an installation can be moved. */
#pragma once

#include "tilewright/paths.h"

/* The absolute path of the headers that kernels include, or NULL if the installation has lost them. */
const char *tw_device_directory(void);
/* The same of the folder that holds them and the library's other files. */
const char *tw_data_directory(void);
/* The library's own absolute path, or "" if it has been deleted. */
const char *tw_library_file(void);
