#include "tilewright/ops/launch.h"

#include <string.h>

#include "base/error.h"
#include "ops/operands.h"

static bool is_as_planned(const tw_tensor *tensor, const tw_tensor_spec *planned) {
    if (!tensor || !planned) {
        return !tensor && !planned;
    }
    const tw_tensor_spec *spec = tw_tensor_spec_of(tensor);
    return spec->rank == planned->rank && memcmp(spec->shape, planned->shape, spec->rank * sizeof *spec->shape) == 0 &&
           spec->dtype == planned->dtype && spec->layout == planned->layout &&
           tw_same_memory(&spec->memory, &planned->memory);
}

static tw_status find_address(const tw_tensor *tensor, const tw_tensor_spec *planned, const char *role, uint32_t index,
                              uint32_t *address, tw_error *error) {
    if (!is_as_planned(tensor, planned)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "%s %u differs from the plan's in presence, shape, type or placement",
                       role, index);
    }
    *address = tensor ? tw_tensor_address(tensor) : 0;
    return TW_OK;
}

static tw_status create_and_launch(tw_plan *plan, tw_device *device, tw_tensor *const *inputs, tw_tensor **outputs,
                                   tw_error *error) {
    uint32_t addresses[TW_MAX_OPERANDS] = {0};
    const uint32_t input_count = tw_plan_input_count(plan);
    for (uint32_t i = 0; i < input_count; ++i) {
        TW_TRY(find_address(inputs[i], tw_plan_input(plan, i), "input", i, &addresses[i], error));
    }
    for (uint32_t i = 0; i < tw_plan_output_count(plan); ++i) {
        if (!outputs[i]) {
            TW_TRY(tw_tensor_create(device, tw_plan_output(plan, i), &outputs[i], error));
        }
        TW_TRY(find_address(outputs[i], tw_plan_output(plan, i), "output", i, &addresses[input_count + i], error));
    }
    const tw_program *program = NULL;
    TW_TRY(tw_plan_program(plan, addresses, &program, error));
    return tw_device_launch(device, program, error);
}

tw_status tw_plan_launch(tw_plan *plan, tw_device *device, tw_tensor *const *inputs, tw_tensor **outputs,
                         tw_error *error) {
    const uint32_t output_count = tw_plan_output_count(plan);
    tw_tensor *all[TW_MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < output_count; ++i) {
        all[i] = outputs[i];
    }
    const tw_status status = create_and_launch(plan, device, inputs, all, error);
    for (uint32_t i = 0; i < output_count; ++i) {
        if (status == TW_OK) {
            outputs[i] = all[i];
        } else if (all[i] && !outputs[i]) {
            tw_tensor_destroy(all[i]);
        }
    }
    return status;
}
