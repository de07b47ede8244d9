#include "host/paths.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_once_t searched = PTHREAD_ONCE_INIT;
static char device_directory[PATH_MAX], kernels_directory[PATH_MAX];

static bool try_folder(const char *folder, const char *below) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s/device/tw_abi/calls.h", folder, below) >= PATH_MAX || access(path, R_OK)) {
        return false;
    }
    return snprintf(device_directory, PATH_MAX, "%s%s/device", folder, below) < PATH_MAX &&
           snprintf(kernels_directory, PATH_MAX, "%s%s/kernels", folder, below) < PATH_MAX;
}

/* The file that holds this code: the shared library, or a program that links the static one. */
static const char *own_file(void) {
    Dl_info info;
    struct link_map *map = NULL;
    const bool found = dladdr1(device_directory, &info, (void **)&map, RTLD_DL_LINKMAP);
    return found && map->l_name[0] ? map->l_name : "/proc/self/exe";
}

/* A wheel has the folders beside the library, a build tree above it, and a prefix in share/tilewright. */
static void search(void) {
    char folder[PATH_MAX];
    if (!realpath(own_file(), folder)) {
        return;
    }
    for (char *slash = strrchr(folder, '/'); slash; slash = strrchr(folder, '/')) {
        *slash = '\0';
        if (try_folder(folder, "") || try_folder(folder, "/share/tilewright")) {
            return;
        }
    }
}

const char *tw_device_directory(void) {
    pthread_once(&searched, search);
    return device_directory[0] ? device_directory : NULL;
}

const char *tw_kernels_directory(void) { return tw_device_directory() ? kernels_directory : NULL; }
