/* Which files a kernel id stands for. tt-metal appends a line for each kernel that it builds to two lists under
 * generated/watcher. Another process in the same folder can spoil them, so an answer is only a lead. */
#pragma once

#include "base/list.h"
#include "base/map.h"

typedef struct {
    long bytes_read;
    TW_LIST(const char *) by_id; /* NULL where there is no line */
} tw_id_list;

/* A zeroed one is empty. */
typedef struct {
    tw_arena arena;
    tw_map numbers; /* of equal lines, which are kept once */
    TW_LIST(const char *) lines;
    tw_id_list binaries, sources;
} tw_kernel_list;

void tw_kernel_list_clear(tw_kernel_list *list);

/* Reads the lines that have been added. */
void tw_kernel_list_update(tw_kernel_list *list);

/* NULL if the list has no such id. A compute kernel has three binaries, with ':' between them. */
static inline const char *tw_listed_for(const tw_id_list *list, uint32_t id) {
    return id < list->by_id.count ? list->by_id.items[id] : NULL;
}
