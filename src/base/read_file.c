#include "base/read_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 64 << 20 };

static char *read_all(int descriptor, size_t *bytes) {
    struct stat status;
    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES) {
        errno = EFBIG;
        return NULL;
    }
    char *contents = malloc((size_t)status.st_size + 1);
    const ssize_t got = contents ? read(descriptor, contents, (size_t)status.st_size) : -1;
    if (got < 0) {
        free(contents);
        return NULL;
    }
    contents[got] = '\0';
    if (bytes) {
        *bytes = (size_t)got;
    }
    return contents;
}

char *tw_read_file(const char *path, size_t *bytes) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return NULL;
    }
    char *contents = read_all(descriptor, bytes);
    close(descriptor);
    return contents;
}
