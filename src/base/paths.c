#include "base/paths.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_once_t is_resolved = PTHREAD_ONCE_INIT;
static char library_file[PATH_MAX], data_directory[PATH_MAX], device_directory[PATH_MAX], kernels_directory[PATH_MAX];

/* The file that holds this code: the shared library, or a program that links the static one. */
static const char *own_file(void) {
    Dl_info info;
    struct link_map *map = NULL;
    const bool found = dladdr1(device_directory, &info, (void **)&map, RTLD_DL_LINKMAP);
    return found && map->l_name[0] ? map->l_name : "/proc/self/exe";
}

/* The build gives TW_DATA_FOLDER, which is relative to the library's own folder. */
static void resolve(const char *name, char resolved[PATH_MAX]) {
    char library[PATH_MAX];
    char path[PATH_MAX];
    if (!realpath(own_file(), library) ||
        snprintf(path, sizeof path, "%s/" TW_DATA_FOLDER "/%s", dirname(library), name) >= PATH_MAX ||
        !realpath(path, resolved)) {
        resolved[0] = '\0';
    }
}

static void resolve_folders(void) {
    if (!realpath(own_file(), library_file)) {
        library_file[0] = '\0';
    }
    resolve(".", data_directory);
    resolve("device", device_directory);
    resolve("kernels", kernels_directory);
}

const char *tw_device_directory(void) {
    pthread_once(&is_resolved, resolve_folders);
    return device_directory[0] && kernels_directory[0] ? device_directory : NULL;
}

const char *tw_data_directory(void) { return tw_device_directory() ? data_directory : NULL; }
const char *tw_kernels_directory(void) { return tw_device_directory() ? kernels_directory : NULL; }

const char *tw_library_file(void) {
    pthread_once(&is_resolved, resolve_folders);
    return library_file;
}
