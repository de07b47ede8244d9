#pragma once

#include "host/device.h"
#include "spec/tensor_spec.h"

struct tw_tensor {
    tw_device *device;
    tw_tensor *older, *newer; /* on that device */
    uint32_t address;
    uint32_t number;     /* by which messages know it */
    uint8_t *host_bytes; /* the one bank of a tensor that is on no device */
    tw_tensor_spec spec;
    tw_paging paging;
    uint8_t banks[TW_MAX_TENSIX_CORES]; /* the core or DRAM bank that each of the tensor's own banks is */
};

static inline tw_page_place tw_tensor_locate(const tw_tensor *tensor, uint32_t page) {
    return tw_locate_page(&tensor->paging, tensor->banks, page);
}

/* The tensor's first byte in a core or DRAM bank. It may move when another tensor is created. */
uint8_t *tw_tensor_bank(const tw_tensor *tensor, uint32_t bank);
