/* The live tensors: where each lies, which of its bytes are elements, and which pages have ever been written. */
#pragma once

#include "base/list.h"
#include "check/checker.h"

/* A memory is a core's L1, by the core's number, or a DRAM bank. */
enum { TW_FIRST_BANK = TW_MAX_TENSIX_CORES, TW_MEMORIES = TW_FIRST_BANK + TW_MAX_DRAM_BANKS };

#define TW_NO_PAGE UINT32_MAX

static inline tw_buffer_type tw_buffer_of(uint32_t memory) { return memory < TW_FIRST_BANK ? TW_L1 : TW_DRAM; }

typedef struct {
    char label[48];
    uint32_t address;
    tw_paging paging;
    tw_dtype dtype;
    bool is_tiled, has_padding, is_opaque;
    uint32_t height, width;           /* of one matrix, in elements */
    uint32_t first_page[TW_MEMORIES]; /* TW_NO_PAGE in a memory that holds none of it */
    uint8_t *written_pages;           /* a byte for each page, or NULL while none or all are written */
    bool is_written;                  /* all of it */
} tw_known_tensor;

/* By tw_buffer_type, in order of address. A zeroed one is empty. */
typedef struct {
    TW_LIST(tw_known_tensor) of[2];
} tw_known_tensors;

bool tw_tensors_add(tw_known_tensors *tensors, const tw_checked_tensor *tensor);
void tw_tensors_remove(tw_known_tensors *tensors, tw_buffer_type buffer, uint32_t address);
void tw_tensors_free(tw_known_tensors *tensors);

/* After a launch with checks off, any byte may have been written. */
void tw_tensors_assume_written(tw_known_tensors *tensors);

/* The tensor whose range of addresses includes this one, or NULL. */
tw_known_tensor *tw_tensor_at(const tw_known_tensors *tensors, tw_buffer_type buffer, uint32_t address);

/* The page at an address within the tensor's range, or TW_NO_PAGE in a bank's slack. */
uint32_t tw_tensor_page_at(const tw_known_tensor *tensor, uint32_t memory, uint32_t address);

/* The distance of a page from the tensor's address, in the memory that holds it. */
uint32_t tw_tensor_page_offset(const tw_known_tensor *tensor, uint32_t page);

static inline uint32_t tw_tensor_pages(const tw_known_tensor *tensor) {
    return tensor->paging.page_rows * tensor->paging.page_columns;
}

static inline uint32_t tw_tensor_page_start(const tw_known_tensor *tensor, uint32_t address) {
    return address - (address - tensor->address) % tensor->paging.aligned_page_bytes;
}

/* The rows and columns of a page that are logical elements. */
typedef struct {
    uint32_t rows, columns;
} tw_page_extent;
tw_page_extent tw_tensor_page_extent(const tw_known_tensor *tensor, uint32_t page);

static inline bool tw_tensor_page_is_written(const tw_known_tensor *tensor, uint32_t page) {
    return tensor->is_written || (tensor->written_pages && page != TW_NO_PAGE && tensor->written_pages[page]);
}

void tw_tensor_mark_written(tw_known_tensor *tensor, uint32_t page);
