/* A fuzzer's bytes, read as a series of choices. Most choices come out well-formed, since the first refusal or fault
 * ends a launch and would hide all that lies behind it. Past the end, every choice is the first. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/numbers.h"
#include "tilewright/spec.h"

typedef struct {
    const uint8_t *at, *end;
} input;

static inline bool has_more(const input *in) { return in->at < in->end; }

/* Below `count`. */
uint32_t pick(input *in, uint32_t count);
#define PICK_FROM(in, array) ((array)[pick(in, TW_COUNT_OF(array))])
bool maybe(input *in);
bool rarely(input *in);
uint32_t any_word(input *in);
/* A number at or near some edge of the chip, or any at all. */
uint32_t hostile_word(input *in);
/* `value`, or rarely a hostile word. */
uint32_t usually(input *in, uint32_t value);
uint32_t usually_below(input *in, uint32_t count);

/* Fills `text` with a string that is mostly made of `letters`. */
void draw_text(input *in, const char *letters, char *text, size_t capacity);
tw_dtype known_dtype(input *in);
/* Rarely one that no chip has. */
void draw_cores(input *in, tw_core_set *set);
