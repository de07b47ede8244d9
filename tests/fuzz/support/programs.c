#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "support/descriptors.h"

enum { MOST_ITEMS = 70000, TEXT_BYTES = 24 };

/* Each array is a block of its own and of its exact size, so that ASan sees a read past it. */
typedef struct {
    input *in;
    tw_core_set cores;
    uint32_t tensor_address;
    TW_LIST(void *) blocks;
} draft;

/* A count too large to allocate gets NULL. */
static void *take(draft *d, uint32_t count, size_t item_bytes) {
    void **block = TW_LIST_ADD(&d->blocks);
    REQUIRE(block);
    *block = count && count <= MOST_ITEMS && count * item_bytes < 1 << 20 ? calloc(count, item_bytes) : NULL;
    return *block;
}

#define TAKE(d, type, count) ((type *)take(d, count, sizeof(type)))

static const char *draw_name(draft *d, const char *letters) {
    char text[TEXT_BYTES] = "A";
    draw_text(d->in, letters, text + !rarely(d->in), sizeof text - 1);
    char *copy = TAKE(d, char, (uint32_t)strlen(text) + 1);
    return rarely(d->in) ? NULL : memcpy(copy, text, strlen(text) + 1);
}

static const char *draw_value(draft *d) { return draw_name(d, "a1 ()\"'\\\n\r#/*$%,"); }

static void draw_own_cores(draft *d, tw_core_set *cores) {
    *cores = d->cores;
    if (pick(d->in, 4) == 1) {
        draw_cores(d->in, cores);
    }
}

static tw_words draw_words(draft *d) {
    const uint32_t count = usually_below(d->in, 5);
    uint32_t *words = TAKE(d, uint32_t, count);
    if (words) {
        words[0] = usually(d->in, 0);
    }
    return (tw_words){words, count};
}

static void draw_build_inputs(draft *d, tw_kernel *kernel) {
    input *in = d->in;
    kernel->defines_count = usually_below(in, 3);
    kernel->named_args_count = usually_below(in, 3);
    kernel->include_paths_count = usually_below(in, 2);
    tw_define *defines = TAKE(d, tw_define, kernel->defines_count);
    tw_named_arg *named = TAKE(d, tw_named_arg, kernel->named_args_count);
    const char **paths = TAKE(d, const char *, kernel->include_paths_count);
    for (uint32_t i = 0; defines && i < tw_min(kernel->defines_count, 256); i++) {
        defines[i].name = draw_name(d, maybe(in) ? "ab_1" : "abcdefgh()");
        defines[i].value = draw_value(d);
    }
    for (uint32_t i = 0; named && i < tw_min(kernel->named_args_count, 256); i++) {
        named[i].name = draw_value(d);
    }
    for (uint32_t i = 0; paths && i < tw_min(kernel->include_paths_count, 256); i++) {
        paths[i] = draw_value(d);
    }
    kernel->defines = defines;
    kernel->named_args = named;
    kernel->include_paths = paths;
}

static void draw_kernel(draft *d, uint32_t index, tw_kernel *kernel) {
    input *in = d->in;
    const char *const no_files[] = {NULL, "", "missing.cpp", tw_kernels_directory()};
    const uint32_t bits = pick(in, 256);
    kernel->source_is_text = !rarely(in);
    kernel->source = kernel->source_is_text ? draw_value(d) : PICK_FROM(in, no_files);
    kernel->kind = (tw_kernel_kind)usually(in, index);
    kernel->noc = usually_below(in, 2);
    kernel->dynamic_noc = bits & 16;
    kernel->compute =
        (tw_compute_config){usually_below(in, TW_HIFI4 + 1), bits & 1, bits & 2, bits & 4, bits & 8, bits};
    draw_own_cores(d, &kernel->cores);
    kernel->compile_args = draw_words(d);
    kernel->common_args = draw_words(d);
    kernel->core_args_count = usually_below(in, 3);
    tw_core_args *own = TAKE(d, tw_core_args, kernel->core_args_count);
    for (uint32_t i = 0; own && i < tw_min(kernel->core_args_count, 4); i++) {
        own[i].core.x = (uint8_t)usually(in, kernel->cores.ranges[0].start.x + i);
        own[i].core.y = (uint8_t)usually(in, kernel->cores.ranges[0].start.y);
        own[i].args = draw_words(d);
    }
    kernel->core_args = own;
    if (pick(in, 4) == 1) {
        draw_build_inputs(d, kernel);
    }
}

static void draw_cb(draft *d, uint32_t index, tw_circular_buffer *cb) {
    input *in = d->in;
    draw_own_cores(d, &cb->cores);
    cb->formats_count = usually(in, 1 + (pick(in, 4) == 1));
    tw_cb_format *formats = TAKE(d, tw_cb_format, cb->formats_count);
    const uint32_t page_bytes = pick(in, 4) == 1 ? hostile_word(in) : 2048;
    for (uint32_t i = 0; formats && i < tw_min(cb->formats_count, 64); i++) {
        formats[i].index = usually(in, i ? 63 - index - 4 * (i - 1) : index);
        formats[i].dtype = (tw_dtype)usually(in, known_dtype(in));
        formats[i].page_bytes = usually(in, page_bytes);
    }
    cb->formats = formats;
    cb->bytes = usually(in, page_bytes * (1 + pick(in, 2)));
    if (pick(in, 4) == 1) {
        cb->tensor_address = usually(in, d->tensor_address + usually(in, 0));
        cb->tensor_offset = usually(in, 0);
    }
}

void try_program(input *in, tw_device *device) {
    tw_tensor *tensor = NULL;
    const tw_tensor_spec one_tile = {.memory.buffer = TW_L1};
    succeeds(tw_tensor_create(device, &one_tile, &tensor, &said));
    draft d = {.in = in, .cores.count = 1, .tensor_address = tensor ? tw_tensor_address(tensor) : 0};
    if (pick(in, 4) == 1) {
        draw_cores(in, &d.cores);
    }
    tw_program program = {.kernels_count = usually_below(in, 4)};
    program.cbs_count = usually_below(in, 5);
    program.semaphores_count = usually_below(in, 3);
    tw_kernel *kernels = TAKE(&d, tw_kernel, program.kernels_count);
    tw_circular_buffer *cbs = TAKE(&d, tw_circular_buffer, program.cbs_count);
    tw_semaphore *semaphores = TAKE(&d, tw_semaphore, program.semaphores_count);
    for (uint32_t i = 0; kernels && i < program.kernels_count && has_more(in); i++) {
        draw_kernel(&d, i, &kernels[i]);
    }
    for (uint32_t i = 0; cbs && i < program.cbs_count && has_more(in); i++) {
        draw_cb(&d, i, &cbs[i]);
    }
    for (uint32_t i = 0; semaphores && i < program.semaphores_count && has_more(in); i++) {
        semaphores[i].id = usually(in, i);
        semaphores[i].initial_value = usually(in, 0);
        draw_own_cores(&d, &semaphores[i].cores);
    }
    program.kernels = kernels;
    program.cbs = cbs;
    program.semaphores = semaphores;
    const tw_status status = tw_device_launch(device, &program, &said);
    succeeds(status);
    /* A run must not point into its program. */
    while (d.blocks.count) {
        free(d.blocks.items[--d.blocks.count]);
    }
    free(d.blocks.items);
    examine_run(in, tw_device_last_run(device), status);
    if (maybe(in)) {
        tw_tensor_destroy(tensor);
    }
}
