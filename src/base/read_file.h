#pragma once

#include <stddef.h>

/* A regular file's bytes with a zero after them, to be freed; or NULL, with errno set. `bytes` may be NULL.
 * A pipe or a device is not waited for. */
char *tw_read_file(const char *path, size_t *bytes);
