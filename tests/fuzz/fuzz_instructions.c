/* Instruction streams with their API calls, on a well-formed program. */
#include <string.h>

#include "support/harness.h"
#include "support/steps.h"

enum { MOST_STEPS = 40 };

typedef struct {
    tw_kernel kernels[3];
    tw_cb_format formats[CBS_IN_USE];
    tw_circular_buffer cbs[CBS_IN_USE];
    tw_semaphore semaphores[2];
    tw_program program;
} parts;

static tw_tensor *make_tensor(input *in, tw_device *device, tw_buffer_type buffer) {
    static uint16_t elements[TENSOR_PAGES * TENSOR_PAGE_BYTES / 2];
    const tw_tensor_spec spec = {
        .rank = 2, .shape = {TENSOR_PAGES * TW_TILE, TW_TILE}, .dtype = TW_BFLOAT16, .memory.buffer = buffer};
    tw_tensor *tensor = NULL;
    REQUIRE(succeeds(tw_tensor_create(device, &spec, &tensor, &said)));
    if (pick(in, 4) == 1) {
        uint64_t state = pick(in, 256);
        for (size_t i = 0; i < TW_COUNT_OF(elements); i += 4) {
            memcpy(&elements[i], &(uint64_t){tw_random(&state)}, sizeof(uint64_t));
        }
        REQUIRE(succeeds(tw_tensor_write_elements(tensor, elements, TW_COUNT_OF(elements), NULL, &said)));
    }
    return tensor;
}

/* The last core's L1 ends where the mapping does. */
static tw_core_set draw_workers(input *in, const tw_target *target) {
    const tw_core last = {(uint8_t)(target->grid_x - 1), (uint8_t)(target->grid_y - 1)};
    const tw_core_set sets[] = {
        {.count = 1}, {2, {[1] = {last, last}}}, {1, {{.end = {1, 0}}}}, {1, {{.end = {1, 1}}}}};
    return PICK_FROM(in, sets);
}

static void draw_program(scene *where, parts *p) {
    static const uint32_t words[] = {1, 2, TW_L1_UNRESERVED_BASE};
    static const tw_core_args own = {.args = {words, TW_COUNT_OF(words)}};
    input *in = where->in;
    const tw_core_set cores = draw_workers(in, &where->target);
    const bool is_dynamic = maybe(in);
    for (uint32_t i = 0; i < TW_COUNT_OF(p->kernels); i++) {
        const uint32_t bits = pick(in, 256);
        p->kernels[i] = (tw_kernel){.source = "listing",
                                    .kind = (tw_kernel_kind)i,
                                    .noc = (i ^ (bits & bits >> 1)) & 1,
                                    .dynamic_noc = is_dynamic,
                                    .compute = {TW_HIFI4, bits & 1, bits & 2, bits & 4, bits & 8, bits >> 4},
                                    .cores = cores,
                                    .common_args = own.args,
                                    .core_args = &own,
                                    .core_args_count = 1};
    }
    for (uint32_t i = 0; i < CBS_IN_USE; i++) {
        const tw_dtype dtype = known_dtype(in);
        p->formats[i] = (tw_cb_format){i, dtype, rarely(in) ? 1 + pick(in, 256) : tw_tile_bytes(dtype)};
        p->cbs[i] = (tw_circular_buffer){.cores = cores,
                                         .bytes = CB_PAGES * p->formats[i].page_bytes,
                                         .formats = &p->formats[i],
                                         .formats_count = 1};
        if (pick(in, 8) == 1 && p->formats[i].page_bytes <= TENSOR_PAGE_BYTES) {
            p->cbs[i].bytes = p->formats[i].page_bytes;
            p->cbs[i].tensor_address = where->tensor_addresses[TW_L1];
        }
    }
    for (uint32_t i = 0; i < TW_COUNT_OF(p->semaphores); i++) {
        p->semaphores[i] = (tw_semaphore){i, i, cores};
    }
    p->program = (tw_program){p->kernels, rarely(in) ? 1 + pick(in, 2) : 3, p->cbs, CBS_IN_USE, p->semaphores, 2};
}

void try_input(input *in) {
    tw_device *device = open_device(in);
    scene where = {.in = in};
    tw_device_target(device, &where.target);
    const tw_tensor *tensor = make_tensor(in, device, TW_DRAM);
    where.tensor_addresses[TW_DRAM] = tw_tensor_address(tensor);
    where.tensor_addresses[TW_L1] = tw_tensor_address(make_tensor(in, device, TW_L1));
    for (uint32_t i = 0; i < STRINGS; i++) {
        draw_text(in, "{{{}}}::<^>+#0123.bcdefgsxX\n\"", strings[i], i == 0 || rarely(in) ? STRING_BYTES : 3);
    }
    /* A later launch finds the chip as the one before left it, however that ended. */
    do {
        parts p;
        draw_program(&where, &p);
        write_steps(&where, 1 + pick(in, MOST_STEPS));
        const tw_status status = tw_device_launch(device, &p.program, &said);
        REQUIRE(succeeds(status) || status == TW_ERROR_KERNEL);
        examine_run(in, tw_device_last_run(device), status);
        tw_position writer;
        succeeds(tw_run_tensor_writer(tw_device_last_run(device), tensor, usually_below(in, 256), &writer, &said));
        for (uint32_t i = 0; i < TW_PROCESSORS_PER_CORE; i++) {
            listings[i].count = 0;
        }
        change_settings(in, device);
    } while (has_more(in));
    tw_device_close(device);
    forget_listings();
}
