/* A processor's own pointers into a CB, in bytes whichever unit it keeps them in. */
#pragma once

#include "chip/events.h"

typedef struct {
    uint32_t read_at, write_at, limit, bytes, page_bytes, pages;
} tw_cb_view;

static inline tw_cb_view tw_cb_view_of(const tw_processor_state *processor, uint32_t cb) {
    const tw_cb_interface *own = &processor->firmware->cbs[cb];
    const uint32_t shift = processor->kind >= TW_UNPACK ? TW_COMPUTE_CB_SHIFT : 0;
    return (tw_cb_view){.read_at = own->fifo_rd_ptr << shift,
                        .write_at = own->fifo_wr_ptr << shift,
                        .limit = own->fifo_limit << shift,
                        .bytes = own->fifo_size << shift,
                        .page_bytes = own->fifo_page_size << shift,
                        .pages = own->fifo_num_pages};
}
