/* A tensor is a description of some storage, which its views share. */
#pragma once

#include "host/device.h"

typedef struct {
    uint32_t references;
    uint32_t address;
    uint32_t number;     /* by which findings name it */
    uint8_t *host_bytes; /* the one bank of a tensor that is on no device */
} tw_storage;

struct tw_tensor {
    tw_device *device;
    tw_tensor *older, *newer; /* on that device */
    tw_storage *storage;
    tw_tensor_spec spec;
    tw_paging paging;
    uint8_t banks[TW_MAX_WORKERS]; /* the core or DRAM bank that each of the tensor's own banks is */
};

tw_page_place tw_tensor_locate(const tw_tensor *tensor, uint32_t page);
/* The tensor's first byte in a core or DRAM bank. It may move when another tensor is created. */
uint8_t *tw_tensor_bank(const tw_tensor *tensor, uint32_t bank);
