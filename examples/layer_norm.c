/* Normalises a few rows on the modelled card.
 *
 *     cc layer_norm.c $(pkg-config --cflags --libs tilewright) -o layer_norm */
#include <stdio.h>
#include <tilewright/ops/launch.h>
#include <tilewright/ops/layer_norm.h>

enum { ROWS = 3, WIDTH = 5, COUNT = ROWS * WIDTH };

static tw_status normalise(tw_device *device, float values[COUNT], tw_error *error) {
    const tw_tensor_spec spec = {.rank = 2, .shape = {ROWS, WIDTH}, .dtype = TW_FLOAT32};
    tw_tensor *inputs[TW_NORM_INPUTS] = {NULL}; /* x is the first, and the others may be absent */
    tw_tensor *y = NULL;
    tw_plan *plan = NULL;
    tw_target target;
    tw_device_target(device, &target);

    const tw_layer_norm_args args = {.x = &spec, .eps = 1e-5F};
    const bool failed = tw_op_layer_norm(&args, &target, &plan, error) != TW_OK ||
                        tw_tensor_create(device, &spec, &inputs[0], error) != TW_OK ||
                        tw_tensor_write(inputs[0], values, COUNT, error) != TW_OK ||
                        tw_plan_launch(plan, device, inputs, &y, error) != TW_OK ||
                        tw_tensor_read(y, values, COUNT, error) != TW_OK;
    tw_plan_destroy(plan);
    return failed ? error->status : TW_OK;
}

int main(void) {
    float values[COUNT] = {1, 2, 3, 4, 5, 10, 0, 0, 0, 0, 7, 7, 7, 7, 7};
    tw_device *device = NULL;
    tw_error error;
    if (tw_device_open(NULL, &device, &error) != TW_OK || normalise(device, values, &error) != TW_OK) {
        fprintf(stderr, "%s\n", error.message);
        tw_device_close(device);
        return 1;
    }
    for (int i = 0; i < COUNT; ++i) {
        printf("%9.5f%c", values[i], (i + 1) % WIDTH ? ' ' : '\n');
    }
    printf("predicted time on the card: %.2f us\n", tw_run_microseconds(tw_device_last_run(device)));
    tw_device_close(device); /* and with it the tensors */
    return 0;
}
