/* Carries stains from the bytes that an access reads to those that it writes. Between the two they are pieces. */
#pragma once

#include "check/shadow.h"
#include "check/stains.h"

static inline void tw_clear_pieces(tw_check *check) { check->stains->pieces.count = 0; }

/* The pieces become the stained parts of these bytes. */
void tw_find_pieces(tw_check *check, const tw_contact *contact, uint32_t bytes);

/* The pieces become one with a register's stain. */
void tw_set_piece(tw_check *check, uint32_t bytes, uint32_t stain);

/* Records a write whose bytes have the pieces' stains. */
void tw_write_pieces(tw_check *check, const tw_contact *contact, uint32_t bytes);

/* Adds the pieces' marks to those of a tile that starts `tile_start` bytes into their access. */
void tw_mark_pieces(const tw_check *check, int32_t tile_start, tw_tile_form form, tw_marks *marks);

/* The stain of a value that is loaded from the pieces: none unless all its bytes are undefined. */
uint32_t tw_stain_of_pieces(tw_check *check, uint32_t bytes);
