/* Launches increment.cpp, whose path is the argument, with a core for each row. */
#include <stdio.h>
#include <tilewright/tilewright.h>

enum { ROWS = 4, WORDS = 16, COUNT = ROWS * WORDS };

static tw_status increment(tw_device *device, tw_tensor *tensor, const char *source, tw_error *error) {
    tw_target target;
    tw_device_target(device, &target);
    uint32_t accessor[TW_MAX_ACCESSOR_ARGS];
    const uint32_t accessor_count = tw_spec_accessor_args(tw_tensor_spec_of(tensor), &target, accessor);
    const uint32_t common[] = {tw_tensor_address(tensor), WORDS};
    uint32_t rows[ROWS];
    tw_core_args core_args[ROWS];
    for (uint8_t row = 0; row < ROWS; row++) {
        rows[row] = row;
        core_args[row] = (tw_core_args){.core = {row, 0}, .args = {&rows[row], 1}};
    }

    const tw_core_set cores = {1, {{.start = {0, 0}, .end = {ROWS - 1, 0}}}};
    const tw_kernel kernel = {.source = source,
                              .kind = TW_KERNEL_RISCV_1,
                              .cores = cores,
                              .compile_args = {accessor, accessor_count},
                              .common_args = {common, 2},
                              .core_args = core_args,
                              .core_args_count = ROWS};
    const tw_cb_format page = {.index = 0, .dtype = TW_INT32, .page_bytes = 4 * WORDS};
    const tw_circular_buffer scratch = {.cores = cores, .bytes = 4 * WORDS, .formats = &page, .formats_count = 1};
    const tw_program program = {.kernels = &kernel, .kernels_count = 1, .cbs = &scratch, .cbs_count = 1};
    return tw_device_launch(device, &program, error);
}

int main(int argc, char **argv) {
    int32_t values[COUNT];
    for (int i = 0; i < COUNT; i++) {
        values[i] = i;
    }
    const tw_tensor_spec spec = {.rank = 2, .shape = {ROWS, WORDS}, .dtype = TW_INT32, .layout = TW_ROW_MAJOR_LAYOUT};
    tw_device *device = NULL;
    tw_tensor *tensor = NULL;
    tw_error error;
    if (tw_device_open(NULL, &device, &error) != TW_OK || tw_tensor_create(device, &spec, &tensor, &error) != TW_OK ||
        tw_tensor_write_elements(tensor, values, COUNT, NULL, &error) != TW_OK ||
        increment(device, tensor, argc > 1 ? argv[1] : "increment.cpp", &error) != TW_OK ||
        tw_tensor_read_elements(tensor, values, COUNT, &error) != TW_OK) {
        fprintf(stderr, "%s\n", error.message);
        tw_device_close(device);
        return 1;
    }
    int wrong = 0;
    for (int i = 0; i < COUNT; i++) {
        wrong += values[i] != i + 1;
    }
    printf("%d wrong, in a predicted %.2f us\n", wrong, tw_run_microseconds(tw_device_last_run(device)));
    tw_device_close(device);
    return wrong != 0;
}
