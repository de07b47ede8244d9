#include "finding/json_text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

json_t *tw_json_text(const char *text) {
    errno = 0;
    json_t *string = json_string(text);
    char *ascii = string || errno == ENOMEM ? NULL : strdup(text);
    for (char *at = ascii; at && *at; ++at) {
        *at = (char)(*at & 0x80 ? '?' : *at);
    }
    string = ascii ? json_string(ascii) : string;
    free(ascii);
    return string;
}
