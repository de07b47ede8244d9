/* What each vector function's init writes in the vector unit, and what the function reads and overwrites there. */
#pragma once

#include <stdint.h>

enum { TW_PROGRAMMED_CONSTANTS = 3 };

/* X(NAME, what messages call its contents) */
#define TW_VECTOR_PLACE_LIST(X)               \
    X(CONSTANT_0, "constants")                \
    X(CONSTANT_1, "constants")                \
    X(CONSTANT_2, "constants")                \
    X(ADDRESS_MODE, "address mode")           \
    X(REGISTER_0, "values in registers")      \
    X(OTHER_REGISTERS, "values in registers") \
    X(REPLAY_BUFFER, "recorded instructions") \
    X(LOAD_MACROS, "load macros")

#define TW_VECTOR_PLACE_ENUMERATOR(name, text) TW_IN_##name,
typedef enum { TW_VECTOR_PLACE_LIST(TW_VECTOR_PLACE_ENUMERATOR) TW_VECTOR_PLACES } tw_vector_place;
#undef TW_VECTOR_PLACE_ENUMERATOR

/* Contents are numbers that are equal where the bits are. 0 is what an earlier launch left. TW_HOLDS_TWO is the
 * 2.0 in the first constant that refines a reciprocal. */
enum { TW_HOLDS_TWO = 9, TW_HOLDS_SCRAP = 99, TW_HOLDS_OWN, TW_HOLDS_ANYTHING };

typedef struct {
    uint32_t form;                  /* the switches of a vector word that the row is for; see vector_resources.c */
    uint8_t init[TW_VECTOR_PLACES]; /* 0 where the init writes nothing */
    uint8_t reads, spoils;          /* of the function, a bit for each place */
} tw_vector_resources;

/* For the word of an init or of a call. NULL if the init sets nothing that matters. */
const tw_vector_resources *tw_vector_resources_of(uint32_t word);

/* A bit for each place that a call overwrites. `row` is its resources, or NULL. */
uint32_t tw_places_spoilt_by(uint32_t word, const tw_vector_resources *row);
