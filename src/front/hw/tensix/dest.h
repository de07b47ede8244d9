/* Dest: 1,024 rows of sixteen 16-bit cells, which instructions may also see as 512 rows of 32-bit words.
 *
 * It is stored as words. Of each 16 rows of cells, the first eight are the high halves of eight rows of words, and the
 * rest are their low halves. Rows are numbered as instructions number them: the card's address remapping and swizzle
 * apply to every client alike, and so are left out.
 *
 * The card keeps a bf16, and the high half of an fp32 or int32, in the order sign, mantissa, exponent. These are its
 * *raw* bits. To spare floats the shuffling, a word is stored as an IEEE fp32, and a cell as an IEEE bf16. Only a low
 * half that one view writes and the other reads would then be wrong, so a row of words remembers which view wrote its
 * low halves, and tw_dest_words and tw_dest_cells convert them when the view changes. */
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>

enum { TW_DEST_ROWS = 1024, TW_DEST_WORD_ROWS = 512, TW_ROW_DATUMS = 16, TW_DEST_BLOCK_ROWS = 8 };

typedef struct tw_dest {
    alignas(64) uint32_t words[TW_DEST_WORD_ROWS][TW_ROW_DATUMS];
    /* The zero flags, by row of cells; a row of words has that of its high halves. A flagged row reads as zero. Any
     * write to it clears the flag, and so uncovers what its other columns held before. */
    uint8_t is_zero[TW_DEST_ROWS];
    bool low_is_cells[TW_DEST_WORD_ROWS / TW_DEST_BLOCK_ROWS]; /* for each block of eight rows of words */
} tw_dest;

/* Between a bf16 in the low 16 bits and its raw bits. These are macros to serve vectors too. */
#define TW_DEST_RAW(bf16) (((bf16)&0x8000) | ((bf16)&0x7F) << 8 | ((bf16) >> 7 & 0xFF))
#define TW_DEST_FROM_RAW(raw) (((raw)&0x8000) | ((raw)&0xFF) << 7 | ((raw) >> 8 & 0x7F))

/* A row, and the rows after it up to a multiple of eight: the next is at `words + TW_ROW_DATUMS` and `is_zero + 1`. */
typedef struct {
    uint32_t *words;
    uint8_t *is_zero;
    uint32_t shift; /* of a cell in its word: 16 or 0. Always 0 for rows of words */
} tw_dest_rows;

static inline void tw_dest_set_low_view(tw_dest *dest, uint32_t block, bool cells) {
    if (__builtin_expect(dest->low_is_cells[block] == cells, 1)) {
        return;
    }
    dest->low_is_cells[block] = cells;
    for (uint32_t row = block * TW_DEST_BLOCK_ROWS; row < (block + 1) * TW_DEST_BLOCK_ROWS; row++) {
        for (uint32_t column = 0; column < TW_ROW_DATUMS; column++) {
            const uint32_t x = dest->words[row][column];
            dest->words[row][column] = (x & 0xFFFF0000U) | (cells ? TW_DEST_FROM_RAW(x) : TW_DEST_RAW(x));
        }
    }
}

/* `row` is below TW_DEST_ROWS. Rows of words from 512 on are those from 256 again. */
static inline uint32_t tw_dest_word_row(uint32_t row) { return (row & 0x1FF) | (row >> 1 & 0x100); }
static inline uint32_t tw_dest_flag_of_words(uint32_t row) { return (row & 0x1F8) << 1 | (row & 0x207); }

/* The 32-bit view, for reading or writing. */
static inline tw_dest_rows tw_dest_words(tw_dest *dest, uint32_t row) {
    const uint32_t word_row = tw_dest_word_row(row);
    tw_dest_set_low_view(dest, word_row / TW_DEST_BLOCK_ROWS, false);
    return (tw_dest_rows){dest->words[word_row], &dest->is_zero[tw_dest_flag_of_words(row)], 0};
}

/* The 16-bit view. A cell is `word >> shift & 0xFFFF`, and a write must keep the word's other half. */
static inline tw_dest_rows tw_dest_cells(tw_dest *dest, uint32_t row) {
    const uint32_t word_row = (row >> 1 & ~7U) | (row & 7);
    if (row & 8) {
        tw_dest_set_low_view(dest, word_row / TW_DEST_BLOCK_ROWS, true);
    }
    return (tw_dest_rows){dest->words[word_row], &dest->is_zero[row], row & 8 ? 0 : 16};
}
