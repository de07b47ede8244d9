#include "front/hw/kernels/list.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void tw_kernel_list_clear(tw_kernel_list *list) {
    tw_arena_free(&list->arena);
    *list = (tw_kernel_list){0};
}

/* NULL if there is no memory. */
static const char *keep(tw_kernel_list *list, const char *text) {
    uint32_t *number = tw_map_at(&list->arena, &list->numbers, tw_mix_text(0, text));
    if (number && !*number) {
        TW_LIST_APPEND_IN(&list->arena, &list->lines, tw_arena_copy(&list->arena, text, strlen(text) + 1));
        *number = list->arena.failed ? 0 : (uint32_t)list->lines.count;
    }
    return number && *number ? list->lines.items[*number - 1] : NULL;
}

/* A line is `id: text`. The launch message has 16 bits of the id. */
static void add_line(tw_kernel_list *list, tw_id_list *ids, const char *line) {
    char *rest = NULL;
    const uint16_t id = (uint16_t)strtoul(line, &rest, 10);
    if (rest == line || strncmp(rest, ": ", 2) != 0 || !TW_LIST_RESERVE_IN(&list->arena, &ids->by_id, id + 1U)) {
        return;
    }
    while (ids->by_id.count <= id) {
        ids->by_id.items[ids->by_id.count++] = NULL;
    }
    ids->by_id.items[id] = keep(list, rest + 2);
}

static void read_new_lines(tw_kernel_list *list, tw_id_list *ids, const char *name) {
    const char *folder = getenv("TT_METAL_LOGS_PATH");
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/generated/watcher/%s", folder && *folder ? folder : ".", name);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == ids->bytes_read) {
        return;
    }
    ids->bytes_read = status.st_size < ids->bytes_read ? 0 : ids->bytes_read; /* it has been started again */
    FILE *file = fopen(path, "re");
    if (!file) {
        return;
    }
    char *line = NULL;
    size_t room = 0;
    fseek(file, ids->bytes_read, SEEK_SET);
    for (ssize_t length = 0; (length = getline(&line, &room, file)) > 0 && line[length - 1] == '\n';) {
        line[length - 1] = '\0';
        add_line(list, ids, line);
        ids->bytes_read += length;
    }
    free(line);
    fclose(file);
}

void tw_kernel_list_update(tw_kernel_list *list) {
    read_new_lines(list, &list->binaries, "kernel_elf_paths.txt");
    read_new_lines(list, &list->sources, "kernel_names.txt");
}
