#include "host/tensor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "spec/tensor_spec.h"

uint8_t *tw_tensor_bank(const tw_tensor *tensor, uint32_t bank) {
    if (!tensor->device) {
        return tensor->host_bytes;
    }
    const uint32_t address = tensor->address;
    tw_chip *chip = tensor->device->runner.chip;
    uint8_t *start = tensor->spec.memory.buffer == TW_L1
                         ? chip->cores[bank].l1
                         : tw_dram_bytes(&chip->noc.dram, bank, address + tensor->paging.bank_bytes);
    return start ? start + address : NULL;
}

/* On the host, pages follow one another in one bank, whatever memory the spec names. */
static tw_status describe(tw_tensor *tensor, tw_device *device, const tw_tensor_spec *spec, tw_error *error) {
    *tensor = (tw_tensor){.device = device, .spec = *spec};
    tw_target target = {.dram_banks = 1};
    if (device) {
        tw_device_target(device, &target);
    } else {
        memset(&tensor->spec.memory, 0, sizeof tensor->spec.memory);
    }
    tw_paging paging;
    TW_TRY(tw_spec_paging(&tensor->spec, &target, &paging, error));
    tensor->paging = paging;
    if (device) {
        tw_list_banks(&tensor->spec, &paging, device->spec, device->l1_bank_cores, tensor->banks);
    }
    return TW_OK;
}

static bool tell_checker(tw_tensor *tensor) {
    tensor->number = ++tensor->device->tensors_made;
    char label[32];
    snprintf(label, sizeof label, "tensor %u", tensor->number);
    const tw_checked_tensor checked = {.spec = &tensor->spec,
                                       .paging = tensor->paging,
                                       .address = tensor->address,
                                       .label = label,
                                       .banks = tensor->banks};
    return tw_checker_add_tensor(tensor->device->runner.checker, &checked);
}

static bool banks_exist(const tw_tensor *tensor) {
    for (uint32_t i = 0; i < tensor->paging.banks; i++) {
        if (!tw_tensor_bank(tensor, tensor->banks[i])) {
            return false;
        }
    }
    return true;
}

/* An address of 0 leaves the choice to the allocator. */
static tw_status allocate(tw_tensor *tensor, uint32_t address, tw_error *error) {
    tw_device *device = tensor->device;
    if (!device) {
        tensor->host_bytes = calloc(1, tensor->paging.bank_bytes);
        return tensor->host_bytes ? TW_OK : tw_out_of_memory(error);
    }
    tw_allocator *memory = &device->memories[tensor->spec.memory.buffer];
    TW_TRY(tw_allocator_take(memory, tensor->paging.bank_bytes, &address, error));
    tensor->address = address;
    if (!banks_exist(tensor) || !tell_checker(tensor)) {
        tw_allocator_give_back(memory, address);
        return tw_out_of_memory(error);
    }
    tensor->older = device->newest_tensor;
    device->newest_tensor = tensor;
    if (tensor->older) {
        tensor->older->newer = tensor;
    }
    return TW_OK;
}

tw_status tw_tensor_create_at(tw_device *device, const tw_tensor_spec *spec, uint32_t address, tw_tensor **tensor,
                              tw_error *error) {
    *tensor = NULL;
    tw_tensor *made = malloc(sizeof *made);
    if (!made) {
        return tw_out_of_memory(error);
    }
    tw_status status = describe(made, device, spec, error);
    if (status == TW_OK) {
        status = allocate(made, address, error);
    }
    if (status != TW_OK) {
        free(made);
        return status;
    }
    *tensor = made;
    return TW_OK;
}

tw_status tw_tensor_create(tw_device *device, const tw_tensor_spec *spec, tw_tensor **tensor, tw_error *error) {
    return tw_tensor_create_at(device, spec, 0, tensor, error);
}

static void leave_device(tw_tensor *tensor) {
    tw_device *device = tensor->device;
    if (tensor->older) {
        tensor->older->newer = tensor->newer;
    }
    *(tensor->newer ? &tensor->newer->older : &device->newest_tensor) = tensor->older;
    tw_checker_remove_tensor(device->runner.checker, tensor->spec.memory.buffer, tensor->address);
    tw_allocator_give_back(&device->memories[tensor->spec.memory.buffer], tensor->address);
}

void tw_tensor_destroy(tw_tensor *tensor) {
    if (!tensor) {
        return;
    }
    if (tensor->device) {
        leave_device(tensor);
    }
    free(tensor->host_bytes);
    free(tensor);
}

const tw_tensor_spec *tw_tensor_spec_of(const tw_tensor *tensor) { return &tensor->spec; }
const tw_paging *tw_tensor_paging(const tw_tensor *tensor) { return &tensor->paging; }
uint32_t tw_tensor_address(const tw_tensor *tensor) { return tensor->address; }
