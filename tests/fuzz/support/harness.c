#include "support/harness.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { CYCLE_LIMIT = 60000, LONG_CYCLE_LIMIT = 400000, LONGEST_ENDING = 400 };

tw_error said;
static char folder[] = "/tmp/tilewright-fuzz-XXXXXX";

void broken(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s does not hold. The last error was: %s\n", file, line, condition, said.message);
    abort();
}

bool succeeds(tw_status status) {
    REQUIRE(status == TW_OK || (said.status == status && said.message[0]));
    REQUIRE(status != TW_ERROR_SYSTEM && status != TW_ERROR_INTERRUPTED);
    said.status = TW_OK;
    return status == TW_OK;
}

const char *scratch_path(const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void change_settings(input *in, tw_device *device) {
    static const char *const checks[] = {"on", "off", "strict"};
    static const char *const arithmetic[] = {"card", "ideal", "compare"};
    static const char *const seeds[] = {"0", "0", "1", "18446744073709551615"};
    REQUIRE(succeeds(tw_device_set_option(device, "checks", PICK_FROM(in, checks), &said)));
    REQUIRE(succeeds(tw_device_set_option(device, "arithmetic", PICK_FROM(in, arithmetic), &said)));
    REQUIRE(succeeds(tw_device_set_option(device, "seed", PICK_FROM(in, seeds), &said)));
}

tw_device *open_device(input *in) {
    static const char *const chips[] = {"p150", "p100", "p150-12x10", "p150-13x10"};
    tw_options options = {.chip = PICK_FROM(in, chips), .threads = 1};
    options.cycle_limit = rarely(in) ? LONG_CYCLE_LIMIT : CYCLE_LIMIT;
    options.simd = (tw_simd_form)pick(in, TW_FORM_AVX512 + 1);
    tw_device *device = NULL;
    if (!succeeds(tw_device_open(&options, &device, &said))) { /* this CPU lacks that form */
        options.simd = TW_FORM_BEST;
        REQUIRE(succeeds(tw_device_open(&options, &device, &said)));
    }
    change_settings(in, device);
    return device;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void)argc, (void)argv;
    REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    setenv("TILEWRIGHT_CACHE", scratch_path("cache"), 1);
    setenv("TT_METAL_DPRINT_CORES", "all", 1);
    setenv("TT_METAL_DPRINT_FILE", "/dev/null", 1);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    try_input(&(input){bytes, bytes + count});
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t count, size_t capacity);

/* Random bytes are good choices, so a run needs no corpus to start from: some inputs get a new random ending. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t capacity, unsigned seed) {
    uint64_t state = seed;
    if (tw_random(&state) % 4 != 0) {
        return LLVMFuzzerMutate(bytes, count, capacity);
    }
    size_t at = tw_random(&state) % (count + 1);
    for (const size_t end = tw_min64(at + 1 + tw_random(&state) % LONGEST_ENDING, capacity); at < end; at++) {
        bytes[at] = (uint8_t)tw_random(&state);
    }
    return at;
}
