/* Tensors. On the host's side their elements are plain row-major arrays of the logical shape, with no padding. */
#pragma once

#include "tilewright/device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_tensor tw_tensor;

/* Its contents are undefined until written. With a NULL device it is a tensor in this computer's memory. */
TW_API tw_status tw_tensor_create(tw_device *device, const tw_tensor_spec *spec, tw_tensor **tensor, tw_error *error);
/* The same at a given address, which must be free. A replayed program finds its tensors where they were. */
TW_API tw_status tw_tensor_create_at(tw_device *device, const tw_tensor_spec *spec, uint32_t address,
                                     tw_tensor **tensor, tw_error *error);
TW_API void tw_tensor_destroy(tw_tensor *tensor);

TW_API const tw_tensor_spec *tw_tensor_spec_of(const tw_tensor *tensor);
TW_API const tw_paging *tw_tensor_paging(const tw_tensor *tensor);
/* The same in every bank. */
TW_API uint32_t tw_tensor_address(const tw_tensor *tensor);

/* For tensors of the float types. Values are rounded to nearest even, and padding is zero.
 * `count` must be tw_spec_elements. */
TW_API tw_status tw_tensor_write(tw_tensor *tensor, const float *values, size_t count, tw_error *error);
TW_API tw_status tw_tensor_read(const tw_tensor *tensor, float *values, size_t count, tw_error *error);

/* For any tensor, with elements of its own type: bfloat16 as 16 bits, and the block floats as float.
 * `padding` is one such element, or NULL for zero. */
TW_API tw_status tw_tensor_write_elements(tw_tensor *tensor, const void *elements, size_t count, const void *padding,
                                          tw_error *error);
TW_API tw_status tw_tensor_read_elements(const tw_tensor *tensor, void *elements, size_t count, tw_error *error);

/* Between tensors of one type and size, in any shapes, layouts and memories. Padding is kept if the tiles agree. */
TW_API tw_status tw_tensor_copy(tw_tensor *target, const tw_tensor *source, tw_error *error);
/* Page by page, padding included, between tensors with as many pages of one size. */
TW_API tw_status tw_tensor_copy_pages(tw_tensor *target, const tw_tensor *source, tw_error *error);
/* A hash of the pages, padding included. It tells whether a copy of them is still current. */
TW_API uint64_t tw_tensor_digest(const tw_tensor *tensor);

#ifdef __cplusplus
}
#endif
