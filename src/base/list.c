#include "base/list.h"

#include <stdlib.h>
#include <string.h>

bool tw_list_grow(void *items, size_t *capacity, size_t needed, size_t item_bytes) {
    const size_t doubled = *capacity ? 2 * *capacity : 4;
    const size_t wanted = doubled > needed ? doubled : needed;
    void *memory = NULL;
    memcpy(&memory, items, sizeof memory);
    memory = reallocarray(memory, wanted, item_bytes);
    if (!memory) {
        return false;
    }
    memcpy(items, &memory, sizeof memory);
    *capacity = wanted;
    return true;
}
