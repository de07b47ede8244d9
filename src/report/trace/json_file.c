#include "report/trace/json_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

static tw_status cannot_write(const char *path, tw_error *error) {
    return tw_fail(error, TW_ERROR_SYSTEM, "%s cannot be written: %s", path, strerror(errno));
}

/* The draft lies beside the file that a link leads to, under a name that fits however long that file's is. */
static bool choose_names(tw_json_file *file, const char *path, bool exists) {
    if (exists ? !realpath(path, file->target) : snprintf(file->target, PATH_MAX, "%s", path) >= PATH_MAX) {
        return false;
    }
    const char *slash = strrchr(file->target, '/');
    const int folder_bytes = slash ? (int)(slash + 1 - file->target) : 0;
    snprintf(file->draft, sizeof file->draft, "%.*s.tilewright-%d", folder_bytes, file->target, (int)gettid());
    return true;
}

tw_status tw_json_open(tw_json_file *file, const char *path, tw_error *error) {
    *file = (tw_json_file){0};
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s is not a regular file", path);
    }
    if ((exists && access(path, W_OK) != 0) || !choose_names(file, path, exists)) {
        return cannot_write(path, error);
    }
    file->out = fopen(file->draft, "we");
    if (!file->out) {
        return cannot_write(path, error);
    }
    if (exists) {
        fchmod(fileno(file->out), old.st_mode & ACCESSPERMS);
    }
    return TW_OK;
}

tw_status tw_json_close(tw_json_file *file, const char *path, tw_error *error) {
    const bool had_error = ferror(file->out);
    const bool written = fclose(file->out) == 0 && !had_error;
    tw_status status = written && file->failed ? tw_out_of_memory(error) : TW_OK;
    if (status == TW_OK && (!written || rename(file->draft, file->target) != 0)) {
        status = cannot_write(path, error);
    }
    if (status != TW_OK) {
        remove(file->draft);
    }
    return status;
}

void tw_json_raw(tw_json_file *file, const char *text) {
    fputs(text, file->out);
    file->has_items = false;
}

static int write_escaped(const char *bytes, size_t count, void *out) {
    for (size_t i = 0; i < count; ++i) {
        if (bytes[i] == '<') {
            fputs_unlocked("\\u003c", out);
        } else {
            fputc_unlocked(bytes[i], out);
        }
    }
    return 0;
}

void tw_json_item(tw_json_file *file, json_t *value) {
    if (file->has_items) {
        fputs(",\n", file->out);
    }
    file->has_items = true;
    const size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    file->failed |= !value || json_dump_callback(value, write_escaped, file->out, flags) != 0;
    json_decref(value);
}
