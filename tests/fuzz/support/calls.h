/* Writes calls whose arguments are mostly of the right kind, and now and then anything. */
#pragma once

#include "support/input.h"
#include "support/listing.h"

enum { CBS_IN_USE = 4, CB_PAGES = 4, TENSOR_PAGES = 16, TENSOR_PAGE_BYTES = 2048 };

/* What the kernels are being written for. */
typedef struct {
    input *in;
    uint32_t tensor_addresses[2]; /* by tw_buffer_type */
    tw_target target;
} scene;

/* Both from `arguments` and drawn. Any may be replaced by a hostile word or a kept value. */
void write_call_with(scene *where, tw_processor_kind thread, tw_call number, const uint32_t arguments[8]);
#define WRITE_CALL(where, thread, name, ...) write_call_with(where, thread, TW_CALL_##name, (uint32_t[8]){__VA_ARGS__})
void write_drawn_call(scene *where, tw_processor_kind thread, tw_call number);
/* A processor on which the call is allowed. */
tw_processor_kind draw_thread_for(input *in, tw_call number);

uint32_t draw_cb(input *in);
uint32_t draw_l1_address(scene *where);
uint32_t draw_matrix_word(input *in);
uint32_t draw_kept_register(input *in);
