/* The vector unit's operations on whole tiles, as kernels describe them to the chip. */
#pragma once

/* X(NAME, the vendor's name, Dest operands, accuracy) */
#define TW_VECTOR_OPS(X)           \
    X(FILL, "fill_tile", 0, EXACT) \
    X(ADD, "add_binary_tile", 2, EXACT)

#define TW_VECTOR_ENUMERATOR(name, text, operands, accuracy) TW_VECTOR_##name,
typedef enum { TW_VECTOR_OPS(TW_VECTOR_ENUMERATOR) TW_VECTOR_OP_COUNT } tw_vector_op;
#undef TW_VECTOR_ENUMERATOR

/* `faces` has a bit for each face that is computed; the others keep their values. */
#define TW_VECTOR_WORD(op, faces, switches) ((uint32_t)(op) | (uint32_t)(faces) << 10 | (uint32_t)(switches))
#define TW_VECTOR_OP_OF(word) ((word)&1023U)
#define TW_VECTOR_FACES_OF(word) ((word) >> 10 & 15U)
#define TW_VECTOR_APPROXIMATE 0x4000U
