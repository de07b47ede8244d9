#include "support/kernel_workshop.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/numbers.h"
#include "compiler/cache/files.h"

static const char COUNTING_COMPILER[] = "#!/bin/sh\nprintf . >> \"$0.runs\"\nexec riscv64-unknown-elf-g++ \"$@\"\n";

const char *workshop_path(workshop *shop, const char *name) {
    char *path = shop->paths[shop->next_path++ % TW_COUNT_OF(shop->paths)];
    stpcpy(stpcpy(stpcpy(path, shop->folder), "/"), name);
    return path;
}

const char *workshop_write(workshop *shop, const char *name, const char *text) {
    char *path = (char *)workshop_path(shop, name);
    char *slash = strrchr(path, '/');
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
    assert_true(tw_write_file(path, text, strlen(text)));
    return path;
}

void workshop_restart(workshop *shop, const char *script) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", shop->folder, script ? "stand-in" : "counting");
    if (script || access(path, F_OK)) {
        const char *text = script ? script : COUNTING_COMPILER;
        assert_true(tw_write_file(path, text, strlen(text)));
        assert_int_equal(chmod(path, S_IRWXU), 0);
    }
    tw_compiler_destroy(shop->compiler);
    assert_int_equal(tw_compiler_create(tw_chip_spec_at(0), path, &shop->compiler, NULL), TW_OK);
}

int workshop_open(void **state) {
    workshop *shop = calloc(1, sizeof *shop);
    assert_non_null(shop);
    *shop = (workshop){.folder = "/tmp/tilewright-test-XXXXXX",
                       .kernel = {.kind = TW_KERNEL_RISCV_1, .cores.count = 1},
                       .format = {.dtype = TW_BFLOAT16, .page_bytes = 2048}};
    assert_non_null(mkdtemp(shop->folder));
    setenv("TILEWRIGHT_CACHE", workshop_path(shop, "cache"), 1);
    workshop_restart(shop, NULL);
    *state = shop;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

int workshop_close(void **state) {
    workshop *shop = *state;
    tw_compiler_destroy(shop->compiler);
    const int result = nftw(shop->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(shop);
    return result;
}

tw_status workshop_build(workshop *shop) {
    const tw_circular_buffer cb = {.cores.count = 1, .formats = &shop->format, .formats_count = 1};
    const tw_program program = {.kernels = &shop->kernel, .kernels_count = 1, .cbs = &cb, .cbs_count = 1};
    return tw_compiler_build(shop->compiler, &program, &shop->built, &shop->error);
}

tw_status workshop_build_text(workshop *shop, const char *text) {
    shop->kernel.source = text;
    shop->kernel.source_is_text = true;
    return workshop_build(shop);
}

uint32_t workshop_word(workshop *shop) {
    if (workshop_build(shop) != TW_OK) {
        fail_msg("%s", shop->error.message);
    }
    const tw_image *image = &shop->built.binaries[0]->image;
    uint32_t word = 0;
    assert_int_equal(image->data_bytes, sizeof word);
    memcpy(&word, image->data, sizeof word);
    return word;
}

unsigned workshop_runs(workshop *shop) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/counting.runs", shop->folder);
    size_t runs = 0;
    free(tw_read_file(path, &runs));
    unlink(path);
    return (unsigned)runs;
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part)) {
        fail_msg("\"%s\" is not in:\n%s", part, text);
    }
}
