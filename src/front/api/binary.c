#include "front/api/binary.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "front/api/state.h"
#include "front/api/suppliers.h"
#include "riscv/poll_conditions.h"

/* On the card the two waits end by invalidating the data cache. */
#define FLAGS_OF(call)                                                                  \
    ((call) == TW_CALL_EXIT                                           ? TW_ECALL_EXITS  \
     : (call) == TW_CALL_NOC_WAIT || (call) == TW_CALL_SEMAPHORE_WAIT ? TW_ECALL_FENCES \
                                                                      : 0)
#define FACTS(name, arguments, result, order) \
    {arguments, ((result) ? TW_ECALL_HAS_RESULT : 0) | FLAGS_OF(TW_CALL_##name)},
static const tw_ecall_facts ecalls[] = {TW_CALLS(FACTS)};
static const tw_dialect dialect = {.ecalls = ecalls, .ecall_count = TW_CALL_COUNT, .hint_count = TW_NOTE_KINDS};

static const char *string_at(const tw_code_info *code, uint32_t address) {
    const tw_image *image = &((const tw_binary *)code)->image;
    const bool is_data = address >= TW_DATA_BASE;
    const uint8_t *segment = is_data ? image->data : image->code;
    const uint32_t bytes = is_data ? image->data_bytes : image->code_bytes;
    const uint32_t offset = address - (is_data ? TW_DATA_BASE : TW_CODE_BASE);
    return offset < bytes && memchr(segment + offset, 0, bytes - offset) ? (const char *)segment + offset : NULL;
}

static const tw_code *code_of(const tw_processor_state *processor) { return &tw_binary_of(processor)->code; }

static tw_flag_wait wait_of_load(const tw_scalar_access *load) {
    return tw_wait_of_load(code_of(load->processor), load);
}

static bool load_starts_update(const tw_scalar_access *load) {
    return tw_load_starts_update(code_of(load->processor), load);
}

static bool read_feeds_poll(const tw_processor_state *processor) {
    return tw_read_feeds_poll(code_of(processor), processor);
}

static bool is_in_empty_loop(const tw_processor_state *processor) {
    return tw_is_in_empty_loop(code_of(processor), processor);
}

static const tw_code_queries queries = {
    string_at, wait_of_load, load_starts_update, read_feeds_poll, is_in_empty_loop, tw_find_supplying_call, NULL};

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

tw_status tw_binary_create(const tw_image *image, const char *kernel, struct tw_source_lines *lines, tw_binary **binary,
                           tw_error *error) {
    TW_TRY(check_image(image, error));
    const uint32_t count = image->instruction_bytes / 4;
    const size_t decoded_bytes = sizeof(tw_instruction) * (count + 1);
    tw_binary *made = malloc(sizeof *made + decoded_bytes + image->code_bytes + image->data_bytes);
    if (!made) {
        return tw_out_of_memory(error);
    }
    *made = (tw_binary){.info = {.queries = &queries, .kernel = kernel, .lines = lines},
                        .image = *image,
                        .code = {TW_CODE_BASE, count, (tw_instruction *)(made + 1), &made->translations}};
    uint8_t *code = (uint8_t *)made->code.instructions + decoded_bytes;
    uint8_t *data = code + image->code_bytes;
    made->image.code = memcpy(code, image->code, image->code_bytes);
    made->image.data = image->data_bytes ? memcpy(data, image->data, image->data_bytes) : data;
    tw_decode(code, &dialect, &made->code);
    if (!tw_find_polling_loads(&made->code)) {
        free(made);
        return tw_out_of_memory(error);
    }
    *binary = made;
    return TW_OK;
}

void tw_binary_destroy(tw_binary *binary) {
    if (binary) {
        tw_translations_free(&binary->translations);
    }
    free(binary);
}
