#include "chip/binary.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "chip/decode.h"

static tw_status check_image(const tw_image *image, tw_error *error) {
    if (image->code_bytes > TW_MAX_CODE_BYTES) {
        return tw_fail(error, TW_ERROR_COMPILE, "the kernel's code takes %u B; the limit is %u B", image->code_bytes,
                       TW_MAX_CODE_BYTES);
    }
    const uint32_t entry = image->entry - TW_CODE_BASE;
    if (image->instruction_bytes > image->code_bytes || image->data_bytes > image->static_bytes || entry % 4 != 0 ||
        entry / 4 >= image->instruction_bytes / 4) {
        return tw_fail(error, TW_ERROR_COMPILE, "the kernel's binary is damaged: its segments or entry do not fit");
    }
    return TW_OK;
}

tw_status tw_binary_create(const tw_image *image, tw_binary **binary, tw_error *error) {
    TW_TRY(check_image(image, error));
    const uint32_t count = image->instruction_bytes / 4;
    const size_t decoded_bytes = sizeof(tw_instruction) * (count + 1);
    tw_binary *made = malloc(sizeof *made + decoded_bytes + image->code_bytes + image->data_bytes);
    if (!made) {
        return tw_out_of_memory(error);
    }
    *made = (tw_binary){.image = *image, .count = count, .instructions = (tw_instruction *)(made + 1)};
    uint8_t *code = (uint8_t *)made->instructions + decoded_bytes;
    uint8_t *data = code + image->code_bytes;
    made->image.code = memcpy(code, image->code, image->code_bytes);
    made->image.data = image->data_bytes ? memcpy(data, image->data, image->data_bytes) : data;
    tw_decode(code, count, made->instructions);
    if (!tw_find_polling_loads(made->instructions, count)) {
        free(made);
        return tw_out_of_memory(error);
    }
    *binary = made;
    return TW_OK;
}

void tw_binary_destroy(tw_binary *binary) { free(binary); }

const tw_image *tw_binary_image(const tw_binary *binary) { return &binary->image; }

const char *tw_binary_string(const tw_binary *binary, uint32_t address) {
    const tw_image *image = &binary->image;
    const bool is_data = address >= TW_DATA_BASE;
    const uint8_t *segment = is_data ? image->data : image->code;
    const uint32_t bytes = is_data ? image->data_bytes : image->code_bytes;
    const uint32_t offset = address - (is_data ? TW_DATA_BASE : TW_CODE_BASE);
    return offset < bytes && memchr(segment + offset, 0, bytes - offset) ? (const char *)segment + offset : NULL;
}
