#include "support/input.h"

#include "tw_abi/memory_map.h"

#include <string.h>

#include "spec/chips.h"

static uint32_t next_byte(input *in) { return has_more(in) ? *in->at++ : 0; }

uint32_t any_word(input *in) {
    uint32_t word = 0;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        word |= next_byte(in) << shift;
    }
    return word;
}

uint32_t pick(input *in, uint32_t count) { return (count <= 256 ? next_byte(in) : any_word(in)) % tw_max(count, 1); }

bool maybe(input *in) { return pick(in, 2); }

/* Not 255, which is the fuzzer's favourite filler. */
bool rarely(input *in) { return next_byte(in) / 4 == 42; }

uint32_t hostile_word(input *in) {
    static const uint32_t edges[] = {0,
                                     TW_ZEROS_BASE,
                                     TW_SEMAPHORE_BASE,
                                     TW_ARGUMENTS_BASE,
                                     TW_ARGUMENTS_END,
                                     TW_L1_UNRESERVED_BASE,
                                     TW_L1_BYTES,
                                     TW_L1_BYTES >> TW_COMPUTE_CB_SHIFT,
                                     TW_CODE_BASE,
                                     TW_DRAM_BANK_BYTES,
                                     TW_PRIVATE_BASE,
                                     TW_DATA_BASE,
                                     TW_DATA_BASE + TW_COMPUTE_RAM_BYTES,
                                     TW_DATA_BASE + TW_DATA_MOVEMENT_RAM_BYTES,
                                     TW_WALL_CLOCK_LOW,
                                     TW_CB_REGISTERS_BASE + TW_CBS * TW_CB_REGISTERS_STRIDE};
    static const int32_t nudges[] = {0, 0, 0, 0, 1, -1, 2, -2, 4, -4, 16, -16, 32, -64, -2048, -4096};
    const uint32_t form = pick(in, 4);
    if (form == 0) {
        return any_word(in);
    }
    const uint32_t edge = form == 1 ? PICK_FROM(in, edges) : form == 2 ? 1U << pick(in, 32) : pick(in, 256);
    return edge + (uint32_t)PICK_FROM(in, nudges);
}

uint32_t usually(input *in, uint32_t value) { return rarely(in) ? hostile_word(in) : value; }

uint32_t usually_below(input *in, uint32_t count) { return usually(in, pick(in, count)); }

void draw_text(input *in, const char *letters, char *text, size_t capacity) {
    const uint32_t length = pick(in, (uint32_t)capacity);
    const uint32_t choices = (uint32_t)strlen(letters);
    for (uint32_t i = 0; i < length; i++) {
        const uint32_t byte = next_byte(in);
        text[i] = (char)(byte < 248 ? (uint8_t)letters[byte % choices] : next_byte(in));
    }
    text[length] = '\0';
}

tw_dtype known_dtype(input *in) {
    static const tw_dtype dtypes[] = {TW_BFLOAT16,  TW_FLOAT32,   TW_BFLOAT16, TW_FLOAT32, TW_BFLOAT16, TW_FLOAT32,
                                      TW_BFLOAT8_B, TW_BFLOAT4_B, TW_INT32,    TW_UINT16,  TW_UINT32,   TW_UINT8};
    return PICK_FROM(in, dtypes);
}

void draw_cores(input *in, tw_core_set *set) {
    const uint32_t ranges = pick(in, 8) < 6 ? 1 : pick(in, 4);
    *set = (tw_core_set){.count = usually(in, ranges)};
    for (uint32_t i = 0; i < ranges; i++) {
        tw_core_range *range = &set->ranges[i];
        if (i > 0 || maybe(in)) {
            range->start = (tw_core){(uint8_t)usually_below(in, 11), (uint8_t)usually_below(in, 10)};
        }
        range->end.x = (uint8_t)usually(in, range->start.x + pick(in, 11 - range->start.x % 11));
        range->end.y = (uint8_t)usually(in, range->start.y + pick(in, i + 1 < ranges ? 1 : 10 - range->start.y % 10));
    }
}
