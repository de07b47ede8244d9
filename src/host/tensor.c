#include "host/tensor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "host/spec.h"

tw_page_place tw_tensor_locate(const tw_tensor *tensor, uint32_t page) {
    const tw_paging *paging = &tensor->paging;
    if (paging->shard_page_rows == 0) {
        return (tw_page_place){tensor->banks[page % paging->banks], page / paging->banks * paging->aligned_page_bytes};
    }
    const uint32_t row = page / paging->page_columns;
    const uint32_t column = page % paging->page_columns;
    const uint32_t shards_across = (paging->page_columns - 1) / paging->shard_page_columns + 1;
    const uint32_t shard = row / paging->shard_page_rows * shards_across + column / paging->shard_page_columns;
    const uint32_t slot =
        row % paging->shard_page_rows * paging->shard_page_columns + column % paging->shard_page_columns;
    return (tw_page_place){tensor->banks[shard], slot * paging->aligned_page_bytes};
}

uint8_t *tw_tensor_bank(const tw_tensor *tensor, uint32_t bank) {
    if (!tensor->device) {
        return tensor->storage->host_bytes;
    }
    const uint32_t address = tensor->storage->address;
    tw_chip *chip = tensor->device->chip;
    uint8_t *start = tensor->spec.memory.buffer == TW_L1
                         ? tw_chip_l1(chip, bank)
                         : tw_chip_dram(chip, bank, address + tensor->paging.bank_bytes);
    return start ? start + address : NULL;
}

static void list_banks(tw_tensor *tensor) {
    const bool in_dram = tensor->spec.memory.buffer == TW_DRAM;
    tw_core cores[TW_MAX_CORES];
    if (tw_is_sharded(&tensor->spec)) {
        tw_spec_shard_cores(&tensor->spec, cores);
    }
    for (uint32_t i = 0; i < tensor->paging.banks; i++) {
        if (tw_is_sharded(&tensor->spec)) {
            tensor->banks[i] = (uint8_t)tw_core_number(tensor->device->spec, cores[i]);
        } else {
            tensor->banks[i] = in_dram ? (uint8_t)i : tensor->device->l1_bank_cores[i];
        }
    }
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
    TW_TRY(tw_spec_paging(&tensor->spec, &target, &tensor->paging, error));
    list_banks(tensor);
    return TW_OK;
}

static tw_page_place locate_for_checker(const void *tensor, uint32_t page) { return tw_tensor_locate(tensor, page); }

static bool tell_checker(const tw_tensor *tensor) {
    if (!tensor->device) {
        return true;
    }
    char label[32];
    snprintf(label, sizeof label, "tensor %u", tensor->storage->number);
    const tw_checked_tensor checked = {.spec = &tensor->spec,
                                       .paging = tensor->paging,
                                       .address = tensor->storage->address,
                                       .label = label,
                                       .locate = locate_for_checker,
                                       .context = tensor};
    return tw_checker_add_tensor(tensor->device->checker, &checked);
}

static bool banks_exist(const tw_tensor *tensor) {
    for (uint32_t i = 0; i < tensor->paging.banks; i++) {
        if (!tw_tensor_bank(tensor, tensor->banks[i])) {
            return false;
        }
    }
    return true;
}

static tw_status allocate(tw_tensor *tensor, tw_error *error) {
    tw_storage *storage = tensor->storage;
    tw_device *device = tensor->device;
    if (!device) {
        storage->host_bytes = calloc(1, tensor->paging.bank_bytes);
        return storage->host_bytes ? TW_OK : tw_out_of_memory(error);
    }
    tw_allocator *memory = &device->memories[tensor->spec.memory.buffer];
    TW_TRY(tw_allocator_take(memory, tensor->paging.bank_bytes, &storage->address, error));
    storage->number = ++device->tensors_made;
    if (!banks_exist(tensor) || !tell_checker(tensor)) {
        tw_allocator_give_back(memory, storage->address);
        return tw_out_of_memory(error);
    }
    return TW_OK;
}

static tw_tensor *enlist(tw_tensor *tensor) {
    tensor->storage->references++;
    if (tensor->device) {
        tensor->older = tensor->device->newest_tensor;
        tensor->device->newest_tensor = tensor;
        if (tensor->older) {
            tensor->older->newer = tensor;
        }
    }
    return tensor;
}

static void delist(tw_tensor *tensor) {
    if (tensor->older) {
        tensor->older->newer = tensor->newer;
    }
    if (tensor->newer) {
        tensor->newer->older = tensor->older;
    } else if (tensor->device) {
        tensor->device->newest_tensor = tensor->older;
    }
}

tw_status tw_tensor_create(tw_device *device, const tw_tensor_spec *spec, tw_tensor **tensor, tw_error *error) {
    *tensor = NULL;
    tw_tensor described;
    TW_TRY(describe(&described, device, spec, error));
    tw_tensor *made = malloc(sizeof *made);
    described.storage = calloc(1, sizeof *described.storage);
    const tw_status status = made && described.storage ? allocate(&described, error) : tw_out_of_memory(error);
    if (status != TW_OK) {
        free(described.storage);
        free(made);
        return status;
    }
    *made = described;
    *tensor = enlist(made);
    return TW_OK;
}

static bool same_pages(const tw_tensor *a, const tw_tensor *b) {
    const uint32_t pages = a->paging.page_rows * a->paging.page_columns;
    bool same = a->spec.memory.buffer == b->spec.memory.buffer && a->paging.page_bytes == b->paging.page_bytes &&
                a->paging.bank_bytes == b->paging.bank_bytes && pages == b->paging.page_rows * b->paging.page_columns;
    for (uint32_t page = 0; same && page < pages; page++) {
        const tw_page_place in_a = tw_tensor_locate(a, page);
        const tw_page_place in_b = tw_tensor_locate(b, page);
        same = in_a.bank == in_b.bank && in_a.offset == in_b.offset;
    }
    return same;
}

tw_status tw_tensor_view(tw_tensor *tensor, const tw_tensor_spec *spec, tw_tensor **view, tw_error *error) {
    *view = NULL;
    tw_tensor described;
    TW_TRY(describe(&described, tensor->device, spec, error));
    if (!same_pages(tensor, &described)) {
        return tw_fail(error, TW_ERROR_ARGUMENT, "a view must have the pages of its tensor, in the same places");
    }
    described.storage = tensor->storage;
    tw_tensor *made = malloc(sizeof *made);
    if (!made || !tell_checker(&described)) {
        free(made);
        return tw_out_of_memory(error);
    }
    *made = described;
    *view = enlist(made);
    return TW_OK;
}

void tw_tensor_destroy(tw_tensor *tensor) {
    if (!tensor) {
        return;
    }
    delist(tensor);
    tw_storage *storage = tensor->storage;
    if (--storage->references == 0) {
        if (tensor->device) {
            const tw_buffer_type buffer = tensor->spec.memory.buffer;
            tw_checker_remove_tensor(tensor->device->checker, buffer, storage->address);
            tw_allocator_give_back(&tensor->device->memories[buffer], storage->address);
        }
        free(storage->host_bytes);
        free(storage);
    }
    free(tensor);
}

const tw_tensor_spec *tw_tensor_spec_of(const tw_tensor *tensor) { return &tensor->spec; }
const tw_paging *tw_tensor_paging(const tw_tensor *tensor) { return &tensor->paging; }
uint32_t tw_tensor_address(const tw_tensor *tensor) { return tensor->storage->address; }
