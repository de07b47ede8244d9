#pragma once

#include <jansson.h>

/* A string for bytes from a kernel, which need not be UTF-8. */
json_t *tw_json_text(const char *text);
