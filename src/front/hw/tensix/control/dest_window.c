/* Dest in a TRISC's address space. The thread's RISC_DEST_ACCESS_CTRL says what a datum is, and whether to convert. */
#include "front/hw/tensix/control/control.h"

typedef enum { AS_FP32, AS_INT32, AS_FP16, AS_BF16, AS_INT16, AS_INT8, WINDOW_FORMATS } window_format;

typedef struct {
    window_format format;
    bool is_raw, is_signed;
} window;

/* `sign` is the highest bit. The least number becomes the least that has a magnitude. */
static uint32_t to_twos_complement(uint32_t x, uint32_t sign) {
    return x & sign ? -(x & (sign - 1)) & (sign | (sign - 1)) : x;
}
static uint32_t to_sign_and_magnitude(uint32_t x, uint32_t sign) {
    return x & sign ? sign | (-(x + (x == sign)) & (sign - 1)) : x;
}

/* `stored` is a word, or a cell as dest.h keeps it. */
static uint32_t loaded_from(uint32_t stored, window w) {
    const uint32_t raw = TW_DEST_RAW(stored);
    switch (w.format) {
    case AS_FP32:
    case AS_INT32:
        if (w.is_raw) {
            return TW_DEST_RAW(stored >> 16) << 16 | (stored & 0xFFFF);
        }
        return w.format == AS_INT32 ? to_twos_complement(stored, 1U << 31) : stored;
    case AS_FP16:
        return w.is_raw ? raw : (raw & 0x8000) | (raw & 31) << 10 | (raw >> 5 & 0x3FF);
    case AS_BF16:
        return w.is_raw ? raw : stored;
    case AS_INT16:
        return w.is_signed ? to_twos_complement(raw, 0x8000) : raw;
    case AS_INT8:
    case WINDOW_FORMATS:
        break;
    }
    return w.is_signed ? to_twos_complement((raw >> 8 & 0x80) | (raw >> 5 & 0x7F), 0x80) : raw >> 5 & 0xFF;
}

static uint32_t stored_from(uint32_t x, window w) {
    uint32_t raw = x;
    switch (w.format) {
    case AS_FP32:
    case AS_INT32:
        if (w.is_raw) {
            return TW_DEST_FROM_RAW(x >> 16) << 16 | (x & 0xFFFF);
        }
        return w.format == AS_INT32 ? to_sign_and_magnitude(x, 1U << 31) : x;
    case AS_FP16:
        raw = w.is_raw ? x : (x & 0x8000) | (x & 0x3FF) << 5 | (x >> 10 & 31);
        break;
    case AS_BF16:
        raw = w.is_raw ? x : TW_DEST_RAW(x);
        break;
    case AS_INT16:
        raw = w.is_signed ? to_sign_and_magnitude(x, 0x8000) : x;
        break;
    case AS_INT8:
    case WINDOW_FORMATS:
        /* The card leaves a negative number's sign in its magnitude too. */
        raw = (w.is_signed && x & 0x80 ? 0x8000 | to_sign_and_magnitude(x, 0x80) << 5 : x << 5) | (x ? 16 : 0);
        break;
    }
    return TW_DEST_FROM_RAW(raw);
}

bool tw_access_dest(tw_coprocessor *c, const tw_thread *thread, uint32_t offset, uint32_t bytes, bool stores,
                    uint32_t *value) {
    const uint32_t setting = get_nth(thread->config, RISC_DEST_ACCESS_CTRL, thread->index);
    const window w = {(window_format)(setting >> 2), setting & 1, !(setting & 3)};
    const uint32_t datum_bytes = w.format <= AS_INT32 ? 4 : w.format == AS_INT8 ? 1 : 2;
    const uint32_t row = offset / datum_bytes / TW_ROW_DATUMS;
    if (w.format >= WINDOW_FORMATS || bytes != datum_bytes || row >= TW_DEST_ROWS) {
        return tw_refuse(c, "an access of %u bytes to byte %u of Dest in format %u is not modelled", bytes, offset,
                         w.format);
    }
    finish_records(c);
    const tw_dest_rows rows =
        bytes == 4 ? tw_dest_words(&c->datapath.dest, row) : tw_dest_cells(&c->datapath.dest, row);
    uint32_t *word = rows.words + offset / datum_bytes % TW_ROW_DATUMS;
    const uint32_t mask = bytes == 4 ? UINT32_MAX : 0xFFFF;
    if (stores) {
        *word = (*word & ~(mask << rows.shift)) | stored_from(bits_at(*value, 0, 8 * bytes), w) << rows.shift;
        *rows.is_zero = 0;
    } else {
        const bool is_zero = *rows.is_zero && !get(thread->config, ALU_ACC_CTRL_Zero_Flag_disabled_dst);
        *value = loaded_from(is_zero ? 0 : *word >> rows.shift & mask, w);
    }
    return true;
}

/* The debug registers alone see the rows after remapping, and ignore the zero flags. */
uint32_t tw_coprocessor_dest_cells(tw_coprocessor *c, uint32_t row, uint32_t pair) {
    if (get(c->config[0], DEST_ACCESS_CFG_remap_addrs)) {
        row = (row & 0x3C7) | (row & 0x18) << 1 | (row & 0x20) >> 2;
    }
    finish_records(c);
    const tw_dest_rows rows = tw_dest_cells(&c->datapath.dest, row);
    return TW_DEST_RAW(rows.words[2 * pair] >> rows.shift) | TW_DEST_RAW(rows.words[2 * pair + 1] >> rows.shift) << 16;
}
